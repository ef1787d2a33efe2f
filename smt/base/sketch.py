"""About how many distinct things there are, in little memory (Whang and others 1990).

Throw n distinct hashes into m slots, and a share exp(-n / m) of the slots stays empty. That share
can be read off the first few slots, so only those are kept.
"""

import math
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Flags
from smt.base.bits import home_slot
from smt.base.jit import step

_KEPT = 1 << 18


class Sketch(NamedTuple):
    is_hit: Flags
    slots: int

    @classmethod
    def for_up_to(cls, most: int) -> Sketch:
        return cls(np.zeros(_KEPT, np.bool_), min(max(most, _KEPT), 2**32 - 1))

    def distinct(self) -> float:
        return -self.slots * math.log(1 - np.count_nonzero(self.is_hit) / (_KEPT + 1))


@step
def note(sketch: Sketch, hashed: np.uint64) -> None:
    slot = home_slot(hashed, sketch.slots)
    if slot < _KEPT:
        sketch.is_hit[slot] = True

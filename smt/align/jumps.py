"""The HMM's jump weights: one for each short jump, and one shared by each range of long ones.

A row of transitions is normalised over the jumps that fit the sentence, so relative frequencies
are not the M-step. Multiplying each weight by (times taken) / (times predicted) is: it maximises
a lower bound on the expected log likelihood, so the likelihood never falls.
"""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.align.trellis import JumpRows
from smt.base.arrays import Array, Doubles
from smt.base.lanes import LANES

_RANGE_STARTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 24, 36, 60])
_DISTANCES = np.concatenate([-_RANGE_STARTS[::-1], [0], _RANGE_STARTS])
_LEAST = 1e-7


@dataclass(frozen=True, eq=False)
class Jumps:
    weights: Doubles  # [class of the word jumped from, range of distances]

    @classmethod
    def initial(cls, classes: int = 1) -> Self:
        """A gentle preference for stepping to the next word."""
        return cls(np.tile(1 / (1 + np.abs(_DISTANCES - 1)), (classes, 1)))

    def rows(self, longest: int) -> JumpRows:
        """The weight of every jump in sentences of up to `longest` words."""
        centre = longest + 2 + LANES
        return JumpRows(self.weights.astype(np.float32).take(_ranges(centre), 1).ravel(), centre)

    def tally(self, counts: JumpRows) -> Doubles:
        """Counts of single jumps, summed into the shape of `weights`."""
        ranges, firsts = np.unique(_ranges(counts.centre), return_index=True)
        tallied, rows = np.zeros_like(self.weights), counts.values.reshape(len(self.weights), -1)
        tallied[:, ranges] = np.add.reduceat(rows, firsts, axis=1)
        return tallied

    def updated(self, taken: Doubles, predicted: Doubles) -> Self:
        ratios = np.divide(taken, predicted, np.ones_like(taken), where=predicted > 0)
        return type(self)(_rescaled(self.weights * ratios))


def pooled(jumps: Jumps, taken: Doubles, predicted: Doubles, strength: float) -> Jumps:
    """The update with each class drawn towards all classes together, by `strength` jumps."""
    exposure = predicted / jumps.weights
    common = (taken.sum(axis=0) + 0.1) / (exposure.sum(axis=0) + 0.1 / jumps.weights.mean(axis=0))
    expected = exposure * common
    expected *= ((taken.sum(axis=1) + 1e-9) / (expected.sum(axis=1) + 1e-9))[:, None]
    return Jumps(_rescaled(common * (taken + strength) / (expected + strength)))


def no_counts(like: JumpRows) -> JumpRows:
    return JumpRows(np.zeros_like(like.values), like.centre)


def _rescaled(weights: Doubles) -> Doubles:
    return np.maximum(weights / weights.max(axis=1, keepdims=True), _LEAST)


@functools.lru_cache(256)
def _ranges(centre: int) -> Array:
    jumps = np.arange(-centre, centre)
    return len(_RANGE_STARTS) + np.sign(jumps) * _RANGE_STARTS.searchsorted(abs(jumps), "right")

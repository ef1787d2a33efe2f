"""How far a language pair's words move."""

import numpy as np

from smt.base.arrays import Offsets

_COVERED = 0.99
_LEAST, _MOST = 4, 16


def distortion_limit(jumps: Offsets) -> int:
    """A limit that allows nearly every jump of the training data."""
    return int(np.clip(np.quantile(abs(jumps), _COVERED, method="higher"), _LEAST, _MOST))

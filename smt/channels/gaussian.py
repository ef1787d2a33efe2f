"""One number x, normal within each label: log P(x | t) = −½ log 2πσ² − (x − μ)² / 2σ².

`smoothing` times the variance of all the data is added to each σ², so units do not matter.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.base.storage import Record

_FARTHEST = 1e100  # In standard deviations; its square must be finite.


class GaussianChannel:
    """Each array has one entry for each label."""

    def __init__(
        self,
        labels: Sequence[str],
        rows: Doubles,
        means: Doubles,
        variances: Doubles,
        smoothing: float,
    ) -> None:
        self.labels, self.smoothing = labels, smoothing
        self.rows, self.means, self.variances = rows, means, variances
        mean, variance = _pool(rows, means, variances)
        # A label that never had this number is taken to be like all the others together.
        self._centres = np.where(rows > 0, means, mean)
        self._spreads = np.sqrt(np.where(rows > 0, variances, variance) + smoothing * variance)
        self._is_constant = variance <= (1e-14 * mean) ** 2

    @classmethod
    def train(
        cls, labels: Sequence[str], observed: Doubles, shares: Doubles, smoothing: float
    ) -> Self:
        """`shares[row, t]` is how much of a row belongs to label t."""
        return cls(labels, shares.sum(axis=0), *_pool(shares.T, observed, 0.0), smoothing)

    def log_likelihoods(self, observed: Doubles) -> Doubles:
        if self._is_constant:  # It says nothing about the label.
            return np.zeros((len(observed), len(self.labels)))
        # [labels, rows], as NumPy is slow along a short last axis.
        centres, spreads = self._centres[:, None], self._spreads[:, None]
        squares = np.minimum(np.abs(observed - centres) / spreads, _FARTHEST) ** 2
        return (-0.5 * squares - np.log(np.sqrt(2 * np.pi) * spreads)).T

    def plus(self, earlier: GaussianChannel, places: Offsets) -> Self:
        """With the data of an earlier channel, whose labels are ours at `places`."""
        both = np.zeros((3, len(self.labels), 2))
        both[..., 0] = self.rows, self.means, self.variances
        both[:, places, 1] = earlier.rows, earlier.means, earlier.variances
        return type(self)(self.labels, both[0].sum(axis=1), *_pool(*both), self.smoothing)

    def to_record(self) -> Record:
        return {name: getattr(self, name) for name in ("rows", "means", "variances", "smoothing")}


def _pool(sizes: Doubles, means: Doubles, variances: Doubles | float) -> tuple[Doubles, Doubles]:
    """The mean and variance of groups taken together, along the last axis."""
    total = sizes.sum(axis=-1, keepdims=True)
    shares = sizes / np.where(total > 0, total, 1)
    mean = (shares * means).sum(axis=-1)
    return mean, (shares * (variances + (means - mean[..., None]) ** 2)).sum(axis=-1)

"""Counts become probabilities here, for the M-step of EM and for classifiers alike.

The mode of the posterior under a Dirichlet(α) prior is

    θᵢ = (Xᵢ + αᵢ − 1) / (N + Σα − K)

for counts X that sum to N over K outcomes. α = 1 is maximum likelihood, and α = k + 1 is add-k
smoothing. A Beta prior is the case K = 2.
"""

import numpy as np
from numpy.typing import ArrayLike

from smt.base.arrays import Array, Doubles
from smt.base.errors import InputError


def estimate(counts: ArrayLike, alpha: ArrayLike = 1.0) -> Doubles:
    """MAP probabilities along the last axis. With no evidence at all, they are uniform."""
    counts = np.asarray(counts, np.float64)
    extra = np.broadcast_to(_extra_counts(alpha), counts.shape)
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError("counts must be finite and not negative")
    total = counts.sum(-1, keepdims=True) + extra.sum(-1, keepdims=True)
    return _share(counts + extra, total, counts.shape[-1])


def estimate_bernoulli(ones: ArrayLike, trials: ArrayLike, a: float = 1, b: float = 1) -> Doubles:
    """The MAP probability of a one, under a Beta(a, b) prior."""
    ones, zeros = np.broadcast_arrays(ones, np.subtract(trials, ones))
    return estimate(np.stack([ones, zeros], axis=-1), [a, b])[..., 0]


def estimate_sparse(counts: Array, totals: Array, outcomes: int, alpha: float = 1.0) -> Array:
    """`estimate` for some cells of a table too large to hold: `totals` has each cell's N."""
    if alpha == 1:
        return _share(counts, totals, outcomes)
    extra = float(_extra_counts(alpha))
    return _share(counts + extra, totals + extra * outcomes, outcomes)


def log(probabilities: ArrayLike) -> Array:
    """The natural logarithm, in which zero is minus infinity and no cause for a warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _extra_counts(alpha: ArrayLike) -> Doubles:
    extra = np.asarray(alpha, np.float64) - 1
    if not (np.isfinite(extra) & (extra >= 0)).all():
        raise InputError("a prior's parameters must be at least 1, or it has no mode")
    return extra


def _share(part: Array, whole: Array, outcomes: int) -> Array:
    uniform = np.full(part.shape, 1 / max(outcomes, 1), np.result_type(part, whole, np.float32))
    return np.divide(part, whole, out=uniform, where=whole > 0)

"""The discriminative model: P(t | x) ∝ exp(b[t] + x · W[:, t]), over the same features.

It minimises −Σ log P(t | x) + ½ penalty ‖W − W₀‖². W₀ is zero, except that text of unit length
is drawn towards its naive Bayes weights, which know more about rare words. The result is a
NoisyChannel too: softmax(b) stands as the prior, and x · W as the log-likelihood.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles, offsets_of
from smt.channels.counts import LinearChannel, check_size
from smt.channels.product import Block
from smt.classify.factors import UNWEIGHTED, Factor, bind
from smt.classify.settings import Settings
from smt.classify.weighting import UNIT_LENGTH, Weighting
from smt.model.noisy_channel import NoisyChannel
from smt.search.exhaustive import normalize_scores
from smt.text.terms import Matrix

_NAIVE_BAYES_SHARE = 0.3
_NAIVE_BAYES_SMOOTHING = 0.05


class _Features(NamedTuple):
    values: Matrix
    centre: Doubles  # W₀
    weighting: Weighting = UNWEIGHTED
    mean: float = 0.0  # Numbers are standardised, so a missing one stands at the mean.
    spread: float = 1.0


def train_log_linear(
    kinds: Sequence[str],
    blocks: Sequence[Block],
    labels: Sequence[str],
    shares: Doubles,
    settings: Settings,
) -> NoisyChannel:
    parts = [
        _features(kind, block, labels, shares, settings)
        for kind, block in zip(kinds, blocks, strict=True)
    ]
    matrix = sparse.hstack([*(part.values for part in parts), np.ones((len(shares), 1))], "csr")
    centre = np.vstack([*(part.centre for part in parts), np.zeros(len(labels))])
    weights = _minimize(matrix, shares, centre, settings.penalty)
    *columns, bias = np.split(weights, offsets_of([len(part.centre) for part in parts])[1:])
    factors = []
    for part, own in zip(parts, columns, strict=True):
        shift = -part.mean / part.spread * own.sum(axis=0)
        factors.append(Factor(LinearChannel(labels, own / part.spread, shift), part.weighting))
    return bind(np.exp(normalize_scores(bias))[0], factors)


def standardized(block: Block) -> tuple[Doubles, float, float]:
    """Numbers as deviations from their mean, zero if missing; and that mean and unit."""
    known = block.values[block.present] if block.present.any() else np.zeros(1)
    mean, spread = (known.mean(), known.std()) if np.ptp(known) else (known[0], 1.0)
    return (block.values - mean) / spread * block.present, mean, spread


def _features(
    kind: str, block: Block, labels: Sequence[str], shares: Doubles, settings: Settings
) -> _Features:
    if kind == "number":
        values, mean, spread = standardized(block)
        centre = np.zeros((1, len(labels)))
        return _Features(sparse.csr_array(values[:, None]), centre, UNWEIGHTED, mean, spread)
    check_size(block.values.shape[1], len(labels))
    if kind == "category" or settings.weighting not in UNIT_LENGTH:
        name = "counts" if kind == "category" else settings.weighting
        weighting = Weighting.learn(name, block.values)
        centre = np.zeros((block.values.shape[1], len(labels)))
        return _Features(weighting.apply(block.values), centre, weighting)
    multinomial = replace(settings, channel="multinomial", smoothing=_NAIVE_BAYES_SMOOTHING)
    factor = Factor.train(kind, block, labels, shares, multinomial)
    centre = _NAIVE_BAYES_SHARE * factor.channel.weights
    centre -= centre.mean(axis=1, keepdims=True)
    return _Features(factor.weighting.apply(block.values), centre, factor.weighting)


def _minimize(matrix: Matrix, shares: Doubles, centre: Doubles, penalty: float) -> Doubles:
    """Newton's method with conjugate gradients, which keeps only a few vectors of W's size."""
    from scipy.optimize import minimize

    penalties = np.full((len(centre), 1), penalty)
    penalties[-1] = 1e-6  # The bias is all but free.
    latest: dict[str, Any] = {}

    def posteriors_at(point: Doubles) -> tuple[Doubles, Doubles]:
        if not np.array_equal(point, latest.get("point", ())):
            logs = normalize_scores(matrix @ (centre + point.reshape(centre.shape)))
            latest.update(point=point.copy(), result=(logs, np.exp(logs)))
        return latest["result"]

    def loss(point: Doubles) -> tuple[float, Doubles]:
        logs, posteriors = posteriors_at(point)
        pull = (penalties * point.reshape(centre.shape)).ravel()
        gradient = (matrix.T @ (posteriors - shares)).ravel() + pull
        return 0.5 * (pull * point).sum() - (logs * shares).sum(), gradient

    def curvature(point: Doubles, direction: Doubles) -> Doubles:
        posteriors, direction = posteriors_at(point)[1], direction.reshape(centre.shape)
        change = matrix @ direction
        change -= (posteriors * change).sum(axis=1, keepdims=True)
        return (matrix.T @ (posteriors * change) + penalties * direction).ravel()

    options = {"gtol": 1e-5 * len(shares), "initial_trust_radius": 100, "maxiter": 100}
    start = np.zeros(centre.size)
    found = minimize(loss, start, jac=True, hessp=curvature, method="trust-ncg", options=options)
    return centre + found.x.reshape(centre.shape)

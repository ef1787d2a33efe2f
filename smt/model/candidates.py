"""Decoding when what is hidden is one of a few labels, each of which can be scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.base.errors import InputError, require_range
from smt.estimation import log
from smt.lm.prior import Prior
from smt.model.hypothesis import Hypothesis
from smt.search.exhaustive import best_candidates, normalize_scores

LabelPrior = Mapping[str, float]
"""P(t) for each label, taken as given. A label is any string."""

FEATURE_NAMES = ("prior", "channel")


@runtime_checkable
class LabelChannel(Protocol):
    """P(x | t) for each t of a finite set."""

    @property
    def labels(self) -> Sequence[str]: ...

    def log_likelihoods(self, observed: Any) -> Doubles:
        """log P(x | t) for a batch of observations, as [rows, labels]."""


@dataclass(frozen=True)
class LabelScores:
    """Bayes' rule, term by term, for a batch. Every array holds natural logarithms."""

    labels: Sequence[str]
    prior: Doubles  # [labels]
    likelihoods: Doubles  # [rows, labels]
    joint: Doubles  # [rows, labels], the weighted sum of the two.

    @classmethod
    def weigh(
        cls,
        labels: Sequence[str],
        prior: Doubles,
        likelihoods: Doubles,
        weights: Mapping[str, float],
    ) -> LabelScores:
        if likelihoods.shape[1:] != prior.shape or not (likelihoods < np.inf).all():
            raise InputError("a channel must give a log-likelihood for each row and label")
        joint = _times(weights["prior"], prior) + _times(weights["channel"], likelihoods)
        return cls(labels, prior, likelihoods, joint)

    @property
    def log_posteriors(self) -> Doubles:
        """log P(t | x), as [rows, labels]."""
        return normalize_scores(self._possible())

    @property
    def posteriors(self) -> Doubles:
        return np.exp(self.log_posteriors)

    @property
    def best(self) -> Offsets:
        """The index of each row's best label."""
        return best_candidates(self._possible(), 1)[:, 0]

    def nbest(self, n: int) -> list[list[Hypothesis]]:
        """Up to n labels for each row, best first. None has probability zero."""
        return [
            [self._hypothesis(row, k) for k in ranked if self.joint[row, k] > -np.inf]
            for row, ranked in enumerate(best_candidates(self.joint, n).tolist())
        ]

    def _hypothesis(self, row: int, k: int) -> Hypothesis:
        features = {"prior": float(self.prior[k]), "channel": float(self.likelihoods[row, k])}
        return Hypothesis((self.labels[k],), float(self.joint[row, k]), features)

    def _possible(self) -> Doubles:
        if len(ruled_out := np.flatnonzero(np.isneginf(self.joint).all(axis=1))):
            raise InputError(
                f"the model gives every label probability zero for row {ruled_out[0] + 1}; "
                "train it with smoothing above zero"
            )
        return self.joint


def log_prior(
    prior: Prior | LabelPrior | Callable[[tuple[str, ...]], float], labels: Sequence[str]
) -> Doubles:
    """log P(t) for each label. To a prior over sentences, a label is the sentence of its words."""
    if isinstance(prior, Prior):
        return prior.log_probabilities(labels)
    if not isinstance(prior, Mapping):
        prior = {label: prior(tuple(label.split())) for label in labels}
    for label in labels:
        if label not in prior:
            raise InputError(f"the prior has no probability for the label {label!r}")
        require_range(f"the prior of {label!r}", prior[label], 0, 1)
    return log([float(prior[label]) for label in labels])


def _times(weight: float, scores: Doubles) -> Doubles:
    """What is impossible stays so under any weight, as it does in the beam search."""
    return np.multiply(weight, scores, out=scores.copy(), where=scores > -np.inf)

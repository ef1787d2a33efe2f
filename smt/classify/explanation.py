"""Why a row got its label: Bayes' rule term by term, and the features that decided it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles
from smt.channels.product import Block, score_block
from smt.classify.columns import Column
from smt.classify.factors import Factor
from smt.classify.frame import as_string
from smt.model.noisy_channel import NoisyChannel
from smt.search.exhaustive import best_candidates


class Evidence(NamedTuple):
    column: str
    feature: str
    log_odds: float  # What it adds to log P(label | x) − log P(runner-up | x).


@dataclass(frozen=True)
class Explanation:
    """Each dict lists every label, the likeliest first."""

    label: str
    runner_up: str
    prior: dict[str, float]
    log_likelihood: dict[str, float]
    posterior: dict[str, float]
    evidence: list[Evidence]  # Strongest first, for or against.

    def to_json(self) -> dict[str, Any]:
        """JSON has no infinity, so null stands for the logarithm of zero."""
        return {
            "label": self.label,
            "runner_up": self.runner_up,
            "prior": self.prior,
            "log_likelihood": {k: _finite(value) for k, value in self.log_likelihood.items()},
            "posterior": self.posterior,
            "evidence": [{**e._asdict(), "log_odds": _finite(e.log_odds)} for e in self.evidence],
        }

    def __str__(self) -> str:
        lines = [self.label, "     prior  log-likelihood  posterior"]
        lines += [
            f"  {self.prior[label]:8.4f} {self.log_likelihood[label]:15.3f} {share:10.4f}  {label}"
            for label, share in self.posterior.items()
        ]
        lines.append(f"  log odds of {self.label} against {self.runner_up}:")
        lines += [f"  {e.log_odds:+8.3f}  {e.column}: {e.feature}" for e in self.evidence]
        return "\n".join(lines)


def explain(
    model: NoisyChannel, columns: Sequence[Column], blocks: Sequence[Block], most: int
) -> Iterator[Explanation]:
    scores, product = model.score_labels(blocks), model.channel
    posteriors, labels = scores.posteriors, scores.labels
    parts = [
        _Part(*part) for part in zip(columns, product.factors, product.weights, blocks, strict=True)
    ]
    for row, ranked in enumerate(best_candidates(scores.joint, len(labels)).tolist()):
        found = [e for part in parts for e in part.evidence(row, ranked[0], ranked[1], most)]
        tables = (
            {labels[t]: float(values[t]) for t in ranked}
            for values in (np.exp(scores.prior), scores.likelihoods[row], posteriors[row])
        )
        prior, likelihood, posterior = tables
        strongest = sorted(found, key=lambda evidence: -abs(evidence.log_odds))[:most]
        first, second = labels[ranked[0]], labels[ranked[1]]
        yield Explanation(first, second, prior, likelihood, posterior, strongest)


class _Part:
    """One column's share of the evidence."""

    def __init__(self, column: Column, factor: Factor, weight: float, block: Block) -> None:
        self._column, self._channel, self._weight = column, factor.channel, weight
        self._present = block.present
        self._values = factor.weighting.apply(block.values)
        self._scores = None if sparse.issparse(block.values) else score_block(factor, block)

    def evidence(self, row: int, best: int, rival: int, most: int) -> Iterator[Evidence]:
        def item(feature: str, scores: Doubles) -> Evidence:
            odds = float(self._weight * (scores[best] - scores[rival]))
            return Evidence(self._column.name, feature, odds)

        if not self._present[row]:
            return
        if self._scores is not None:
            is_number = self._column.kind == "number"
            yield item(as_string(self._values[row]) if is_number else "(all)", self._scores[row])
            return
        cells = slice(*self._values.indptr[row : row + 2])
        features = self._values.indices[cells]
        terms = self._values.data[cells, None] * self._channel.weights_of(features)
        for k in np.argsort(-np.abs(terms[:, best] - terms[:, rival]), kind="stable")[:most]:
            yield item(self._column.feature_name(int(features[k])), terms[k])
        if self._channel.bias.any():
            yield item("(having no terms)", self._channel.bias)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None

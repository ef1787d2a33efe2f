"""Naive Bayes channels over sparse counts x. Each is linear: log P(x | t) = x · W[:, t] + b[t].

    multinomial   W = log θ                      θ(i | t) from the counts of label t
    complement    W = −log θ                     θ(i | not t) from the counts of the others
    Bernoulli     W = log θ/(1 − θ)              θ(i | t) from the rows that have i
                  b = Σ log(1 − θ)

A categorical column is a multinomial with one count in each row. Smoothing k is MAP under a
Dirichlet or Beta prior whose parameters are all k + 1.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.base.errors import InputError, require_range
from smt.base.storage import Record
from smt.estimation import estimate, estimate_bernoulli, log
from smt.text.corpus import Words, words_of
from smt.text.terms import Matrix

MAX_PARAMETERS = 400_000_000


@dataclass(eq=False)
class LinearChannel:
    labels: Sequence[str]
    weights: Doubles  # [features, labels]
    bias: Doubles  # [labels]

    def log_likelihoods(self, observed: Matrix) -> Doubles:
        return observed @ self.weights + self.bias

    def to_record(self) -> Record:
        return {"weights": self.weights, "bias": self.bias}


class CountChannel(LinearChannel):
    """A channel estimated from `counts`, [features, labels], over `rows` of each label."""

    def __init__(
        self, labels: Sequence[str], counts: Doubles, rows: Doubles, kind: str, smoothing: float
    ) -> None:
        if kind != "multinomial" and smoothing < 1e-12:
            raise InputError(f"a {kind} channel needs smoothing above zero")
        self.counts, self.rows, self.kind, self.smoothing = counts, rows, kind, smoothing
        weights, bias = np.empty(counts.shape), np.zeros(len(labels))
        alpha, totals = smoothing + 1, counts.sum(axis=1)
        for t in range(len(labels)):  # One label at a time needs no second table.
            own = np.ascontiguousarray(counts[:, t])
            if kind == "multinomial":
                weights[:, t] = log(estimate(own, alpha))
            elif kind == "complement":
                weights[:, t] = -log(estimate(np.maximum(totals - own, 0), alpha))
            else:
                ones = np.minimum(own, rows[t])  # Sums of fractions may overshoot.
                absent = log(estimate_bernoulli(rows[t] - ones, rows[t], alpha, alpha))
                weights[:, t] = log(estimate_bernoulli(ones, rows[t], alpha, alpha)) - absent
                bias[t] = absent.sum()
        super().__init__(labels, weights, bias)

    @classmethod
    def train(
        cls, labels: Sequence[str], observed: Matrix, shares: Doubles, kind: str, smoothing: float
    ) -> Self:
        """`shares[row, t]` is how much of a row belongs to label t."""
        check_size(observed.shape[1], len(labels))
        return cls(labels, observed.T @ shares, shares.sum(axis=0), kind, smoothing)

    def plus(self, earlier: "CountChannel", places: Offsets) -> Self:
        """With the counts of an earlier channel, whose labels are ours at `places`."""
        counts, rows = self.counts.copy(), self.rows.copy()
        counts[: len(earlier.counts), places] += earlier.counts
        rows[places] += earlier.rows
        return type(self)(self.labels, counts, rows, self.kind, self.smoothing)

    def to_record(self) -> Record:
        return {name: getattr(self, name) for name in ("counts", "rows", "kind", "smoothing")}


class BagChannel:
    """P(x | t) = Π `table[t][word]` over the words of x. The numbers are taken as given.

    A word that no label lists is left out. One that only other labels list has probability zero.

    >>> BagChannel({"A": {"主演": 0.1, "ラスト": 0.2}, "B": {"主演": 0.1, "ラスト": 0.8}})
    """

    def __init__(self, table: Mapping[str, Mapping[str, float]]) -> None:
        if not table:
            raise InputError("a channel's table needs at least one label")
        self.labels = list(table)
        self._scores: dict[str, Doubles] = {}
        for t, (label, row) in enumerate(table.items()):
            for word, probability in row.items():
                require_range(f"P({word} | {label})", probability, 0, math.inf)
                self._scores.setdefault(word, np.full(len(table), -np.inf))[t] = log(probability)

    def log_likelihoods(self, observed: Iterable[Words]) -> Doubles:
        bags = (Counter(words_of(words)) for words in observed)
        return np.array([self._score(bag) for bag in bags]).reshape(-1, len(self.labels))

    def _score(self, bag: Counter[str]) -> Doubles:
        known = (count * self._scores[word] for word, count in bag.items() if word in self._scores)
        return sum(known, np.zeros(len(self.labels)))


def check_size(features: int, labels: int) -> None:
    if features * labels > MAX_PARAMETERS:
        raise InputError(
            f"{features:,} features for each of {labels:,} labels pass the limit of "
            f"{MAX_PARAMETERS:,} parameters; use shorter n-grams or fewer labels"
        )

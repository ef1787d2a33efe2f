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
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from smt.base.arrays import Array, Doubles, Offsets
from smt.base.errors import InputError, require_range
from smt.base.storage import Record
from smt.estimation import estimate_sparse, log
from smt.text.corpus import Words, words_of
from smt.text.terms import Matrix

MAX_PARAMETERS = 400_000_000

_PIECE = 1 << 16  # In parameters.


@dataclass(eq=False)
class LinearChannel:
    labels: Sequence[str]
    weights: Doubles  # [features, labels]
    bias: Doubles  # [labels]

    def log_likelihoods(self, observed: Matrix) -> Doubles:
        return observed @ self.weights + self.bias

    def weights_of(self, features: Array) -> Doubles:
        return self.weights[features]

    def to_record(self) -> Record:
        return {"weights": self.weights, "bias": self.bias}


@dataclass(eq=False)
class CountChannel:
    """W and b are worked out as they are needed, so a large model opens at once."""

    labels: Sequence[str]
    counts: Doubles  # [features, labels]
    rows: Doubles  # Of each label.
    kind: str
    smoothing: float

    def __post_init__(self) -> None:
        if self.kind != "multinomial" and self.smoothing < 1e-12:
            raise InputError(f"a {self.kind} channel needs smoothing above zero")

    @classmethod
    def train(
        cls, labels: Sequence[str], observed: Matrix, shares: Doubles, kind: str, smoothing: float
    ) -> Self:
        """`shares[row, t]` is how much of a row belongs to label t."""
        check_size(observed.shape[1], len(labels))
        return cls(labels, observed.T @ shares, shares.sum(axis=0), kind, smoothing)

    def log_likelihoods(self, observed: Matrix) -> Doubles:
        if observed.nnz >= len(self.counts):
            return observed @ self.weights + self.bias
        parts = observed.data, np.arange(observed.nnz), observed.indptr
        own = sparse.csr_array(parts, shape=(observed.shape[0], observed.nnz))
        return own @ self.weights_of(observed.indices) + self.bias

    def weights_of(self, features: Array | slice) -> Doubles:
        """Those rows of W."""
        counts, size, alpha = self.counts[features], len(self.counts), self.smoothing + 1
        if self.kind == "multinomial":
            return log(estimate_sparse(counts, self._totals, size, alpha))
        if self.kind == "complement":
            others = counts.sum(axis=1, keepdims=True) - counts
            return -log(estimate_sparse(others, self._totals.sum() - self._totals, size, alpha))
        return self._log_share(counts) - self._log_share(self.rows - counts)

    @cached_property
    def weights(self) -> Doubles:
        weights = np.empty(self.counts.shape)
        for piece in self._pieces():
            weights[piece] = self.weights_of(piece)
        return weights

    @cached_property
    def bias(self) -> Doubles:
        pieces = self._pieces() if self.kind == "bernoulli" else []
        absent = (self._log_share(self.rows - self.counts[piece]).sum(axis=0) for piece in pieces)
        return sum(absent, np.zeros(len(self.labels)))

    @cached_property
    def _totals(self) -> Doubles:
        return np.einsum("ft->t", self.counts)

    def _log_share(self, rows: Doubles) -> Doubles:
        rows = np.clip(rows, 0, self.rows)  # Sums of fractions may overshoot.
        return log(estimate_sparse(rows, self.rows, 2, self.smoothing + 1))

    def _pieces(self) -> list[slice]:
        """Runs of features that stay in the cache."""
        size = 1 + _PIECE // len(self.labels)
        return [slice(first, first + size) for first in range(0, len(self.counts), size)]

    def plus(self, earlier: CountChannel, places: Offsets) -> Self:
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

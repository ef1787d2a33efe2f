"""Term weighting: from a count TF(i, j) of term j in document i to the value that a model sees.

counts        TF
presence      1
tfidf         TF · IDF                    IDF(j) = log₂(N / DF(j))
log-tfidf     (1 + ln TF) · IDF           and then each document has unit length
entropy       (1 + ln TF) · E             likewise; E(j) = 1 − H(label | j) / ln(labels)
entropy-idf   (1 + ln TF) · √(E · IDF)    likewise
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles
from smt.base.errors import InputError
from smt.estimation import estimate
from smt.text.terms import Matrix

UNIT_LENGTH = ("log-tfidf", "entropy", "entropy-idf")
WEIGHTINGS = ("counts", "presence", "tfidf", *UNIT_LENGTH)

_ENTROPY_ALPHA = 1.05  # So that a term seen once is not taken for a sure sign.


@dataclass(frozen=True, eq=False)
class Weighting:
    name: str
    scales: Doubles | None = None  # One for each term.

    @classmethod
    def learn(cls, name: str, counts: Matrix, shares: Doubles | None = None) -> Self:
        """`shares[row, t]` is how much of a row belongs to label t."""
        if name not in WEIGHTINGS:
            raise InputError(f"weighting must be one of {', '.join(WEIGHTINGS)}, not {name!r}")
        if name in ("counts", "presence"):
            return cls(name)
        if name.endswith("tfidf"):
            return cls(name, _idf(counts))
        if shares is None:
            raise InputError(f"{name} weighting needs labels")
        purity = _purity(counts, shares)
        return cls(name, purity if name == "entropy" else np.sqrt(purity * _idf(counts)))

    def apply(self, counts: Matrix) -> Matrix:
        if self.name == "counts":
            return counts
        values = np.ones(counts.nnz) if self.name == "presence" else counts.data
        if self.name in UNIT_LENGTH:
            values = np.minimum(values, 1) + np.log(np.maximum(values, 1))
        if self.scales is not None:
            values = values * self.scales[counts.indices]
        if self.name in UNIT_LENGTH:
            lengths = np.sqrt(_with_values(counts, values**2).sum(axis=1))
            values /= np.repeat(np.where(lengths > 0, lengths, 1), np.diff(counts.indptr))
        weighted = _with_values(counts, values)
        if not values.all():  # A stored zero times log 0 would be NaN.
            weighted = weighted.copy()
            weighted.eliminate_zeros()
        return weighted

    def after(self, earlier: Weighting) -> Weighting:
        """The terms that an earlier weighting knew keep their scales."""
        if self.scales is None or earlier.scales is None:
            return self
        return Weighting(self.name, np.append(earlier.scales, self.scales[len(earlier.scales) :]))


def tfidf(counts: Any) -> Matrix:
    """TF · log₂(N / DF) for a table of counts with a row for each document, as a sparse array."""
    counts = as_counts(counts)
    return Weighting.learn("tfidf", counts).apply(counts)


def as_counts(values: Any) -> Matrix:
    """Any matrix as a CSR array of its own, with no stored zeros."""
    counts = sparse.csr_array(values, dtype=np.float64, copy=True)
    if counts.ndim != 2 or not (np.isfinite(counts.data) & (counts.data >= 0)).all():
        raise InputError("counts must be a matrix of finite numbers that are not negative")
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts


def document_frequencies(counts: Matrix) -> Doubles:
    return np.bincount(counts.indices, minlength=counts.shape[1]).astype(np.float64)


def _idf(counts: Matrix) -> Doubles:
    frequencies = document_frequencies(counts)
    return np.log2(counts.shape[0] / np.maximum(frequencies, 1)) * (frequencies > 0)


def _purity(counts: Matrix, shares: Doubles) -> Doubles:
    """1 − H(label | term) / ln(labels), as if the labels were equally common."""
    sizes = shares.sum(axis=0)
    balanced = shares * (sizes.mean() / np.where(sizes > 0, sizes, 1))
    seen = _with_values(counts, np.ones(counts.nnz)).T @ balanced
    entropy = np.empty(len(seen))
    for first in range(0, len(seen), 4096):  # In pieces that stay in the cache.
        labels = estimate(seen[first : first + 4096], _ENTROPY_ALPHA)
        entropy[first : first + 4096] = -(labels * np.log(labels)).sum(axis=1)
    return np.maximum(1 - entropy / np.log(max(len(sizes), 2)), 0)


def _with_values(counts: Matrix, values: Doubles) -> Matrix:
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)

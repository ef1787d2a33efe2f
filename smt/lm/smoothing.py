"""From n-gram counts to probabilities, by interpolation with the order below:

    P(w | h) = (c(hw) − D(c(hw))) / c(h·) + γ(h) P(w | h′)

h′ is h without its first word, and γ(h) is the share that the discounts D took from h. The
unigrams are interpolated with the uniform distribution. Maximum likelihood is the case D = 0.
"""

from collections.abc import Callable

import numpy as np

from smt.base.arrays import Doubles, Floats, Ids
from smt.base.jit import kernel
from smt.estimation import log
from smt.lm.automaton import Level
from smt.lm.counting import Ngrams
from smt.text.vocabulary import START

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


def kneser_ney(ngrams: list[Ngrams], counts: list[Ids]) -> list[Level]:
    """Interpolated modified Kneser-Ney (Chen and Goodman 1998)."""
    return _interpolate(ngrams, _continuation_counts(ngrams, counts), _modified_discounts)


def maximum_likelihood(ngrams: list[Ngrams], counts: list[Ids]) -> list[Level]:
    """Relative frequencies: what was never seen is impossible."""
    return _interpolate(ngrams, counts, lambda counts: np.zeros(4))


SMOOTHINGS = {"kneser-ney": kneser_ney, "maximum-likelihood": maximum_likelihood}


def _continuation_counts(ngrams: list[Ngrams], counts: list[Ids]) -> list[Ids]:
    """Below the top order, count the distinct words that an n-gram follows.

    Only an n-gram that opens a sentence follows nothing, and it keeps its own count.
    """
    adjusted = []
    for own, above in zip(counts, ngrams[1:], strict=False):
        followed = np.bincount(above.suffixes, minlength=len(own)).astype(np.int32)
        adjusted.append(np.where(followed > 0, followed, own))
    return [*adjusted, counts[-1]]


def _modified_discounts(counts: Ids) -> Doubles:
    """D(0), D(1), D(2), D(3+), from how many n-grams have each count (their equation 26)."""
    having = np.array([np.count_nonzero(counts == k) for k in (1, 2, 3, 4)])
    if not having[:3].all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


def _interpolate(
    ngrams: list[Ngrams], counts: list[Ids], discounts_for: Callable[[Ids], Doubles]
) -> list[Level]:
    unigram_counts = counts[0].copy()
    unigram_counts[START] = 0  # The start mark is given, never predicted.
    lower = np.array([1 / (len(unigram_counts) - 1)], np.float32)
    levels = []
    for level, level_counts in zip(ngrams, [unigram_counts, *counts[1:]], strict=True):
        lower, shares = _mix(level, level_counts, discounts_for(level_counts), lower)
        levels.append(Level(level, log(lower), log(shares)))
    levels[0].log_probabilities[START] = -np.inf
    return levels


@kernel
def _mix(ngrams: Ngrams, counts: Ids, discounts: Doubles, lower: Floats) -> tuple[Floats, Floats]:
    """P(w | h) for each n-gram, and γ(h) for each context."""
    probabilities = np.empty(len(counts), np.float32)
    shares = np.empty(len(ngrams.offsets) - 1, np.float32)
    for context in range(len(shares)):
        first, last = ngrams.offsets[context], ngrams.offsets[context + 1]
        total, taken = 0, 0.0
        for ngram in range(first, last):
            total += counts[ngram]
            taken += discounts[min(counts[ngram], 3)]
        shares[context] = share = taken / total if total else 1.0
        for ngram in range(first, last):
            own = (counts[ngram] - discounts[min(counts[ngram], 3)]) / max(total, 1)
            probabilities[ngram] = own + share * lower[ngrams.suffixes[ngram]]
    return probabilities, shares

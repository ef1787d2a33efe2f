"""From n-gram counts to probabilities. Every method is a case of one formula:

    P(w | h) = (c(hw) − D(c(hw))) / (c(h·) + R(h)) + γ(h) P(w | h′)

h′ is h without its first word, and γ(h) is whatever the first term leaves. The unigrams are
interpolated with the uniform distribution. The discounts D and the reserve R are zero, but for

    kneser-ney      D has three values an order, and lower orders count distinct predecessors
    witten-bell     R(h) is the number of distinct words after h
    interpolation   R(h) = c(h·) (1 − λ) / λ, which makes γ = 1 − λ
    add-k           R(h) = k V, and the lower orders are uniform

A pruned n-gram's first term is zero, so its share goes to γ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Flags, Floats, Ids, even_cuts, offsets_of
from smt.base.errors import InputError, require_range
from smt.base.jit import kernel
from smt.base.parallel import run_all
from smt.lm.automaton import MAX_ORDER, Level
from smt.lm.counting import Ngrams
from smt.text.vocabulary import END, START

SMOOTHINGS = ("kneser-ney", "witten-bell", "interpolation", "add-k", "maximum-likelihood")
DEFAULT_K = 1.0
DEFAULT_WEIGHT = 0.6

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_PIECE = 1 << 19


@dataclass(frozen=True)
class Smoothing:
    """A method and its settings, checked before any text is read."""

    name: str
    order: int
    k: float | None = None
    weight: float | None = None
    prune: Sequence[int] = ()

    def __post_init__(self) -> None:
        require_range("the order", self.order, 1, MAX_ORDER)
        if self.name not in SMOOTHINGS:
            raise InputError(f"smoothing must be one of {', '.join(SMOOTHINGS)}, not {self.name}")
        self._check("k", self.k, "add-k", 1e-9, 1e9)
        self._check("weight", self.weight, "interpolation", 0.001, 0.999)
        if len(self.prune) > self.order:
            raise InputError(f"there are {len(self.prune)} pruning counts for {self.order} orders")
        if [0, *self.prune] != sorted([0, *self.prune]):
            raise InputError("pruning counts must not be negative, nor fall from order to order")

    def threshold(self, n: int) -> int:
        """N-grams seen this often or less are pruned. The last count serves all higher orders."""
        return self.prune[min(n, len(self.prune)) - 1] if self.prune else 0

    def _check(self, name: str, value: float | None, method: str, low: float, high: float) -> None:
        if value is not None:
            if self.name != method:
                raise InputError(f"{name} is a setting of {method} smoothing, not of {self.name}")
            require_range(name, value, low, high)


class _Terms(NamedTuple):
    """D(0), D(1), D(2), D(3+), and R(h) = constant + per_word · distinct + per_token · c(h·)."""

    discounts: Doubles
    constant: float
    per_word: float
    per_token: float


def smooth(ngrams: list[Ngrams], counts: list[Ids], how: Smoothing, ends: bool) -> list[Level]:
    """The model's levels. Without `ends`, the end mark is not an outcome. `counts` is used up."""
    outcomes = len(counts[0]) - (1 if ends else 2)
    counts[0][START] = 0  # The start mark is given, never predicted.
    if not ends:
        for level, level_counts in zip(ngrams, counts, strict=True):
            level_counts[level.words == END] = 0
    kept = [c > how.threshold(n) if n > 1 else c >= 0 for n, c in enumerate(counts, 1)]
    if how.name == "kneser-ney":
        run_all(lambda n: _count_predecessors(ngrams[n], counts[n - 1]), range(1, len(ngrams)))
    elif how.name == "add-k":
        _keep_longest_contexts(ngrams, counts)
    levels, lower = [], np.array([1 / outcomes], np.float32)
    for level, is_kept in zip(ngrams, kept, strict=True):
        terms = _terms(how, counts[0], outcomes)
        lower, shares = _interpolate(level, counts.pop(0), is_kept, terms, lower)
        levels.append(Level(level, lower, shares))
    run_all(_take_logarithms, levels)
    levels[0].log_probabilities[[START] if ends else [START, END]] = -np.inf
    return levels if all(is_kept.all() for is_kept in kept) else _prune(levels, kept)


def _terms(how: Smoothing, counts: Ids, outcomes: int) -> _Terms:
    weight = how.weight or DEFAULT_WEIGHT
    return _Terms(
        discounts=_modified_discounts(counts) if how.name == "kneser-ney" else np.zeros(4),
        constant=float(how.k or DEFAULT_K) * outcomes if how.name == "add-k" else 0.0,
        per_word=float(how.name == "witten-bell"),
        per_token=(1 - weight) / weight if how.name == "interpolation" else 0.0,
    )


def _modified_discounts(counts: Ids) -> Doubles:
    """From how many n-grams have each count (Chen and Goodman 1998, equation 26)."""
    having = np.array([np.count_nonzero(counts == k) for k in (1, 2, 3, 4)])
    if not having[:3].all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


@kernel
def _count_predecessors(above: Ngrams, counts: Ids) -> None:
    """Replace each count by the number of distinct words that the n-gram follows.

    Only an n-gram that opens a sentence follows nothing, and it keeps its count, as does a zero.
    """
    followed = np.zeros(len(counts), np.int32)
    for suffix in above.suffixes:
        followed[suffix] += 1
    for ngram in range(len(counts)):
        if followed[ngram] and counts[ngram]:
            counts[ngram] = followed[ngram]


def _keep_longest_contexts(ngrams: list[Ngrams], counts: list[Ids]) -> None:
    """Below the top order, forget all but the n-grams that open a sentence. They lie together."""
    first, last = START, START + 1
    for level_counts, above in zip(counts, ngrams[1:], strict=False):
        level_counts[:first] = level_counts[last:] = 0
        first, last = above.offsets[first], above.offsets[last]


def _interpolate(
    ngrams: Ngrams, counts: Ids, kept: Flags, terms: _Terms, lower: Floats
) -> tuple[Floats, Floats]:
    """P(w | h) for each n-gram, and γ(h) for each context."""
    out = np.empty(len(counts), np.float32), np.empty(len(ngrams.offsets) - 1, np.float32)
    cuts = even_cuts(ngrams.offsets, _PIECE)
    run_all(lambda cut: _apply_formula(ngrams, counts, kept, terms, lower, out, cut), cuts)
    return out


@kernel
def _apply_formula(
    ngrams: Ngrams,
    counts: Ids,
    kept: Flags,
    terms: _Terms,
    lower: Floats,
    out: tuple[Floats, Floats],
    contexts: tuple[int, int],
) -> None:
    probabilities, shares = out
    for ngram in range(ngrams.offsets[contexts[0]], ngrams.offsets[contexts[1]]):
        probabilities[ngram] = lower[ngrams.suffixes[ngram]]  # Apart, so that the fetches overlap.
    for context in range(contexts[0], contexts[1]):
        first, last = ngrams.offsets[context], ngrams.offsets[context + 1]
        total, distinct, taken = 0, 0, 0.0
        for ngram in range(first, last):
            total += counts[ngram]
            distinct += counts[ngram] > 0
            taken += terms.discounts[min(counts[ngram], 3)] if kept[ngram] else counts[ngram]
        reserve = terms.constant + terms.per_word * distinct + terms.per_token * total
        whole = total + reserve if total else 1.0
        shares[context] = share = (taken + reserve) / whole if total else 1.0
        for ngram in range(first, last):
            own = (counts[ngram] - terms.discounts[min(counts[ngram], 3)]) / whole
            probabilities[ngram] = own + share * probabilities[ngram]


def _take_logarithms(level: Level) -> None:
    with np.errstate(divide="ignore"):
        for values in (level.log_probabilities, level.log_backoffs):
            np.log(values, out=values)


def _prune(levels: list[Level], kept: list[Flags]) -> list[Level]:
    """Drop n-grams. A context or suffix is no rarer than its n-gram, so none goes missing."""
    pruned, new_ids = levels[:1], offsets_of(kept[0])
    for level, is_kept, is_context in zip(levels[1:], kept[1:], kept, strict=False):
        offsets, words, suffixes = level.ngrams
        suffixes = new_ids[suffixes[is_kept]].astype(np.int32)
        new_ids = offsets_of(is_kept)
        ngrams = Ngrams(new_ids[offsets[np.append(is_context, True)]], words[is_kept], suffixes)
        backoffs = level.log_backoffs[is_context]
        pruned.append(Level(ngrams, level.log_probabilities[is_kept], backoffs))
    return pruned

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

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Flags, Floats, Ids
from smt.base.errors import InputError, require_range
from smt.base.jit import kernel
from smt.base.parallel import run_all
from smt.lm.automaton import MAX_ORDER
from smt.lm.compiling import Level, Ngrams
from smt.lm.counting import Counted
from smt.text.vocabulary import END, START

SMOOTHINGS = ("kneser-ney", "witten-bell", "interpolation", "add-k", "maximum-likelihood")
DEFAULT_K = 1.0
DEFAULT_WEIGHT = 0.6

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_PIECE = 1 << 15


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


class _Smoothed(NamedTuple):
    offsets: Ids
    suffixes: Ids
    probabilities: Floats
    shares: Floats  # γ of each context.


def smooth(counted: list[Counted], how: Smoothing, ends: bool) -> Iterator[Level]:
    """The model's levels. Without `ends`, the end mark is not an outcome. `counted` is used up."""
    outcomes = len(counted[0].counts) - (1 if ends else 2)
    counted[0].counts[START] = 0  # The start mark is given, never predicted.
    if not ends:
        _forget_ends(counted)
    kept = [level.counts > how.threshold(n) for n, level in enumerate(counted, 1)]
    kept[0][:] = True  # Rare words have been made unknown already.
    if how.name == "kneser-ney":
        run_all(lambda pair: _count_predecessors(*pair), pairwise(counted))
    elif how.name == "add-k":
        _keep_longest_contexts(counted)
    smoothed, lower = [], np.array([1 / outcomes], np.float32)
    for is_kept in kept:
        terms = _terms(how, counted[0].counts, outcomes)
        smoothed.append(_interpolate(counted.pop(0), is_kept, terms, lower))
        lower = smoothed[-1].probabilities
    smoothed[0].probabilities[[START] if ends else [START, END]] = 0
    for n in reversed(range(len(kept))):
        if not kept[n].all():
            _prune(smoothed, n, kept[n])
    run_all(_take_logarithms, smoothed)
    return _with_words(smoothed)


def _forget_ends(counted: list[Counted]) -> None:
    is_end = np.arange(len(counted[0].counts)) == END
    counted[0].counts[is_end] = 0
    for level in counted[1:]:
        is_end = is_end[level.suffixes]
        level.counts[is_end] = 0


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
def _count_predecessors(level: Counted, above: Counted) -> None:
    """Replace each count by the number of distinct words that the n-gram follows.

    Only an n-gram that opens a sentence follows nothing, and it keeps its count, as does a zero.
    """
    counts = level.counts
    followed = np.zeros(len(counts), np.int32)
    for suffix in above.suffixes:
        followed[suffix] += 1
    for ngram in range(len(counts)):
        if followed[ngram] and counts[ngram]:
            counts[ngram] = followed[ngram]


def _keep_longest_contexts(counted: list[Counted]) -> None:
    """Below the top order, forget all but the n-grams that open a sentence. They lie together."""
    first, last = START, START + 1
    for level, above in pairwise(counted):
        level.counts[:first] = level.counts[last:] = 0
        first, last = above.offsets[first], above.offsets[last]


def _interpolate(level: Counted, kept: Flags, terms: _Terms, lower: Floats) -> _Smoothed:
    probabilities = np.empty(len(level.counts), np.float32)
    shares = np.empty(len(level.offsets) - 1, np.float32)
    out = _Smoothed(level.offsets, level.suffixes, probabilities, shares)
    firsts = range(0, len(shares), _PIECE)
    run_all(lambda first: _apply_formula(level.counts, kept, terms, lower, out, first), firsts)
    return out


@kernel
def _apply_formula(
    counts: Ids, kept: Flags, terms: _Terms, lower: Floats, out: _Smoothed, first: int
) -> None:
    offsets, suffixes, probabilities, shares = out
    last = min(first + _PIECE, len(shares))
    for ngram in range(offsets[first], offsets[last]):
        probabilities[ngram] = lower[suffixes[ngram]]  # Apart, so that the fetches overlap.
    for context in range(first, last):
        total, distinct, taken = 0, 0, 0.0
        for ngram in range(offsets[context], offsets[context + 1]):
            total += counts[ngram]
            distinct += counts[ngram] > 0
            taken += terms.discounts[min(counts[ngram], 3)] if kept[ngram] else counts[ngram]
        reserve = terms.constant + terms.per_word * distinct + terms.per_token * total
        whole = total + reserve if total else 1.0
        shares[context] = share = (taken + reserve) / whole if total else 1.0
        for ngram in range(offsets[context], offsets[context + 1]):
            own = (counts[ngram] - terms.discounts[min(counts[ngram], 3)]) / whole
            probabilities[ngram] = own + share * probabilities[ngram]


def _prune(levels: list[_Smoothed], n: int, is_kept: Flags) -> None:
    """Drop some n-grams of `levels[n]`, once the level above has been pruned.

    A context or suffix is no rarer than its n-gram, so none goes missing.
    """
    new_ids = np.zeros(len(is_kept) + 1, np.int32)
    new_ids[1:] = is_kept
    np.cumsum(new_ids, out=new_ids)
    offsets, suffixes, probabilities, shares = levels[n]
    levels[n] = _Smoothed(new_ids[offsets], suffixes[is_kept], probabilities[is_kept], shares)
    if n + 1 < len(levels):
        offsets, suffixes, probabilities, shares = levels[n + 1]
        offsets = offsets[np.append(is_kept, True)]
        levels[n + 1] = _Smoothed(offsets, new_ids[suffixes], probabilities, shares[is_kept])


def _take_logarithms(level: _Smoothed) -> None:
    with np.errstate(divide="ignore"):
        for values in (level.probabilities, level.shares):
            np.log(values, out=values)


def _with_words(smoothed: list[_Smoothed]) -> Iterator[Level]:
    """Words are looked up only now, and each level is let go, to keep memory down."""
    words = None
    while smoothed:
        offsets, suffixes, *logarithms = smoothed.pop(0)
        words = np.arange(len(suffixes), dtype=np.int32) if words is None else words[suffixes]
        yield Level(Ngrams(offsets, words, suffixes), *logarithms)

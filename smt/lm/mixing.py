"""A mixture of n-gram models, P(w | h) = Σ λᵢ Pᵢ(w | h), as one n-gram model.

It is exact for every n-gram that any of the models has. For the rest it backs off, with

    γ(h) = Σ λᵢ Lᵢ(h) γᵢ(h) / Σ λᵢ Lᵢ(h)

where Lᵢ(h) is what Pᵢ(· | h′) gives to the words not listed after h; so every context sums to 1.
A model gives nothing to a word that only the others know.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import repeat
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Ids, row_of_each
from smt.base.errors import InputError
from smt.base.jit import kernel
from smt.base.parallel import run_all
from smt.estimation import log
from smt.lm.automaton import ROOT, advance
from smt.lm.compiling import Level, Ngrams, compile_automaton
from smt.lm.linking import distinct_rows, link
from smt.lm.listing import list_ngrams
from smt.lm.ngram import NgramModel
from smt.lm.reading import Source, batches_of
from smt.text.vocabulary import END, START, UNKNOWN, Vocabulary

_ABSENT = -1
_SMALLEST_WEIGHT = 1e-6  # Keeps every model's words possible.
_SMALLEST_LEFTOVER = 1e-7  # Anything less is rounding.
_MAX_ITERATIONS = 1000
_SETTLED = 1e-7


def mix(
    models: Sequence[NgramModel],
    held_out: Source | None = None,
    *,
    weights: Sequence[float] | None = None,
    encoding: str = "utf-8",
) -> NgramModel:
    """One model from several, with `weights` or with those that best predict `held_out` text.

    The mixture reads text as the first model does.
    """
    _check(models)
    if weights is None and held_out is not None:
        weights = mixture_weights(models, held_out, encoding=encoding)
    elif weights is None or held_out is not None:
        raise InputError("a mixture needs either held-out text or weights, and not both")
    shares = _shares(weights, len(models))
    vocabulary = _union(models)
    levels = _mix_levels(models, shares, vocabulary)
    arcs = compile_automaton(levels)
    return NgramModel(vocabulary, arcs, len(levels), "mixture", reading=models[0].reading)


def mixture_weights(
    models: Sequence[NgramModel], held_out: Source, *, encoding: str = "utf-8"
) -> list[float]:
    """The weights under which held-out text is likeliest, by EM."""
    _check(models)
    probabilities = _held_out_probabilities(models, held_out, encoding)
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_MAX_ITERATIONS):
        before, weights = weights, weights * (probabilities / (weights @ probabilities)).mean(1)
        if np.abs(weights - before).max() < _SETTLED:
            break
    return _shares(np.maximum(weights, _SMALLEST_WEIGHT).tolist(), len(models)).tolist()


def _check(models: Sequence[NgramModel]) -> None:
    if not models:
        raise InputError("there are no models to mix")
    if len({model.reading.characters for model in models}) > 1:
        raise InputError("a model of characters cannot be mixed with a model of words")
    if len({model.ends for model in models}) > 1:
        raise InputError("a model with no end mark cannot be mixed with one that has it")


def _shares(weights: Sequence[float], count: int) -> Doubles:
    shares = np.array(weights, np.float64)
    if shares.shape != (count,) or not ((shares > 0).all() and np.isfinite(shares.sum())):
        raise InputError(f"give one weight above 0 for each of the {count} models")
    return shares / shares.sum()


def _union(models: Sequence[NgramModel]) -> Vocabulary:
    return reduce(Vocabulary.union, [model.vocabulary for model in models])


def _held_out_probabilities(models: Sequence[NgramModel], text: Source, encoding: str) -> Doubles:
    """(models, tokens), for the tokens that some model knows and finds possible."""
    parts = [np.empty((len(models), 0))]
    for batch in batches_of(text, encoding, keep_blanks=False):
        corpus = models[0].reading.corpus(batch)
        scored = [model.scored_tokens(corpus) for model in models]
        parts.append(np.exp([np.where(t == UNKNOWN, -np.inf, s) for t, s in scored], dtype=float))
    probabilities = np.hstack(parts)
    if not probabilities.any():
        raise InputError("the held-out text has no words that the models know")
    return probabilities[:, probabilities.any(axis=0)]


class _View(NamedTuple):
    """What one model makes of the mixture's n-grams of one order."""

    probabilities: Floats
    states: Ids  # After each n-gram.
    backoffs: Floats  # γᵢ of each n-gram as a context.


def _mix_levels(
    models: Sequence[NgramModel], shares: Doubles, vocabulary: Vocabulary
) -> list[Level]:
    arcs = [model.arcs for model in models]
    ids = [_own_ids(model.vocabulary, vocabulary) for model in models]
    nothing = np.zeros(1, np.float32)
    views = [_View(nothing, np.array([ROOT], np.int32), nothing)] * len(models)
    levels = []
    for ngrams in _all_ngrams(models, vocabulary):
        is_free = (ngrams.words == END) & (not models[0].ends)
        backoffs = _backoffs(ngrams, views, shares, (ngrams.words != START) & ~is_free)
        views = run_all(lambda job: _view_of(*job), zip(arcs, ids, repeat(ngrams), views))
        mixed = sum(share * view.probabilities for share, view in zip(shares, views, strict=True))
        levels.append(Level(ngrams, np.where(is_free, 0, log(mixed)).astype(np.float32), backoffs))
    return levels


def _own_ids(own: Vocabulary, vocabulary: Vocabulary) -> Ids:
    ids = own.ids_from(vocabulary)
    ids[1:][ids[1:] == UNKNOWN] = _ABSENT
    return ids


def _all_ngrams(models: Sequence[NgramModel], vocabulary: Vocabulary) -> list[Ngrams]:
    by_order: list[list[Ids]] = [[] for _ in range(max(model.order for model in models))]
    for model in models:
        ids = vocabulary.ids_from(model.vocabulary)
        for n, listing in enumerate(list_ngrams(model.arcs, len(ids), model.order)):
            by_order[n].append(ids[listing.rows])
    unigrams = np.arange(len(vocabulary), dtype=np.int32).reshape(-1, 1)
    rows = run_all(lambda parts: distinct_rows(np.concatenate(parts)), by_order[1:])
    return [linked.ngrams for linked in link([unigrams, *rows])]


def _backoffs(ngrams: Ngrams, below: list[_View], shares: Doubles, is_outcome: Flags) -> Floats:
    """log γ(h) for each context of these n-grams."""
    contexts, size = row_of_each(ngrams.offsets.astype(np.int64)), len(ngrams.offsets) - 1
    total, weighted = np.zeros(size), np.zeros(size)
    for share, view in zip(shares, below, strict=True):
        listed = np.bincount(contexts, view.probabilities[ngrams.suffixes] * is_outcome, size)
        leftover = share * np.maximum(1 - listed, _SMALLEST_LEFTOVER)
        total += leftover
        weighted += leftover * view.backoffs
    return log(weighted / total).astype(np.float32)


@kernel
def _view_of(arcs: Array, own_ids: Ids, ngrams: Ngrams, below: _View) -> _View:
    size = len(ngrams.words)
    states = np.full(size, ROOT, np.int32)
    view = _View(np.zeros(size, np.float32), states, np.ones(size, np.float32))
    for context in range(len(ngrams.offsets) - 1):
        for ngram in range(ngrams.offsets[context], ngrams.offsets[context + 1]):
            word = own_ids[ngrams.words[ngram]]
            if word != _ABSENT:
                score, state = advance(arcs, below.states[context], word)
                view.probabilities[ngram], view.states[ngram] = np.exp(score), state
                if state != below.states[ngrams.suffixes[ngram]] and ROOT < state < len(arcs):
                    view.backoffs[ngram] = np.exp(arcs[state].weight)
    return view

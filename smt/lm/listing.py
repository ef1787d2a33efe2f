"""A model as an ARPA file lists it, order by order; and the ways to and from the automaton."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Floats, Ids, ranges, row_of_each
from smt.base.errors import ModelError
from smt.lm.automaton import ROOT
from smt.lm.compiling import Level, arc_pieces, join_arcs
from smt.lm.linking import Linked, link, take
from smt.text.vocabulary import END


class Listing(NamedTuple):
    """The n-grams of one order. The unigrams are every word, in order of id."""

    rows: Ids  # (n-grams, n) word ids
    log_probabilities: Floats
    log_backoffs: Floats  # Of each n-gram as a context.


def compile_listings(listings: list[Listing]) -> Array:
    """The automaton. `listings` is used up, to keep memory down."""
    rows, scores, backoffs = map(list, zip(*listings, strict=True))
    listings.clear()
    linked = link(rows)
    ngrams = sum(len(level.sources) for level in linked)
    return join_arcs(arc_pieces(_levels(linked, scores, backoffs)), ngrams)


def _levels(linked: list[Linked], scores: list[Floats], backoffs: list[Floats]) -> Iterator[Level]:
    """A context or suffix that is not listed gets what backing off gives it."""
    lower = log_backoffs = np.zeros(1, np.float32)
    while linked:
        ngrams, sources = linked.pop(0)
        added = np.flatnonzero(sources >= len(scores[0]))
        level = Level(ngrams, take(scores.pop(0), sources), log_backoffs)
        contexts = np.searchsorted(ngrams.offsets, added.astype(np.int32), "right") - 1
        level.log_probabilities[added] = log_backoffs[contexts] + lower[ngrams.suffixes[added]]
        yield level
        if linked:
            lower, log_backoffs = level.log_probabilities, take(backoffs.pop(0), sources)
            log_backoffs[added] = 0


def list_ngrams(arcs: Array, words: int, order: int) -> list[Listing]:
    """Every n-gram of an automaton, sorted by word ids."""
    listings: list[Listing] = []
    contexts, states = np.empty((1, 0), np.int32), np.array([ROOT], np.int32)
    for _ in range(order):
        owners, found = _arcs_of(arcs, states, words)
        rows = np.column_stack([contexts[owners], found["label"]])
        # States lie in order of length, so a target past these states is the n-gram's own.
        has_state = found["target"] > states.max(initial=ROOT)
        contexts, states = rows[has_state], found["target"][has_state]
        _require_intact(bool((states < len(arcs)).all()))
        backoffs = np.zeros(len(rows), np.float32)
        backoffs[has_state] = arcs["weight"][states]
        listings.append(Listing(rows, found["weight"].copy(), backoffs))
    _require_intact(np.array_equal(listings[0].rows[:, 0], np.arange(words)))
    return listings


def with_free_ends(listings: list[Listing]) -> list[Listing]:
    """A model with no end mark, given one that costs nothing after any context.

    Its sentences may then stop anywhere, for the decoder and for other tools alike.
    """
    listings[0].log_probabilities[END] = 0
    extended = listings[:1]
    for below, listing in pairwise(listings):
        contexts = below.rows[(below.rows != END).all(axis=1)]
        listing = Listing(*(part[listing.rows[:, -1] != END] for part in listing))
        rows = np.pad(contexts, ((0, 0), (0, 1)), constant_values=END)
        free = np.zeros(len(rows), np.float32)
        free_ends = Listing(rows, free, free)
        extended.append(Listing._make(map(np.concatenate, zip(listing, free_ends, strict=True))))
    return extended


def _arcs_of(arcs: Array, states: Ids, words: int) -> tuple[Ids, Array]:
    """The arcs in some states' tables, by state and word, and the index of each one's state."""
    sizes = arcs["label"][states].astype(np.int64)
    fit = (sizes >= 0) & (states + sizes < len(arcs))
    _require_intact(bool(fit.all() and sizes.sum() < len(arcs)))
    slots, offsets = ranges(states + 1, sizes)
    labels, owners = arcs["label"][slots], row_of_each(offsets)
    used = np.flatnonzero((labels >= 0) & (labels < words))
    used = used[np.argsort(owners[used] * np.int64(words) + labels[used], kind="stable")]
    return owners[used], arcs.take(slots[used])


def _require_intact(is_intact: bool) -> None:
    if not is_intact:
        raise ModelError("the language model is damaged: its arcs do not fit together")

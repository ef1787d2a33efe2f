"""From a model's n-grams, order by order, to the arcs of its automaton.

States lie in order of length, so the arcs come out in pieces from first to last, and only two
orders are needed at a time. Every n-gram's context and suffix must be in the order below.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Floats, Ids
from smt.base.bits import next_slot
from smt.base.errors import InputError
from smt.base.jit import kernel, step
from smt.base.parallel import imap
from smt.lm.automaton import ARC, ROOT, VACANT, home_of

_SCANNED = 4  # Tables up to this size are kept full.
_PIECE = 1 << 14


class Ngrams(NamedTuple):
    """The n-grams of one order. A unigram's id is its word's, and its context is the empty one.

    Those that extend context h, an n-gram of the order below, are `offsets[h]:offsets[h + 1]`.
    """

    offsets: Ids
    words: Ids  # The last word.
    suffixes: Ids  # The id, in the order below, of the n-gram without its first word.

    @classmethod
    def unigrams(cls, size: int) -> Ngrams:
        offsets = np.array([0, size], np.int32)
        return cls(offsets, np.arange(size, dtype=np.int32), np.zeros(size, np.int32))


class Level(NamedTuple):
    """One order of a model: log P(w | h) for each n-gram, and log γ(h) for each context."""

    ngrams: Ngrams
    log_probabilities: Floats
    log_backoffs: Floats


def compile_automaton(levels: list[Level]) -> Array:
    return join_arcs(arc_pieces(levels), sum(len(level.ngrams.words) for level in levels))


def join_arcs(pieces: Iterable[Array], ngrams: int) -> Array:
    """The arcs of a model with at most so many n-grams, as one array."""
    # Room for the most there can be, which costs nothing until it is written.
    arcs, size = np.empty(1 + 2 * ngrams + ngrams // 2, ARC), 0
    for piece in pieces:
        arcs[size : size + len(piece)].view(np.int32)[:] = piece.view(np.int32)
        size += len(piece)
    return arcs[:size]


def arc_pieces(levels: Iterable[Level]) -> Iterator[Array]:
    """The arcs in turn. To save memory, each level's suffixes are overwritten with their states."""
    levels = iter(levels)
    level = next(levels)
    size = 1 + len(level.ngrams.words)
    backoffs, suffix_states = None, np.full(size - 1, ROOT, np.int32)
    for above in levels:
        states, size = _place_states(above, suffix_states, size)
        if size >= VACANT:
            raise InputError(f"a language model is limited to {VACANT:,} arcs; use a lower order")
        yield from _tables(level, backoffs, states)
        level, backoffs = above, suffix_states
        suffix_states = level.ngrams.suffixes
        _look_up(suffix_states, states)
    yield from _tables(level, backoffs, suffix_states)


def _tables(level: Level, backoffs: Ids | None, targets: Ids) -> Iterable[Array]:
    """The states of a level's contexts. Only the root has none to back off to."""
    if backoffs is None:
        return [_root(level.log_probabilities, targets)]
    firsts = range(0, len(backoffs), _PIECE)
    return imap(lambda first: _write_states(level, backoffs, targets, first), firsts)


def _root(log_probabilities: Floats, targets: Ids) -> Array:
    arcs = np.empty(1 + len(targets), ARC)
    arcs[ROOT] = (len(targets), 0, ROOT)
    arcs["label"][1:] = np.arange(len(targets))
    arcs["weight"][1:] = log_probabilities
    arcs["target"][1:] = targets
    return arcs


@kernel
def _look_up(ngrams: Ids, states: Ids) -> None:
    for k in range(len(ngrams)):
        ngrams[k] = states[ngrams[k]]


@kernel
def _place_states(level: Level, suffix_states: Ids, size: int) -> tuple[Ids, int]:
    """Find room for each of a level's contexts. One that needs none takes its suffix's state."""
    states = np.empty(len(suffix_states), np.int32)
    for context in range(len(states)):
        room = _room(level, context)
        states[context] = size if room else suffix_states[context]
        size += room
    return states, size


@kernel
def _write_states(level: Level, backoffs: Ids, targets: Ids, first: int) -> Array:
    last, size = min(first + _PIECE, len(backoffs)), 0
    for context in range(first, last):
        size += _room(level, context)
    arcs = np.empty(size, ARC)
    state = 0
    for context in range(first, last):
        room = _room(level, context)
        if room:
            _set(arcs[state], room - 1, level.log_backoffs[context], backoffs[context])
            _fill(arcs[state + 1 : state + room], level, targets, context)
            state += room
    return arcs


@step
def _room(level: Level, context: int) -> int:
    """The arcs in a context's state, with its header; or 0 if it is just like its suffix."""
    count = level.ngrams.offsets[context + 1] - level.ngrams.offsets[context]
    if count == 0 and level.log_backoffs[context] == 0:
        return 0
    return 1 + (count if count <= _SCANNED else count + count // 2)


@step
def _fill(table: Array, level: Level, targets: Ids, context: int) -> None:
    for slot in range(len(table)):
        _set(table[slot], VACANT, 0.0, ROOT)
    for ngram in range(level.ngrams.offsets[context], level.ngrams.offsets[context + 1]):
        _insert(table, level.ngrams.words[ngram], level.log_probabilities[ngram], targets[ngram])


@step
def _insert(table: Array, word: int, weight: float, target: int) -> None:
    """Ordered hashing (Amble and Knuth 1974): the smaller label keeps a contested slot."""
    slot = home_of(word, len(table))
    while word != VACANT:
        arc = table[slot]
        if arc.label > word:
            displaced = arc.label, arc.weight, arc.target
            _set(arc, word, weight, target)
            word, weight, target = displaced
        slot = next_slot(slot, len(table))


@step
def _set(arc: Any, label: int, weight: float, target: int) -> None:
    arc.label, arc.weight, arc.target = label, weight, target

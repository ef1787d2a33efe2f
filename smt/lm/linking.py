"""From n-grams written out as rows of word ids to n-grams linked to their contexts and suffixes.

Row `a b c` needs the rows `a b` and `b c` in the order below. A pruned model may lack them, so
the orders are taken from the top down, and each adds to the next the rows that it missed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Ids, Offsets
from smt.base.bits import home_slot, mix, next_slot, prefetch
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.lm.compiling import Ngrams

_EMPTY = -1
_BLOCK = 128
_PIECE = 1 << 18


class Linked(NamedTuple):
    """The n-grams of one order, and the row that each was. Added rows follow the given ones."""

    ngrams: Ngrams
    sources: Ids


@dataclass
class RepeatError(ValueError):
    """A row that equals an earlier one."""

    order: int
    row: int


def link(rows: list[Ids]) -> list[Linked]:
    """Link distinct rows, which are used up. `rows[0]` must list every word, in order of id."""
    halves = []
    while len(rows) > 1:
        contexts, suffixes, rows[-1] = _find_halves(rows.pop(), rows[-1])
        halves.append((contexts, suffixes))
    words = len(rows.pop())
    ids = np.arange(words, dtype=np.int32)  # Of the latest order's rows.
    linked = [Linked(Ngrams.unigrams(words), ids)]
    while halves:
        linked.append(_by_context(*halves.pop(), ids, linked[-1].ngrams.words))
        ids = _inverse(linked[-1].sources) if halves else ids
    repeats = run_all(lambda level: _first_repeat(level, words), linked)
    for order, row in enumerate(repeats, 1):
        if row != _EMPTY:
            raise RepeatError(order, row)
    return linked


def take(values: Array, indices: Ids) -> Array:
    """`values[indices]`, on all threads. An index past the end gives any value."""
    taken = np.empty(len(indices), values.dtype)
    if len(values) == 0:
        return taken
    pieces = (slice(first, first + _PIECE) for first in range(0, len(indices), _PIECE))
    run_all(lambda piece: values.take(indices[piece], out=taken[piece], mode="clip"), pieces)
    return taken


def distinct_rows(rows: Ids) -> Ids:
    return np.delete(rows, repeated_rows(rows), axis=0)


def repeated_rows(rows: Ids) -> Ids:
    """The indices of the rows that equal an earlier one."""
    return _index(rows)[1]


def _by_context(contexts: Ids, suffixes: Ids, ids: Ids, words: Ids) -> Linked:
    """From the rows of each n-gram's halves, given the id of each row and each id's last word."""
    sources, offsets = group_by(take(ids, contexts), len(ids))
    suffixes = take(ids, take(suffixes, sources))
    return Linked(Ngrams(offsets.astype(np.int32), take(words, suffixes), suffixes), sources)


@kernel
def _inverse(order: Ids) -> Ids:
    places = np.empty(len(order), np.int32)
    for k in range(len(order)):
        places[order[k]] = k
    return places


@kernel
def _first_repeat(level: Linked, words: int) -> int:
    """The row of an n-gram whose context has its word twice, or _EMPTY."""
    latest = np.full(words, _EMPTY, np.int32)  # The latest context of each word.
    for context in range(len(level.ngrams.offsets) - 1):
        for ngram in range(level.ngrams.offsets[context], level.ngrams.offsets[context + 1]):
            if latest[level.ngrams.words[ngram]] == context:
                return level.sources[ngram]
            latest[level.ngrams.words[ngram]] = context
    return _EMPTY


def _find_halves(above: Ids, below: Ids) -> tuple[Ids, Ids, Ids]:
    """Where in `below` each row's context and suffix are, and `below` with those it lacked."""
    table, found = _index(below)[0], np.empty((2, len(above)), np.int32)
    pieces = [(shift, first) for shift in (0, 1) for first in range(0, len(above), _PIECE)]
    run_all(lambda piece: _find(table, below, above, found[piece[0]], *piece), pieces)
    lost = found == _EMPTY
    if not lost.any():
        return found[0], found[1], below
    missing = np.concatenate([above[lost[0], :-1], above[lost[1], 1:]])
    return _find_halves(above, np.concatenate([below, distinct_rows(missing)]))


@kernel
def _index(rows: Ids) -> tuple[Ids, Ids]:
    """A hash table of row indices, and the rows left out of it as repeats."""
    table = np.full(2 * len(rows) + 1, _EMPTY, np.int32)
    repeats, slots, count = np.empty(len(rows), np.int32), np.empty(_BLOCK, np.int64), 0
    for first in range(0, len(rows), _BLOCK):
        for k in range(_fetch(table, rows, rows, 0, first, slots)):
            slot = _probe(table, rows, rows, 0, first + k, slots[k])
            if table[slot] == _EMPTY:
                table[slot] = first + k
            else:
                repeats[count] = first + k
                count += 1
    return table, repeats[:count]


@kernel
def _find(table: Ids, known: Ids, rows: Ids, found: Ids, shift: int, start: int) -> None:
    """Look up a piece of `rows`, each from column `shift` and as wide as those `known`."""
    slots = np.empty(_BLOCK, np.int64)
    for first in range(start, min(start + _PIECE, len(rows)), _BLOCK):
        for k in range(_fetch(table, known, rows, shift, first, slots)):
            found[first + k] = table[_probe(table, known, rows, shift, first + k, slots[k])]


@step
def _fetch(table: Ids, known: Ids, rows: Ids, shift: int, first: int, slots: Offsets) -> int:
    """Hash a block of rows into `slots`, asking for what probing will read. Returns its size."""
    size, width = min(_BLOCK, len(rows) - first), known.shape[1]
    for k in range(size):
        hashed = np.uint64(width)
        for column in range(width):
            hashed = mix(hashed, rows[first + k, shift + column])
        slots[k] = home_slot(hashed, len(table))
        prefetch(table, slots[k])
    for k in range(size):
        prefetch(known, max(table[slots[k]], 0) * width)
    return size


@step
def _probe(table: Ids, known: Ids, rows: Ids, shift: int, row: int, slot: int) -> int:
    while table[slot] != _EMPTY:
        column = 0
        while column < known.shape[1] and known[table[slot], column] == rows[row, shift + column]:
            column += 1
        if column == known.shape[1]:
            break
        slot = next_slot(slot, len(table))
    return slot

"""Count n-grams, giving each a dense id, order by order.

The places where an (n-1)-gram ends lie side by side in one array. Splitting that run by the word
that comes next gives the n-grams that extend it, so nothing is hashed or compared. After each
order the text is overwritten with the id of the n-gram that ends at each place, which stands for
the word there and is also the suffix of the next order's n-gram.
"""

from typing import NamedTuple

import numpy as np

from smt.base import budget, shards
from smt.base.arrays import Ids, even_cuts
from smt.base.bits import prefetch
from smt.base.errors import InputError
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.text.corpus import Sentences
from smt.text.vocabulary import END, START

MAX_TOKENS = 2**31 - 1

_PIECE = 1 << 16
_AHEAD = 24
_BOUNDARY = -1  # In place of each start mark, which extends nothing.


class Counted(NamedTuple):
    """The n-grams of one order, as in `Ngrams`. Each one's last word is that of its suffix."""

    offsets: Ids
    suffixes: Ids
    counts: Ids


class _Places(NamedTuple):
    """N-gram g ends at `ends[starts[g]:starts[g] + counts[g]]`, which are indices of `text`."""

    text: Ids
    ends: Ids
    starts: Ids
    counts: Ids


def with_marks(sentences: Sentences) -> Ids:
    """The sentences as one text, each between a start mark and an end mark."""
    if len(sentences.ids) + 2 * len(sentences.offsets) > MAX_TOKENS:
        raise InputError(f"a language model's text is limited to {MAX_TOKENS:,} tokens")
    return _with_marks(sentences)


def count_ngrams(text: Ids, words: int, order: int) -> list[Counted]:
    """The n-grams of each order up to `order` in a text with marks. The text is used up."""
    ends, offsets = group_by(text, words)
    text[ends[offsets[START] : offsets[START + 1]]] = _BOUNDARY
    places = _Places(text, ends, offsets[:-1].astype(np.int32), np.diff(offsets).astype(np.int32))
    levels = [Counted(np.array([0, words], np.int32), np.zeros(words, np.int32), places.counts)]
    for n in range(2, order + 1):
        budget.return_freed_memory(order * text.nbytes)
        level, starts = _next_order(places, levels[-1], words, is_last=n == order)
        levels.append(level)
        if n < order:
            places = _Places(text, ends, starts, level.counts)
            _overwrite_text(places)
    return levels


def _next_order(places: _Places, below: Counted, words: int, is_last: bool) -> tuple[Counted, Ids]:
    """The n-grams that are one word longer and, unless `is_last`, their `_Places.starts`."""
    cuts = even_cuts(np.append(places.starts, len(places.text)), max(_PIECE, words))
    # Room for the most there can be, which costs nothing until it is written.
    suffixes, counts, starts = (np.empty(len(places.text), np.int32) for _ in range(3))
    offsets = np.zeros(len(below.counts) + 1, np.int32)
    pieces = shards.map_shards(lambda cut: _extend(places, below, words, *cut), cuts)
    for (first, last), (piece, piece_starts, ends) in zip(cuts, pieces, strict=True):
        offsets[first + 1 : last + 1] = offsets[first] + piece.offsets[1:]
        found = slice(offsets[first], offsets[last])
        suffixes[found], counts[found] = piece.suffixes, piece.counts
        if not is_last:
            starts[found] = piece_starts
            places.ends[places.starts[first] :][: len(ends)] = ends  # No other piece reads these.
    total = offsets[-1]
    return Counted(offsets, suffixes[:total], counts[:total]), starts[:total]


def _overwrite_text(places: _Places) -> None:
    firsts = range(0, len(places.starts), _PIECE)
    run_all(lambda first: _write_ids(places, first, first + _PIECE), firsts)


@kernel
def _with_marks(sentences: Sentences) -> Ids:
    count = len(sentences.offsets) - 1
    text = np.empty(len(sentences.ids) + 2 * count, np.int32)
    for k in range(count):
        start, end = sentences.offsets[k], sentences.offsets[k + 1]
        text[start + 2 * k], text[end + 2 * k + 1] = START, END
        for at in range(start, end):
            text[at + 2 * k + 1] = sentences.ids[at]
    return text


@kernel
def _extend(
    places: _Places, below: Counted, words: int, first: int, last: int
) -> tuple[Counted, Ids, Ids]:
    """Split the places of contexts first..last - 1 by next word, moving each place on by one.

    Returns their n-grams, the start of each, and the new `places.ends` from the first one's start.
    """
    origin = places.starts[first]
    size = places.starts[last - 1] + places.counts[last - 1] - origin
    offsets, ends = np.zeros(last - first + 1, np.int32), np.zeros(size, np.int32)
    found, scratch = np.empty((3, size), np.int32), np.empty((2, size), np.int32)
    suffixes, counts, starts = found[0], found[1], found[2]
    ngram_of, moved = scratch[0], scratch[1]
    latest = np.zeros(words, np.int32)  # One more than the latest n-gram with each sibling.
    total = 0
    for context in range(first, last):
        prefetch(below.offsets, below.suffixes[min(context + _AHEAD, last - 1)])
        # The suffixes here all extend the context's suffix, so they are siblings: one to a word.
        eldest = below.offsets[below.suffixes[context]]
        before, start = total, places.starts[context]
        count = places.counts[context] if _goes_on(places, context) else 0
        for k in range(count):
            prefetch(places.text, places.ends[min(start + k + _AHEAD, len(places.ends) - 1)] + 1)
            moved[k] = places.ends[start + k] + 1
            sibling = places.text[moved[k]] - eldest
            if latest[sibling] <= before:
                suffixes[total], counts[total] = eldest + sibling, 0
                total += 1
                latest[sibling] = total
            ngram_of[k] = latest[sibling] - 1
            counts[ngram_of[k]] += 1
        offsets[context - first + 1] = total
        _lay_out(starts[before:total], counts[before:total], start)
        for k in range(count - 1, -1, -1):
            starts[ngram_of[k]] -= 1
            ends[starts[ngram_of[k]] - origin] = moved[k]
    return Counted(offsets, suffixes[:total], counts[:total]), starts[:total], ends


@step
def _goes_on(places: _Places, ngram: int) -> bool:
    """Whether an n-gram occurs, and does not end its sentence."""
    if places.counts[ngram] == 0:
        return False
    after = places.ends[places.starts[ngram]] + 1
    return after < len(places.text) and places.text[after] != _BOUNDARY


@step
def _lay_out(ends: Ids, counts: Ids, start: int) -> None:
    """Where each run ends, when runs of these sizes follow one another from `start`."""
    for k in range(len(counts)):
        start += counts[k]
        ends[k] = start


@kernel
def _write_ids(places: _Places, first: int, last: int) -> None:
    for ngram in range(first, min(last, len(places.starts))):
        for k in range(places.starts[ngram], places.starts[ngram] + places.counts[ngram]):
            prefetch(places.text, places.ends[min(k + _AHEAD, len(places.ends) - 1)])
            places.text[places.ends[k]] = ngram

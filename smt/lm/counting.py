"""Count n-grams, giving each a dense id, order by order.

The places where an (n-1)-gram ends lie side by side in one array. Splitting that run by the word
that comes next gives the n-grams that extend it, so nothing is hashed or compared. After each
order the text is overwritten with the id of the n-gram that ends at each place, which stands for
the word there and is also the suffix of the next order's n-gram.
"""

from typing import NamedTuple

import numpy as np

from smt.base import shards
from smt.base.arrays import Ids, Offsets, even_cuts, offsets_of
from smt.base.bits import prefetch
from smt.base.errors import InputError
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.text.corpus import Sentences
from smt.text.vocabulary import END, START

MAX_TOKENS = 2**31 - 1

_PIECE = 1 << 18
_AHEAD = 24


class Ngrams(NamedTuple):
    """The n-grams of one order. A unigram's id is its word's, and its context is the empty one.

    Those that extend context h, an n-gram of the order below, are `offsets[h]:offsets[h + 1]`.
    """

    offsets: Offsets
    words: Ids  # The last word.
    suffixes: Ids  # The id, in the order below, of the n-gram without its first word.

    @classmethod
    def unigrams(cls, size: int) -> "Ngrams":
        return cls(offsets_of([size]), np.arange(size, dtype=np.int32), np.zeros(size, np.int32))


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


def count_ngrams(text: Ids, words: int, order: int) -> tuple[list[Ngrams], list[Ids]]:
    """The n-grams of each order up to `order` in a text with marks, and their counts.

    The text is used up.
    """
    ends, offsets = group_by(text, words)
    places = _Places(text, ends, offsets[:-1].astype(np.int32), np.diff(offsets).astype(np.int32))
    levels, counts = [Ngrams.unigrams(words)], [places.counts]
    for n in range(2, order + 1):
        level, places = _next_order(places, levels[-1], words)
        levels.append(level)
        counts.append(places.counts)
        if n < order:
            _overwrite_text(places)
    return levels, counts


def _next_order(places: _Places, below: Ngrams, words: int) -> tuple[Ngrams, _Places]:
    cuts = even_cuts(offsets_of(places.counts), max(_PIECE, words))
    # Room for the most there can be, which costs nothing until it is written.
    columns = [np.empty(len(places.text), np.int32) for _ in range(4)]
    fan_out, total = np.empty(len(below.words), np.int32), 0
    pieces = shards.map_shards(lambda cut: _extend(places, below, words, *cut), cuts)
    for (first, end), (piece_fan_out, found, ends) in zip(cuts, pieces, strict=True):
        fan_out[first:end] = piece_fan_out
        places.ends[places.starts[first] :][: len(ends)] = ends  # No other piece reads these.
        for column, values in zip(columns, found, strict=True):
            column[total : total + len(values)] = values
        total += found.shape[1]
    last, suffixes, starts, counts = (column[:total] for column in columns)
    level = Ngrams(offsets_of(fan_out), last, suffixes)
    return level, places._replace(starts=starts, counts=counts)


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
    places: _Places, below: Ngrams, words: int, first: int, last: int
) -> tuple[Ids, Ids, Ids]:
    """Split the places of contexts first..last - 1 by next word, moving each place on by one.

    Returns each context's number of n-grams; their last words, suffixes, starts and counts; and
    the new `places.ends` from the first context's start.
    """
    origin = places.starts[first]
    ends = np.zeros(places.starts[last - 1] + places.counts[last - 1] - origin, np.int32)
    size = 0
    for context in range(first, last):
        size += places.counts[context]
    found = np.empty((4, size), np.int32)
    last_words, suffixes, starts, counts = found[0], found[1], found[2], found[3]
    fan_out = np.zeros(last - first, np.int32)
    latest = np.zeros(words, np.int32)  # One more than the latest n-gram with each sibling.
    ngram_of, moved = np.empty(size, np.int32), np.empty(size, np.int32)
    total = 0
    for context in range(first, last):
        prefetch(below.offsets, below.suffixes[min(context + _AHEAD, last - 1)])
        if below.words[context] == END:
            continue
        # The suffixes here all extend the context's suffix, so they are siblings: one to a word.
        eldest = below.offsets[below.suffixes[context]]
        before, start, count = total, places.starts[context], places.counts[context]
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
        fan_out[context - first] = total - before
        _lay_out(starts[before:total], counts[before:total], start)
        for k in range(count - 1, -1, -1):
            starts[ngram_of[k]] -= 1
            ends[starts[ngram_of[k]] - origin] = moved[k]
    for ngram in range(total):
        last_words[ngram] = below.words[suffixes[ngram]]
    return fan_out, found[:, :total], ends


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

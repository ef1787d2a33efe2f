"""The lines of Moses's phrase and reordering tables, in the order of `LC_ALL=C sort`.

A batch of lines is put together from fields. Each row of a field is some pieces of text, such as
words or numbers, so each distinct piece is spelt only once.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Floats, even_cuts, offsets_of, place_in_row, row_of_each
from smt.base.errors import ModelError
from smt.base.jit import kernel
from smt.base.parallel import imap
from smt.channels.stored import StoredChannel
from smt.lm.arpa_writer import ONE_FIELD
from smt.moses.escapes import escape
from smt.moses.functions import LOWEST_SCORE, TABLE
from smt.moses.layout import Layout
from smt.options import LINKED_POSITIONS, Options
from smt.text.corpus import Sentences
from smt.text.interning import Spans
from smt.text.vocabulary import Vocabulary, join_spans, spans_of

_BATCH_LINES = 20_000
_SEPARATOR = "||| "
_FLOAT_RANGE = 87.0  # Moses reads e^score as a 32-bit float.


class _Field(NamedTuple):
    pieces: Spans
    rows: Array  # Indices of pieces; -1 is none.


def table_lines(channel: StoredChannel, layout: Layout) -> Iterator[list[Bytes]]:
    """Batches of the phrase table, each with the same batch of any reordering table."""
    source, target = _Words(channel.observed), _Words(channel.hidden)
    columns = [list(channel.columns).index(name) for name in layout.functions[TABLE].features]
    phrases = _padded(channel.index.phrases(np.arange(len(channel.counts))))
    order = np.lexsort(source.sort_keys(phrases))

    def format_batch(cut: tuple[int, int]) -> list[Bytes]:
        batch = order[cut[0] : cut[1]]
        options = channel.take(batch)
        groups = row_of_each(options.groups)
        words = _padded(Sentences(options.hidden, options.offsets))
        rows = np.lexsort((*target.sort_keys(words), groups))
        bars, end = _constant(_SEPARATOR, len(rows)), _constant("\n", len(rows))
        pair = [source.field(phrases[batch[groups]]), bars, target.field(words), bars]
        scores = _probabilities(options.features[:, columns])
        lines = _join([*pair, scores, bars, _links(options), bars, bars, end], rows)
        if not layout.turns:
            return [lines]
        turn_of = {column: turn for turn, column in layout.turns.columns.items()}
        turns = _probabilities(options.turns[:, [turn_of[k] for k in sorted(turn_of)]])
        return [lines, _join([*pair, turns, end], rows)]

    return imap(format_batch, even_cuts(offsets_of(channel.counts[order]), _BATCH_LINES))


class _Words:
    """A vocabulary as Moses spells it. The id -1 ends a phrase, and sorts as the separator does."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        for word in vocabulary.words:
            if not ONE_FIELD.fullmatch(word):
                raise ModelError(f"Moses cannot hold the word {word!r}, which has white space")
        spelt = [*(f"{escape(word)} " for word in vocabulary.words), _SEPARATOR]
        self._pieces = spans_of(spelt)
        self._ranks = np.argsort(sorted(range(len(spelt)), key=spelt.__getitem__)).astype(np.int32)

    def field(self, phrases: Array) -> _Field:
        return _Field(self._pieces, phrases)

    def sort_keys(self, phrases: Array) -> Array:
        return self._ranks[phrases.T[::-1]]


def _padded(phrases: Sentences) -> Array:
    rows = np.full((len(phrases.lengths), phrases.lengths.max(initial=1)), -1, np.int32)
    rows[row_of_each(phrases.offsets), place_in_row(phrases.offsets)] = phrases.ids
    return rows


def _constant(text: str, rows: int) -> _Field:
    return _Field(spans_of([text]), np.zeros((rows, 1), np.int32))


def _probabilities(scores: Floats) -> _Field:
    values, numbers = np.unique(scores, return_inverse=True)
    if not (fits := (abs(values) <= _FLOAT_RANGE) | (values == LOWEST_SCORE)).all():
        raise ModelError(f"Moses's tables cannot hold a feature value of {values[~fits][0]:g}")
    exact = [math.exp(value) if value > LOWEST_SCORE else 0.0 for value in values.tolist()]
    spelt = [f"{probability:.6g} " for probability in exact]
    with np.errstate(divide="ignore"):
        read_back = np.log(np.array(list(map(float, spelt)))).astype(np.float32)
    for k in np.flatnonzero(read_back != values).tolist():
        spelt[k] = f"{exact[k]:.10g} "
    return _Field(spans_of(spelt), numbers.reshape(scores.shape))


def _links(options: Options) -> _Field:
    keys = place_in_row(options.offsets) << LINKED_POSITIONS | options.links
    distinct, numbers = np.unique(keys, return_inverse=True)
    spelt = [
        "".join(f"{i}-{key >> LINKED_POSITIONS} " for i in range(LINKED_POSITIONS) if key >> i & 1)
        for key in distinct.tolist()
    ]
    return _Field(spans_of(spelt), _padded(Sentences(numbers.astype(np.int32), options.offsets)))


def _join(fields: Sequence[_Field], rows: Array) -> Bytes:
    firsts = offsets_of([len(field.pieces.starts) for field in fields])
    indices = np.hstack(
        [np.where(field.rows < 0, -1, field.rows + firsts[k]) for k, field in enumerate(fields)]
    )[rows]
    return _concatenate(join_spans([field.pieces for field in fields]), indices[indices >= 0])


@kernel
def _concatenate(pieces: Spans, indices: Array) -> Bytes:
    """Pieces end to end, but for the space that ends each line."""
    size = 0
    for k in indices:
        size += pieces.ends[k] - pieces.starts[k]
    text, at = np.empty(size, np.uint8), 0
    for k in indices:
        for place in range(pieces.starts[k], pieces.ends[k]):
            at -= pieces.buffer[place] == ord("\n")
            text[at] = pieces.buffer[place]
            at += 1
    return text[:at]

"""Words and their ids.

The first three ids are reserved and no text maps to them, so `<s>` or `<unk>` in a corpus is an
ordinary word. A vocabulary is three arrays, and opens without building a dictionary.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from smt.base.arrays import Array, Bytes, Ids, Offsets, offsets_of
from smt.base.ragged import copy_ranges
from smt.base.storage import Record
from smt.text.interning import Spans, find_words, index_words, number_words, split_words

UNKNOWN, START, END = 0, 1, 2
RESERVED = ("<unk>", "<s>", "</s>")
FIRST_WORD = len(RESERVED)


class Vocabulary:
    """An immutable list of distinct words. Word k is `spellings[offsets[k]:offsets[k + 1]]`."""

    def __init__(self, spellings: Bytes, offsets: Offsets, table: Ids | None = None) -> None:
        self.spans = Spans(spellings, offsets[:-1], offsets[1:])
        self._offsets = offsets
        self._table = index_words(self.spans, FIRST_WORD) if table is None else table

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        """The distinct words, numbered from FIRST_WORD in order of first appearance."""
        return cls.of_distinct(spans_of(list(dict.fromkeys(words))))

    @classmethod
    def of_distinct(cls, words: Spans) -> Self:
        """A vocabulary in which word k of `words` has the id FIRST_WORD + k."""
        return cls(*pack(join_spans([spans_of(RESERVED), words])))

    def __len__(self) -> int:
        """The number of ids, the reserved ones included."""
        return len(self._offsets) - 1

    def __getitem__(self, word_id: int) -> str:
        start, end = self._offsets[word_id : word_id + 2]
        return self.spans.buffer[start:end].tobytes().decode(errors="replace")

    def __contains__(self, word: str) -> bool:
        return self.id(word) != UNKNOWN

    @cached_property
    def words(self) -> list[str]:
        """Every word by id, the reserved ones included."""
        data, offsets = self.spans.buffer.tobytes(), self._offsets.tolist()
        return [data[start:end].decode(errors="replace") for start, end in pairwise(offsets)]

    def spell(self, ids: Array) -> list[str]:
        """The words with these ids, at a cost that does not depend on the vocabulary's size."""
        data = self.spans.buffer.data
        bounds = zip(self.spans.starts[ids].tolist(), self.spans.ends[ids].tolist(), strict=True)
        return [str(data[start:end], errors="replace") for start, end in bounds]

    def id(self, word: str) -> int:
        return int(self.ids([word])[0])

    def ids(self, words: Sequence[str]) -> Ids:
        """The id of each word, or UNKNOWN."""
        return self.find(spans_of(words))

    def find(self, words: Spans) -> Ids:
        return find_words(self._table, self.spans, words, UNKNOWN)

    def ids_from(self, other: Vocabulary) -> Ids:
        """Our id for each id of another vocabulary."""
        ids = self.find(other.spans)
        ids[:FIRST_WORD] = range(FIRST_WORD)
        return ids

    def or_equal(self, other: Vocabulary) -> Vocabulary:
        """The other if it has the same words and ids, so that one copy serves; or else this."""
        is_same = np.array_equal(self._offsets, other._offsets)
        return other if is_same and np.array_equal(self.spans.buffer, other.spans.buffer) else self

    def union(self, other: Vocabulary) -> Vocabulary:
        """These words, with the same ids, and then the other's that are new."""
        ours = take_spans(self.spans, np.arange(FIRST_WORD, len(self)))
        new = FIRST_WORD + np.flatnonzero(self.ids_from(other)[FIRST_WORD:] == UNKNOWN)
        return Vocabulary.of_distinct(join_spans([ours, take_spans(other.spans, new)]))

    def to_record(self) -> Record:
        return {"spellings": self.spans.buffer, "offsets": self._offsets, "table": self._table}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(record["spellings"], record["offsets"], record["table"])


def spans_of(words: Sequence[str]) -> Spans:
    """Any strings as spans, white space and all."""
    buffer = _as_bytes("\n".join(words).encode(errors="replace") + b"\n" * bool(len(words)))
    ends = np.flatnonzero(buffer == ord("\n"))
    if len(ends) > len(words):  # Some of those line feeds are inside words.
        ends = ends[np.cumsum([word.count("\n") + 1 for word in words]) - 1]
    return Spans(buffer, np.append(0, ends + 1)[:-1], ends)


def split_lines(lines: Sequence[str]) -> tuple[Spans, Offsets]:
    """The words of some lines (which hold no LF), and each line's offset among them."""
    buffer = _as_bytes("\n".join([*lines, ""]).encode(errors="replace"))
    starts, ends, offsets = split_words(buffer)
    return Spans(buffer, starts, ends), offsets.copy()


def distinct(words: Spans) -> tuple[Ids, Spans]:
    """Number the words from 0 by first appearance, and copy out one of each."""
    ids, firsts = number_words(words)
    buffer, offsets = pack(take_spans(words, firsts))
    return ids, Spans(buffer, offsets[:-1], offsets[1:])


def take_spans(words: Spans, indices: Array) -> Spans:
    return Spans(words.buffer, words.starts[indices], words.ends[indices])


def join_spans(parts: Sequence[Spans]) -> Spans:
    shifts = offsets_of([len(part.buffer) for part in parts])
    return Spans(
        np.concatenate([part.buffer for part in parts]),
        np.concatenate([part.starts + shifts[k] for k, part in enumerate(parts)]),
        np.concatenate([part.ends + shifts[k] for k, part in enumerate(parts)]),
    )


def pack(words: Spans) -> tuple[Bytes, Offsets]:
    """The words end to end in a buffer of their own."""
    (buffer,), offsets = copy_ranges([words.buffer], words.starts, words.ends - words.starts)
    return buffer, offsets


def _as_bytes(data: bytes) -> Bytes:
    return np.frombuffer(bytearray(data), np.uint8)  # Writable, or Numba would compile twice.

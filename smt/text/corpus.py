"""Sentences as int32 ids plus offsets: the form that text takes everywhere past the edge."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from smt.base import shards
from smt.base.arrays import Array, Ids, Offsets, even_cuts, offsets_of
from smt.base.ragged import BLOCK, copy_ranges
from smt.text.interning import Spans
from smt.text.lines import Text, read_batches
from smt.text.vocabulary import (
    FIRST_WORD,
    Vocabulary,
    distinct,
    join_spans,
    spans_of,
    split_lines,
    take_spans,
)

_WORD_BYTES = 120
_BATCH_WORDS = 20_000

Map = Callable[[Any, Any], Iterable[Any]]
Words = str | Sequence[str]
"""One sentence: a string to split on white space, or its words (which may be any strings)."""


class Sentences(NamedTuple):
    """Sentence k is `ids[offsets[k]:offsets[k + 1]]`. This is what kernels take."""

    ids: Ids
    offsets: Offsets

    @classmethod
    def cut_from(cls, ids: Ids, starts: Array, ends: Array) -> Sentences:
        """Copies of ids[starts[k]:ends[k]]."""
        (copied,), offsets = copy_ranges([ids], starts, ends - starts)
        return cls(copied, offsets)

    @property
    def lengths(self) -> Offsets:
        return np.diff(self.offsets)

    def take(self, rows: Array) -> Sentences:
        """The sentences with these indices."""
        return self.cut_from(self.ids, self.offsets[rows], self.offsets[rows + 1])

    def between(self, first: int, last: int) -> Sentences:
        """Sentences first..last - 1, sharing our ids."""
        offsets = self.offsets[first : last + 1]
        return Sentences(self.ids[offsets[0] : offsets[-1]], offsets - offsets[0])


@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences and their vocabulary. A new one numbers its words by falling frequency."""

    sentences: Sentences
    vocabulary: Vocabulary

    @classmethod
    def read(cls, text: Text, encoding: str = "utf-8") -> Self:
        """Split each line of a file or list on white space."""
        return cls.from_batches(read_batches(text, encoding))

    @classmethod
    def from_batches(cls, batches: Iterable[Sequence[str]]) -> Self:
        """As `read`, from batches of lines that hold no LF."""
        return cls._merge(list(shards.map_shards(_Shard.of_lines, batches)))

    @classmethod
    def of(cls, sentences: Iterable[Words]) -> Self:
        """From sentences in memory."""
        return cls._merge([_Shard.of(*_spans_by_sentence(sentences))])

    @staticmethod
    def given(text: CorpusLike) -> Corpus:
        """Whichever form of tokenised text a caller has."""
        if isinstance(text, Corpus):
            return text
        return Corpus.read(text) if isinstance(text, str | os.PathLike) else Corpus.of(text)

    @classmethod
    def _merge(cls, parts: list[_Shard]) -> Self:
        parts = parts or [_Shard.of_lines([])]
        merged, words = distinct(join_spans([part.words for part in parts]))
        counts = np.bincount(merged, np.concatenate([part.counts for part in parts]))
        vocabulary, rank = rank_words(words, counts)
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        ids = np.empty(offsets[-1], np.int32)
        word = token = 0
        while parts:  # Each is freed once it is copied.
            part = parts.pop(0)
            renumbered = rank[merged[word : word + len(part.counts)]]
            ids[token : token + len(part.ids)] = renumbered[part.ids]
            word, token = word + len(part.counts), token + len(part.ids)
        return cls(Sentences(ids, offsets), vocabulary)

    @property
    def nbytes(self) -> int:
        """About how much memory it takes, with its words spelt out as strings."""
        return sum(array.nbytes for array in self.sentences) + _WORD_BYTES * len(self.vocabulary)

    def __len__(self) -> int:
        return len(self.sentences.offsets) - 1

    def __getitem__(self, index: int) -> list[str]:
        start, end = self.sentences.offsets[index : index + 2]
        return self.vocabulary.spell(self.sentences.ids[start:end])

    def __iter__(self) -> Iterator[list[str]]:
        words, ids = self.vocabulary.words, self.sentences.ids
        for start, end in pairwise(self.sentences.offsets.tolist()):
            yield [words[word] for word in ids[start:end].tolist()]

    def counts(self) -> Offsets:
        """How often each id occurs."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(counts, self.sentences.ids, 1)  # Unlike bincount, this makes no int64 copy.
        return counts

    def take(self, rows: Array) -> Corpus:
        """The sentences with these indices, under the same vocabulary."""
        return Corpus(self.sentences.take(rows), self.vocabulary)

    def under(self, vocabulary: Vocabulary) -> Corpus:
        """The same sentences in another vocabulary's ids. Words it lacks become UNKNOWN."""
        if vocabulary is self.vocabulary:
            return self
        ids = vocabulary.ids_from(self.vocabulary)[self.sentences.ids]
        return Corpus(Sentences(ids, self.sentences.offsets), vocabulary)

    def then(self, other: Corpus) -> Corpus:
        """These sentences and then another corpus's. Our words keep their ids."""
        vocabulary = self.vocabulary.union(other.vocabulary)
        ours, theirs = self.sentences, other.under(vocabulary).sentences
        offsets = np.append(ours.offsets, ours.offsets[-1] + theirs.offsets[1:])
        return Corpus(Sentences(np.append(ours.ids, theirs.ids), offsets), vocabulary)

    def compact(self) -> Corpus:
        """Drop the words that do not occur and renumber the rest by frequency."""
        counts = self.counts()
        used = FIRST_WORD + np.flatnonzero(counts[FIRST_WORD:])
        return self.under(rank_words(take_spans(self.vocabulary.spans, used), counts[used])[0])

    def map_words(self, rewrite: Callable[[str], Sequence[str]], each: Map = map) -> Corpus:
        """Replace each word by any number of words, calling `rewrite` once a distinct word.

        `each` maps over batches of words. In a script with no spaces, those are whole lines.
        """
        ids = np.arange(len(self.vocabulary))
        batches = (self.vocabulary.spell(ids[at : at + _BATCH_WORDS]) for at in ids[::_BATCH_WORDS])
        pieces = self._merge(
            list(each(lambda words: _Shard.of(*_spans_by_sentence(map(rewrite, words))), batches))
        )
        if (pieces.sentences.lengths == 1).all():
            sentences = Sentences(pieces.sentences.ids[self.sentences.ids], self.sentences.offsets)
        else:
            sentences = _replaced(self.sentences, pieces.sentences)
        return Corpus(sentences, pieces.vocabulary).compact()


CorpusLike = Corpus | str | os.PathLike[str] | Iterable[Words]
"""Tokenised text: a corpus, the path of a file, or sentences in memory."""


def words_of(sentence: Words) -> Sequence[str]:
    return sentence.split() if isinstance(sentence, str) else sentence


def encode(vocabulary: Vocabulary, sentences: Iterable[Words]) -> Sentences:
    """Sentences in a fixed vocabulary's ids. Words it lacks become UNKNOWN."""
    words, offsets = _spans_by_sentence(sentences)
    return Sentences(vocabulary.find(words), offsets)


class _Shard(NamedTuple):
    """Part of a corpus, numbered on its own."""

    ids: Ids
    lengths: Offsets
    words: Spans
    counts: Offsets

    @classmethod
    def of(cls, tokens: Spans, offsets: Offsets) -> _Shard:
        ids, words = distinct(tokens)
        return cls(ids, np.diff(offsets), words, np.bincount(ids))

    @classmethod
    def of_lines(cls, lines: Sequence[str]) -> _Shard:
        return cls.of(*split_lines(lines))


def _replaced(text: Sentences, pieces: Sentences) -> Sentences:
    """The text with sentence k of `pieces` in place of word k."""

    def replace(block: Sentences) -> tuple[Ids, Offsets]:
        by_word = pieces.take(block.ids)
        return by_word.ids, np.diff(by_word.offsets[block.offsets])

    blocks = (replace(text.between(*cut)) for cut in even_cuts(text.offsets, BLOCK) or [(0, 0)])
    ids, lengths = map(np.concatenate, zip(*blocks, strict=True))
    return Sentences(ids, offsets_of(lengths))


def _spans_by_sentence(sentences: Iterable[Words]) -> tuple[Spans, Offsets]:
    sentences = list(sentences)
    lines = [sentence.replace("\n", " ") for sentence in sentences if isinstance(sentence, str)]
    if len(lines) == len(sentences):
        return split_lines(lines)
    split = [words_of(sentence) for sentence in sentences] if lines else sentences
    return spans_of(list(chain.from_iterable(split))), offsets_of(list(map(len, split)))


def rank_words(words: Spans, counts: Array) -> tuple[Vocabulary, Ids]:
    """A vocabulary with the commonest word first, and each word's id in it."""
    order = np.argsort(-counts, kind="stable")
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(FIRST_WORD, FIRST_WORD + len(order))
    return Vocabulary.of_distinct(take_spans(words, order)), rank

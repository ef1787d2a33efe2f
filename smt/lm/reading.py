"""How a line of text becomes a model's symbols: words or characters, raw or pretokenised."""

import functools
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from smt.base.storage import Record
from smt.lm.costs import while_they_fit
from smt.text.corpus import Corpus, CorpusLike, Sentences, Words, encode
from smt.text.languages import language_of
from smt.text.lines import drop_trailing_blanks, read_batches
from smt.text.normalizer import clusters, normalize
from smt.text.orthography import Orthography
from smt.text.packed import Lines
from smt.text.vocabulary import Vocabulary, split_lines

Source = CorpusLike | io.BufferedIOBase
"""A corpus, the path of a file (perhaps compressed), a binary stream, or sentences in memory."""

Batch = Corpus | Sequence[Words]
_File = str | os.PathLike[str] | io.BufferedIOBase

SPACE = " "  # In a model of characters, this stands for any white space between two words.

_BATCH_SENTENCES = 8192
_REMEMBERED_CHUNKS = 1 << 17


@dataclass(frozen=True, eq=False)
class Reading:
    """Strings are read by these rules. A list of symbols or a `Corpus` is taken as it is."""

    orthography: Orthography = field(default_factory=lambda: Orthography(pretokenized=True))
    characters: bool = False

    def learn(self, text: Source, encoding: str, order: int) -> tuple[Self, Corpus]:
        """Encode a training text, and from raw words learn their language and case."""
        if isinstance(text, Corpus):
            return self, text
        if isinstance(text, str | os.PathLike | io.BufferedIOBase):
            return self._learn_from_file(text, encoding, order)
        sentences = list(text)
        lines = [line for line in sentences if isinstance(line, str)]
        if self.orthography.pretokenized or self.characters or len(lines) < len(sentences):
            return self, self.corpus(sentences)
        orthography, corpus = Orthography.train(lines, self.orthography.language)
        return replace(self, orthography=orthography), corpus

    def _learn_from_file(self, file: _File, encoding: str, order: int) -> tuple[Self, Corpus]:
        batches = while_they_fit(_lines_of(file, encoding), order, not self.splits_only)
        if self.splits_only:
            return self, Corpus.from_batches(batches)
        if self.characters:
            return self, _without_last_symbols(Corpus.from_batches(batches).map_words(self._cut))
        language = self.orthography.language or language_of(file)
        orthography, corpus = Orthography.train(Lines(batches), language)
        return replace(self, orthography=orthography), corpus

    def words(self, sentence: Words) -> Sequence[str]:
        """The symbols of one sentence."""
        if not isinstance(sentence, str):
            return sentence
        if self.splits_only:
            return sentence.split()
        words = list(chain.from_iterable(map(self._cut, sentence.split())))
        if self.characters:
            return words[:-1]
        return self.orthography.truecaser.recase(words) if self.orthography.truecaser else words

    def context(self, beginning: Words) -> Sequence[str]:
        """The symbols of a sentence that is yet to go on, so that a final space counts."""
        words = self.words(beginning)
        is_spaced = isinstance(beginning, str) and beginning[-1:].isspace()
        return [*words, SPACE] if self.characters and is_spaced and words else words

    def corpus(self, batch: Batch) -> Corpus:
        if isinstance(batch, Corpus):
            return batch
        if self.splits_only:
            return Corpus.of(batch)
        lines = [sentence for sentence in batch if isinstance(sentence, str)]
        if len(lines) < len(batch):
            return Corpus.of(map(self.words, batch))
        if self.characters:
            return _without_last_symbols(Corpus.of(lines).map_words(self._cut))
        return self.orthography.encode(lines)

    def encode(self, vocabulary: Vocabulary, batch: Batch) -> Sentences:
        """Sentences in a model's ids."""
        if isinstance(batch, Corpus) or not self.splits_only:
            return self.corpus(batch).under(vocabulary).sentences
        try:  # Lines are the usual case, and this way Python does not visit each.
            words, offsets = split_lines(batch)  # type: ignore[arg-type]
        except TypeError:
            return encode(vocabulary, batch)
        if len(offsets) > len(batch) + 1:  # One of them held a line break.
            return encode(vocabulary, batch)
        return Sentences(vocabulary.find(words), offsets)

    def to_record(self) -> Record:
        return {"orthography": self.orthography.to_record(), "characters": self.characters}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(Orthography.from_record(record["orthography"]), record["characters"])

    @functools.cached_property
    def splits_only(self) -> bool:
        """Whether a string's symbols are simply what lies between its white space."""
        return self.orthography.pretokenized and not self.characters

    @functools.cached_property
    def _cut(self) -> Callable[[str], Sequence[str]]:
        """The symbols in a run of characters between white space."""
        if self.characters:
            cut = functools.partial(_characters, is_raw=not self.orthography.pretokenized)
            return functools.lru_cache(_REMEMBERED_CHUNKS)(cut)
        from smt.text.tokenizer import Tokenizer

        return functools.lru_cache(_REMEMBERED_CHUNKS)(Tokenizer(self.orthography.language).words)


def batches_of(text: Source, encoding: str, keep_blanks: bool = True) -> Iterable[Batch]:
    """A text in pieces for threads. `keep_blanks` keeps the blank lines that end a file."""
    if isinstance(text, Corpus):
        return [text]
    if isinstance(text, str | os.PathLike | io.BufferedIOBase):
        return read_batches(text, encoding) if keep_blanks else _lines_of(text, encoding)
    sentences = text if isinstance(text, list) else list(text)
    return (sentences[k : k + _BATCH_SENTENCES] for k in range(0, len(sentences), _BATCH_SENTENCES))


def _lines_of(file: _File, encoding: str) -> Iterator[list[str]]:
    """Batches of lines, without the blank ones that an editor may have added at the end."""
    blanks: list[str] = []
    for batch in read_batches(file, encoding):
        if lines := drop_trailing_blanks(batch, 0):
            yield blanks + lines if blanks else lines
            blanks = []
        blanks += batch[len(lines) :]


def _characters(chunk: str, is_raw: bool) -> Sequence[str]:
    """Character clusters and then a space, or nothing if nothing is visible."""
    visible = clusters(normalize(chunk)[0] if is_raw else chunk)
    return [*visible, SPACE] if visible else []


def _without_last_symbols(corpus: Corpus) -> Corpus:
    ids, offsets = corpus.sentences
    is_filled = corpus.sentences.lengths > 0
    ids = np.delete(ids, offsets[1:][is_filled] - 1)
    return Corpus(Sentences(ids, offsets - np.cumsum([0, *is_filled])), corpus.vocabulary).compact()

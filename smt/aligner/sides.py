"""How an aligner reads one side of its text."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smt.aligner.alignment import Sentence
from smt.base.storage import Record
from smt.text.corpus import Corpus, Sentences
from smt.text.orthography import Orthography
from smt.text.packed import Lines
from smt.text.vocabulary import FIRST_WORD, Vocabulary

_COMMON_WORDS = 100


@dataclass(frozen=True, eq=False)
class Side:
    orthography: Orthography
    common_words: list[str]  # Enough to tell this language from the other.

    @classmethod
    def train(cls, lines: Lines, language: str | None, pretokenized: bool) -> tuple[Self, Corpus]:
        if pretokenized:
            orthography, corpus = Orthography(language, True), Corpus.from_batches(lines.batches())
        else:
            orthography, corpus = Orthography.train(lines, language)
        common = np.arange(FIRST_WORD, min(FIRST_WORD + _COMMON_WORDS, len(corpus.vocabulary)))
        return cls(orthography, corpus.vocabulary.spell(common)), corpus

    def pretokenized(self) -> Self:
        return replace(self, orthography=Orthography(pretokenized=True))

    def encode(self, lines: Lines) -> Corpus:
        if self.orthography.pretokenized:
            return Corpus.from_batches(lines.batches())
        return self.orthography.encode(lines)

    def read(self, line: str) -> tuple[Sentence, list[str]]:
        """Where a line's tokens are, and the words that the model knows them as."""
        segments = self.orthography.read(line)
        spans = tuple(span for segment in segments for span in segment.spans)
        return Sentence(line, spans), [word for segment in segments for word in segment.words]

    def familiarity(self, corpus: Corpus) -> int:
        """How many of this side's common words occur in a corpus."""
        return int(np.count_nonzero(corpus.vocabulary.ids(self.common_words)))

    def to_record(self) -> Record:
        return {"orthography": self.orthography.to_record(), "common_words": self.common_words}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(Orthography.from_record(record["orthography"]), record["common_words"])


def one_sentence(words: list[str]) -> Corpus:
    """`Corpus.of([words])`, without the work that only a large corpus repays."""
    ids = {word: k for k, word in enumerate(dict.fromkeys(words), FIRST_WORD)}
    sentence = np.array([ids[word] for word in words], np.int32)
    return Corpus(Sentences(sentence, np.array([0, len(words)], np.int64)), Vocabulary.of(ids))

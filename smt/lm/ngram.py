"""The n-gram model: P(t) = Π P(tᵢ | tᵢ₋ₙ₊₁ … tᵢ₋₁). A Markov chain of order m has n = m + 1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from smt.base import budget
from smt.base.errors import InputError, ModelError, require_range
from smt.base.saved import Saved
from smt.base.storage import PathLike, Record
from smt.lm.arpa_reader import Rewrite, read_arpa
from smt.lm.arpa_sections import is_kenlm_binary
from smt.lm.arpa_writer import write_arpa
from smt.lm.costs import training_need
from smt.lm.counting import with_marks
from smt.lm.queries import NgramQueries
from smt.lm.reading import SPACE, Reading, Source
from smt.lm.smoothing import Smoothing
from smt.lm.training import cap_vocabulary, estimate_arcs
from smt.text.lines import Text
from smt.text.orthography import Orthography
from smt.text.vocabulary import FIRST_WORD, Vocabulary


@dataclass(eq=False, repr=False)
class NgramModel(NgramQueries, Saved):
    """An n-gram model over words, characters or any other symbols."""

    smoothing: str
    """The method it was trained with, or else `arpa` or `mixture`."""

    KIND = "language-model"

    @classmethod
    def train(
        cls,
        text: Source,
        order: int = 3,
        smoothing: str = "kneser-ney",
        *,
        pretokenized: bool = True,
        language: str | None = None,
        characters: bool = False,
        ends: bool = True,
        prune: Sequence[int] = (),
        vocabulary_size: int | None = None,
        k: float | None = None,
        weight: float | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Count and smooth the n-grams of a file, or of sentences in memory.

        With `pretokenized=False` the text is raw, and is normalised, tokenised and truecased.
        With `ends=False` the model is a Markov chain: stopping is not one of the outcomes.
        `prune` drops the n-grams seen at most so often, order by order. `k` is for add-k
        smoothing, and `weight` is the share that interpolation gives to the longer context.
        """
        how = Smoothing(smoothing, order, k, weight, prune)
        if vocabulary_size is not None:
            require_range("the vocabulary size", vocabulary_size, 1, math.inf)
        reading = Reading(Orthography(language, pretokenized), characters)
        reading, corpus = reading.learn(text, encoding, order)
        if len(corpus.sentences.ids) == 0:
            raise InputError("there are no words to train a language model on")
        corpus = cap_vocabulary(corpus, vocabulary_size, how.threshold(1))
        if len(corpus.vocabulary) == FIRST_WORD:
            raise InputError("pruning leaves no words: lower its first count")
        with budget.room_for(training_need(corpus, order).plus(reading.orthography.nbytes)):
            vocabulary, texts = corpus.vocabulary, [with_marks(corpus.sentences)]
            del corpus
            arcs = estimate_arcs(texts, len(vocabulary), how, ends)
        return cls(vocabulary, arcs, order, smoothing, reading=reading)

    @classmethod
    def load(cls, path: PathLike, *, encoding: str = "utf-8") -> Self:
        """Open a model folder, or read an ARPA file."""
        if Path(path).is_dir():
            return super().load(path)
        if not Path(path).exists():
            raise ModelError(f"there is no model at {path}: no such folder or file")
        if is_kenlm_binary(Path(path)):
            raise ModelError(f"{path} is a KenLM binary; give the ARPA file behind it")
        return cls.from_arpa(path, encoding=encoding)

    @classmethod
    def from_arpa(cls, text: Text, rewrite: Rewrite | None = None, encoding: str = "utf-8") -> Self:
        """Read an ARPA file, perhaps compressed. `rewrite` respells each word but the marks."""
        return cls(*read_arpa(text, rewrite, encoding), "arpa")

    def to_arpa(self, path: PathLike, rewrite: Rewrite | None = None) -> None:
        """Write an ARPA file, compressed if its name ends in .gz, .xz or .bz2."""
        if rewrite is None and self.reading.characters:
            rewrite = _name_the_space
        write_arpa(path, self.vocabulary, self.arcs, self.order, rewrite)

    def to_record(self) -> Record:
        return {
            "order": self.order,
            "smoothing": self.smoothing,
            "reading": self.reading.to_record(),
            "vocabulary": self.vocabulary.to_record(),
            "arcs": self.arcs,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        vocabulary = Vocabulary.from_record(record["vocabulary"])
        reading = Reading.from_record(record["reading"])
        arcs, order, smoothing = record["arcs"], record["order"], record["smoothing"]
        return cls(vocabulary, arcs, order, smoothing, reading=reading)

    def __repr__(self) -> str:
        symbols = "characters" if self.reading.characters else "words"
        size = len(self.vocabulary) - FIRST_WORD
        return f"<NgramModel: order {self.order}, {self.smoothing}, {size:,} {symbols}>"


def _name_the_space(symbol: str) -> str:
    return "<space>" if symbol == SPACE else symbol

"""The n-gram model: P(t) = Π P(tᵢ | tᵢ₋ₙ₊₁ … tᵢ₋₁). A Markov chain of order m has n = m + 1."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.errors import InputError, require_range
from smt.base.storage import Record
from smt.lm.automaton import MAX_ORDER, compile_automaton, score_tokens
from smt.lm.counting import count_ngrams
from smt.lm.prior import Prior
from smt.lm.smoothing import SMOOTHINGS
from smt.text.corpus import Corpus, CorpusLike, Words, encode, words_of
from smt.text.vocabulary import Vocabulary


@dataclass(eq=False, repr=False)
class NgramModel(Prior):
    """An n-gram model over words or any other symbols."""

    order: int
    smoothing: str

    @classmethod
    def train(
        cls,
        text: CorpusLike,
        order: int = 3,
        smoothing: str = "kneser-ney",
    ) -> Self:
        """Count and smooth the n-grams of a tokenised file or of sentences in memory."""
        require_range("the order", order, 1, MAX_ORDER)
        if smoothing not in SMOOTHINGS:
            raise InputError(f"smoothing must be one of {', '.join(SMOOTHINGS)}, not {smoothing}")
        corpus = Corpus.given(text)
        if len(corpus.sentences.ids) == 0:
            raise InputError("there are no words to train a language model on")
        ngrams, counts = count_ngrams(corpus.sentences, len(corpus.vocabulary), order)
        arcs = compile_automaton(SMOOTHINGS[smoothing](ngrams, counts))
        return cls(corpus.vocabulary, arcs, order, smoothing)

    def probability(self, word: str | None, context: Words = ()) -> float:
        """P(word | a sentence that begins with `context`). None stands for the sentence's end."""
        history = words_of(context)
        sentence = encode(self.vocabulary, [history if word is None else [*history, word]])
        return math.exp(np.float64(score_tokens(self.arcs, sentence)[len(history)]))

    def to_record(self) -> Record:
        return {
            "order": self.order,
            "smoothing": self.smoothing,
            "vocabulary": self.vocabulary.to_record(),
            "arcs": self.arcs,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        vocabulary = Vocabulary.from_record(record["vocabulary"])
        return cls(vocabulary, record["arcs"], record["order"], record["smoothing"])

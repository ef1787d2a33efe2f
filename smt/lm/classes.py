"""A second prior: an n-gram model of the words' classes, P(class(t₁) … class(tₙ)).

With few classes, long n-grams recur even in a small corpus. So it knows the patterns of agreement
and word order that hold for words never seen together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Array, Ids
from smt.base.budget import MB, Need
from smt.base.storage import Record
from smt.lm.arpa_lines import LN_10
from smt.lm.clustering import cluster_words
from smt.lm.counting import with_marks
from smt.lm.ngram import NgramModel
from smt.text.corpus import Corpus
from smt.text.vocabulary import FIRST_WORD, Vocabulary

CLASS_FEATURE = "classes"
USUAL_CLASSES, MAX_CLASSES = 128, 1000

_ORDER, _PRUNE = 5, (0, 0, 0, 1)
_MOST_WORDS = 3_000_000  # A larger corpus is sampled, which bounds the time and the memory.
_WORD_BYTES = 75


@dataclass(frozen=True, eq=False)
class ClassPrior:
    vocabulary: Vocabulary
    classes: Ids  # For each word, an id of `model`'s. A word never seen has that of the rare ones.
    model: NgramModel

    @classmethod
    def train(cls, corpus: Corpus, rows: Array, size: int) -> Self:
        """From some sentences of a corpus."""
        stride = len(corpus.sentences.ids) // _MOST_WORDS + 1
        sample = corpus.take(rows[::stride])
        classes = cluster_words(with_marks(sample.sentences), len(sample.vocabulary), size)
        counts = sample.counts()
        classes[counts == 0] = np.bincount(classes[counts == 1], minlength=1).argmax()
        classes += FIRST_WORD
        names = Vocabulary.of(map(str, range(size)))
        text = Corpus(sample.sentences._replace(ids=classes[sample.sentences.ids]), names)
        return cls(corpus.vocabulary, classes, NgramModel.train(text, _ORDER, prune=_PRUNE))

    @staticmethod
    def need(corpus: Corpus) -> Need:
        """The memory that `train` needs."""
        return Need(_WORD_BYTES * min(len(corpus.sentences.ids), _MOST_WORDS), 10 * MB)

    def log_probabilities(self, words: Sequence[str]) -> list[float]:
        """Of each word's class, and then of the sentence's end."""
        names = self.model.vocabulary.spell(self.classes[self.vocabulary.ids(words)])
        return [token.score * LN_10 for token in self.model.token_scores(names)]

    def to_record(self) -> Record:
        """Without the vocabulary, which is the channel's."""
        return {"classes": self.classes, "model": self.model.to_record()}

    @classmethod
    def from_record(cls, record: Record, vocabulary: Vocabulary) -> Self:
        return cls(vocabulary, record["classes"], NgramModel.from_record(record["model"]))

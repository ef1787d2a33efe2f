"""One n-gram model for each label: P(x | t) is the probability of x in the language of t."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Array, Doubles
from smt.base.storage import Record
from smt.lm.ngram import NgramModel
from smt.text.corpus import Corpus


@dataclass(eq=False)
class NgramChannel:
    labels: Sequence[str]
    models: list[NgramModel]

    @classmethod
    def train(cls, labels: Sequence[str], observed: Array, shares: Doubles, order: int) -> Self:
        """From lists of symbols. A row counts for the label that has most of it, if any does."""
        # One vocabulary for all, or the label with the fewest words would claim the unknown ones.
        corpus = Corpus.of(observed)
        members = (np.flatnonzero(share > 0.5) for share in shares.T)
        texts = (corpus.take(rows) if len(rows) else corpus for rows in members)
        return cls(labels, [NgramModel.train(text, order) for text in texts])

    def log_likelihoods(self, observed: Array) -> Doubles:
        return np.stack([model.log_probabilities(observed) for model in self.models], axis=1)

    def to_record(self) -> Record:
        return {"models": [model.to_record() for model in self.models]}

    @classmethod
    def from_record(cls, labels: Sequence[str], record: Record) -> Self:
        return cls(labels, [NgramModel.from_record(model) for model in record["models"]])

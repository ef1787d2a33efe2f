"""What every compiled prior is: a vocabulary and an automaton over it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from smt.base.arrays import Array, Doubles
from smt.lm.automaton import ARC, score_tokens
from smt.text.corpus import Words, encode
from smt.text.vocabulary import Vocabulary


@dataclass(eq=False, repr=False)
class Prior:
    """A distribution P(t) over hidden sentences, in the form that the search walks."""

    vocabulary: Vocabulary
    arcs: Array

    def __post_init__(self) -> None:
        if self.arcs.dtype != ARC or self.arcs.ndim != 1 or len(self.arcs) <= len(self.vocabulary):
            raise ValueError("the automaton does not match its vocabulary")

    def log_probability(self, sentence: Words) -> float:
        """The natural logarithm of P(sentence), its end included."""
        return float(self.log_probabilities([sentence])[0])

    def log_probabilities(self, sentences: Iterable[Words]) -> Doubles:
        """`log_probability` of each sentence."""
        encoded = encode(self.vocabulary, sentences)
        firsts = encoded.offsets[:-1] + np.arange(len(encoded.offsets) - 1)
        return np.add.reduceat(score_tokens(self.arcs, encoded), firsts, dtype=np.float64)

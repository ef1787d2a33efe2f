"""What every compiled prior is: a vocabulary and an automaton over it."""

from collections.abc import Iterable
from dataclasses import dataclass

from smt.base.arrays import Array, Doubles
from smt.lm.automaton import ARC
from smt.lm.scoring import score_sentences
from smt.text.corpus import Words, encode
from smt.text.vocabulary import FIRST_WORD, Vocabulary


@dataclass(eq=False, repr=False)
class Prior:
    """A distribution P(t) over hidden sentences, in the form that the search walks."""

    vocabulary: Vocabulary
    arcs: Array

    def __post_init__(self) -> None:
        is_arcs = self.arcs.dtype == ARC and self.arcs.ndim == 1
        if not (is_arcs and FIRST_WORD <= len(self.vocabulary) < len(self.arcs)):
            raise ValueError("the automaton does not match its vocabulary")

    def log_probability(self, sentence: Words) -> float:
        """The natural logarithm of P(sentence), its end included."""
        return float(self.log_probabilities([sentence])[0])

    def log_probabilities(self, sentences: Iterable[Words]) -> Doubles:
        """`log_probability` of each sentence."""
        return score_sentences(self.arcs, encode(self.vocabulary, sentences))

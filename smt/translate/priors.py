"""A translator's prior: from its own target side, perhaps with more text, or ready made."""

from collections.abc import Sequence
from dataclasses import dataclass

from smt.base.errors import InputError
from smt.lm.mixing import mix
from smt.lm.ngram import NgramModel
from smt.text.corpus import Corpus
from smt.text.vocabulary import UNKNOWN

_LEAST_KNOWN = 0.6  # Of the target side's tokens, for a ready model.


@dataclass(frozen=True)
class PriorRecipe:
    order: int
    extra: Sequence[Corpus] = ()
    ready: NgramModel | None = None

    def check(self, target: Corpus) -> None:
        if self.ready is None:
            return
        if self.extra:
            raise InputError("give either a ready language model or more target text, not both")
        known = (target.under(self.ready.vocabulary).sentences.ids != UNKNOWN).mean()
        if known < _LEAST_KNOWN:
            raise InputError(
                f"the language model knows only {known:.0%} of the target side's words: it must "
                "be of the same language, tokenised and cased the same way"
            )

    def train(self, target: Corpus, dev: Corpus | None) -> NgramModel:
        """More text is mixed in as far as it helps to predict `dev`, or else simply added."""
        if self.ready is not None:
            return self.ready
        if self.extra and dev is not None:
            return mix([NgramModel.train(text, self.order) for text in (target, *self.extra)], dev)
        for text in self.extra:
            target = target.then(text)
        return NgramModel.train(target, self.order)

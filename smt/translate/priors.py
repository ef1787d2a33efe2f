"""A translator's prior: from its own target side, perhaps with more text, or ready made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from smt.base.budget import Need
from smt.base.errors import InputError
from smt.lm import costs
from smt.lm.mixing import mix
from smt.lm.ngram import NgramModel
from smt.text.corpus import Corpus
from smt.text.vocabulary import UNKNOWN

_LEAST_KNOWN = 0.6  # Of the target side's tokens, for a ready model.
_MOST_NGRAMS = 1_200_000_000  # Their arcs are numbered in 31 bits.
_MIXING = 170  # Bytes for each n-gram of the models that are mixed.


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

    def need(self, target: Corpus, is_close: bool) -> tuple[Need, float]:
        """The memory that `train` needs, and the size of its result: at worst, or about."""
        if self.ready is not None:
            return Need(0), self.ready.arcs.nbytes
        texts = target, *self.extra
        ngrams = sum(costs.ngram_count(text, self.order, is_close) for text in texts)
        if is_close and ngrams > _MOST_NGRAMS:
            raise InputError(
                f"the prior would have about {ngrams:,.0f} n-grams, and the limit is about "
                f"{_MOST_NGRAMS:,}; give a lower --order, or a ready model with --lm"
            )
        need = costs.need_for(
            sum(len(text.sentences.ids) + 2 * len(text) for text in texts), ngrams
        )
        return need._replace(fixed=_MIXING * ngrams) if self.extra else need, costs.model_bytes(
            ngrams
        )

    def train(self, target: Corpus, dev: Corpus | None, is_lean: bool) -> NgramModel:
        """More text is mixed in as far as it helps to predict `dev`, or else simply added.

        A lean model leaves out the 5-grams and longer that were seen once.
        """
        if self.ready is not None:
            return self.ready
        prune = (0, 0, 0, 0, 1) if is_lean and self.order >= 5 else ()
        train = partial(NgramModel.train, order=self.order, prune=prune)
        if self.extra and dev is not None:
            return mix([train(text) for text in (target, *self.extra)], dev)
        for text in self.extra:
            target = target.then(text)
        return train(target)

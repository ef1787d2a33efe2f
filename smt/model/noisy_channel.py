"""Something hidden, t, went through a noisy channel and came out as x. Recover it:

    argmax P(t | x) = argmax P(x | t) P(t)

A score is a weighted sum of log probabilities. Unit weights give Bayes' rule, and other weights
give the log-linear model. Hidden sentences are found by beam search, hidden labels exhaustively.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from smt.base.arrays import Doubles
from smt.base.errors import InputError
from smt.base.parallel import imap
from smt.lm.classes import ClassPrior
from smt.lm.prior import Prior
from smt.lm.table import flat_prior
from smt.model.candidates import FEATURE_NAMES, LabelChannel, LabelPrior, LabelScores, log_prior
from smt.model.hypothesis import Hypothesis
from smt.model.rescoring import Rescorer, RescoringDecoder
from smt.model.sequences import SequenceDecoder
from smt.options import SequenceChannel
from smt.search.beam import BeamSearch
from smt.text.corpus import Words, words_of

PriorFunction = Callable[[tuple[str, ...]], float]
"""Any P(t), as a function of the hidden words. It rescores the channel's best guesses."""

_PARTS = "prior", "channel", "search", "classes", "rescorer"
_RESCORED = 200
_FIRST_BATCH_WORDS, _BATCH_WORDS, _RESCORED_BATCH_WORDS = 100, 1500, 500


class NoisyChannel:
    """A prior P(t), a channel P(x | t) and the search for their argmax.

    >>> model = NoisyChannel(TablePrior({"He eats": 0.5}), TableChannel({"He eats": {"食べる": 1}}))
    >>> model.decode("食べる").text
    'He eats'
    """

    def __init__(
        self,
        prior: Prior | PriorFunction | LabelPrior,
        channel: SequenceChannel | LabelChannel,
        *,
        weights: Mapping[str, float] | None = None,
        search: BeamSearch | None = None,
        classes: ClassPrior | None = None,
        rescorer: Rescorer | None = None,
    ) -> None:
        self.prior: Any = prior
        self.channel: Any = channel
        self.search = search or BeamSearch()
        self.classes, self.rescorer = classes, rescorer
        self.batch_words = _RESCORED_BATCH_WORDS if rescorer else _BATCH_WORDS
        self._log_prior = None
        if isinstance(channel, LabelChannel):
            self._log_prior = log_prior(prior, channel.labels)
            self.weights = dict.fromkeys(FEATURE_NAMES, 1.0)
        elif isinstance(prior, Mapping):
            raise InputError("give a table of sentences as TablePrior(table)")
        else:
            compiled = prior if isinstance(prior, Prior) else flat_prior()
            parts = compiled, channel, classes
            self.decoder = (
                RescoringDecoder(*parts, rescorer) if rescorer else SequenceDecoder(*parts)
            )
            self.weights = dict.fromkeys(self.decoder.feature_names, 1.0)
        self._set_weights(weights or {})

    def _set_weights(self, weights: Mapping[str, float]) -> None:
        for name, weight in weights.items():
            if name not in self.weights:
                raise InputError(f"there is no feature {name!r}; try {', '.join(self.weights)}")
            if not math.isfinite(weight):
                raise InputError(f"the weight of {name} must be a finite number, not {weight}")
            self.weights[name] = float(weight)

    def with_parts(self, **changes: Any) -> NoisyChannel:
        """The model with other values for some arguments of its constructor.

        Each feature that it still has keeps its weight, unless `weights` gives another.
        """
        weights = changes.pop("weights", {})
        model = NoisyChannel(**{name: getattr(self, name) for name in _PARTS} | changes)
        model._set_weights({k: v for k, v in self.weights.items() if k in model.weights})
        model._set_weights(weights)
        return model

    def with_weights(self, weights: Mapping[str, float]) -> NoisyChannel:
        """The same model, with these of its weights changed."""
        return self.with_parts(weights=weights)

    @property
    def weight_vector(self) -> Doubles:
        return np.array(list(self.weights.values()))

    @property
    def drafting(self) -> NoisyChannel:
        """The model without its rescorer: what the search itself sees."""
        return self.with_parts(rescorer=None)

    def decode(self, observed: Any) -> Hypothesis:
        """The best guess at what was hidden."""
        if best := self.nbest(observed, 1):
            return best[0]
        raise InputError(f"the model gives every explanation of {observed!r} probability zero")

    def nbest(self, observed: Any, n: int) -> list[Hypothesis]:
        """Up to n distinct guesses, best first. None has probability zero."""
        return next(self.decode_all([observed], n))

    def decode_all(
        self, observed: Iterable[Any], n: int = 1, search: BeamSearch | None = None
    ) -> Iterator[list[Hypothesis]]:
        """`nbest` for each observation in turn, on all threads."""
        if self._log_prior is not None:
            yield from self.score_labels(observed).nbest(n)
            return
        batches = in_batches(
            map(words_of, observed), max(1, self.batch_words * 10 // (9 + max(n, 1)))
        )
        for lists in imap(lambda batch: self._decode(batch, n, search or self.search), batches):
            yield from lists

    def texts(self, observed: Iterable[Words], search: BeamSearch | None = None) -> Iterator[str]:
        """The text of each sentence's best guess: a quicker `decode_all`, for a compiled prior."""
        weights, search = self.weight_vector, search or self.search
        batches = in_batches(map(words_of, observed), self.batch_words)
        for texts in imap(lambda batch: self.decoder.texts(batch, weights, search), batches):
            yield from texts

    def score_labels(self, observed: Any) -> LabelScores:
        """The prior, likelihood and posterior of every label, for a batch of observations."""
        if self._log_prior is None:
            raise InputError("sentences are too many to score them all; use nbest")
        likelihoods = np.asarray(self.channel.log_likelihoods(observed), np.float64)
        return LabelScores.weigh(self.channel.labels, self._log_prior, likelihoods, self.weights)

    def _decode(
        self, batch: list[Sequence[str]], n: int, search: BeamSearch
    ) -> list[list[Hypothesis]]:
        weights = self.weight_vector
        if isinstance(self.prior, Prior):
            return self.decoder.decode(batch, weights, search, n)
        lists = self.decoder.decode(batch, weights, search, max(n, _RESCORED))
        return [self._rescore(guesses, self.prior)[:n] for guesses in lists]

    def _rescore(self, guesses: list[Hypothesis], prior: PriorFunction) -> list[Hypothesis]:
        rescored = []
        for guess in guesses:
            if (probability := prior(guess.words)) > 0:
                features = {**guess.features, "prior": math.log(probability)}
                score = guess.score + self.weights["prior"] * features["prior"]
                rescored.append(replace(guess, score=score, features=features))
        return sorted(rescored, key=lambda guess: -guess.score)


def in_batches(sentences: Iterable[Sequence[str]], words: int) -> Iterator[list[Sequence[str]]]:
    """Runs of sentences, which grow to about this many words: a short text has several too."""
    batch: list[Sequence[str]] = []
    done = size = 0
    for sentence in sentences:
        batch.append(sentence)
        size += len(sentence) + 1
        if size >= min(max(done // 4, _FIRST_BATCH_WORDS), words):
            yield batch
            batch, done, size = [], done + size, 0
    if batch:
        yield batch

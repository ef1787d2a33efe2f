"""Forced decoding: the usual search, under a prior that allows one sentence and no other.

Each real prior gives every derivation of that sentence the same score, so the best derivation
under this prior is the best under the real ones too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from smt.explain.accounts import weigh
from smt.explain.offers import Offers, Phrase
from smt.lm.classes import CLASS_FEATURE
from smt.lm.table import TablePrior
from smt.model.hypothesis import Hypothesis
from smt.model.noisy_channel import NoisyChannel
from smt.options import Proposals, Reordering
from smt.search.beam import MAX_BEAM, BeamSearch
from smt.text.orthography import Span

_BEAM_WORDS = 1_000_000  # The beam times the sentence's words, which bounds time and memory.


@dataclass(frozen=True)
class Fit:
    """An option for a source span, whose words are the user's first..last - 1."""

    span: Span
    option: int
    first: int
    last: int


@dataclass(frozen=True)
class _FixedChannel:
    feature_names: tuple[str, ...]
    reordering: Reordering
    proposals: Proposals

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        return self.proposals


def widest_beam(words: int) -> int:
    return min(MAX_BEAM, _BEAM_WORDS // words)


def fits(offers: Offers, words: Phrase) -> Iterator[Fit]:
    """Every place in `words` where an option could stand. An empty option has one, at 0."""
    places: dict[Phrase, list[int]] = {(): [0]}
    for length in set(map(len, offers.phrases)) - {0}:
        for first in range(len(words) - length + 1):
            places.setdefault(words[first : first + length], []).append(first)
    for span, options in offers.ranked.items():
        for option in options:
            phrase = offers.phrases[option]
            yield from (Fit(span, option, at, at + len(phrase)) for at in places.get(phrase, ()))


def force(offers: Offers, words: Phrase, reordering: Reordering | None = None) -> Hypothesis | None:
    """The best derivation of `words` from any of the options, not yet scored by the prior."""
    options, channel = offers.options, offers.model.channel
    # Ruling out the options that cannot fit leaves the whole beam to those that can.
    usable = [fit.option for fit in fits(offers, words)]
    features = np.full_like(options.features, -np.inf)
    features[usable] = options.features[usable]
    proposals = offers.proposals._replace(options=options._replace(features=features))
    model = NoisyChannel(
        TablePrior({words: 1.0}),
        _FixedChannel(channel.feature_names, reordering or channel.reordering, proposals),
        weights={name: w for name, w in offers.weights.items() if name not in offers.readings},
        search=BeamSearch(widest_beam(len(offers.words)), MAX_BEAM),
    )
    return next(iter(model.nbest(offers.words, 1)), None)


def score_forced(model: NoisyChannel, offers: Offers, guess: Hypothesis) -> Hypothesis:
    """A forced derivation, with the features and score that `model` itself would give it."""
    features = {**guess.features, "prior": model.prior.log_probability(guess.words)}
    if model.classes:
        features[CLASS_FEATURE] = sum(model.classes.log_probabilities(guess.words))
    if model.rescorer:
        features |= model.rescorer.features(offers.words, offers.proposals, guess.words)
    return replace(guess, features=features, score=weigh(features, model.weights))

"""A hypothesis's score, shared out among its steps. The search itself keeps only the total."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from smt.explain.offers import LISTED, Offers
from smt.explain.parts import Derivation, Rival, Step, Word
from smt.lm.arpa_lines import LN_10
from smt.lm.classes import CLASS_FEATURE
from smt.model.hypothesis import Hypothesis
from smt.options import ENTER, LEAVE, orientation
from smt.text.vocabulary import END, RESERVED

# The features that make up log P(x | t): of phrases, of words, and of a Moses table.
_LIKELIHOODS = ("channel",), ("translation", "fertility", "orientation", "distortion"), ("table 1",)
_MOST_SWAPPED = 100  # An imported table may have thousands of options for a comma.


def weigh(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in features.items())


def likelihood_features(weights: Mapping[str, float]) -> tuple[str, ...]:
    return next((names for names in _LIKELIHOODS if names[0] in weights), ())


class Account:
    """A hypothesis, and the option that each of its steps took."""

    def __init__(self, offers: Offers, guess: Hypothesis, taken: list[int]) -> None:
        self._offers, self._guess, self._taken = offers, guess, taken
        self._model, self._reordering = offers.model, offers.model.channel.reordering
        self._spans = [(step.start, step.end) for step in guess.steps]
        self._before = [(-1, 0), *self._spans[:-1]]
        self._turns = [orientation(*a, *b) for a, b in zip(self._before, self._spans, strict=True)]
        self._words = [
            Word(word, token.score * LN_10, token.length, token.unknown)
            for word, token in zip(
                (*guess.words, RESERVED[END]),
                self._model.prior.token_scores(guess.words),
                strict=False,  # A Markov chain has no end mark.
            )
        ]
        classes = self._model.classes
        self._class_scores = classes.log_probabilities(guess.words) if classes else []

    def derivation(self, text: str, with_rivals: bool) -> Derivation:
        guess, names = self._guess, self._model.decoder.feature_names
        steps = [self._step(k) for k in range(len(self._taken))]
        if with_rivals:
            steps = [replace(step, rivals=self._rivals(k)) for k, step in enumerate(steps)]
        length = len(self._offers.words)
        steps.append(self._scored(length, length, slice(len(guess.words), None), []))
        whole = {name: value for name, value in guess.features.items() if name not in names}
        features = dict(guess.features)
        return Derivation(text, guess.words, guess.links, guess.score, features, (*steps,), whole)

    def _step(self, k: int) -> Step:
        step, option = self._guess.steps[k], self._taken[k]
        jump, ranked = step.start - self._before[k][1], self._offers.ranked[self._spans[k]]
        values = self._offers.options.features[option].tolist()
        terms = [
            ("distortion", float(self._reordering.jumps[self._reordering.limit + jump])),
            *zip(self._model.channel.feature_names, values, strict=True),
            *self._turn(option, ENTER, k),
            *(self._turn(self._taken[k - 1], LEAVE, k) if k else ()),
        ]
        scored = self._scored(step.start, step.end, slice(step.first, step.last), terms)
        rank = ranked.index(option) + 1
        return replace(scored, jump=jump, copied=step.copied, rank=rank, options=len(ranked))

    def _scored(self, start: int, end: int, written: slice, terms: list[tuple[str, float]]) -> Step:
        features, words = dict.fromkeys(self._offers.weights, 0.0), self._words[written]
        priors = [("prior", word.log_probability) for word in words]
        priors += [(CLASS_FEATURE, score) for score in self._class_scores[written]]
        for name, value in terms + priors:
            features[name] += value
        weights, source = self._offers.weights, self._offers.source(start, end)
        likelihood = sum((features.get(name, 0.0) for name in likelihood_features(weights)), 0.0)
        return Step(start, end, source, (*words,), features, likelihood, weigh(features, weights))

    def _turn(self, option: int, side: int, k: int) -> Iterator[tuple[str, float]]:
        """What an option scores for being entered or left by the jump into step k."""
        if len(turns := self._offers.options.turns) and k < len(self._turns):
            column = side + self._turns[k]
            yield self._reordering.turn_features[column], float(turns[option, column])

    def _rivals(self, k: int) -> tuple[Rival, ...]:
        """Each option is put in the place of step k, and all else is left as it is."""
        offers, own = self._offers, self._taken[k]
        others = [option for option in offers.ranked[self._spans[k]] if option != own]
        options = [own, *others[:_MOST_SWAPPED]]
        derivations = np.tile(self._taken, (len(options), 1))
        derivations[:, k] = options
        with np.errstate(invalid="ignore"):
            priors = offers.prior_scores(derivations)
            totals = priors + [self._channel_score(k, option) for option in options]
        changes = (totals - totals[0]).tolist(), (priors - priors[0]).tolist()
        rivals = [
            Rival(" ".join(offers.phrases[option]), change, prior_change)
            for option, change, prior_change in zip(options, *changes, strict=True)
            if option != own and np.isfinite(change)
        ]
        return tuple(sorted(rivals, key=lambda rival: -rival.change)[:LISTED])

    def _channel_score(self, k: int, option: int) -> float:
        turns = [*self._turn(option, ENTER, k), *self._turn(option, LEAVE, k + 1)]
        weighted = sum(self._offers.weights[name] * value for name, value in turns)
        return self._offers.channel_scores[option] + weighted

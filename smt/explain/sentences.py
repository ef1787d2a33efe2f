"""Explaining one sentence: the chosen derivation, the runners-up, and the verdict on the user's."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from smt.channels.pinned import PinnedChannel
from smt.explain.accounts import Account
from smt.explain.contrasts import TIE, contrast
from smt.explain.forcing import force, score_forced, widest_beam
from smt.explain.offers import Offers, Phrase
from smt.explain.parts import Contrast, Derivation, SentenceExplanation, Verdict
from smt.explain.reasons import SET_ASIDE, about_features, about_loss, unreachable
from smt.explain.wording import read_words, spellings
from smt.model.hypothesis import Hypothesis
from smt.search.beam import BeamSearch
from smt.translate.constraints import ConstrainedSearch, is_in_order, with_placeholders_forced
from smt.translate.passages import Passage, Sentence
from smt.translate.translation import assemble
from smt.translate.translator import Translator

_RUNNERS_UP = 5
_POOL = 20  # Several hypotheses may be written alike.
_WIDENING = 4


class Explainer:
    """A translator's search, and the models through which that search sees a sentence."""

    def __init__(self, translator: Translator, search: BeamSearch) -> None:
        self.model, self.target, self.search = translator.model, translator.target, search
        self._is_raw = not translator.source.pretokenized
        self._constrained = ConstrainedSearch(self.model, self._is_raw, bool(translator.glossary))
        self._channel = PinnedChannel(self.model.channel, self._is_raw)
        self._drafting = self.model.drafting
        self._free = self._drafting.with_parts(channel=self._channel)

    def decode(self, sentence: Sentence, n: int, beam: int | None = None) -> list[Hypothesis]:
        return next(self._constrained.decode_all([sentence], n, self.search.with_beam(beam)))

    def decode_freely(self, sentence: Sentence) -> list[Hypothesis]:
        """What the search finds before the rules on placeholders and brackets are applied."""
        model = self.model.with_parts(channel=self._channel)
        return next(model.decode_all([sentence.words], _POOL, self.search))

    def offers(self, sentence: Sentence) -> Offers:
        return Offers(self._free, self.model.weights, sentence.words, sentence.segment.surfaces)

    def last_resort(self, sentence: Sentence) -> Offers:
        """The options of the search that keeps placeholders in order by reordering nothing."""
        words = with_placeholders_forced(sentence)
        still = self._drafting.with_parts(channel=replace(self._channel, monotone=True))
        return Offers(still, self.model.weights, words, sentence.segment.surfaces)


class Inquiry:
    """One sentence, and the hypothesis that the translator chose for it."""

    def __init__(self, explainer: Explainer, sentence: Sentence, best: Hypothesis) -> None:
        self._explainer, self._sentence, self._best = explainer, sentence, best
        self._weights, self._usual_offers = explainer.model.weights, explainer.offers(sentence)
        self.offers, self.chosen = self._derive(best, with_rivals=True)

    def explanation(self, instead: Phrase | None) -> SentenceExplanation:
        others = (guess for text, guess in self._pool.items() if text != self.chosen.text)
        runners_up = (self._contrast(self._derive(g)[1]) for g in islice(others, _RUNNERS_UP))
        verdict = None if instead is None else self._verdict(instead)
        source, spans = tuple(self.offers.surfaces), tuple(self.offers.listing())
        return SentenceExplanation(source, self.chosen, tuple(runners_up), spans, verdict)

    @cached_property
    def _pool(self) -> dict[str, Hypothesis]:
        """A list's search is a little wider than one for the best alone, so it may find better."""
        pool = {self.chosen.text: self._best}
        for guess in self._explainer.decode(self._sentence, _POOL):
            pool.setdefault(self._written(guess), guess)
        return pool

    def _written(self, guess: Hypothesis) -> str:
        return assemble([Passage("", [self._sentence], [])], [guess], self._explainer.target).text

    def _derive(self, guess: Hypothesis, with_rivals: bool = False) -> tuple[Offers, Derivation]:
        """A hypothesis does not say which options it came from, but only those add up to it."""
        for offers in self._all_offers():
            if (taken := offers.taken_by(guess)) is not None:
                found = Account(offers, guess, taken).derivation(self._written(guess), with_rivals)
                if _adds_up(found):
                    return offers, found
        raise RuntimeError("the steps of a hypothesis do not add up to its features")

    def _all_offers(self) -> Iterator[Offers]:
        yield self._usual_offers
        yield self._explainer.last_resort(self._sentence)

    def _contrast(self, other: Derivation) -> Contrast:
        return contrast(self.chosen, other, self.offers.surfaces, self._weights)

    def _verdict(self, typed: Phrase) -> Verdict:
        target = self._explainer.target
        # Writing may drop or move a mark, so a known text is taken for the words that gave it.
        known = (g.words for text, g in self._pool.items() if read_words(text, target) == typed)
        readings = list(spellings(typed, self.offers, target))
        for words in dict.fromkeys([*known, *readings]):
            if words == self._best.words:
                return Verdict("same", words)
            if forced := force(self.offers, words):
                return self._judge(score_forced(self._explainer.model, self.offers, forced))
        return unreachable(self.offers, readings[0], target.pretokenized)

    def _judge(self, mine: Hypothesis) -> Verdict:
        if mine.features["prior"] == -math.inf:
            return Verdict("unreachable", mine.words, ("The prior gives it probability zero.",))
        found = self._contrast(self._derive(mine, with_rivals=True)[1])
        if self._is_set_aside(mine, found.change):
            return Verdict("unreachable", mine.words, (SET_ASIDE,), contrast=found)
        if found.change <= TIE:
            return Verdict("outscored", mine.words, (*about_features(found),), contrast=found)
        beam = self._beam_that_finds(mine.score)
        reasons = about_loss(found, beam, self._explainer.search)
        return Verdict("lost", mine.words, (*reasons,), contrast=found, beam=beam)

    def _is_set_aside(self, mine: Hypothesis, change: float) -> bool:
        """The order of placeholders is a must. The other rules show only in what they remove."""
        if self._written(mine) in self._pool:
            return False
        if not is_in_order(self._sentence, mine):
            return True
        found = self._explainer.decode_freely(self._sentence) if change > TIE else []
        return any(guess.words == mine.words for guess in found)

    def _beam_that_finds(self, score: float) -> int | None:
        beam, widest = self._explainer.search.beam, widest_beam(len(self.offers.words))
        while beam < widest:
            beam = min(beam * _WIDENING, widest)
            if self._explainer.decode(self._sentence, 1, beam)[0].score >= score - TIE:
                return beam
        return None


def _adds_up(derivation: Derivation) -> bool:
    steps = derivation.steps
    totals = {name: sum(step.features[name] for step in steps) for name in steps[0].features}
    return all(
        math.isclose(total, derivation.features[name], rel_tol=1e-5, abs_tol=TIE)
        for name, total in totals.items()
    )

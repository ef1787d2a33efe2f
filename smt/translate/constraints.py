"""Searching for translations that a program can use.

Pins settle which words come out, but not their order. Where the best guess moves one %s past
another, scatters the words of a link or leaves a bracket open, the next best are tried. Only the
order of placeholders is a must: for that, the last resort is a search that reorders nothing.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from smt.channels.chosen import ChosenChannel
from smt.channels.pinned import Pinned, PinnedChannel
from smt.model.hypothesis import Hypothesis
from smt.model.noisy_channel import NoisyChannel
from smt.options import SequenceChannel
from smt.search.beam import BeamSearch
from smt.text.punctuation import ENCLOSING, enclosures
from smt.translate.passages import Sentence
from smt.translate.tags import stays_together

_RIVALS = 100


@dataclass(frozen=True, eq=False)
class ConstrainedSearch:
    model: NoisyChannel
    is_raw: bool
    has_terms: bool
    takes_choices: bool = False

    def decode_all(
        self, sentences: Sequence[Sentence], n: int, search: BeamSearch
    ) -> Iterator[list[Hypothesis]]:
        lists = self._free.decode_all((sentence.words for sentence in sentences), n, search)
        for sentence, guesses in zip(sentences, lists, strict=True):
            yield self._usable(sentence, guesses, n, search) if self.is_raw else guesses

    def _usable(
        self, sentence: Sentence, guesses: list[Hypothesis], n: int, search: BeamSearch
    ) -> list[Hypothesis]:
        if all(is_in_order(sentence, g) and _is_neat(sentence, g) for g in guesses):
            return guesses
        rivals = next(self._free.decode_all([sentence.words], max(n, _RIVALS), search))
        if ordered := [guess for guess in rivals if is_in_order(sentence, guess)]:
            grouped = [guess for guess in ordered if _is_grouped(sentence, guess)] or ordered
            return ([guess for guess in grouped if _is_balanced(sentence, guess)] or grouped)[:n]
        return next(self._monotone.decode_all([with_placeholders_forced(sentence)], n, search))

    @cached_property
    def _free(self) -> NoisyChannel:
        if self.is_raw or self.has_terms:
            return self._through(PinnedChannel(self.model.channel, self.is_raw))
        return self._through(self.model.channel) if self.takes_choices else self.model

    @cached_property
    def _monotone(self) -> NoisyChannel:
        return self._through(PinnedChannel(self.model.channel, self.is_raw, monotone=True))

    def _through(self, channel: SequenceChannel) -> NoisyChannel:
        """Choices come last, as they refer to the groups of options, which pins renumber."""
        chosen = ChosenChannel(channel) if self.takes_choices else channel
        return self.model.with_parts(channel=chosen)


def with_placeholders_forced(sentence: Sentence) -> Pinned:
    """The sentence's words, in which no phrase may swallow a placeholder that has an order."""
    words = copy.copy(cast(Pinned, sentence.words))  # It keeps whatever else is fixed on them.
    words.pins = words.pins | {at: words.pins[at]._replace(forced=True) for at in sentence.in_order}
    return words


def copies(sentence: Sentence, guess: Hypothesis) -> list[int]:
    """For each hidden word, the observed word that it was copied from or pinned by, or -1."""
    copied = [-1] * len(guess.words)
    for step in guess.steps:
        if step.copied:
            copied[step.first : step.last] = [step.start] * (step.last - step.first)
        elif sentence.pins:
            for at in filter(sentence.pins.__contains__, range(step.start, step.end)):
                free = (j for j in range(step.first, step.last) if copied[j] < 0)
                copied[next(j for j in free if guess.words[j] == sentence.words[at])] = at
    return copied


def is_in_order(sentence: Sentence, guess: Hypothesis) -> bool:
    if len(bound := set(sentence.in_order)) < 2:
        return True
    return [at for at in copies(sentence, guess) if at in bound] == sentence.in_order


def _is_neat(sentence: Sentence, guess: Hypothesis) -> bool:
    return _is_grouped(sentence, guess) and _is_balanced(sentence, guess)


def _is_balanced(sentence: Sentence, guess: Hypothesis) -> bool:
    """Whether quotation marks and brackets pair up as the source's do, with no aside made up."""
    if ENCLOSING.isdisjoint(guess.words):
        return True
    if "(" in guess.words and ENCLOSING.isdisjoint(sentence.words):
        return False
    return enclosures(guess.words) is not None or enclosures(sentence.words) is None


def _is_grouped(sentence: Sentence, guess: Hypothesis) -> bool:
    return all(stays_together(*group, guess.links) for group in sentence.groups)

"""Translating a line again around the options that a user has chosen for some of its phrases.

Places are character offsets, so that a choice outlives edits elsewhere in the line.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from smt.channels.chosen import Choice, Chosen
from smt.model.hypothesis import Hypothesis
from smt.model.paragraphs import best_combinations
from smt.model.sequences import spell
from smt.search.beam import require_words
from smt.search.choices import rank_options
from smt.text.markup import TAG
from smt.text.orthography import Segment, Span
from smt.translate.constraints import ConstrainedSearch
from smt.translate.drafts import draft_of
from smt.translate.passages import Passage, Reader, Sentence, sentences_of
from smt.translate.translation import assemble
from smt.translate.translator import Translator

MAX_WORDS = 250  # In a sentence whose options are listed.

_TRIED = 12  # Options for a span. Each costs a search of the sentence.
_TAG = re.compile(TAG)


@dataclass(frozen=True)
class Phrase:
    """line[start:end], and the model's own words for it."""

    start: int
    end: int
    words: tuple[str, ...]
    chosen: bool = False


@dataclass(frozen=True)
class Word:
    """Where a word is in its text, and the number of its phrase."""

    start: int
    end: int
    phrase: int


@dataclass(frozen=True)
class Revision:
    """A translated line, with the place of each word on both sides."""

    source: str
    text: str
    score: float
    source_words: list[Word]
    target_words: list[Word]
    links: list[tuple[int, int]]
    phrases: list[Phrase]


@dataclass(frozen=True)
class Option:
    """Words for a span, as they are written, and the best sentence that has them."""

    words: tuple[str, ...]
    text: str
    sentence: str
    score: float


class _Placed(NamedTuple):
    sentence: Sentence
    spans: list[Span]  # Of its words, in the whole line.

    def words_at(self, start: int, end: int) -> Span | None:
        """The words that line[start:end] consists of, if it is a run of this sentence's."""
        inside = [k for k, (a, b) in enumerate(self.spans) if start <= a and b <= end]
        if inside and (self.spans[inside[0]][0], self.spans[inside[-1]][1]) == (start, end):
            return inside[0], inside[-1] + 1
        return None

    def choices(self, picks: Iterable[Phrase]) -> list[Choice]:
        """Of two that overlap, the later stands."""
        choices: list[Choice] = []
        for pick in picks:
            if span := self.words_at(pick.start, pick.end):
                choices = _with(choices, Choice(*span, pick.words))
        return choices


class Reviser:
    """With no picks it translates as its translator does. A pick that fits no option is dropped."""

    def __init__(self, translator: Translator) -> None:
        self._model, self._target = translator.model, translator.target
        self._reader = Reader(translator.source, translator.glossary, False)
        is_raw, has_terms = not translator.source.pretokenized, bool(translator.glossary)
        self._search = ConstrainedSearch(self._model, is_raw, has_terms, takes_choices=True)

    def revise(self, line: str, picks: Sequence[Phrase] = ()) -> Revision:
        passages = self._reader.passages(line)
        placed = list(_place(line, passages))
        choices = [one.choices(picks) for one in placed]
        guesses = self._decode(zip(sentences_of(passages), choices, strict=True))
        whole = assemble(passages, guesses, self._target)
        phrases, source_words = list[Phrase](), list[Word]()
        spelt, owners = list[str](), list[int]()
        for (sentence, spans), guess, chosen in zip(placed, guesses, choices, strict=True):
            owner_of: dict[int, int] = {}
            for step in _steps(guess):
                owner_of |= dict.fromkeys(range(step.start, step.end), len(phrases))
                start, end = spans[step.start][0], spans[step.end - 1][1]
                phrases.append(Phrase(start, end, step.hidden, step in chosen))
            source_words += [Word(*span, owner_of[at]) for at, span in enumerate(spans)]
            for word, origin in self._written(sentence, guess):
                spelt.append(word)
                owners.append(owner_of[origin])
        places = zip(_locate(whole.text, spelt), owners, strict=True)
        target_words = [Word(*span, owner) for span, owner in places]
        links = list(whole.links)
        return Revision(line, whole.text, whole.score, source_words, target_words, links, phrases)

    def options(
        self, line: str, start: int, end: int, picks: Sequence[Phrase] = ()
    ) -> list[Option]:
        """What line[start:end] might become beside the other picks, best sentence first."""
        for placed in _place(line, self._reader.passages(line)):
            if span := placed.words_at(start, end):
                return self._options(placed.sentence, span, placed.choices(picks))
        return []

    def _options(self, sentence: Sentence, span: Span, choices: list[Choice]) -> list[Option]:
        require_words(len(sentence.words), MAX_WORDS, " for listing options")
        (present,) = self._decode([(sentence, choices)])
        taken = [step.hidden for step in _steps(present) if (step.start, step.end) == span]
        rivals = [Choice(*span, w) for w in dict.fromkeys(taken + self._promising(sentence, span))]
        guesses = self._decode((sentence, _with(choices, rival)) for rival in rivals)
        alone, within = [Passage("", [sentence], [])], replace(sentence.segment, starts_lower=True)
        options = [
            Option(
                rival.hidden,
                self._target.write(list(rival.hidden), [-1] * len(rival.hidden), within),
                assemble(alone, [guess], self._target).text,
                guess.score,
            )
            for rival, guess in zip(rivals, guesses, strict=True)
            if rival in _steps(guess)  # Or else it would lose or make up a number or a placeholder.
        ]
        return sorted(options, key=lambda option: -option.score)

    def _promising(self, sentence: Sentence, span: Span) -> list[tuple[str, ...]]:
        """The options that the search itself ranks highest for the span, out of context."""
        model = self._model
        batch = model.decoder.prepare([sentence.words])
        spans, options, readings, weights = model.decoder.problem(batch, model.weight_vector)
        ranking, *_ = rank_options(options, readings, weights, _TRIED)
        return [
            tuple(spell(batch.proposals, options.hidden[choice["first"] : choice["last"]]))
            for group in spans.groups[(spans.starts == span[0]) & (spans.ends == span[1])]
            for choice in ranking.ranked[ranking.groups[group] : ranking.groups[group + 1]]
        ]

    def _decode(self, jobs: Iterable[tuple[Sentence, list[Choice]]]) -> list[Hypothesis]:
        sentences = [replace(s, words=Chosen(s.words, choices)) for s, choices in jobs]
        lists = self._search.decode_all(sentences, 1, self._model.search)
        return [guess for guesses in lists for guess in best_combinations([guesses], 1)[0]]

    def _written(self, sentence: Sentence, guess: Hypothesis) -> Iterator[tuple[str, int]]:
        """Each word as it will be spelt, and a source word of its phrase.

        A draft adds and drops words but keeps their links, so links can stand in for the steps.
        """
        blocks = tuple(
            (i, j)
            for s in guess.steps
            for i in range(s.start, s.end)
            for j in range(s.first, s.last)
        )
        words, copied, source, links = draft_of(
            sentence, replace(guess, links=blocks), self._target
        )
        if words and not self._target.pretokenized:
            _, words = self._target.lay_out(words, copied, source)
        origins, origin = {j: i for i, j in links}, 0
        for j, word in enumerate(words):
            yield word, (origin := origins.get(j, origin))


def _with(choices: list[Choice], new: Choice) -> list[Choice]:
    return [*(old for old in choices if not old.overlaps(new.start, new.end)), new]


def _steps(guess: Hypothesis) -> list[Choice]:
    return [Choice(s.start, s.end, guess.words[s.first : s.last]) for s in guess.steps]


def _place(line: str, passages: list[Passage]) -> Iterator[_Placed]:
    """A passage counts characters from its own start, in the space after what is copied."""
    at = 0
    for before, sentences, _ in (passage for passage in passages if passage.sentences):
        at = line.index(before, at) + len(before.rstrip())
        shift = next((k for k in range(at, len(line)) if _fits(sentences[0].segment, line, k)), at)
        for sentence in sentences:
            spans = [(a + shift, b + shift) for a, b in sentence.segment.spans]
            yield _Placed(sentence, spans)
        at = spans[-1][1]


def _fits(segment: Segment, line: str, shift: int) -> bool:
    places = zip(segment.surfaces, segment.spans, strict=True)
    return all(line.startswith(word.partition(" ")[0], a + shift) for word, (a, _) in places)


def _locate(text: str, words: Iterable[str]) -> Iterator[Span]:
    """Where each word stands in turn. Between them are only spaces and tags."""
    at = 0
    for word in words:
        start = at
        while start < len(text) and not text.startswith(word, start):
            tag = _TAG.match(text, start)
            start = tag.end() if tag else start + 1
        if start < len(text):
            yield start, (at := start + len(word))
        else:
            yield at, at

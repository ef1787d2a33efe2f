"""From a hypothesis to the words to write: copies as typed, terms as given, and tidy marks."""

from collections.abc import Sequence
from typing import NamedTuple

from smt.model.hypothesis import Hypothesis
from smt.text.orthography import GIVEN, Orthography, Segment
from smt.text.punctuation import QUOTES, ends_sentence, is_one_quotation
from smt.translate.constraints import copies
from smt.translate.passages import Sentence

_USUAL_QUOTES = {"ja": "「」", "zh": "“”", "de": "„“", "fr": "«»", "ru": "«»"}


class Draft(NamedTuple):
    """A sentence's words as `Orthography.write` takes them, and their links."""

    words: list[str]
    copied: list[int]
    source: Segment
    links: Sequence[tuple[int, int]]

    def keeping(self, kept: Sequence[int]) -> Draft:
        place = {j: k for k, j in enumerate(kept)}
        links = [(i, place[j]) for i, j in self.links if j in place]
        return Draft(
            [self.words[j] for j in kept], [self.copied[j] for j in kept], self.source, links
        )


def draft_of(sentence: Sentence, guess: Hypothesis, target: Orthography) -> Draft:
    draft = Draft(list(guess.words), copies(sentence, guess), sentence.segment, guess.links)
    if sentence.pins:
        draft = _with_pins(draft, sentence)
    if target.pretokenized:
        return draft
    if max(draft.copied, default=-1) >= 0:
        draft = _as_typed(_without_echoes(draft), sentence, guess, target)
    if is_one_quotation(sentence.words) and not is_one_quotation(draft.words):
        return _quoted(draft, _USUAL_QUOTES.get(target.language or "", '""'))
    return draft


def _with_pins(draft: Draft, sentence: Sentence) -> Draft:
    """A term is one word from here on, and a pinned word is linked to its copy alone."""
    words, copied, source, _ = draft
    links = {(i, j) for i, j in draft.links if copied[j] < 0 and i not in sentence.pins}
    links |= {(i, j) for j, i in enumerate(copied) if i >= 0}
    return Draft(
        [sentence.terms.get(i, word) for i, word in zip(copied, words, strict=True)],
        [GIVEN if i in sentence.terms else i for i in copied],
        source,
        sorted(links),
    ).keeping([j for j, i in enumerate(copied) if i not in sentence.terms or j == copied.index(i)])


def _without_echoes(draft: Draft) -> Draft:
    """A stop that had no translation of its own is not copied beside the one that was made."""
    words, copied = draft.words, draft.copied

    def is_echo(j: int) -> bool:
        beside = (k for k in (j - 1, j + 1) if 0 <= k < len(words) and copied[k] == -1)
        return ends_sentence(words[j]) and any(ends_sentence(words[k]) for k in beside)

    return draft.keeping([j for j, i in enumerate(copied) if i < 0 or not is_echo(j)])


def _as_typed(draft: Draft, sentence: Sentence, guess: Hypothesis, target: Orthography) -> Draft:
    """But stops, and numbers that the model knows, take the target's width: ？ and １０ may not."""
    passed = {step.start for step in guess.steps if step.copied}
    for j, i in enumerate(draft.copied):
        if i < 0 or draft.words[j] == draft.source.surfaces[i]:
            continue
        is_known = i not in passed and i in sentence.pins and target.sentence_gap == " "
        if ends_sentence(draft.words[j]):
            draft.copied[j] = -1
        elif not is_known:
            draft.words[j] = draft.source.surfaces[i]
    return draft


def _quoted(draft: Draft, marks: str) -> Draft:
    """The whole sentence is a quotation, wherever the search left its marks."""
    words, copied, source, links = draft.keeping(
        [j for j, word in enumerate(draft.words) if word not in QUOTES]
    )
    ends = (0, 0), (len(source.words) - 1, len(words) + 1)
    links = sorted([*ends, *((i, j + 1) for i, j in links)])
    return Draft([marks[0], *words, marks[1]], [-1, *copied, -1], source, links)

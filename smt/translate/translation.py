"""A translated line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from smt.model.hypothesis import Hypothesis
from smt.text.orthography import Orthography
from smt.translate.drafts import Draft, draft_of
from smt.translate.passages import Passage
from smt.translate.tags import Element, put_back


@dataclass(frozen=True)
class Translation:
    """One translation of one line. Each of its sentences adds to the score and the features."""

    text: str
    score: float
    features: Mapping[str, float]
    source_words: tuple[str, ...]
    target_words: tuple[str, ...]
    links: tuple[tuple[int, int], ...]
    """Pairs of indices into `source_words` and `target_words`."""

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def assemble(
    passages: Sequence[Passage], guesses: Sequence[Hypothesis], target: Orthography
) -> Translation:
    """Write out a line from one hypothesis for each of its sentences."""
    text, remaining = "", iter(guesses)
    source_words: list[str] = []
    target_words: list[str] = []
    links: list[tuple[int, int]] = []
    for passage in passages:
        drafts = [draft_of(sentence, next(remaining), target) for sentence in passage.sentences]
        text += passage.before + _write(drafts, passage.elements, target)
        for draft in drafts:
            links += [(len(source_words) + i, len(target_words) + j) for i, j in draft.links]
            source_words += draft.source.surfaces
            target_words += draft.words
    features: Counter[str] = Counter()
    for guess in guesses:
        features.update(guess.features)
    score = sum((guess.score for guess in guesses), 0.0)
    return Translation(
        text, score, dict(features), tuple(source_words), tuple(target_words), tuple(links)
    )


def _write(drafts: list[Draft], elements: list[Element], target: Orthography) -> str:
    if not elements:
        return target.join([target.write(d.words, d.copied, d.source) for d in drafts])
    gaps, words, links, length = list[str](), list[str](), [], 0
    for draft in drafts:
        links += [(length + i, len(words) + j) for i, j in draft.links]
        length += len(draft.source.words)
        if draft.words:
            more_gaps, more_words = target.lay_out(draft.words, draft.copied, draft.source)
            gaps += [target.sentence_gap if words else "", *more_gaps[1:]]
            words += more_words
    gaps, words = gaps or [""], words or [""]
    put_back(elements, words, links, length)
    return "".join(map(str.__add__, gaps, words, strict=False))

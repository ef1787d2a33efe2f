"""A translated line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from smt.model.hypothesis import Hypothesis
from smt.text.orthography import Orthography, Segment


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
    segments: Sequence[Segment], guesses: Sequence[Hypothesis], target: Orthography
) -> Translation:
    """Write out a line from one hypothesis for each of its sentences."""
    texts: list[str] = []
    source_words: list[str] = []
    target_words: list[str] = []
    links: list[tuple[int, int]] = []
    features: Counter[str] = Counter()
    for segment, guess in zip(segments, guesses, strict=True):
        words, copied = list(guess.words), [-1] * len(guess.words)
        for step in guess.steps:
            if step.copied:
                words[step.first], copied[step.first] = segment.surfaces[step.start], step.start
        texts.append(target.write(words, copied, segment))
        links += [(len(source_words) + i, len(target_words) + j) for i, j in guess.links]
        source_words += segment.surfaces
        target_words += words
        features.update(guess.features)
    score = sum((guess.score for guess in guesses), 0.0)
    text = target.join([text for text in texts if text])
    return Translation(
        text, score, dict(features), tuple(source_words), tuple(target_words), tuple(links)
    )

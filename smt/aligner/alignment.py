"""One aligned pair of sentences."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from smt.aligner.drawing import draw_grid
from smt.base.errors import InputError

Span = tuple[int, int]
"""Character offsets: `text[start:end]`."""


class Link(NamedTuple):
    source: int
    target: int
    confidence: float  # From 0 to 1.


@dataclass(frozen=True)
class Sentence:
    """One side of a pair, as it was typed, and where in it each token lies."""

    text: str
    spans: tuple[Span, ...]

    @property
    def tokens(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def tokens_within(self, start: int, end: int) -> set[int]:
        """The tokens that share a character with text[start:end]."""
        if not 0 <= start <= end <= len(self.text):
            raise InputError(f"{start}:{end} is not a span of {len(self.text):,} characters")
        return {k for k, span in enumerate(self.spans) if max(span[0], start) < min(span[1], end)}

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "tokens": self.tokens, "spans": self.spans}


@dataclass(frozen=True)
class Alignment:
    """Links between the tokens of two sentences. It prints as `0-0 1-2`."""

    source: Sentence
    target: Sentence
    links: tuple[Link, ...]
    score: float  # Higher is more like a translation; minus infinity if a side is empty.

    @property
    def text(self) -> str:
        return " ".join(f"{i}-{j}" for i, j, _ in self.links)

    def __str__(self) -> str:
        return self.text

    def word_pairs(self) -> list[tuple[str, str]]:
        """The two tokens of each link."""
        source, target = self.source.tokens, self.target.tokens
        return [(source[i], target[j]) for i, j, _ in self.links]

    def swapped(self) -> Alignment:
        """The same alignment, seen from the target side."""
        links = sorted(Link(j, i, confidence) for i, j, confidence in self.links)
        return Alignment(self.target, self.source, tuple(links), self.score)

    def project(self, start: int, end: int) -> Span | None:
        """The span of the target that translates source.text[start:end]; None if nothing does.

        It is the run of tokens whose links into the span most outweigh their links out of it, so
        that one stray link does not stretch it over the sentence.
        """
        inside = self.source.tokens_within(start, end)
        towards, away = [0.0] * len(self.target.spans), [0.0] * len(self.target.spans)
        for i, j, confidence in self.links:
            weights = towards if i in inside else away
            weights[j] = max(weights[j], confidence)
        run = _heaviest_run([gain or -loss for gain, loss in zip(towards, away, strict=True)])
        return run and (self.target.spans[run[0]][0], self.target.spans[run[1]][1])

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source.to_json(),
            "target": self.target.to_json(),
            "links": [(i, j) for i, j, _ in self.links],
            "confidences": [round(link.confidence, 4) for link in self.links],
            "score": round(self.score, 4) if math.isfinite(self.score) else None,
        }

    def to_svg(self) -> str:
        """A grid with a row for each source token and a column for each target token."""
        return draw_grid(self.source.tokens, self.target.tokens, self.links)

    def _repr_svg_(self) -> str:
        return self.to_svg()


def _heaviest_run(weights: list[float]) -> tuple[int, int] | None:
    """The first and last index of the run with the greatest positive sum (Kadane's algorithm)."""
    best, best_total, first, total = None, 0.0, 0, 0.0
    for last, weight in enumerate(weights):
        if total <= 0:
            first, total = last, 0.0
        total += weight
        if total > best_total:
            best, best_total = (first, last), total
    return best

"""What decoding returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Step(NamedTuple):
    """Observed words start..end - 1 came from hidden words first..last - 1."""

    start: int
    end: int
    first: int
    last: int
    copied: bool  # Whether the channel did not know the word and passed it through.


@dataclass(frozen=True)
class Hypothesis:
    """One guess at what was hidden."""

    words: tuple[str, ...]
    score: float
    """The weighted sum of `features`. With unit weights it is log P(x | t) + log P(t)."""
    features: Mapping[str, float]
    links: tuple[tuple[int, int], ...] = ()
    """(observed index, hidden index) for each pair of words that belong together."""
    steps: tuple[Step, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def probability(self) -> float:
        """P(x | t) P(t), given unit weights."""
        return math.exp(self.score)

    def __str__(self) -> str:
        return self.text

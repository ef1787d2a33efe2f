"""What an explanation is made of. Logarithms are natural, and a *score* is weighted.

A derivation's score is the sum of its steps' scores, plus its whole-sentence features.
"""

from dataclasses import dataclass
from typing import Literal

VerdictKind = Literal["unreachable", "outscored", "lost", "same"]


@dataclass(frozen=True)
class Word:
    """A target word, as the prior saw it."""

    word: str
    log_probability: float
    order: int  # Of the longest n-gram of the prior that ends here.
    unknown: bool


@dataclass(frozen=True)
class Rival:
    """Another option for a step's span, and what putting it there would do to the score."""

    text: str
    change: float
    prior_change: float  # The prior's share of `change`.


@dataclass(frozen=True)
class Step:
    """Source words start..end - 1 gave `words`. The last step covers none: it ends the sentence."""

    start: int
    end: int
    source: str
    words: tuple[Word, ...]
    features: dict[str, float]  # The jump into this step is counted here, on both its ends.
    log_likelihood: float  # log P(x | t)
    score: float
    jump: int = 0
    copied: bool = False
    rank: int = 0  # Among the span's `options`, out of context, from 1.
    options: int = 0
    rivals: tuple[Rival, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(word.word for word in self.words)

    @property
    def log_prior(self) -> float:
        return self.features["prior"]


@dataclass(frozen=True)
class Derivation:
    """One way to translate a sentence, in the order in which it was written."""

    text: str
    words: tuple[str, ...]
    links: tuple[tuple[int, int], ...]
    score: float
    features: dict[str, float]
    steps: tuple[Step, ...]
    whole_sentence: dict[str, float]  # The features that no step has a share of.

    @property
    def active_features(self) -> list[str]:
        """Those that are not zero at every step."""
        return [
            name for name in self.steps[0].features if any(s.features[name] for s in self.steps)
        ]


@dataclass(frozen=True)
class Place:
    """Source words that two derivations translate differently."""

    source: str
    chosen: str
    other: str
    change: float


@dataclass(frozen=True)
class Contrast:
    """A derivation beside the chosen one. `change` is its score less the chosen one's."""

    derivation: Derivation
    change: float
    by_feature: dict[str, float]  # These add up to `change`; the largest come first.
    places: tuple[Place, ...]
    elsewhere: float  # What the places leave of `change`.

    @property
    def remainders(self) -> dict[str, float]:
        """`elsewhere` by its causes, where they are large enough to show."""
        whole = sum(self.by_feature.get(name, 0.0) for name in self.derivation.whole_sentence)
        parts = {"order and context": self.elsewhere - whole, "whole-sentence features": whole}
        return {name: change for name, change in parts.items() if round(change, 2)}


@dataclass(frozen=True)
class Verdict:
    """Why a sentence did not come out as the user's `words`."""

    kind: VerdictKind
    words: tuple[str, ...]
    reasons: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # The user's words that no fitting option gives.
    stranded: tuple[str, ...] = ()  # The source words that no fitting option covers.
    contrast: Contrast | None = None  # The best derivation of `words`, if there is one.
    beam: int | None = None  # If it was lost: a beam that finds something at least as good.


@dataclass(frozen=True)
class SpanOptions:
    """The best options for source words start..end - 1, each with its score out of context."""

    start: int
    end: int
    source: str
    options: int
    best: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class SentenceExplanation:
    source_words: tuple[str, ...]
    chosen: Derivation
    runners_up: tuple[Contrast, ...]
    spans: tuple[SpanOptions, ...]
    verdict: Verdict | None = None

"""The settings of a model, and the plain values that they take when nothing chooses them."""

from dataclasses import asdict, dataclass
from typing import Any

from smt.base.errors import InputError, require_range
from smt.classify.weighting import WEIGHTINGS
from smt.text.terms import Terms

COUNT_CHANNELS = ("multinomial", "complement", "bernoulli")
CHANNELS = (*COUNT_CHANNELS, "ngram")
KIND_OF_CHANNEL = {"categorical": "category", "gaussian": "number"}
"""Asking for one of these channels makes every column of that kind."""


@dataclass(frozen=True)
class Settings:
    # For text and counts:
    channel: str = "multinomial"
    features: str = "words"
    weighting: str = "counts"
    smoothing: float = 1.0
    # For the other kinds of column:
    category_smoothing: float = 1.0
    variance_smoothing: float = 1e-9
    # For the discriminative model:
    penalty: float = 1.0

    def __post_init__(self) -> None:
        if self.channel not in CHANNELS:
            choices = ", ".join([*CHANNELS, *KIND_OF_CHANNEL])
            raise InputError(f"channel must be one of {choices}, not {self.channel!r}")
        if self.weighting not in WEIGHTINGS:
            choices = ", ".join(WEIGHTINGS)
            raise InputError(f"weighting must be one of {choices}, not {self.weighting!r}")
        Terms.parse(self.features)
        require_range("smoothing", self.smoothing, 0, 10**9)
        require_range("the penalty", self.penalty, 1e-6, 10**9)

    def in_use(self, kinds: set[str], discriminative: bool) -> dict[str, Any]:
        """The settings that matter to a model with these kinds of column."""
        counts = bool(kinds & {"text", "counts"})
        weighs = counts and self.channel != "ngram"
        matters = {
            "channel": counts and not discriminative,
            "features": "text" in kinds,
            "weighting": weighs,
            "smoothing": weighs and not discriminative,
            "category_smoothing": "category" in kinds and not discriminative,
            "variance_smoothing": "number" in kinds and not discriminative,
            "penalty": discriminative,
        }
        values = asdict(self) | ({"weighting": "presence"} if self.channel == "bernoulli" else {})
        return {name: value for name, value in values.items() if matters[name]}

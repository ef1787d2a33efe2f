"""What a language model answers with."""

import math
from dataclasses import asdict, dataclass
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Doubles, Floats, Ids
from smt.base.storage import Record
from smt.text.vocabulary import UNKNOWN


class TokenScore(NamedTuple):
    word: str | None  # None is the sentence's end.
    score: float  # log₁₀ P(word | the words before)
    length: int  # Of the longest n-gram of the model that ends here.
    unknown: bool


@dataclass(frozen=True)
class Perplexity:
    """exp(−mean log P) over tokens, which are words and sentence ends."""

    perplexity: float  # Infinite if any token is impossible.
    perplexity_known: float  # Leaving out the unknown words.
    unknown: int
    tokens: int
    impossible: int  # Tokens of probability zero.

    @staticmethod
    def tally(tokens: Ids, scores: Floats) -> Doubles:
        """Statistics that add up over the parts of a text."""
        is_unknown = tokens == UNKNOWN
        known, unknown = np.where(is_unknown, 0, scores), scores[is_unknown]
        totals = known.sum(dtype=np.float64), unknown.sum(dtype=np.float64)
        return np.array([*totals, len(unknown), len(tokens), np.count_nonzero(scores == -np.inf)])

    @classmethod
    def of(cls, tally: Doubles) -> Self:
        known_total, unknown_total, unknown, tokens, impossible = tally
        with np.errstate(all="ignore"):
            overall = np.exp(-(known_total + unknown_total) / tokens)
            known = np.exp(-known_total / (tokens - unknown))
        return cls(float(overall), float(known), int(unknown), int(tokens), int(impossible))

    def to_json(self) -> Record:
        """JSON has no infinity, so it is null."""
        return {key: value if math.isfinite(value) else None for key, value in asdict(self).items()}

    def __str__(self) -> str:
        impossible = f", {self.impossible:,} impossible" if self.impossible else ""
        return (
            f"Perplexity {self.perplexity:.4f}; without unknown words {self.perplexity_known:.4f} "
            f"({self.tokens:,} tokens, {self.unknown:,} unknown{impossible})"
        )

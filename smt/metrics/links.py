"""Word links A against gold links, of which S are sure and P ⊇ S possible (Och and Ney 2003).

precision = |A ∩ P| / |A|    recall = |A ∩ S| / |S|    AER = 1 − (|A ∩ S| + |A ∩ P|) / (|A| + |S|)
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

from smt.base.errors import InputError

LinksByPair = Iterable[Iterable[tuple[int, int]]]


@dataclass(frozen=True, repr=False)
class LinkScores:
    """Counts over a whole test set, and the rates that follow from them, in percent."""

    found: int
    sure: int
    found_sure: int
    found_possible: int

    @classmethod
    def of(cls, found: LinksByPair, sure: LinksByPair, possible: LinksByPair = ()) -> Self:
        a, s, p = map(_as_one_set, (found, sure, possible))
        if not s:
            raise InputError("there is nothing to score against: the gold has no sure links")
        return cls(len(a), len(s), len(a & s), len(a & (s | p)))

    @property
    def precision(self) -> float:
        return 100 * self.found_possible / max(self.found, 1)

    @property
    def recall(self) -> float:
        return 100 * self.found_sure / self.sure

    @property
    def aer(self) -> float:
        return 100 - 100 * (self.found_sure + self.found_possible) / (self.found + self.sure)

    def to_json(self) -> dict[str, Any]:
        return {"aer": self.aer, "precision": self.precision, "recall": self.recall, **asdict(self)}

    def __repr__(self) -> str:
        return f"AER {self.aer:.2f}  precision {self.precision:.2f}  recall {self.recall:.2f}"


def _as_one_set(pairs: LinksByPair) -> set[tuple[int, int, int]]:
    return {(pair, i, j) for pair, links in enumerate(pairs) for i, j in links}

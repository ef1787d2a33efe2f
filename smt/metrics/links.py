"""Word links A against gold links, of which S are sure and P ⊇ S possible (Och and Ney 2003).

precision = |A ∩ P| / |A|    recall = |A ∩ S| / |S|    AER = 1 − (|A ∩ S| + |A ∩ P|) / (|A| + |S|)
"""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class LinkScores:
    """Counts over a whole test set, and the rates that follow from them, in percent."""

    found: int
    sure: int
    found_sure: int
    found_possible: int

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

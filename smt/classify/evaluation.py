"""How well predictions, or clusters, agree with the right labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from smt.base.arrays import Offsets
from smt.estimation import estimate


@dataclass(frozen=True, eq=False)
class Report:
    labels: list[str]
    confusion: Offsets  # [right label, predicted label]

    @classmethod
    def of(cls, truth: Sequence[str], predicted: Sequence[str]) -> Self:
        labels = sorted({*truth, *predicted})
        index = {label: k for k, label in enumerate(labels)}
        confusion = np.zeros((len(labels), len(labels)), np.int64)
        np.add.at(confusion, ([index[t] for t in truth], [index[p] for p in predicted]), 1)
        return cls(labels, confusion)

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def classes(self) -> dict[str, dict[str, float]]:
        """Precision, recall, F1 and the number of rows, for each label. 0 / 0 counts as 0."""
        counts = self.confusion.diagonal(), self.confusion.sum(axis=0), self.confusion.sum(axis=1)
        return {
            label: {
                "precision": right / max(chosen, 1),
                "recall": right / max(support, 1),
                "f1": 2 * right / (chosen + support),
                "support": support,
            }
            for label, right, chosen, support in zip(
                self.labels, *(count.tolist() for count in counts), strict=True
            )
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.accuracy,
            "rows": int(self.confusion.sum()),
            "macro_f1": float(np.mean([figures["f1"] for figures in self.classes.values()])),
            "classes": self.classes,
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
        }

    def __str__(self) -> str:
        right, rows = self.confusion.trace(), self.confusion.sum()
        width = len(str(self.confusion.max())) + 1
        lines = [f"Accuracy: {self.accuracy:.2%} ({right:,} of {rows:,})", ""]
        lines.append("precision  recall      F1    rows  label")
        row = "{precision:9.1%} {recall:7.1%} {f1:7.1%} {support:7,}  "
        lines += [row.format(**figures) + label for label, figures in self.classes.items()]
        lines += ["", "Confusion (a row for each right label, a column for each prediction):"]
        for label, counts in zip(self.labels, self.confusion.tolist(), strict=True):
            lines.append("".join(f"{count:{width}}" for count in counts) + f"  {label}")
        return "\n".join(lines)


def normalized_mutual_information(one: Any, other: Any) -> float:
    """I(one; other) over the mean of the two entropies: 1 if they group the rows alike."""
    first, second = (np.unique(labels, return_inverse=True)[1] for labels in (one, other))
    apart = _entropy(first) + _entropy(second)
    together = _entropy(first * (second.max() + 1) + second)
    return max(2 * (apart - together) / apart, 0.0) if apart > 0 else 1.0


def _entropy(ids: Offsets) -> float:
    shares = estimate(np.unique(ids, return_counts=True)[1])
    return float(-(shares * np.log(shares)).sum())

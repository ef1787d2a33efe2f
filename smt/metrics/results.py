"""Scores as objects that print well and record their settings."""

from dataclasses import dataclass
from typing import Any

SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class Score:
    """One metric's verdict on one system."""

    name: str
    value: float
    signature: str  # sacreBLEU's record of the settings.
    margin: float | None = None  # Half the width of the 95% confidence interval.
    details: str = ""  # For BLEU, the n-gram precisions and the brevity penalty.

    def __str__(self) -> str:
        return f"{self.value:6.2f}" + ("" if self.margin is None else f" ± {self.margin:.2f}")


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A system's scores, under the keys `bleu`, `chrf` and, if asked for, `ter`."""

    scores: dict[str, Score]
    sentences: int

    @property
    def bleu(self) -> float:
        return self.scores["bleu"].value

    @property
    def chrf(self) -> float:
        return self.scores["chrf"].value

    @property
    def ter(self) -> float | None:
        return self.scores["ter"].value if "ter" in self.scores else None

    @property
    def signature(self) -> str:
        """BLEU's signature."""
        return self.scores["bleu"].signature

    def to_json(self) -> dict[str, Any]:
        scores = self.scores.items()
        margins = {key: score.margin for key, score in scores if score.margin is not None}
        return {
            **{key: score.value for key, score in scores},
            **({"margins": margins} if margins else {}),
            "sentences": self.sentences,
            "signature": self.signature,
            "signatures": {key: score.signature for key, score in scores},
        }

    def __repr__(self) -> str:
        values = ", ".join(f"{key}={score.value:.2f}" for key, score in self.scores.items())
        return f"Evaluation({values})"

    def __str__(self) -> str:
        rows = [f"{s.name:4} {s}  {s.details}".rstrip() for s in self.scores.values()]
        return "\n".join([*rows, "", *_signature_rows(self)])


@dataclass(frozen=True)
class Comparison:
    """Two systems on one test set, and for each metric the p-value of their difference."""

    system: Evaluation
    baseline: Evaluation
    p_values: dict[str, float]

    def difference(self, metric: str = "bleu") -> float:
        """The system's score less the baseline's."""
        return self.system.scores[metric].value - self.baseline.scores[metric].value

    def is_significant(self, metric: str = "bleu") -> bool:
        return self.p_values[metric] < SIGNIFICANCE_LEVEL

    def to_json(self) -> dict[str, Any]:
        baseline = self.baseline.to_json()
        return {**self.system.to_json(), "baseline": baseline, "p_values": self.p_values}

    def __str__(self) -> str:
        header = f"{'':5} {'system':14} {'baseline':14} {'change':>6}  p"
        return "\n".join(
            [header, *map(self._row, self.p_values), "", *_signature_rows(self.system)]
        )

    def _row(self, metric: str) -> str:
        ours, theirs = self.system.scores[metric], self.baseline.scores[metric]
        verdict = "significant" if self.is_significant(metric) else "not significant"
        return (
            f"{ours.name:4} {ours!s:14} {theirs!s:14} {self.difference(metric):+7.2f}  "
            f"{self.p_values[metric]:.3f} ({verdict})"
        )


def _signature_rows(evaluation: Evaluation) -> list[str]:
    return [f"{score.name:4}  {score.signature}" for score in evaluation.scores.values()]

"""How good a system's output is."""

from smt.metrics.evaluation import compare, evaluate
from smt.metrics.results import Comparison, Evaluation, Score

__all__ = ["Comparison", "Evaluation", "Score", "compare", "evaluate"]

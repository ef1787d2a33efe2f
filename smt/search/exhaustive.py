"""Search over a finite set of candidates: score them all.

Scores are [rows, candidates] logarithms, in which minus infinity rules a candidate out.
"""

import numpy as np

from smt.base.arrays import Doubles, Offsets


def best_candidates(scores: Doubles, n: int) -> Offsets:
    """Each row's n best candidates, best first. The earlier candidate wins a tie."""
    if n == 1:
        return scores.argmax(axis=1, keepdims=True)
    return np.argsort(-scores, axis=1, kind="stable")[:, :n]


def normalize_scores(scores: Doubles) -> Doubles:
    """Logarithms of probabilities that sum to 1 in each row. Each row needs a finite score."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))

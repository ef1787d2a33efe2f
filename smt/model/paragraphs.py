"""N-best lists for a line that is decoded in several pieces."""

import heapq
from collections.abc import Sequence
from typing import Any

from smt.model.hypothesis import Hypothesis


def best_combinations(lists: Sequence[Sequence[Hypothesis]], n: int) -> list[list[Hypothesis]]:
    """The n best ways to pick one hypothesis from each list. The lists are sorted, best first."""
    best: list[tuple[float, Any]] = [(0.0, None)]  # A score, and the picks as a linked list.
    for guesses in lists:
        # The pair of ranks (i, j) trails (i + 1)(j + 1) - 1 others, so most need not be made.
        longer = (
            (score + guess.score, (guess, picks))
            for i, (score, picks) in enumerate(best)
            for guess in guesses[: n // (i + 1)]
        )
        best = heapq.nlargest(n, longer, key=lambda combination: combination[0])
    return [_unlink(picks) for _, picks in best]


def _unlink(picks: Any) -> list[Hypothesis]:
    guesses = []
    while picks:
        guess, picks = picks
        guesses.append(guess)
    return guesses[::-1]

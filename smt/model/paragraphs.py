"""N-best lists for a line that is decoded in several pieces."""

import heapq
from collections.abc import Iterable, Sequence
from typing import Any

from smt.base.errors import InputError
from smt.model.hypothesis import Hypothesis
from smt.search.beam import MAX_NBEST_WORDS, TooLargeError


def best_combinations(lists: Iterable[Sequence[Hypothesis]], n: int) -> list[list[Hypothesis]]:
    """The n best ways to pick one hypothesis from each list. The lists are sorted, best first."""
    best: list[tuple[float, Any]] = [(0.0, None)]  # A score, and the picks as a linked list.
    words = 0
    for guesses in lists:
        if not guesses:
            raise InputError("the model gives every reading of a sentence probability zero")
        words += len(guesses[0].words)
        if words * n > MAX_NBEST_WORDS and n > 1:
            limit = MAX_NBEST_WORDS // n
            raise TooLargeError(f"a line is limited to {limit:,} words for a list of {n:,}")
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

"""Where a cept's words are placed: all that differs between Models 3, 4 and 5.

Each word makes one *jump*, whose probability is in a row of a table.

Model 3  jumps from the point on the diagonal that faces its hidden word. There is one row,
         normalised over the J positions.
Model 4  A cept's first word, its head, jumps from the centre of the cept before, in the row for
         that cept's hidden class and its own class. Each other word jumps from the word before it,
         in the row for its own class. Jumps may land on each other, or outside the sentence.
Model 5  As Model 4, but a jump counts vacant positions only, and is normalised over those that
         leave room for the rest of the cept. No probability is lost.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.align.fertility.cepts import Cepts, centre, fertile_after, fertile_before
from smt.base.arrays import Doubles, Floats, Ids
from smt.base.jit import step

REACH = 100  # Jump d is in column REACH + d. Longer jumps share the outermost columns.


class Placing(NamedTuple):
    """The distortion tables, indexed by [hidden class, observed class, column].

    The last hidden class stands for words that are not heads.
    """

    model: int
    logs: Floats
    cumulative: Doubles  # The sum of the probabilities before each column.
    counts: Doubles


class Classes(NamedTuple):
    """The class of each word of one pair."""

    observed: Ids
    hidden: Ids


@step
def place(d: Placing, classes: Classes, cepts: Cepts, first: int, last: int, count: float) -> float:
    """The log probability of the places of cepts first..last. Adds `count` to each jump taken."""
    total, previous = 0.0, fertile_before(cepts, first)
    for i in range(first, last + 1):
        if cepts.fertility[i] == 0:
            continue
        j, origin, context = cepts.heads[i], centre(cepts, previous), classes.hidden[previous]
        for left in range(cepts.fertility[i] - 1, -1, -1):
            jump, lowest, highest = _jump(d.model, cepts, i, j, origin, left)
            a, b = (0, 0) if d.model == 3 else (np.int64(context), np.int64(classes.observed[j]))
            total += _log_probability(d, a, b, jump, lowest, highest)
            if count != 0:
                d.counts[a, b, _column(jump)] += count
            j, origin, context = cepts.following[j], j, len(d.logs) - 1
        previous = i
    return total


@step
def disturbed(d: Placing, cepts: Cepts, one: int, other: int) -> tuple[int, int, int, int]:
    """Two runs of cepts, as first, last, first, last, that hold every jump which can change when
    words pass between two hidden words. The second run may be empty."""
    low, high, last = min(one, other), max(one, other), len(cepts.fertility) - 1
    if d.model == 3:
        return high, high, max(low, 1), low
    if low == 0:
        return high, last if d.model == 5 else fertile_after(cepts, high), 1, 0
    if d.model == 5 or fertile_after(cepts, low) >= high:
        return low, fertile_after(cepts, high), 1, 0
    return low, fertile_after(cepts, low), high, fertile_after(cepts, high)


@step
def _jump(model: int, cepts: Cepts, i: int, j: int, origin: int, left: int) -> tuple[int, int, int]:
    """The jump that j makes, with `left` more of its cept to come, and the range allowed."""
    if model == 4:
        return j - origin, -REACH, REACH
    if model == 3:
        observed, hidden = len(cepts.links), len(cepts.fertility) - 1
        diagonal = (2 * i - 1) * observed // (2 * hidden)
        return j - diagonal, -diagonal, observed - 1 - diagonal
    start, end, vacant = _vacancies(cepts, i, origin, j)
    return end - start, 1 - start if j == cepts.heads[i] else 1, vacant - left - start


@step
def _vacancies(cepts: Cepts, i: int, origin: int, j: int) -> tuple[int, int, int]:
    """The positions that the cepts before i leave free: up to `origin`, up to j, and in all."""
    to_origin = to_j = in_all = 0
    for position in range(len(cepts.links)):
        is_vacant = (cepts.links[position] == 0) | (cepts.links[position] >= i)
        to_origin += is_vacant & (position <= origin)
        to_j += is_vacant & (position <= j)
        in_all += is_vacant
    return to_origin, to_j, in_all


@step
def _log_probability(d: Placing, a: Any, b: Any, jump: int, lowest: int, highest: int) -> float:
    if d.model == 4:
        return d.logs[a, b, _column(jump)]
    allowed = d.cumulative[a, b, _column(highest) + 1] - d.cumulative[a, b, _column(lowest)]
    return d.logs[a, b, _column(jump)] - np.log(allowed)


@step
def _column(jump: int) -> int:
    return REACH + min(max(jump, -REACH), REACH)

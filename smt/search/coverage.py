"""Which observed words a hypothesis has explained, and an estimate of what the rest will cost.

Coverage is the first gap and a 64-bit window: every word before `gap` is covered, and bit i says
whether word gap + i is. A span that leaves the gap open must end within the distortion limit of
it, so the window always suffices and the gap can always be reached.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Ids
from smt.base.bits import trailing_zeros
from smt.base.jit import step

NO_GROUP = -1
NOTHING = np.uint64(0)

_ONE = np.uint64(1)


class Chart(NamedTuple):
    """One sentence's spans, and the best score that each stretch of it might get."""

    groups: Ids  # [start, length]: the group of options, or NO_GROUP
    inside: Doubles  # [start, length], up to the distortion limit
    tail: Doubles  # [start], to the end of the sentence
    jumps: Doubles  # The expected score of each jump from -limit to limit.


@step
def cover(gap: int, window: np.uint64, start: int, end: int) -> tuple[int, np.uint64]:
    """The coverage once words start..end - 1 are added."""
    if window == 0 and start == gap:
        return end, NOTHING
    window |= ((_ONE << np.uint64(end - start)) - _ONE) << np.uint64(start - gap)
    closed = trailing_zeros(~window)
    return gap + closed, window >> np.uint64(closed)


@step
def free_run(gap: int, window: np.uint64, start: int, length: int) -> int:
    """How many uncovered words there are in a row from `start`."""
    ahead = window >> np.uint64(start - gap)
    return trailing_zeros(ahead) if ahead else length - start


@step
def estimate_stretches(chart: Chart, length: int, best_of_group: Doubles) -> None:
    """Fill `inside` and `tail`: the best way to tile each stretch, ignoring context and order."""
    widest, longest = chart.inside.shape[1] - 1, chart.groups.shape[1] - 1
    chart.tail[length] = chart.inside[length, 0] = 0.0
    for start in range(length - 1, -1, -1):
        chart.tail[start] = -np.inf
        for width in range(widest + 1):
            chart.inside[start, width] = -np.inf if width else 0.0
        for first in range(1, min(longest, length - start) + 1):
            if chart.groups[start, first] == NO_GROUP:
                continue
            best = best_of_group[chart.groups[start, first]]
            chart.tail[start] = max(chart.tail[start], best + chart.tail[start + first])
            for width in range(first, min(widest, length - start) + 1):
                tiled = best + chart.inside[start + first, width - first]
                chart.inside[start, width] = max(chart.inside[start, width], tiled)


@step
def future_score(chart: Chart, length: int, gap: int, window: np.uint64, end: int) -> float:
    """The estimate for filling the gaps from left to right, jumps included, starting at `end`."""
    limit = len(chart.jumps) // 2
    score = 0.0
    while window:
        free = trailing_zeros(window)
        score += chart.jumps[limit + gap - end] + chart.inside[gap, free]
        window >>= np.uint64(free)
        covered = trailing_zeros(~window)
        window >>= np.uint64(covered)
        gap, end = gap + free + covered, gap + free
    return score + chart.jumps[limit + gap - end] + chart.tail[gap] if gap < length else score

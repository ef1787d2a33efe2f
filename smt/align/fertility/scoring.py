"""The probability of one alignment, and what a move or a swap would do to it.

    P(x, a | t) = C(J − φ₀, φ₀) p₀^(J − 2φ₀) p₁^φ₀ · Π_i n(φ_i | t_i) · Π_j t(x_j | t_a(j)) · d(a)

Model 3 places a cept's words in any order, so it has a factor φ_i! as well. Fertilities that the
models rule out get a heavy penalty instead, so that every pair has a score and a way uphill.
"""

import math
from typing import NamedTuple

import numpy as np

from smt.align.fertility.cepts import NONE, Cepts, relink
from smt.align.fertility.distortion import Classes, Placing, disturbed, place
from smt.base.arrays import Doubles, Floats, Ids
from smt.base.jit import kernel, step

MAX_FERTILITY = 9
_LOG_PENALTY = -20.0  # For each word too many.


class Pair(NamedTuple):
    """One sentence pair, and the alignment that it has at present."""

    lexical: Floats  # [j, i]: log t(x_j | t_i)
    fertility: Doubles  # [i, φ], as logs
    classes: Classes
    cepts: Cepts
    placed: Doubles  # [i]: the log probability of the places of all the cepts before i


class Change(NamedTuple):
    """Word j goes from `old` to `new`. In a swap `partner` goes the other way; else it is NONE."""

    j: int
    old: int
    new: int
    partner: int


@kernel
def fertility_logs(table: Doubles, p1: float, words: Ids, observed: int) -> Doubles:
    """[i, φ] for one pair, from log n(φ | word). Row 0 is NULL's binomial."""
    logs = np.empty((len(words), observed + 2))
    for phi in range(observed + 2):
        allowed = min(phi, observed // 2)
        logs[0, phi] = _log_binomial(observed - allowed, allowed, p1) + _excess(phi, allowed)
        allowed = min(phi, MAX_FERTILITY)
        for i in range(1, len(words)):
            logs[i, phi] = table[words[i], allowed] + _excess(phi, allowed)
    return logs


@kernel
def rescore(d: Placing, pair: Pair) -> float:
    """log P(x, a | t). This brings `placed` up to date."""
    total = 0.0
    for j, i in enumerate(pair.cepts.links):
        total += pair.lexical[j, i]
    for i, phi in enumerate(pair.cepts.fertility):
        total += pair.fertility[i, phi]
    for i in range(1, len(pair.cepts.fertility)):
        pair.placed[i + 1] = pair.placed[i] + place(d, pair.classes, pair.cepts, i, i, 0.0)
    return total + pair.placed[-1]


@step
def apply(cepts: Cepts, change: Change) -> None:
    relink(cepts, change.j, change.new)
    if change.partner != NONE:
        relink(cepts, change.partner, change.old)


@step
def word_gain(pair: Pair, change: Change) -> float:
    """What a change adds to the log probability, distortion apart."""
    j, old, new, partner = change
    gain = pair.lexical[j, new] - pair.lexical[j, old]
    if partner != NONE:
        return gain + pair.lexical[partner, old] - pair.lexical[partner, new]
    logs, phi = pair.fertility, pair.cepts.fertility
    gain += logs[old, phi[old] - 1] - logs[old, phi[old]]
    return gain + logs[new, phi[new] + 1] - logs[new, phi[new]]


@step
def distortion_gain(d: Placing, pair: Pair, change: Change, count: float) -> float:
    """The rest of the gain. `count` passes from the jumps that would end to those that begin."""
    runs, gain = disturbed(d, pair.cepts, change.old, change.new), 0.0
    for first, last in (runs[:2], runs[2:]):
        gain -= pair.placed[last + 1] - pair.placed[first]
        if count != 0:
            place(d, pair.classes, pair.cepts, first, last, -count)
    apply(pair.cepts, change)
    for first, last in (runs[:2], runs[2:]):
        gain += place(d, pair.classes, pair.cepts, first, last, count)
    apply(pair.cepts, Change(change.j, change.new, change.old, change.partner))
    return gain


@step
def _log_binomial(trials: int, ones: int, p1: float) -> float:
    ways = math.lgamma(trials + 1) - math.lgamma(ones + 1) - math.lgamma(trials - ones + 1)
    return ways + ones * math.log(p1) + (trials - ones) * math.log1p(-p1)


@step
def _excess(phi: int, allowed: int) -> float:
    return (phi - allowed) * _LOG_PENALTY

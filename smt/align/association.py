"""How strongly two words go together, for every cell of a sentence pair.

Both directions share one table of link counts, through the ratio

    R(x, y) = P(x | y) / P(x) = P(y | x) / P(y) = N c(x, y) / (c(x) c(y))

Each level of prefix backs off to the shorter one, as far as its own counts are thin:

    R = N c(x, y) / ((c(x) + α)(c(y) + α)) + (1 − λ(x) λ(y)) R′,   λ(w) = c(w) / (c(w) + α)

and the shortest backs off to how alike the words are spelt. In training, most of what a pair
itself gave to the counts is taken out again. Otherwise EM lets rare words explain everything.
"""

from typing import NamedTuple

import numpy as np

from smt.align.forms import SKETCH_WORDS
from smt.base.arrays import Array, Floats, Ids, Offsets
from smt.base.bits import count_ones
from smt.base.jit import kernel, step
from smt.base.lanes import LANES, Lanes, load, positive_part, shared_bits, splat, store

# Chosen on the XL-WA dev sets and the Hansards trial set.
_LEFT_OUT = 0.9  # Of a pair's own counts. With all of them gone, nothing rare is ever learnt.
_ALPHA = 3.0
_UNSEEN, _UNSEEN_ALIKE = 0.03, 3.0  # R below the shortest prefix, and what equal spelling adds.
_ALIKE = 20.0  # The factor by which equal spelling raises R, whatever the counts.
_NULL = 0.2
_NULL_STRENGTH = 3.0
_LEAST_RATIO = 1e-6


class Side(NamedTuple):
    """What the model knows about each token on one side of a shard."""

    offsets: Offsets
    linked: Floats  # [level, token]: c(w), the links of its prefix
    seen: Floats  # How often its longest prefix occurred.
    unlinked: float  # The share of all tokens that have no link.
    classes: Ids
    sketches: Array  # uint32 [token, SKETCH_WORDS]


class Evidence(NamedTuple):
    rows: Side
    columns: Side
    counts: Floats  # [level, cell]: c(x, y)
    links: float  # N; zero before the first pass
    own_cells: Array  # uint32, rising: where the last pass put weight in this shard
    own_weights: Floats


class Scratch(NamedTuple):
    """For one pair. Columns are laid out as the trellis wants them: column i is at i + 1."""

    own: Floats  # [row, column], what is left out
    own_rows: Floats
    own_columns: Floats
    inverses: Floats  # [level, column]: 1 / (c(y) + α)
    trusts: Floats  # [level, column]: λ(y)
    sketches: Array  # [SKETCH_WORDS, column]
    sizes: Floats  # [column], of its sketch


@kernel
def new_scratch(side: int, levels: int) -> Scratch:
    lines = np.zeros((3, side), np.float32)
    by_level = np.zeros((2, levels * side), np.float32)
    own, sketches = np.zeros(side * side, np.float32), np.zeros(SKETCH_WORDS * side, np.uint32)
    return Scratch(own, lines[0], lines[1], by_level[0], by_level[1], sketches, lines[2])


@step
def leave_out(
    e: Evidence, s: Scratch, first: int, rows: int, columns: int, stride: int, own: int
) -> int:
    """Spread out a pair's own weights, from `own` on. Returns where the next pair's start."""
    for at in range(0, rows * stride, LANES):
        store(s.own, at, splat(0))
    for at in range(0, stride, LANES):
        store(s.own_columns, at, splat(0))
    for row in range(rows):
        s.own_rows[row] = 0
        while own < len(e.own_cells) and e.own_cells[own] < first + (row + 1) * columns:
            column = e.own_cells[own] - first - row * columns + 1
            weight = s.own[row * stride + column] = _LEFT_OUT * e.own_weights[own]
            s.own_rows[row] += weight
            s.own_columns[column] += weight
            own += 1
    return own


@step
def describe_columns(e: Evidence, s: Scratch, first: int, columns: int, stride: int) -> None:
    for i in range(1, columns + 1):
        token = first + i - 1
        for level in range(len(e.counts)):
            inverse, trust = _weights(e.columns.linked[level, token] - s.own_columns[i])
            s.inverses[level * stride + i], s.trusts[level * stride + i] = inverse, trust
        for part in range(SKETCH_WORDS):
            s.sketches[part * stride + i] = e.columns.sketches[token, part]
    for at in range(0, stride, LANES):
        size = splat(1)  # One more than it has, so that short words match less by chance.
        for part in range(SKETCH_WORDS):
            size += shared_bits(0xFFFFFFFF, s.sketches, part * stride + at)
        store(s.sizes, at, size)


@step
def ratios(e: Evidence, s: Scratch, token: int, row: int, cell: int, at: int, stride: int) -> Lanes:
    """R for one row's word and the columns at..at + LANES - 1. The row's counts start at `cell`."""
    alike = _likeness(e, s, token, at, stride)
    ratio = splat(_UNSEEN) + splat(_UNSEEN_ALIKE) * alike if e.links else splat(1)
    own = load(s.own, row * stride + at)
    for level in range(len(e.counts)):
        inverse, trust = _weights(e.rows.linked[level, token] - s.own_rows[row])
        count = positive_part(load(e.counts[level], cell + at - 1) - own)
        seen = count * splat(np.float32(e.links) * inverse) * load(s.inverses, level * stride + at)
        ratio = seen + (splat(1) - splat(trust) * load(s.trusts, level * stride + at)) * ratio
    return ratio * (splat(1) + splat(_ALIKE) * alike) + splat(_LEAST_RATIO)


@step
def null_ratio(e: Evidence, side: Side, token: int, own: float) -> float:
    """NULL's weight beside R: the odds that this word has no link, over those of any word."""
    if not e.links:
        return _NULL
    left_out = _LEFT_OUT if len(e.own_cells) else 0.0
    seen = max(side.seen[token] - left_out, 0.0)
    linked = min(max(side.linked[-1, token] - own, 0.0), seen)
    without = (seen - linked) / side.unlinked + _NULL_STRENGTH
    return _NULL * without / (linked / (1 - side.unlinked) + _NULL_STRENGTH)


@step
def _weights(count: float) -> tuple[np.float32, np.float32]:
    positive = max(np.float32(count), np.float32(0))
    inverse = np.float32(1) / (positive + np.float32(_ALPHA))
    return inverse, positive * inverse


@step
def _likeness(e: Evidence, s: Scratch, token: int, at: int, stride: int) -> Lanes:
    """Dice's coefficient of the two sketches, to the fourth power."""
    shared, size = splat(0), 0
    for part in range(SKETCH_WORDS):
        shared += shared_bits(e.rows.sketches[token, part], s.sketches, part * stride + at)
        size += count_ones(e.rows.sketches[token, part])
    dice = (shared + shared) / (splat(size) + load(s.sizes, at))
    return (dice * dice) * (dice * dice)

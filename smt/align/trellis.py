"""Forward-backward for the alignment HMM (Vogel, Ney and Tillmann 1996), for one sentence pair.

Observed word j comes from the hidden word at position i, after a jump from position p, or from
NULL, which leaves the position as it was. Position 0 is before the first word and I + 1 after the
last; the jump to I + 1 ends the sentence.

    forward[j + 1, i] = emissions[j, i] Σ_p forward[j, p] T[p, i] + nulls[j] forward[j, i]

Matrices are flat, their rows padded with zeros to `stride`, a whole number of vectors. Each row of
`forward` is scaled to sum to 1, so that no length of sentence underflows.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Floats, Ids
from smt.base.jit import kernel, step
from smt.base.lanes import LANES, Lanes, flip_block, load, splat, store, total


class JumpRows(NamedTuple):
    """A value for each class of word and each jump d from it, at `values[class, centre + d]`."""

    values: Floats  # Flat, with rows of 2 * centre.
    centre: int


class Trellis(NamedTuple):
    """Scratch space. The caller fills `emissions`, `nulls` and `classes`."""

    emissions: Floats  # [j, i]; zero at position 0 and from I + 1 on
    nulls: Floats  # [j]
    classes: Ids  # [p]
    posteriors: Floats  # [j, i]
    null_posteriors: Floats  # [j]
    transitions: Floats  # [p, i]
    reversed: Floats  # [i, p]
    forward: Floats  # [j, p]
    onward: Floats  # [j, i]: the scaled probability of all that follows a jump to i at j
    backward: Floats  # [p], for the current j
    scales: Floats  # [j]
    ones: Floats  # LANES ones before as many zeros: a mask for the end of a row


@kernel
def new_trellis(longest: int) -> Trellis:
    """Room for pairs with up to `longest` words on either side."""
    side = stride_for(longest)
    memory = np.zeros((6 * side + 4) * side + LANES, np.float32)
    memory = memory[-(np.int64(memory.ctypes.data) // 4) % LANES :]  # One cache line a vector.
    squares = memory[: 6 * side * side].reshape(6, side * side)
    lines = memory[6 * side * side : (6 * side + 4) * side].reshape(4, side)
    ones = np.zeros(2 * LANES, np.float32)
    for lane in range(LANES):
        ones[lane] = 1
    return Trellis(
        emissions=squares[0],
        nulls=lines[0],
        classes=np.zeros(side, np.int32),
        posteriors=squares[1],
        null_posteriors=lines[1],
        transitions=squares[2],
        reversed=squares[3],
        forward=squares[4],
        onward=squares[5],
        backward=lines[2],
        scales=lines[3],
        ones=ones,
    )


@step
def stride_for(hidden: int) -> int:
    return (hidden + 2 + LANES - 1) // LANES * LANES


@step
def before(t: Trellis, end: int, at: int) -> Lanes:
    """Lanes that are 1 where at + lane < end, and 0 elsewhere."""
    return load(t.ones, LANES - min(max(end - at, 0), LANES))


@step
def set_transitions(t: Trellis, jumps: JumpRows, hidden: int) -> None:
    """T[p, i] is the weight of the jump i - p, normalised over positions 1 to I + 1."""
    stride = stride_for(hidden)
    for p in range(hidden + 1):
        source, row, mass = _jump_row(t, jumps, p), p * stride, splat(0)
        for at in range(0, stride, LANES):
            allowed = before(t, hidden + 2, at) - before(t, 1, at)
            weights = load(jumps.values, source + at) * allowed
            store(t.transitions, row + at, weights)
            mass += weights
        _scale(t.transitions, row, stride, 1 / total(mass))
    transpose(t.transitions, hidden + 1, hidden + 2, t.reversed, (stride, stride), 0)


@step
def forward_backward(t: Trellis, observed: int, hidden: int) -> float:
    """Fill the posteriors, and return the log likelihood."""
    stride = stride_for(hidden)
    _forward(t, observed, hidden, stride)
    _backward(t, observed, hidden, stride)
    log_likelihood, product = 0.0, 1.0
    for j in range(observed + 1):
        product /= t.scales[j]
        if not 1e-200 < product < 1e200:
            log_likelihood, product = log_likelihood + np.log(product), 1.0
    return log_likelihood + np.log(product)


@step
def count_jumps(
    t: Trellis, observed: int, hidden: int, taken: JumpRows, predicted: JumpRows
) -> None:
    """Add each jump's posterior count, and the count that the transitions alone would predict."""
    stride = stride_for(hidden)
    for p in range(hidden + 1):
        target, departures = _jump_row(t, taken, p), splat(0)
        for at in range(0, stride, LANES):
            flow = _mix(t.forward, p, stride, t.onward, at, stride, observed + 1)
            counts = flow * load(t.transitions, p * stride + at)
            store(taken.values, target + at, load(taken.values, target + at) + counts)
            departures += counts
        departures = splat(total(departures))
        for at in range(0, stride, LANES):
            counts = departures * load(t.transitions, p * stride + at)
            store(predicted.values, target + at, load(predicted.values, target + at) + counts)


@step
def transpose(
    source: Floats, rows: int, columns: int, target: Floats, strides: tuple[int, int], shift: int
) -> None:
    """target[column, shift + row] = source[row, shift + column], and zero in the padding."""
    for column in range(0, columns, LANES):
        for at in range(0, strides[1], LANES):
            row = min(at - shift, rows)
            block = row * strides[0] + shift + column, strides[0], max(-row, 0), rows - row
            flip_block(source, block, target, column * strides[1] + at, strides[1])


@step
def _forward(t: Trellis, observed: int, hidden: int, stride: int) -> None:
    for at in range(0, stride, LANES):
        store(t.forward, at, before(t, 1, at))
    for j in range(observed):
        row, mass = j * stride, splat(0)
        for at in range(0, stride, LANES):
            arriving = _mix(t.forward, row, 1, t.transitions, at, stride, hidden + 1)
            from_word = arriving * load(t.emissions, row + at)
            either = from_word + splat(t.nulls[j]) * load(t.forward, row + at)
            store(t.posteriors, row + at, from_word)
            store(t.forward, row + stride + at, either)
            mass += either
        t.scales[j] = 1 / total(mass)
        _scale(t.forward, row + stride, stride, t.scales[j])


@step
def _backward(t: Trellis, observed: int, hidden: int, stride: int) -> None:
    last, ending, mass = observed * stride, (hidden + 1) * stride, splat(0)
    for at in range(0, stride, LANES):
        mass += load(t.forward, last + at) * load(t.reversed, ending + at)
        store(t.onward, last + at, splat(0))
    t.scales[observed] = t.onward[last + hidden + 1] = 1 / total(mass)
    for at in range(0, stride, LANES):
        store(t.backward, at, load(t.reversed, ending + at) * splat(t.scales[observed]))
    for j in range(observed - 1, -1, -1):
        row, staying = j * stride, splat(0)
        for at in range(0, stride, LANES):
            later = load(t.backward, at) * splat(t.scales[j])
            store(t.posteriors, row + at, load(t.posteriors, row + at) * later)
            store(t.onward, row + at, load(t.emissions, row + at) * later)
            store(t.backward, at, splat(t.nulls[j]) * later)
            staying += load(t.backward, at) * load(t.forward, row + at)
        t.null_posteriors[j] = total(staying)
        for at in range(0, stride, LANES):
            jumping = _mix(t.onward, row, 1, t.reversed, at, stride, hidden + 1)
            store(t.backward, at, load(t.backward, at) + jumping)


@step
def _mix(
    weights: Floats, first: int, gap: int, rows: Floats, at: int, stride: int, count: int
) -> Lanes:
    """Σ_k weights[first + k gap] · the lanes at rows[at + k stride], in four independent sums."""
    a = b = c = d = splat(0)
    weight, skip = np.uint64(first), np.uint64(gap)
    for _ in range(count >> 2):
        a += splat(weights[weight]) * load(rows, at)
        b += splat(weights[weight + skip]) * load(rows, at + stride)
        weight += skip + skip
        c += splat(weights[weight]) * load(rows, at + 2 * stride)
        d += splat(weights[weight + skip]) * load(rows, at + 3 * stride)
        weight += skip + skip
        at += 4 * stride
    for _ in range(count & 3):
        a += splat(weights[weight]) * load(rows, at)
        weight += skip
        at += stride
    return (a + b) + (c + d)


@step
def _scale(values: Floats, start: int, count: int, factor: float) -> None:
    for at in range(start, start + count, LANES):
        store(values, at, load(values, at) * splat(factor))


@step
def _jump_row(t: Trellis, jumps: JumpRows, p: int) -> int:
    """Where the jump from p to position 0 lies."""
    return (2 * t.classes[p] + 1) * jumps.centre - p

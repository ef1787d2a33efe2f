"""The E-step of training by agreement (Liang, Taskar and Klein 2006).

Each direction finds its own posteriors from the same ratios, and a link counts only as much as
both believe in it. In the `by_row` direction each row's word picks one column; in `by_column`,
each column's word picks one row.
"""

from typing import NamedTuple

import numpy as np

from smt.align.association import (
    Evidence,
    Scratch,
    Side,
    describe_columns,
    leave_out,
    null_ratio,
    ratios,
)
from smt.align.trellis import (
    JumpRows,
    Trellis,
    before,
    count_jumps,
    forward_backward,
    set_transitions,
    stride_for,
    transpose,
)
from smt.base.arrays import Doubles, Floats, Offsets
from smt.base.jit import kernel, step
from smt.base.lanes import LANES, load, root, splat, store, total

# What a pass does: learn with a pull towards the diagonal, learn with the HMM, or only align.
DIAGONAL, HMM, FINAL = range(3)
FIRST_CELL = LANES  # Rows of `Evidence.counts` are padded in front, as column i is read at i + 1.

_TENSION = 8.0


class Direction(NamedTuple):
    trellis: Trellis
    jumps: JumpRows
    taken: JumpRows
    predicted: JumpRows


@kernel
def expect(
    e: Evidence,
    offsets: Offsets,
    s: Scratch,
    directions: tuple[Direction, Direction],
    stage: int,
    out: Floats,
) -> Doubles:
    """Write each cell's weight to out[0] or, in the FINAL stage, each direction's posterior.

    Returns [pair, direction] log likelihood ratios against words drawn independently.
    """
    logs = np.zeros((len(offsets) - 1, 2))
    by_row, by_column = directions[0].trellis, directions[1].trellis
    own = 0
    for pair in range(len(logs)):
        x, y, first = e.rows.offsets[pair], e.columns.offsets[pair], offsets[pair]
        rows, columns = e.rows.offsets[pair + 1] - x, e.columns.offsets[pair + 1] - y
        if rows == 0 or columns == 0:
            continue
        own = leave_out(e, s, first, rows, columns, stride_for(columns), own)
        describe_columns(e, s, y, columns, stride_for(columns))
        _emit_rows(e, s, by_row, x, first, rows, columns)
        _mirror(by_row.emissions, by_column.emissions, rows, columns)
        _describe_words(e, e.rows, x, rows, s.own_rows, by_row, by_column)
        _describe_words(e, e.columns, y, columns, s.own_columns[1:], by_column, by_row)
        for k in range(2):
            observed, hidden = (columns, rows) if k else (rows, columns)
            logs[pair, k] = _infer(directions[k], observed, hidden, stage)
        _mirror(by_column.posteriors, by_row.emissions, columns, rows)
        _write(by_row.posteriors, by_row.emissions, rows, columns, stage, out, first)
    return logs


@step
def _emit_rows(
    e: Evidence, s: Scratch, t: Trellis, x: int, first: int, rows: int, columns: int
) -> None:
    stride = stride_for(columns)
    for row in range(rows):
        for at in range(0, stride, LANES):
            ratio = ratios(e, s, x + row, row, FIRST_CELL + first + row * columns, at, stride)
            is_word = before(t, columns + 1, at) - before(t, 1, at)
            store(t.emissions, row * stride + at, ratio * is_word)


@step
def _mirror(source: Floats, target: Floats, rows: int, columns: int) -> None:
    """Transpose from one direction's layout to the other's."""
    transpose(source, rows, columns, target, (stride_for(columns), stride_for(rows)), 1)


@step
def _describe_words(
    e: Evidence,
    side: Side,
    first: int,
    words: int,
    own: Floats,
    observing: Trellis,
    hiding: Trellis,
) -> None:
    for k in range(words):
        observing.nulls[k] = null_ratio(e, side, first + k, own[k])
        hiding.classes[k + 1] = side.classes[first + k]


@step
def _infer(direction: Direction, observed: int, hidden: int, stage: int) -> float:
    t = direction.trellis
    if stage == DIAGONAL:
        _pull_to_diagonal(t, observed, hidden)
        return 0.0
    set_transitions(t, direction.jumps, hidden)
    log_ratio = forward_backward(t, observed, hidden)
    if stage == HMM and hidden > 1:  # A dictionary entry says nothing about word order.
        count_jumps(t, observed, hidden, direction.taken, direction.predicted)
    return log_ratio


@step
def _pull_to_diagonal(t: Trellis, observed: int, hidden: int) -> None:
    """Model 2, with a fixed prior that falls away from the diagonal."""
    stride = stride_for(hidden)
    for i in range(stride):
        t.backward[i] = (i - 0.5) / hidden
    for j in range(observed):
        row, mass, prior_mass = j * stride, splat(0), splat(0)
        for at in range(0, stride, LANES):
            distance = load(t.backward, at) - splat((j + 0.5) / observed)
            is_word = before(t, hidden + 1, at) - before(t, 1, at)
            prior = is_word / (splat(1) + splat(_TENSION) * distance * distance)
            store(t.posteriors, row + at, prior * load(t.emissions, row + at))
            mass, prior_mass = mass + load(t.posteriors, row + at), prior_mass + prior
        scale = splat(1 / (total(mass) + t.nulls[j] * total(prior_mass)))
        for at in range(0, stride, LANES):
            store(t.posteriors, row + at, load(t.posteriors, row + at) * scale)


@step
def _write(
    by_row: Floats, by_column: Floats, rows: int, columns: int, stage: int, out: Floats, first: int
) -> None:
    """Each store runs past its row's end, into cells that a later one sets."""
    stride = stride_for(columns)
    for row in range(rows):
        for at in range(0, columns, LANES):
            source, cell = row * stride + 1 + at, first + row * columns + at
            one, other = load(by_row, source), load(by_column, source)
            if stage == FINAL:
                store(out[0], cell, one)
                store(out[1], cell, other)
            else:
                # Before the HMM both are vague, and their product would count for almost nothing.
                store(out[0], cell, one * other if stage == HMM else root(one * other))

"""The HMM: where an observed word comes from depends on where the one before it came from."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from smt.align.grid import Grids
from smt.align.jumps import Jumps, no_counts
from smt.align.positions import Counts, null_share
from smt.align.trellis import (
    JumpRows,
    Trellis,
    count_jumps,
    forward_backward,
    new_trellis,
    set_transitions,
    stride_for,
)
from smt.base.arrays import Doubles, Floats
from smt.base.jit import kernel
from smt.base.storage import Record


@dataclass(frozen=True)
class Hmm:
    jumps: Jumps = field(default_factory=Jumps.initial)
    null: float = 0.1

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        longest = int(max(grids.rows.lengths.max(initial=0), grids.columns.lengths.max(initial=0)))
        jumps = self.jumps.rows(longest)
        taken, predicted = no_counts(jumps), no_counts(jumps)
        logs, nulls = _expect(
            grids, cells, new_trellis(longest), self.null, jumps, taken, predicted
        )
        return logs, {
            "taken": self.jumps.tally(taken),
            "predicted": self.jumps.tally(predicted),
            "nulls of words": np.array([nulls, len(grids.rows.ids)]),
        }

    def maximise(self, counts: Counts) -> Self:
        jumps = self.jumps.updated(counts["taken"], counts["predicted"])
        return type(self)(jumps, null_share(*counts["nulls of words"]))

    def to_record(self) -> Record:
        return {"jumps": self.jumps.weights, "null": self.null}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(Jumps(record["jumps"]), float(record["null"]))


@kernel
def _expect(
    grids: Grids,
    cells: Floats,
    t: Trellis,
    null: float,
    jumps: JumpRows,
    taken: JumpRows,
    predicted: JumpRows,
) -> tuple[Doubles, float]:
    logs, nulls = np.empty(len(grids.offsets) - 1), 0.0
    for pair in range(len(logs)):
        observed = grids.rows.offsets[pair + 1] - grids.rows.offsets[pair]
        width = grids.columns.offsets[pair + 1] - grids.columns.offsets[pair]
        grid, stride = cells[grids.offsets[pair] :], stride_for(width - 1)
        for j in range(observed):
            t.nulls[j] = null * grid[j * width]
            for i in range(stride):
                t.emissions[j * stride + i] = (
                    (1 - null) * grid[j * width + i] if 0 < i < width else 0
                )
        set_transitions(t, jumps, width - 1)
        logs[pair] = forward_backward(t, observed, width - 1)
        count_jumps(t, observed, width - 1, taken, predicted)
        for j in range(observed):
            grid[j * width] = t.null_posteriors[j]
            nulls += t.null_posteriors[j]
            for i in range(1, width):
                grid[j * width + i] = t.posteriors[j * stride + i]
    return logs, nulls

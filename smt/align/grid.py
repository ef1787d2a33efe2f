"""Sentence pairs as grids: a row for each word of one side, a column for each word of the other.

Every E-step is the same three moves. *Gather* a table's values into the cells, turn them into
posteriors in place, and *count* those into a new table. Gathering and counting visit all the rows
of one word together, with that word's table row spread over a dense scratch row: nothing is hashed.
"""

from typing import NamedTuple

import numpy as np

from smt.align.tables import Table, accumulate, drain
from smt.base.arrays import Floats, Ids, Offsets, even_cuts, offsets_of, row_of_each
from smt.base.bits import prefetch
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.base.lanes import LANES
from smt.text.corpus import Sentences

# Shards depend on the corpus alone, so that sums come out the same on any number of threads.
SHARDS = 24
_FEWEST_CELLS, _MOST_CELLS = 1 << 20, 1 << 23
_AHEAD = 6


class Grids(NamedTuple):
    """A shard of sentence pairs. Pair k has cells offsets[k]:offsets[k + 1], row by row."""

    rows: Sentences
    columns: Sentences
    offsets: Offsets

    @classmethod
    def of(cls, rows: Sentences, columns: Sentences) -> Grids:
        return cls(rows, columns, offsets_of(rows.lengths * columns.lengths))

    def new_cells(self) -> Floats:
        """Room for every cell, and for reading a whole vector at the last."""
        cells = np.empty(self.offsets[-1] + LANES, np.float32)
        cells[-LANES:] = 0
        return cells

    def shard_cuts(self, wanted: int = SHARDS) -> list[tuple[int, int]]:
        """About `wanted` shards, unless they would be very small or very large."""
        cells = int(self.offsets[-1])
        shards = max(min(cells // _FEWEST_CELLS, wanted), cells // _MOST_CELLS, 1)
        shards += shards % 2 if shards > 1 else 0  # An odd one out would leave a core idle.
        return even_cuts(self.offsets, cells // shards + 1) or [(0, 0)]

    def between(self, first: int, last: int) -> Grids:
        return Grids.of(self.rows.between(first, last), self.columns.between(first, last))


class RowsByWord(NamedTuple):
    """The rows of some grids in order of their word: its id, first cell, first column and width."""

    words: Ids
    cells: Offsets
    firsts: Offsets
    widths: Offsets
    columns: Ids  # The word of each column.

    @classmethod
    def of(cls, grids: Grids, words: int) -> RowsByWord:
        ids, pair = grids.rows.ids, row_of_each(grids.rows.offsets)
        order = group_by(ids, words)[0] if len(ids) > words // 16 else ids.argsort(kind="stable")
        widths = grids.columns.lengths[pair]
        firsts = grids.columns.offsets[pair[order]]
        return cls(ids[order], offsets_of(widths)[order], firsts, widths[order], grids.columns.ids)


@kernel
def gather(rows: RowsByWord, table: Table, floor: float, cells: Floats) -> None:
    """Set each cell to its words' value in the table, or to `floor` if that is more."""
    dense = np.full(table.width, floor, np.float32)
    at = 0
    while at < len(rows.words):
        word = rows.words[at]
        entries = slice(table.offsets[word], table.offsets[word + 1])
        columns, values = table.columns[entries], table.values[entries]
        _spread(dense, columns, values, np.float32(floor), True)
        while at < len(rows.words) and rows.words[at] == word:
            _fetch_ahead(rows, at, cells)
            first, cell = np.uint64(rows.firsts[at]), np.uint64(rows.cells[at])
            for k in range(np.uint64(rows.widths[at])):
                cells[cell + k] = dense[np.uint32(rows.columns[first + k])]
            at += 1
        _spread(dense, columns, values, np.float32(floor), False)


@kernel
def count(rows: RowsByWord, cells: Floats, least: float, height: int, width: int) -> Table:
    """Sum the cells that exceed `least`, by their pair of words."""
    offsets, sums = np.zeros(height + 1, np.int64), np.zeros(width)
    columns, values = np.empty(len(cells), np.int32), np.empty(len(cells), np.float32)
    at = size = 0
    for word in range(height):
        while at < len(rows.words) and rows.words[at] == word:
            _fetch_ahead(rows, at, cells)
            first, cell = np.uint64(rows.firsts[at]), np.uint64(rows.cells[at])
            for k in range(np.uint64(rows.widths[at])):
                if cells[cell + k] > least:
                    column = np.uint32(rows.columns[first + k])
                    size = accumulate(sums, columns, size, column, cells[cell + k])
            at += 1
        drain(sums, columns, values, offsets[word], size)
        offsets[word + 1] = size
    return Table(offsets, columns[:size].copy(), values[:size].copy(), width)


@step
def _spread(dense: Floats, columns: Ids, values: Floats, floor: np.float32, is_set: bool) -> None:
    for k in range(min(len(columns), len(values))):
        if np.uint32(columns[k]) < len(dense):  # A saved table may be damaged.
            dense[np.uint32(columns[k])] = max(values[k], floor) if is_set else floor


@step
def _fetch_ahead(rows: RowsByWord, at: int, cells: Floats) -> None:
    later = min(at + _AHEAD, len(rows.words) - 1)
    prefetch(cells, rows.cells[later])
    prefetch(cells, rows.cells[later] + LANES)
    prefetch(rows.columns, rows.firsts[later])

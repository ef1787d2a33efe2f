"""Sparse tables with a value for pairs of words: probabilities, or expected counts."""

from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Floats, Ids, Offsets, even_cuts, offsets_of
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.base.parallel import imap
from smt.base.storage import Record

_SUMMED_AT_ONCE = 8
_PIECE = 1 << 18


class Table(NamedTuple):
    """Row r has `values[k]` in `columns[k]`, for k in offsets[r]:offsets[r + 1], in any order."""

    offsets: Offsets
    columns: Ids
    values: Floats
    width: int

    @classmethod
    def empty(cls, rows: int, width: int) -> Table:
        return cls(np.zeros(rows + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, "f4"), width)

    @property
    def nbytes(self) -> int:
        return self.offsets.nbytes + self.columns.nbytes + self.values.nbytes

    def row(self, row: int) -> tuple[Ids, Floats]:
        start, end = self.offsets[row : row + 2]
        return self.columns[start:end], self.values[start:end]

    def get(self, row: int, column: int) -> float:
        columns, values = self.row(row)
        return float(values[columns == column].sum())

    def to_record(self) -> Record:
        return self._asdict()

    @classmethod
    def from_record(cls, record: Record) -> Table:
        return cls(record["offsets"], record["columns"], record["values"], int(record["width"]))


def sum_tables(tables: Iterable[Table]) -> Table:
    """Add tables up, in an order that does not depend on the threads and a few at a time."""
    tables = iter(tables)
    total = next(tables)
    while more := list(islice(tables, _SUMMED_AT_ONCE)):
        total = _sum([total, *more])
        more.clear()
    return total


def merged(table: Table, rows: Ids, columns: Ids, height: int, width: int) -> Table:
    """Add row r into row `rows[r]`, and column c into column `columns[c]`."""
    return _merge(table, *group_by(rows, height), columns, width)


@kernel
def margins(table: Table) -> tuple[Doubles, Doubles]:
    """The total of each row, and of each column."""
    rows, columns = np.zeros(len(table.offsets) - 1), np.zeros(table.width)
    for row in range(len(rows)):
        total = 0.0
        for k in range(table.offsets[row], table.offsets[row + 1]):
            total += table.values[k]
            columns[table.columns[k]] += table.values[k]
        rows[row] = total
    return rows, columns


@step
def accumulate(sums: Doubles, columns: Ids, size: int, column: Any, value: float) -> int:
    """Add a positive value to a dense row, whose columns in use are `columns[..size]`."""
    columns[size] = column
    is_new = sums[column] == 0
    sums[column] += value
    return size + is_new


@step
def drain(sums: Doubles, columns: Ids, values: Floats, start: int, end: int) -> None:
    """Move a dense row's sums into values[start:end], leaving it zero."""
    for k in range(start, end):
        values[k] = sums[columns[k]]
        sums[columns[k]] = 0


def _sum(tables: list[Table]) -> Table:
    width = tables[0].width
    padding = [Table.empty(len(tables[0].offsets) - 1, width)] * (_SUMMED_AT_ONCE + 1 - len(tables))
    terms = (*tables, *padding)  # Each length of tuple would be compiled separately.
    cuts = even_cuts(np.sum([table.offsets for table in tables], axis=0), _PIECE)
    # Room for the most there can be, which costs nothing until it is written.
    room, size, sizes = sum(len(table.values) for table in tables), 0, []
    columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
    for piece in imap(lambda cut: _sum_rows(terms, *cut), cuts):
        start, size = size, size + len(piece[1])
        columns[start:size], values[start:size] = piece[1:]
        sizes.append(piece[0])
    return Table(offsets_of(np.concatenate(sizes)), columns[:size], values[:size], width)


@kernel
def _sum_rows(terms: tuple[Table, ...], first: int, last: int) -> tuple[Offsets, Ids, Floats]:
    room = 1
    for table in terms:
        room += table.offsets[last] - table.offsets[first]
    sizes, sums = np.empty(last - first, np.int64), np.zeros(terms[0].width)
    columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
    size = 0
    for row in range(first, last):
        start = size
        for table in terms:
            for k in range(table.offsets[row], table.offsets[row + 1]):
                size = accumulate(sums, columns, size, table.columns[k], table.values[k])
        drain(sums, columns, values, start, size)
        sizes[row - first] = size - start
    return sizes, columns[:size], values[:size]


@kernel
def _merge(table: Table, members: Ids, groups: Offsets, new_column: Ids, width: int) -> Table:
    offsets, sums, room = np.zeros(len(groups), np.int64), np.zeros(width), len(table.values) + 1
    columns, values = np.empty(room, np.int32), np.empty(room, np.float32)
    size = 0
    for group in range(len(groups) - 1):
        for row in members[groups[group] : groups[group + 1]]:
            for k in range(table.offsets[row], table.offsets[row + 1]):
                column = new_column[table.columns[k]]
                size = accumulate(sums, columns, size, column, table.values[k])
        drain(sums, columns, values, offsets[group], size)
        offsets[group + 1] = size
    return Table(offsets, columns[:size], values[:size], width)

"""Rows to classify, in one form whatever they came as: named columns of cells."""

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles
from smt.base.errors import InputError
from smt.classify.strings import Strings, columns_of
from smt.classify.weighting import as_counts
from smt.text.cells import is_number, lacks_number, parse_number
from smt.text.table import Table

LARGEST_NUMBER = 1e100


@dataclass(frozen=True, eq=False)
class Frame:
    """A column is strings (`Strings` or a list), floats (NaN if missing) or a matrix of counts."""

    columns: dict[str, Any]
    size: int
    has_header: bool = False
    source: str = "the data"
    lines: Sequence[int] | None = None  # In a file, where each row starts.
    files: Sequence[str] | None = None  # In a folder, the file that each row is.
    decimal: str | None = None  # The decimal mark, if it is known.
    separator: str = ""
    is_matched: bool = False  # Whether the columns already have a model's names.

    @classmethod
    def of(cls, rows: Any) -> Frame:
        """From texts, rows as lists or dicts, a dict of columns, a matrix or a data frame."""
        if isinstance(rows, Frame):
            return rows
        if isinstance(rows, Table):
            columns = dict(zip(rows.names, columns_of(rows), strict=True))
            table = cls(columns, len(rows), rows.has_header, rows.source, rows.lines)
            return replace(table, separator=rows.separator)
        if sparse.issparse(rows):
            return cls({"counts": as_counts(rows)}, rows.shape[0])
        if isinstance(rows, Mapping) or hasattr(rows, "columns"):
            is_named = all(isinstance(name, str) for name in rows)
            return cls._from([(str(name), rows[name]) for name in rows], is_named)
        rows = rows if isinstance(rows, np.ndarray) else list(rows)
        if len(rows) and isinstance(rows[0], Mapping):
            names = dict.fromkeys(name for row in rows for name in row)
            return cls._from([(str(name), [row.get(name) for row in rows]) for name in names], True)
        if not len(rows) or np.ndim(rows[0]) == 0:
            return cls._from([("1", rows)], False)
        if len(set(map(len, rows))) > 1:
            raise InputError("the rows are not all of one length")
        by_column = rows.T if np.ndim(rows[:0]) == 2 else zip(*rows, strict=True)
        return cls._from([(str(k), cells) for k, cells in enumerate(by_column, 1)], False)

    @classmethod
    def _from(cls, named: list[tuple[str, Any]], has_header: bool) -> Frame:
        columns = {name: as_cells(values) for name, values in named}
        sizes = set(map(len, columns.values()))
        if len(sizes) != 1:
            raise InputError("the data needs one or more columns, all of one length")
        return cls(columns, sizes.pop(), has_header, decimal=".")

    def without(self, name: str | None) -> Frame:
        return replace(self, columns={k: cells for k, cells in self.columns.items() if k != name})

    def place(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.source}, " + (f"line {self.lines[row]}" if self.lines else f"row {row + 1}")

    def strings(self, name: str) -> list[str]:
        cells = self.columns[name]
        if sparse.issparse(cells):
            raise InputError("a sparse matrix can hold only counts")
        if isinstance(cells, np.ndarray):
            return list(map(as_string, cells.tolist()))
        return cells.listed if isinstance(cells, Strings) else cells

    def cells(self, name: str) -> Strings:
        cells = self.columns[name]
        return cells if isinstance(cells, Strings) else Strings.of(self.strings(name))

    def numbers(self, name: str) -> Doubles:
        """A column's numbers, with NaN where one is missing."""
        values = self.columns[name]
        values = values if isinstance(values, np.ndarray) else self._parsed(name)
        if len(huge := np.flatnonzero(np.abs(values) > LARGEST_NUMBER)):
            raise InputError(
                f"{self.place(int(huge[0]))}: column {name!r} is beyond the limit of ±1e100"
            )
        return values

    def _parsed(self, name: str) -> Doubles:
        cells = self.cells(name)
        mark = self.decimal or cells.decimal_mark or self._usual_mark
        values, marks, _ = cells.plain
        trusted = ord(mark or ".") if mark or self.separator != ";" else 0
        if (is_other := np.isnan(values) | ((marks > 0) & (marks != trusted))).any():
            ids, others = cells[is_other].distinct
            values = values.copy()
            values[is_other] = np.array([self._number(cell, mark, name) for cell in others])[ids]
        return values

    @cached_property
    def _usual_mark(self) -> str | None:
        samples = (self.cells(name)[:1000] for name in self.columns)
        return next((mark for s in samples if (mark := s.decimal_mark) and s.are_numbers), None)

    def _number(self, cell: str, mark: str | None, name: str) -> float:
        if lacks_number(cell):
            return math.nan
        value = parse_number(cell, mark or ".")
        is_in_doubt = mark is None and ("," in cell or ("." in cell and self.separator == ";"))
        if value is not None and not is_in_doubt:
            return value
        cause = "is not a number; mend it, or train with --kind COLUMN=category"
        if is_number(cell):
            cause = "depends on the decimal mark; give it with --decimal , or --decimal ."
        place = self.place(self.strings(name).index(cell))
        raise InputError(f"{place}: {cell[:40]!r} in column {name!r} {cause}")


def as_cells(values: Any) -> Any:
    """Floats if the values are all numbers or missing, and otherwise strings."""
    if isinstance(values, str) or not hasattr(values, "__len__"):
        raise InputError("a column must be a list of cells; for one row, give a list of one dict")
    if getattr(getattr(values, "dtype", None), "kind", "O") in "fiub":
        return np.asarray(values, np.float64)
    values = list(values)
    if all(value is None or isinstance(value, numbers.Real) for value in values):
        return np.array(values, np.float64)
    return list(map(as_string, values))


def as_string(value: Any) -> str:
    """A cell as a file would hold it. None, NaN and pandas's NA are empty."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)

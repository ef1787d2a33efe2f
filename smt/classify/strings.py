"""A column of strings as spans of one buffer, so that only its unusual cells reach Python."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Doubles, Ids, Offsets
from smt.base.bits import prefetch
from smt.base.jit import kernel, step
from smt.text.cells import decimal_mark, is_number, lacks_number
from smt.text.decimals import read_sign
from smt.text.interning import Spans, number_words
from smt.text.table import Table
from smt.text.vocabulary import spans_of, take_spans

_SPACE, _POINT, _COMMA, _ZERO, _NINE, _E = b" .,09e"
_LOWER_CASE = 0x20
_POWERS = 10.0 ** np.arange(23)  # Those that a float holds exactly.
_MOST_DIGITS = 10**17
_LONGEST = 40
_AHEAD = 12  # Cells. In a wide table, those of a column are pages apart.


class PlainNumbers(NamedTuple):
    """Cells such as -12, 0.5, 0,5 and 5e-1, with whatever mark they have taken as decimal."""

    values: Doubles  # NaN for any other cell.
    marks: Bytes  # The mark's code, or 0.
    places: Bytes  # How many digits follow it.


class Strings:
    def __init__(self, spans: Spans) -> None:
        self._spans = spans

    @staticmethod
    def of(cells: Sequence[str] | Strings) -> Strings:
        return cells if isinstance(cells, Strings) else Strings(spans_of(cells))

    def __len__(self) -> int:
        return len(self._spans.starts)

    def __getitem__(self, rows: slice | Array) -> Strings:
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        return Strings(take_spans(self._spans, rows))

    def __iter__(self) -> Iterator[str]:
        data = self._spans.buffer.data
        bounds = zip(self._spans.starts.data, self._spans.ends.data, strict=True)
        return (str(data[start:end], "utf-8") for start, end in bounds)

    @cached_property
    def distinct(self) -> tuple[Ids, Strings]:
        """Each cell's number among the distinct ones, and those in order of first appearance."""
        ids, firsts = number_words(self._spans)
        return ids, self[firsts]

    @cached_property
    def listed(self) -> list[str]:
        ids, distinct = self.distinct
        return np.fromiter(distinct, object, len(distinct))[ids].tolist()

    @cached_property
    def plain(self) -> PlainNumbers:
        return _read_plain_numbers(self._spans)

    @cached_property
    def others(self) -> Strings:
        """The cells that are not plain numbers."""
        return self[np.isnan(self.plain.values)]

    @property
    def are_numbers(self) -> bool:
        others = self.others and self.others.distinct[1]
        return all(lacks_number(cell) or is_number(cell) for cell in others)

    @cached_property
    def decimal_mark(self) -> str | None:
        values, marks, places = self.plain
        may_be_thousands = (places == 3) & (abs(values) >= 1) & (abs(values) < 1000)
        telling = np.flatnonzero(np.isnan(values) | ((marks > 0) & ~may_be_thousands))
        return decimal_mark(self[telling[:1]]) or decimal_mark(self[telling].distinct[1])


def columns_of(table: Table) -> list[Strings]:
    rows = table.body
    text = np.frombuffer(bytearray(rows.mark.join([*rows.texts, ""]), "utf-8", "replace"), np.uint8)
    starts, ends = np.empty((2, len(table.names), len(rows)), np.int64)
    _find_cells(text, ord(rows.mark), starts, ends)
    return [Strings(Spans(text, *bounds)) for bounds in zip(starts, ends, strict=True)]


@kernel
def _find_cells(text: Bytes, mark: int, starts: Offsets, ends: Offsets) -> None:
    """Fill the bounds, [columns, rows], of cells that each end in the mark."""
    at = 0
    for row in range(starts.shape[1]):
        for column in range(starts.shape[0]):
            starts[column, row] = at
            while at < len(text) and text[at] != mark:
                at += 1
            ends[column, row] = at
            at += 1


@kernel
def _read_plain_numbers(cells: Spans) -> PlainNumbers:
    size = len(cells.starts)
    values, marks, places = np.empty(size), np.empty(size, np.uint8), np.empty(size, np.uint8)
    for k in range(size):
        prefetch(cells.buffer, cells.starts[min(k + _AHEAD, size - 1)])
        values[k], marks[k], places[k] = _read_number(cells.buffer, cells.starts[k], cells.ends[k])
    return PlainNumbers(values, marks, places)


@step
def _read_number(text: Bytes, at: int, end: int) -> tuple[float, int, int]:
    """Up to 15 digits give the nearest float, and more give that or its neighbour."""
    if end - at > _LONGEST:
        return math.nan, 0, 0
    while at < end and text[at] == _SPACE:
        at += 1
    sign, first = read_sign(text, at, end)
    digits, scale, at = _read_digits(text, first, end, 0)
    mark = places = 0
    if at < end and (text[at] == _POINT or text[at] == _COMMA):
        digits, dropped, after = _read_digits(text, at + 1, end, digits)
        mark, places, at = int(text[at]), after - at - 1, after
        scale += dropped - places
    is_sound = at - first > (mark > 0)
    if at < end and text[at] | _LOWER_CASE == _E:
        direction, first = read_sign(text, at + 1, end)
        exponent, _, at = _read_digits(text, first, end, 0)
        scale += direction * exponent
        is_sound &= at > first
    return sign * _scaled(digits, scale) if is_sound and at == end else math.nan, mark, places


@step
def _read_digits(text: Bytes, at: int, end: int, digits: int) -> tuple[int, int, int]:
    """`digits` with those here appended, how many did not fit, and where they end."""
    dropped = 0
    while at < end and _ZERO <= text[at] <= _NINE:
        if digits < _MOST_DIGITS:
            digits = 10 * digits + int(text[at]) - _ZERO
        else:
            dropped += 1
        at += 1
    return digits, dropped, at


@step
def _scaled(digits: int, scale: int) -> float:
    """digits × 10^scale, or NaN if that power is not exact."""
    while digits > 1 << 53 and digits % 10 == 0:
        digits, scale = digits // 10, scale + 1
    if abs(scale) >= len(_POWERS):
        return math.nan
    return digits * _POWERS[scale] if scale > 0 else digits / _POWERS[-scale]

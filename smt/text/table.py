"""The one reader of CSV and TSV tables, as people and spreadsheets save them.

A file is an optional title, an optional header, and rows of equal width. Empty rows are skipped,
as are a row of bracketed units below the header and a last row of totals.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from smt.base.errors import InputError
from smt.base.progress import log
from smt.text.cells import is_missing, is_number, name_key
from smt.text.lines import Text, name_of, read_lines
from smt.text.rows import SAMPLE_ROWS, Row, Rows, find_separator, split_rows

_HEADER_EVIDENCE = 1_000_000  # In cells.
_MAX_TITLE_ROWS = 20
_TOTALS = {"total", "totals", "grand total", "sum", "合計", "総計"}
_UNIT = re.compile(r"[(\[]\D{1,12}[)\]]|-")
_LONGEST_NAME = 60
_USUAL_NAMES = {"text", "label", "class", "category", "sentence", "message", "source", "target"}


@dataclass(frozen=True)
class Table:
    """Columns of cells. With no header, the names are "1", "2" and so on."""

    names: list[str]
    body: Rows
    has_header: bool
    separator: str
    source: str  # What to call the table in a message.

    def __len__(self) -> int:
        return len(self.body)

    @property
    def lines(self) -> list[int]:
        """Where each row starts in the file, from 1."""
        return self.body.lines

    @cached_property
    def columns(self) -> list[list[str]]:
        cells, width = self.body.mark.join(self.body.texts).split(self.body.mark), len(self.names)
        return [cells[k::width] for k in range(width)]

    def index(self, column: str | int) -> int:
        """Where a column is, given its name or its number from 1."""
        return find_column(self.names, column, self.source, self.has_header)


def read_table(
    text: Text,
    encoding: str = "utf-8",
    *,
    separator: str | None = None,
    header: bool | None = None,
    names: Collection[str] = (),
    source: str | None = None,
) -> Table:
    """Read a table, finding its separator and header unless they are given.

    A row that holds all of `names` is the header. A separator of "" makes each line one cell.
    """
    source, lines = source or name_of(text), read_lines(text, encoding)
    if separator is None:
        separator = find_separator(lines, source)
    elif len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise InputError(f"a separator must be one character, not {separator!r}")
    rows = split_rows(lines, separator, source)
    if not rows:
        raise InputError(f"{source} has no rows")
    width = rows.usual_width
    first, has_header = _find_start(rows, width, header, names)
    if first:
        log.info("%s: skipped the title above line %d", source, rows.lines[first])
    width = max(width, rows.widths[first]) if has_header else width
    rows = _fitted(rows, first, width, source)
    column_names = _column_names(rows.row(0).cells if has_header else [""] * width, source)
    return Table(column_names, _body(rows, has_header, source), has_header, separator, source)


def find_column(names: Sequence[str], column: str | int, source: str, has_header: bool) -> int:
    """Where a column is. Case and spacing in a name matter only if they tell two apart."""
    wanted, keys = str(column), list(map(name_key, names))
    if wanted in names:
        return names.index(wanted)
    if keys.count(name_key(wanted)) == 1:
        return keys.index(name_key(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    hint = f"it has no header, so give a number from 1 to {len(names)}"
    if has_header:
        hint = f"its columns are {list_names(names)}"
    raise InputError(f"{source} has no column {wanted!r}; {hint}")


def list_names(names: Sequence[str]) -> str:
    """Some names for a one-line message."""
    return ", ".join(repr(name[:40]) for name in names[:12]) + ", ..." * (len(names) > 12)


def _find_start(
    rows: Rows, width: int, header: bool | None, names: Collection[str]
) -> tuple[int, bool]:
    """The first row that is not a title, and whether it is a header."""
    titles = 0
    while titles < min(len(rows) - 1, _MAX_TITLE_ROWS) and _may_be_title(rows.row(titles), width):
        titles += 1
    top = list(rows.cut(0, titles + 2))
    last = titles + _may_top_header(top[titles:])
    wanted = set(map(name_key, names))
    for k, row in enumerate(top[: last + 1] if wanted and header is not False else []):
        if wanted <= set(map(name_key, row.cells)) and len(row.cells) >= width:
            return k, True
    if header:
        return titles, True
    step = 1 + len(rows) * width // _HEADER_EVIDENCE
    for k in dict.fromkeys((last, titles) if header is None else ()):
        if _is_header(top[k].cells, rows.cut(k + 1, step=step)):
            log.info("Line %d is taken as the header; if it is not, give --no-header", top[k].line)
            return k, True
    # With no header to mark the start, only a lone cell can be told from a damaged row.
    return next((k for k in range(titles) if len(top[k].cells) > 1), titles), False


def _may_be_title(row: Row, width: int) -> bool:
    filled = sum(1 for cell in row.cells if cell.strip())
    return len(row.cells) < width or (width > 1 and filled == 1 and bool(row.cells[0].strip()))


def _may_top_header(pair: list[Row]) -> bool:
    """Whether the first row may be merged cells above a header, or a single column's title."""
    if len(pair) < 2 or any(map(is_number, pair[0].cells)):
        return False
    if len(pair[0].cells) == 1:
        return pair[1].line > pair[0].line + 1
    return not all(map(str.strip, pair[0].cells)) and all(map(str.strip, pair[1].cells))


def _is_header(cells: list[str], body: Rows) -> bool:
    """Whether some cell is out of place in its column, and none is plainly one of its values."""
    if any(map(is_number, cells)):
        return False
    below = [row.cells for row in body]
    votes = [
        _header_vote(cell.strip(), [row[k] for row in below if k < len(row)])
        for k, cell in enumerate(cells)
    ]
    # One unusual category beside a sentence is a rare label, not a name.
    has_sentence = any(len(cell.split()) > 3 or cell.endswith(("。", "!")) for cell in cells)
    return min(votes) >= 0 and sum(votes) > has_sentence


def _header_vote(cell: str, below: list[str]) -> int:
    if is_missing(cell):
        return 0
    if len(cell) > _LONGEST_NAME:
        return -1
    values = Counter(value.strip() for value in below if len(value) < 100 and not is_missing(value))
    if values[cell] > (name_key(cell) in _USUAL_NAMES) + len(below) // 1000:
        return -1
    are_numbers = bool(values) and all(map(is_number, islice(values, SAMPLE_ROWS)))
    are_categories = len(values) > 1 and min(values.values()) > 2
    return int(are_numbers or are_categories or name_key(cell) in _USUAL_NAMES)


def _body(rows: Rows, has_header: bool, source: str) -> Rows:
    """The rows without the header, wherever it recurs, and without totals or units."""
    body = rows.where(map(rows.texts[0].__ne__, rows.texts)) if has_header else rows
    if len(body) > 1 and _is_total(body.row(-1).cells):
        log.info("%s: skipped the totals on line %d", source, body.lines[-1])
        body = body.cut(0, -1)
    if has_header and len(body) > 1 and _holds_units(body.row(0).cells):
        log.info("%s: skipped the units on line %d", source, body.lines[0])
        body = body.cut(1)
    if not body:
        raise InputError(f"{source} has no rows below its header")
    return body


def _is_total(cells: list[str]) -> bool:
    name, *rest = (cell.strip() for cell in cells)
    are_sums = any(rest) and all(not cell or is_number(cell) for cell in rest)
    return name_key(name).rstrip(":") in _TOTALS and are_sums and not all(rest)


def _holds_units(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(cells) > 1 and all(_UNIT.fullmatch(cell) for cell in filled)


def _fitted(rows: Rows, first: int, width: int, source: str) -> Rows:
    """The rows from `first` on, without any empty cells past the width."""
    fitted = rows.cut(first)
    for k in np.flatnonzero(np.array(rows.widths[first:]) != width).tolist():
        line, cells = fitted.row(k)
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{source}, line {line}: has {len(cells)} cells where the table has {width}; "
                "put quotes round a cell that holds the separator, or give --separator"
            )
        fitted.texts[k] = rows.mark.join(cells[:width])
    return fitted


def _column_names(cells: list[str], source: str) -> list[str]:
    names = [" ".join(cell.split()) or str(k) for k, cell in enumerate(cells, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source} has two columns named {repeated[0]!r}")
    return names

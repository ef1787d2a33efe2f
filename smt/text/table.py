"""The one reader of CSV and TSV tables, as people and spreadsheets save them.

A file is an optional title, an optional header, and rows of equal width. Empty rows are skipped,
as are a row of bracketed units below the header and a last row of totals.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from smt.base.errors import InputError
from smt.base.progress import log
from smt.text.cells import is_missing, is_number, name_key
from smt.text.lines import MAX_LINE_LENGTH, Text, name_of, read_lines

SEPARATORS = ("\t", ";", "|", ",")  # The earlier wins a tie, as it is the rarer inside a cell.

_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 20
_TOTALS = {"total", "totals", "grand total", "sum", "合計", "総計"}
_UNIT = re.compile(r"[(\[]\D{1,12}[)\]]|-")
_LONGEST_NAME = 60
_USUAL_NAMES = {"text", "label", "class", "category", "sentence", "message", "source", "target"}


@dataclass(frozen=True)
class Table:
    """Columns of cells. With no header, the names are "1", "2" and so on."""

    names: list[str]
    columns: list[list[str]]
    has_header: bool
    separator: str
    source: str  # What to call the table in a message.
    lines: list[int]  # Where each row starts in the file, from 1.

    def __len__(self) -> int:
        return len(self.lines)

    def index(self, column: str | int) -> int:
        """Where a column is, given its name or its number from 1."""
        return find_column(self.names, column, self.source, self.has_header)


class Row(NamedTuple):
    line: int
    cells: list[str]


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
        separator = _find_separator(lines, ".tsv" in source.lower())
    elif len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise InputError(f"a separator must be one character, not {separator!r}")
    rows = _parse(lines, separator, source)
    if not rows:
        raise InputError(f"{source} has no rows")
    width = _usual_width(rows)
    first, has_header = _find_start(rows, width, header, names)
    if first:
        log.info("%s: skipped the title above line %d", source, rows[first].line)
    width = len(rows[first].cells) if has_header and len(rows[first].cells) > width else width
    head, *rest = (_fitted(row, width, source) for row in rows[first:])
    body = [row for row in rest if row.cells != head.cells] if has_header else [head, *rest]
    if len(body) > 1 and _is_total(body[-1].cells):
        log.info("%s: skipped the totals on line %d", source, body.pop().line)
    if has_header and len(body) > 1 and _holds_units(body[0].cells):
        log.info("%s: skipped the units on line %d", source, body.pop(0).line)
    if not body:
        raise InputError(f"{source} has no rows below its header")
    columns = [[row.cells[k] for row in body] for k in range(width)]
    column_names = _column_names(head.cells if has_header else [""] * width, source)
    return Table(column_names, columns, has_header, separator, source, [row.line for row in body])


def read_rows(lines: list[str], source: str) -> tuple[list[Row], str]:
    """The rows that are not empty, of whatever width, and the separator found between cells."""
    sample = [line for line in lines[:_SAMPLE_ROWS] if line.strip()]
    has_tabs = 2 * sum("\t" in line for line in sample) > len(sample)
    separator = "\t" if has_tabs else _find_separator(lines, ".tsv" in source.lower())
    return _parse(lines, separator, source), separator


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


def _find_separator(lines: list[str], is_named_tsv: bool) -> str:
    """The separator that cuts the most rows to one width, or "" if none cuts most of them."""

    def regularity(separator: str) -> float:
        try:
            rows = list(islice(_quoted_rows(lines, separator, strict=False), _SAMPLE_ROWS))
        except csv.Error:
            rows = []
        plain = list(islice(_plain_rows(lines, separator), _SAMPLE_ROWS))
        return max(_regular_share(rows), _regular_share(plain) if separator == "\t" else 0)

    shares = {separator: regularity(separator) for separator in SEPARATORS}
    best = "\t" if is_named_tsv and shares["\t"] > 0.9 else max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else ""


def _regular_share(rows: list[Row]) -> float:
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _parse(lines: list[str], separator: str, source: str) -> list[Row]:
    """Quotes group a cell, as in CSV, unless the table makes sense only with them as text."""
    plain = list(_plain_rows(lines, separator))
    if not any(cell.lstrip(" ").startswith('"') for row in plain for cell in row.cells):
        return plain
    width = _usual_width(plain)
    is_regular = all(len(row.cells) == width for row in plain[_leading(plain, width) :])
    if separator == "\t" and is_regular and any(map(_has_bare_quote, plain)):
        return plain
    try:
        quoted = list(_quoted_rows(lines, separator or "\t", strict=True))
    except csv.Error as error:
        if is_regular or separator == "\t":
            return plain
        raise InputError(f"{source}, {error}") from error
    # An odd quote in a TSV would swallow the rows up to the next one. Quotes that close round a
    # tab on one line were put there by a program.
    guards_tab = any("\t" in cell and "\n" not in cell for row in quoted for cell in row.cells)
    if separator in ("\t", "") and is_regular and len(quoted) < len(plain) and not guards_tab:
        return plain
    return quoted if separator or _usual_width(quoted) == 1 else plain


def _has_bare_quote(row: Row) -> bool:
    """A program that puts quotes round cells would have put them round this one."""
    return any('"' in cell and '"' not in (cell.strip()[0], cell.strip()[-1]) for cell in row.cells)


def _plain_rows(lines: list[str], separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        cells = line.split(separator) if separator else [line]
        if any(map(str.strip, cells)):
            yield Row(number, cells)


def _quoted_rows(lines: list[str], separator: str, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    # Spaces after a closing quote would be an error, so those that end a line are dropped.
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, strict=strict, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f'line {start}: a quote is left open or not doubled as ""') from error


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _leading(rows: list[Row], width: int) -> int:
    """How many rows come before the first of the usual width."""
    return next((k for k, row in enumerate(rows) if len(row.cells) == width), 0)


def _find_start(
    rows: list[Row], width: int, header: bool | None, names: Collection[str]
) -> tuple[int, bool]:
    """The first row that is not a title, and whether it is a header."""
    titles = 0
    while titles < min(len(rows) - 1, _MAX_TITLE_ROWS) and _may_be_title(rows[titles], width):
        titles += 1
    last = titles + _may_top_header(rows[titles : titles + 2])
    wanted = set(map(name_key, names))
    for k, row in enumerate(rows[: last + 1] if wanted and header is not False else []):
        if wanted <= set(map(name_key, row.cells)) and len(row.cells) >= width:
            return k, True
    if header:
        return titles, True
    for k in dict.fromkeys((last, titles) if header is None else ()):
        if _is_header(rows[k].cells, rows[k + 1 :]):
            log.info("Line %d is taken as the header; if it is not, give --no-header", rows[k].line)
            return k, True
    # With no header to mark the start, only a lone cell can be told from a damaged row.
    return next((k for k in range(titles) if len(rows[k].cells) > 1), titles), False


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


def _is_header(cells: list[str], body: list[Row]) -> bool:
    """Whether some cell is out of place in its column, and none is plainly one of its values."""
    votes = [
        _header_vote(cell.strip(), [row.cells[k] for row in body if k < len(row.cells)])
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
    if values[cell] > (name_key(cell) in _USUAL_NAMES) + len(below) // 1000 or is_number(cell):
        return -1
    are_numbers = bool(values) and all(map(is_number, islice(values, _SAMPLE_ROWS)))
    are_categories = len(values) > 1 and min(values.values()) > 2
    return int(are_numbers or are_categories or name_key(cell) in _USUAL_NAMES)


def _is_total(cells: list[str]) -> bool:
    name, *rest = (cell.strip() for cell in cells)
    are_sums = any(rest) and all(not cell or is_number(cell) for cell in rest)
    return name_key(name).rstrip(":") in _TOTALS and are_sums and not all(rest)


def _holds_units(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(cells) > 1 and all(_UNIT.fullmatch(cell) for cell in filled)


def _fitted(row: Row, width: int, source: str) -> Row:
    if len(row.cells) == width:
        return row
    if len(row.cells) < width or any(map(str.strip, row.cells[width:])):
        raise InputError(
            f"{source}, line {row.line}: has {len(row.cells)} cells where the table has {width}; "
            "put quotes round a cell that holds the separator, or give --separator"
        )
    return Row(row.line, row.cells[:width])


def _column_names(cells: list[str], source: str) -> list[str]:
    names = [" ".join(cell.split()) or str(k) for k, cell in enumerate(cells, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{source} has two columns named {repeated[0]!r}")
    return names

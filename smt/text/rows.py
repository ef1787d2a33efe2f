"""Cutting the lines of a CSV or TSV file into rows of cells: the separator, and the quotes."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, repeat
from typing import NamedTuple

from smt.base.errors import InputError
from smt.text.lines import MAX_LINE_LENGTH

SEPARATORS = ("\t", ";", "|", ",")  # The earlier wins a tie, as it is the rarer inside a cell.
SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int  # Where it starts in the file, from 1.
    cells: list[str]


@dataclass(frozen=True)
class Rows:
    """Each row is one string, as a string for each cell of a large table would take seconds."""

    texts: list[str]  # A row's cells, joined by `mark`.
    lines: list[int]
    mark: str  # An ASCII character that no cell holds.

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Row]:
        return map(Row, self.lines, map(str.split, self.texts, repeat(self.mark)), strict=True)

    def row(self, k: int) -> Row:
        return Row(self.lines[k], self.texts[k].split(self.mark))

    def cut(self, first: int, last: int | None = None, step: int = 1) -> Rows:
        return Rows(self.texts[first:last:step], self.lines[first:last:step], self.mark)

    def where(self, flags: Iterable[object]) -> Rows:
        if all(kept := list(map(bool, flags))):
            return self
        return Rows([*compress(self.texts, kept)], [*compress(self.lines, kept)], self.mark)

    @cached_property
    def widths(self) -> list[int]:
        return [marks + 1 for marks in map(str.count, self.texts, repeat(self.mark))]

    @property
    def usual_width(self) -> int:
        widths = Counter(self.widths)
        return max(widths, key=lambda width: (widths[width], width), default=0)

    @property
    def is_regular(self) -> bool:
        """Whether, from the first row of the usual width on, all have it."""
        return len(set(self.widths[self.widths.index(self.usual_width) :])) == 1


def read_rows(lines: list[str], source: str) -> tuple[list[Row], str]:
    """The rows that are not empty, of whatever width, and the separator found between cells."""
    sample = [line for line in lines[:SAMPLE_ROWS] if line.strip()]
    has_tabs = 2 * sum("\t" in line for line in sample) > len(sample)
    separator = "\t" if has_tabs else find_separator(lines, source)
    return list(split_rows(lines, separator, source)), separator


def find_separator(lines: list[str], source: str) -> str:
    """The separator that cuts the most rows to one width, or "" if none cuts most of them."""
    shares = {separator: _regularity(lines, separator) for separator in SEPARATORS}
    is_tsv = ".tsv" in source.lower() and shares["\t"] > 0.9
    best = "\t" if is_tsv else max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else ""


def first_rows(lines: list[str], separator: str) -> list[Row]:
    """A sample to judge a file by, read as CSV with no complaint about its quotes."""
    try:
        return list(islice(_quoted_rows(lines, separator, strict=False), SAMPLE_ROWS))
    except csv.Error:
        return []


def split_rows(lines: list[str], separator: str, source: str) -> Rows:
    """The rows that are not empty. Quotes group a cell, unless only plain text makes sense."""
    plain = _plain_rows(lines, separator)
    quoting = plain.where(['"' in text for text in plain.texts])
    if not any(cell.lstrip(" ").startswith('"') for row in quoting for cell in row.cells):
        return plain
    if separator == "\t" and plain.is_regular and any(map(_has_bare_quote, quoting)):
        return plain
    try:
        quoted = _joined(_quoted_rows(lines, separator or "\t", strict=True))
    except csv.Error as error:
        if plain.is_regular or separator == "\t":
            return plain
        raise InputError(f"{source}, {error}") from error
    # An odd quote in a TSV would swallow the rows up to the next one.
    swallows = separator in ("\t", "") and len(quoted) < len(plain) and plain.is_regular
    if swallows and not any(map(_guards_tab, quoted)):
        return plain
    return quoted if separator or quoted.usual_width == 1 else plain


def _regularity(lines: list[str], separator: str) -> float:
    """The share of the first rows that the separator cuts to the same two or more cells."""
    if not any(separator in line for line in lines[: 50 * SAMPLE_ROWS]):
        return 0.0
    share = _usual_share([len(row.cells) for row in first_rows(lines, separator)])
    if separator != "\t":
        return share
    filled = islice(filter(str.strip, lines), SAMPLE_ROWS)
    return max(share, _usual_share([line.count("\t") + 1 for line in filled]))


def _usual_share(widths: Sequence[int]) -> float:
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values(), default=0) / max(len(widths), 1)


def _has_bare_quote(row: Row) -> bool:
    """A program that puts quotes round cells would have put them round this one."""
    return any('"' in cell and '"' not in (cell.strip()[0], cell.strip()[-1]) for cell in row.cells)


def _guards_tab(row: Row) -> bool:
    """Quotes that close round a tab on one line were put there by a program."""
    return any("\t" in cell and "\n" not in cell for cell in row.cells)


def _plain_rows(lines: list[str], separator: str) -> Rows:
    if not separator.isascii():
        lines, separator = [line.replace(separator, "\n") for line in lines], "\n"
    rows = Rows(lines, list(range(1, len(lines) + 1)), separator or "\n")
    return rows.where(map(re.compile(rf"[^\s{re.escape(rows.mark)}]").search, lines))


def _joined(rows: Iterable[Row]) -> Rows:
    joined = Rows([], [], "\r")  # `_quoted_rows` leaves none in a cell.
    for line, cells in rows:
        joined.texts.append(joined.mark.join(cells))
        joined.lines.append(line)
    return joined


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

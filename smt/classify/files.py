"""Reading rows from a table, or from a folder that has a subfolder for each label."""

import os
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from smt.base.errors import InputError
from smt.classify.frame import Frame
from smt.classify.labels import label_text
from smt.classify.layout import Layout
from smt.text.cells import name_key
from smt.text.lines import Text, name_of, read_lines
from smt.text.rows import SAMPLE_ROWS, find_separator, first_rows
from smt.text.table import read_table

_HEADER_ROWS = 5


@dataclass(frozen=True)
class TableFile:
    """A table or a folder, and what cannot or should not be guessed about it."""

    path: Text
    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    name: str | None = None  # What to call it in a message, if not its path.

    @property
    def source(self) -> str:
        return self.name or name_of(self.path)

    @property
    def is_folder(self) -> bool:
        return isinstance(self.path, str | os.PathLike) and Path(self.path).is_dir()

    @property
    def is_csv(self) -> bool:
        return self.source.lower().endswith(".csv")

    def read(self, names: list[str]) -> Frame:
        """A row that holds all of `names` is the header."""
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be . or , and not {self.decimal!r}")
        if self.is_folder:
            return _read_folder(Path(name_of(self.path)), self.encoding)
        table = read_table(
            self.path,
            self.encoding,
            separator=self.separator,
            header=self.header,
            names=names,
            source=self.source,
        )
        return replace(Frame.of(table), decimal=self.decimal)


def is_file(rows: Any) -> bool:
    return isinstance(rows, str | os.PathLike | TableFile)


def read_frame(rows: Any, label: str | int | None) -> Frame:
    """Rows to learn from, from a file or from memory."""
    if not is_file(rows):
        return Frame.of(rows)
    file = _as_file(rows)
    if label is None and file.separator is None and str(file.path).lower().endswith(".txt"):
        file = replace(file, separator="")
    return file.read([] if label is None or str(label).isdecimal() else [str(label)])


def read_like(rows: Any, layout: Layout, labels: list[str]) -> Frame:
    """Rows to classify, under the names of the model's columns."""
    if not is_file(rows):
        return layout.match(Frame.of(rows), labels)
    file = _as_file(rows)
    if not layout.is_one_text or file.separator or file.is_folder:
        return layout.match(file.read(layout.header), labels)
    # Such a model also takes plain lines, whose commas separate nothing.
    lines = read_lines(file.path, file.encoding)
    file = replace(file, path=lines, name=file.source)
    if file.separator is None and _is_table(file, lines, layout, labels):
        return layout.match(file.read(layout.header), labels)
    return layout.match(_read_documents(file, lines, layout.header), labels)


def _read_documents(file: TableFile, lines: list[str], names: list[str]) -> Frame:
    opening = {name_key(line.strip(' "')) for line in lines[:3]}
    if file.header is None and opening.isdisjoint(map(name_key, names)):
        file = replace(file, header=False)  # No line may be lost to a guess.
    if file.header is not False or file.is_csv:
        return replace(file, separator="").read(names)
    # Even a blank line gets a label, or those after it would shift.
    return Frame({"1": lines}, len(lines), False, file.source, range(1, len(lines) + 1))


def _is_table(file: TableFile, lines: list[str], layout: Layout, labels: list[str]) -> bool:
    """Documents hold separators too, so a table must show more: tabs, a header or labels."""
    filled = [line.strip() for line in lines[:SAMPLE_ROWS] if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return True
    if not (separator := find_separator(lines, file.source)):
        return False
    rows = [list(map(str.strip, row.cells)) for row in first_rows(lines, separator)]
    names, known = set(map(name_key, layout.kinds if layout.has_header else ())), set(labels)
    if any(names.intersection(map(name_key, row)) for row in rows[:-1][:_HEADER_ROWS] if row[1:]):
        return True
    counts = [sum(cell in known for cell in column) for column in zip_longest(*rows)]
    if 2 * max(counts, default=0) > len(rows):
        return True
    # With few labels or none, it must have the very shape of the training table.
    if layout.label is None or {len(row) for row in rows} != {len(layout.kinds)}:
        return False
    at = list(layout.kinds).index(layout.label)
    is_telling = file.is_csv or counts[at] > 0 or len(counts) > 2
    return is_telling and all(row[at] in known or not label_text(row[at]) for row in rows)


def _as_file(file: Any) -> TableFile:
    return file if isinstance(file, TableFile) else TableFile(file)


def _read_folder(folder: Path, encoding: str) -> Frame:
    """Each file is a row. One that is in no subfolder has no label."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = sorted(path for path in found if not any(part[0] == "." for part in path.parts))
    paths = [path for path in paths if path.name.lower() not in ("thumbs.db", "desktop.ini")]
    if not paths:
        raise InputError(f"{folder} has no files")
    columns = {
        "label": [label_text(path.parts[0]) if len(path.parts) > 1 else "" for path in paths],
        "text": [" ".join(read_lines(folder / path, encoding)) for path in paths],
    }
    return Frame(columns, len(paths), False, str(folder), files=[p.as_posix() for p in paths])

"""Reading rows from a table, or from a folder that has a subfolder for each label."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from smt.base.errors import InputError
from smt.classify.frame import Frame
from smt.classify.layout import Layout, label_text
from smt.text.cells import name_key
from smt.text.lines import Text, name_of, read_lines
from smt.text.table import read_table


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


def read_frame(rows: Any, label: str | int | None) -> Frame:
    """Rows to learn from, from a file or from memory."""
    if (file := _as_file(rows)) is None:
        return Frame.of(rows)
    if label is None and file.separator is None and str(file.path).lower().endswith(".txt"):
        file = replace(file, separator="")
    return file.read([] if label is None or str(label).isdecimal() else [str(label)])


def read_like(rows: Any, layout: Layout, labels: list[str]) -> Frame:
    """Rows to classify, under the names of the model's columns."""
    if (file := _as_file(rows)) is None:
        return layout.match(Frame.of(rows), labels)
    names = layout.used if layout.has_header else []
    is_text = [layout.kinds[name] for name in layout.used] == ["text"]
    if is_text and file.separator is None and not file.is_folder:
        # Such a model also takes plain lines, whose commas separate nothing.
        lines = read_lines(file.path, file.encoding)
        is_table = _looks_like_table(lines[:200], layout, labels)
        separator = None if is_table else ""
        file = replace(file, path=lines, separator=separator, name=file.source)
        if not is_table and file.header is None:  # No line may be lost to a guess.
            opening = {name_key(line.strip(' "')) for line in lines[:3]}
            file = replace(file, header=None if opening & set(map(name_key, names)) else False)
        if not is_table and file.header is False and not file.source.lower().endswith(".csv"):
            # Even a blank line gets a label, or those after it would shift.
            frame = Frame({"1": lines}, len(lines), False, file.source, [*range(1, len(lines) + 1)])
            return layout.match(frame, labels)
    return layout.match(file.read(names), labels)


def _looks_like_table(lines: list[str], layout: Layout, labels: list[str]) -> bool:
    """Whether the lines have tabs, or cells that are the model's labels or column names."""
    filled = [line for line in lines if line.strip()]
    if 2 * sum("\t" in line for line in filled) > len(filled):
        return True
    rows = [[cell.strip(' "') for cell in re.split("[\t,;|]", line)] for line in filled]
    rows = [cells for cells in rows if len(cells) > 1]
    known, names = {"", "?", *labels}, set(map(name_key, layout.kinds if layout.has_header else ()))
    if any(names.intersection(map(name_key, cells)) for cells in rows[:5]):
        return True
    return 2 * sum(not known.isdisjoint(cells) for cells in rows) > len(filled)


def _as_file(rows: Any) -> TableFile | None:
    if isinstance(rows, str | os.PathLike):
        return TableFile(rows)
    return rows if isinstance(rows, TableFile) else None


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

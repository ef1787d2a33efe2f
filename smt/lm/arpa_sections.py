"""An ARPA file cut at its headings, into runs of lines that kernels can read.

Making a string of each line would take longer than parsing it, and only one thread can. So the
usual file is passed on as the bytes that it is.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Bytes
from smt.base.errors import InputError
from smt.text.lines import MAX_LINE_LENGTH, Text, name_of, read_batches, read_blocks, read_head

_USUAL_START = re.compile(rb"\s*\\data\\\r?\n")
_KENLM_BINARY = b"mmap lm "
_LONGEST_LINE = 4 * MAX_LINE_LENGTH  # In bytes.


class Run(NamedTuple):
    """Neighbouring lines in UTF-8, each ending in LF."""

    text: Bytes
    first: int  # The first line's number.
    size: int  # In lines.


class Sections:
    """Hands out the lines between one heading and the next."""

    def __init__(self, text: Text, encoding: str) -> None:
        self._name, self._waiting = name_of(text), bytearray()
        self._blocks = self._whole_lines(text, encoding)
        self.number = 0  # Of the latest line read.
        self.heading: str | None = None  # The one that ended the latest section, if any did.

    def runs(self) -> Iterator[Run]:
        """The next section."""
        self.heading = None
        while self.heading is None and (block := self._waiting or self._next_block()):
            start, end = _first_heading(block)
            text, self._waiting = np.frombuffer(block, np.uint8)[:start], block[end:]
            run = Run(text, self.number + 1, int(np.count_nonzero(text == ord("\n"))))
            self.number += run.size + (start < end)
            self.heading = block[start:end].decode(errors="replace").strip() or None
            yield run

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        """The next section's lines that are not blank, and their numbers."""
        for run in self.runs():
            lines = map(str.strip, run.text.tobytes().decode(errors="replace").split("\n"))
            yield from ((number, line) for number, line in enumerate(lines, run.first) if line)

    def expect(self, heading: str) -> None:
        if self.heading is None:
            raise self.error(self.number, f"the file is cut short: it ends before {heading}")
        if self.heading != heading:
            raise self.error(self.number, f"expected {heading}")

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self._name}, line {line}: {cause}")

    def _next_block(self) -> bytearray:
        try:
            return next(self._blocks, bytearray())
        except InputError as error:
            if isinstance(error.__cause__, EOFError):  # From a decompressor.
                raise self.error(self.number + 1, "the file is cut short") from error
            raise

    def _whole_lines(self, text: Text, encoding: str) -> Iterator[bytearray]:
        is_file = isinstance(text, str | os.PathLike) and Path(text).is_file()
        if is_file and encoding == "utf-8" and _USUAL_START.match(read_head(self._name)):
            yield from self._undecoded()
        else:
            for lines in read_batches(text, encoding):
                yield bytearray("\n".join([*lines, ""]), "utf-8", "replace")

    def _undecoded(self) -> Iterator[bytearray]:
        lines = bytearray()
        for block in read_blocks(self._name):
            lines += block
            if end := lines.rfind(b"\n") + 1:
                rest = lines[end:]
                del lines[end:]
                yield lines
                lines = rest
            elif len(lines) > _LONGEST_LINE:
                cause = f"longer than the limit of {MAX_LINE_LENGTH:,} characters"
                raise self.error(self.number + 1, cause)
        if lines:
            yield lines + b"\n"


def is_kenlm_binary(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with path.open("rb") as file:
        return file.read(len(_KENLM_BINARY)) == _KENLM_BINARY


def _first_heading(lines: bytearray) -> tuple[int, int]:
    """Where the first line that opens with a backslash starts and ends, or else the end twice."""
    end = 0
    while (at := lines.find(b"\\", end)) >= 0:
        start, end = lines.rfind(b"\n", 0, at) + 1, lines.index(b"\n", at) + 1
        if not lines[start:at].strip(b" \t"):
            return start, end
    return len(lines), len(lines)

"""A corpus's lines as they were typed, in little memory."""

import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, overload

import numpy as np

from smt.base.arrays import Array
from smt.base.work import work_folder, writing_in

_MOST_IN_MEMORY = 16 << 20  # In bytes.


class Lines:
    """Lines packed into blocks of bytes, as a large corpus is too big to keep as strings.

    Past a size the blocks go to the work folder, so any number of lines takes the same memory.
    """

    def __init__(self, batches: Iterable[list[str]] = ()) -> None:
        self.size = 0  # In bytes.
        self._blocks: list[bytes | _Spooled] = []
        self._starts = [0]
        self._spool: Spool | None = None
        for batch in batches:
            self.extend(batch)

    def extend(self, lines: list[str]) -> None:
        if not lines:
            return
        block = "\n".join(lines).encode(errors="replace")
        self.size += len(block) + 1
        if block and self.size > _MOST_IN_MEMORY:
            self._spool = self._spool or Spool()
            self._blocks.append(self._spool.add(block))
        else:
            self._blocks.append(block)
        self._starts.append(len(self) + len(lines))

    def append(self, other: Lines) -> None:
        self._starts += [len(self) + start for start in other._starts[1:]]
        self._blocks += other._blocks
        self.size += other.size

    def move_to(self, spool: Spool) -> None:
        """Keep even the first blocks in a file, which many short texts may share."""
        self._blocks = [spool.add(b) if b and isinstance(b, bytes) else b for b in self._blocks]

    def batches(self) -> Iterator[list[str]]:
        return map(_unpacked, self._blocks)

    def take(self, rows: Array) -> Lines:
        """The lines with these indices, which must rise."""
        by_block = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        return Lines(
            list(map(_unpacked(block).__getitem__, (own - start).tolist()))
            for block, start, own in zip(self._blocks, self._starts, by_block, strict=False)
            if len(own)
        )

    def without_blanks_after(self, keep: int) -> Lines:
        """The first `keep` lines if the rest are blank, and otherwise all of them."""
        if keep == len(self) or any(map(str.strip, islice(self, keep, None))):
            return self
        starts = zip(self.batches(), self._starts, strict=False)
        return Lines(batch[: max(keep - start, 0)] for batch, start in starts)

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(self.take(np.arange(*index.indices(len(self)))))
        index = range(len(self))[index]
        block = bisect_right(self._starts, index) - 1
        return _unpacked(self._blocks[block])[index - self._starts[block]]


class Spool:
    """A file with no name, which goes with its last block however the process ends."""

    def __init__(self) -> None:
        wanted = work_folder()  # If it is yet to be made, its parent is on the same disk.
        self._folder = next(path for path in (wanted, *wanted.parents) if path.is_dir())
        with writing_in(self._folder):
            self.file = tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def add(self, block: bytes) -> _Spooled:
        start, rest = self.file.tell(), memoryview(block)
        with writing_in(self._folder):
            while rest:
                rest = rest[self.file.write(rest) :]
        return _Spooled(self, start, len(block))


class _Spooled(NamedTuple):
    spool: Spool
    start: int
    size: int

    def __bytes__(self) -> bytes:
        """Mapped rather than read, as threads would move each other's place in the file."""
        return np.memmap(self.spool.file, np.uint8, "r", self.start, self.size).tobytes()


def _unpacked(block: bytes | _Spooled) -> list[str]:
    return bytes(block).decode().split("\n")

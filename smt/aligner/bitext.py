"""Reading sentence pairs from two files, or from one with `source ||| target` on each line."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, Self

from smt.base.errors import InputError
from smt.text.lines import Text, name_of, read_batches

SEPARATOR = "|||"

_SEPARATOR_ALONE = re.compile(r"(?<!\S)\|\|\|(?!\S)")


class Lines:
    """Lines packed into a few blocks of bytes, as a large corpus is too big to keep as strings."""

    def __init__(self, batches: Iterable[list[str]] = ()) -> None:
        self._blocks: list[bytes] = []
        self._starts = [0]
        for batch in batches:
            self.extend(batch)

    def extend(self, lines: list[str]) -> None:
        if lines:
            self._blocks.append("\n".join(lines).encode(errors="replace"))
            self._starts.append(len(self) + len(lines))

    def batches(self) -> Iterator[list[str]]:
        return map(_unpacked, self._blocks)

    def without_blanks_after(self, keep: int) -> "Lines":
        """The first `keep` lines if the rest are blank, and otherwise all of them."""
        if keep == len(self) or any(map(str.strip, islice(self, keep, None))):
            return self
        starts = zip(self.batches(), self._starts, strict=False)
        return Lines(batch[: max(keep - start, 0)] for batch, start in starts)

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self.batches())

    def __getitem__(self, index: int) -> str:
        index = range(len(self))[index]
        block = bisect_right(self._starts, index) - 1
        return _unpacked(self._blocks[block])[index - self._starts[block]]


class Bitext(NamedTuple):
    """Two sides with the same number of lines."""

    source: Lines
    target: Lines

    @classmethod
    def read(cls, source: Text, target: Text | None = None, encoding: str = "utf-8") -> Self:
        """With no `target`, `source` holds both sides."""
        if target is None:
            return cls._read_joined(source, encoding)
        left, right = Lines(read_batches(source, encoding)), Lines(read_batches(target, encoding))
        shorter = min(len(left), len(right))
        sides = left.without_blanks_after(shorter), right.without_blanks_after(shorter)
        if len(sides[0]) != len(sides[1]):
            raise InputError(
                f"each pair needs a line on both sides, but {name_of(source, 'the source')} has "
                f"{len(left):,} lines and {name_of(target, 'the target')} has {len(right):,}"
            )
        return cls(*sides)

    @classmethod
    def _read_joined(cls, text: Text, encoding: str) -> Self:
        sides, name = cls(Lines(), Lines()), name_of(text)
        for batch in read_batches(text, encoding):
            numbered = enumerate(batch, len(sides.source) + 1)
            pairs = [_split(line, name, number) for number, line in numbered]
            sides.source.extend([pair[0].strip() for pair in pairs])
            sides.target.extend([pair[1].strip() for pair in pairs])
        return sides


def join_sides(source: str, target: str) -> str:
    """A pair as one line, which must read back as the same pair."""
    if _SEPARATOR_ALONE.search(f"{source} {target}"):
        raise InputError(f"the text holds {SEPARATOR}, so its sides must be written as two files")
    return f"{source} {SEPARATOR} {target}"


def _unpacked(block: bytes) -> list[str]:
    return block.decode().split("\n")


def _split(line: str, name: str, number: int) -> list[str]:
    if len(parts := line.split(SEPARATOR)) == 2 or len(parts := _SEPARATOR_ALONE.split(line)) == 2:
        return parts
    if not line.strip():
        return ["", ""]
    cause = "has more than one" if SEPARATOR in line else "has no"
    raise InputError(
        f"{name}, line {number}: {cause} {SEPARATOR}; write each line as source {SEPARATOR} "
        "target, or give the two sides as two files"
    )

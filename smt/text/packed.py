"""A corpus's lines as they were typed, in little memory."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice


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

    def append(self, other: "Lines") -> None:
        self._starts += [len(self) + start for start in other._starts[1:]]
        self._blocks += other._blocks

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


def _unpacked(block: bytes) -> list[str]:
    return block.decode().split("\n")

"""Word links for many sentence pairs, as flat arrays."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt.align.grid import Grids
from smt.base.arrays import Flags, Floats, Ids, Offsets, offsets_of, row_of_each
from smt.base.jit import kernel
from smt.base.ragged import copy_ranges


class Links(NamedTuple):
    """Pair k has links offsets[k]:offsets[k + 1], in order of source and then target index."""

    offsets: Offsets
    source: Ids
    target: Ids
    confidence: Floats

    @classmethod
    def of(cls, pairs: Iterable[Iterable[tuple[int, int]]]) -> Links:
        lists = [sorted(set(links)) for links in pairs]
        flat = np.array([link for links in lists for link in links], np.int32).reshape(-1, 2)
        source, target = flat.T.copy()
        return cls(offsets_of(list(map(len, lists))), source, target, np.ones(len(flat), "f4"))

    @classmethod
    def join(cls, parts: Iterable[Links]) -> Links:
        offsets, *columns = zip(*parts, strict=True)
        sizes = np.concatenate([np.diff(part) for part in offsets])
        return cls(offsets_of(sizes), *map(np.concatenate, columns))

    def as_lists(self) -> list[list[tuple[int, int]]]:
        flat = list(zip(self.source.tolist(), self.target.tolist(), strict=True))
        return [flat[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, pairs: Offsets) -> Links:
        """The links of the pairs with these indices."""
        starts = self.offsets[pairs]
        columns, offsets = copy_ranges(self[1:], starts, self.offsets[pairs + 1] - starts)
        return Links(offsets, *columns)

    def between(self, first: int, last: int) -> Links:
        """The links of pairs first..last - 1, sharing our arrays."""
        offsets = self.offsets[first : last + 1]
        own = slice(offsets[0], offsets[-1])
        return Links(offsets - offsets[0], self.source[own], self.target[own], self.confidence[own])

    def where(self, keep: Flags) -> Links:
        offsets = offsets_of(keep)[self.offsets]
        return Links(offsets, self.source[keep], self.target[keep], self.confidence[keep])

    def swapped(self) -> Links:
        order = np.lexsort((self.target, row_of_each(self.offsets)))
        return Links(self.offsets, self.target[order], self.source[order], self.confidence[order])


@kernel
def best_of_each_row(grids: Grids, cells: Floats) -> Links:
    """Link each row to its likeliest column, unless that is column 0, which is NULL."""
    offsets, room = np.zeros(len(grids.offsets), np.int64), len(grids.rows.ids)
    source, target = np.empty(room, np.int32), np.empty(room, np.int32)
    confidence, size = np.empty(room, np.float32), 0
    for pair in range(len(offsets) - 1):
        width = grids.columns.offsets[pair + 1] - grids.columns.offsets[pair]
        for row, start in enumerate(range(grids.offsets[pair], grids.offsets[pair + 1], width)):
            best = 0
            for column in range(1, width):
                best = column if cells[start + column] > cells[start + best] else best
            source[size], target[size], confidence[size] = row, best - 1, cells[start + best]
            size += best > 0
        offsets[pair + 1] = size
    return Links(offsets, source[:size], target[:size], confidence[:size])

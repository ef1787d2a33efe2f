"""Copying rows of large ragged arrays. Indices for them all at once would outweigh the values."""

from collections.abc import Sequence

import numpy as np

from smt.base.arrays import Array, Offsets, even_cuts, offsets_of, ranges

BLOCK = 1 << 18


def copy_ranges(
    columns: Sequence[Array], starts: Array, lengths: Array
) -> tuple[list[Array], Offsets]:
    """The given ranges of each column end to end, and the offsets of those ranges."""
    if lengths.sum() <= BLOCK:
        indices, offsets = ranges(starts, lengths)
        return [column[indices] for column in columns], offsets
    offsets = offsets_of(lengths)
    copies = [np.empty(offsets[-1], column.dtype) for column in columns]
    for first, last in even_cuts(offsets, BLOCK):
        indices, _ = ranges(starts[first:last], lengths[first:last])
        for copy, column in zip(copies, columns, strict=True):
            copy[offsets[first] : offsets[last]] = column[indices]
    return copies, offsets

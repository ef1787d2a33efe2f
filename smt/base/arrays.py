"""Array types, and ragged arrays: rows of unequal length stored as values plus offsets.

Row k of a ragged array is `values[offsets[k]:offsets[k + 1]]`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Array = NDArray[Any]


def offsets_of(lengths: ArrayLike) -> Offsets:
    """[2, 0, 3] -> [0, 2, 2, 5]"""
    lengths = np.asarray(lengths, np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def row_of_each(offsets: Offsets) -> Ids:
    """[0, 2, 2, 5] -> [0, 0, 2, 2, 2]"""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def place_in_row(offsets: Offsets) -> Offsets:
    """[0, 2, 2, 5] -> [0, 1, 0, 1, 2]"""
    return np.arange(offsets[0], offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))


def ranges(starts: Array, lengths: Array) -> tuple[Offsets, Offsets]:
    """Every index in each range, as a ragged array: [7, 3], [2, 1] -> [7, 8, 3], [0, 2, 3]"""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]), offsets


def take_rows(offsets: Offsets, rows: Array) -> tuple[Offsets, Offsets]:
    """Where the values of the given rows lie, and the offsets of those rows once gathered."""
    starts = offsets[rows].astype(np.int64)
    return ranges(starts, offsets[rows + 1].astype(np.int64) - starts)


def even_cuts(offsets: Offsets, size: int) -> list[tuple[int, int]]:
    """Cut the rows into runs (first, last + 1) that hold about `size` values each."""
    inner = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    cuts = sorted({0, *inner.tolist(), len(offsets) - 1})
    return [(cuts[k], cuts[k + 1]) for k in range(len(cuts) - 1)]


def best_in_groups(groups: Array, scores: Array, most: int) -> Offsets:
    """The indices of each group's `most` highest scores, by group and then best first."""
    order = np.lexsort((-scores, groups))
    return order[place_in_row(offsets_of(np.bincount(groups))) < most]


def narrowed(values: Array) -> Array:
    """Integers that are not negative, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))

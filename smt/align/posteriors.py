"""What any aligner believes about a shard of sentence pairs, cell by cell."""

from typing import NamedTuple

import numpy as np

from smt.align.grid import Grids
from smt.align.links import Links
from smt.base.arrays import Doubles, Floats
from smt.base.jit import kernel

THRESHOLD = 0.45  # The confidence that makes a link by default.


class Posteriors(NamedTuple):
    """Rows are source words and columns are target words. What is left of 1 is NULL's."""

    grids: Grids
    forward: Floats  # Each target word picks a source word, so a column sums to at most 1.
    backward: Floats  # Each source word picks a target word.
    confidence: Floats  # The two combined.
    scores: Doubles  # For each pair, in nats a word: higher is more like a translation.


@kernel
def links_above(grids: Grids, cells: Floats, threshold: float) -> Links:
    size = 0
    for cell in range(grids.offsets[-1]):
        size += cells[cell] > threshold
    offsets, confidence = np.zeros(len(grids.offsets), np.int64), np.empty(size, np.float32)
    source, target = np.empty(size, np.int32), np.empty(size, np.int32)
    size = 0
    for pair in range(len(offsets) - 1):
        width = grids.columns.offsets[pair + 1] - grids.columns.offsets[pair]
        for k, value in enumerate(cells[grids.offsets[pair] : grids.offsets[pair + 1]]):
            if value > threshold:
                source[size], target[size], confidence[size] = k // width, k % width, min(value, 1)
                size += 1
        offsets[pair + 1] = size
    return Links(offsets, source, target, confidence)

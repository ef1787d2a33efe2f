"""Counting sort."""

import numpy as np

from smt.base.arrays import Ids, Offsets
from smt.base.jit import kernel


@kernel
def group_by(keys: Ids, groups: int) -> tuple[Ids, Offsets]:
    """For each key from 0 to `groups` - 1, the indices at which it occurs, as a ragged array."""
    offsets = np.zeros(groups + 2, np.int64)
    for key in keys:
        offsets[key + 2] += 1
    for key in range(groups):
        offsets[key + 2] += offsets[key + 1]
    indices = np.empty(len(keys), np.int32)
    for index, key in enumerate(keys):
        indices[offsets[key + 1]] = index
        offsets[key + 1] += 1
    return indices, offsets[:-1]

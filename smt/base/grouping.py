"""Bringing equal keys together."""

import numpy as np

from smt.base.arrays import Array, Ids, Offsets
from smt.base.bits import home_slot, mix, next_slot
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


@kernel
def number_keys(keys: Array) -> tuple[Ids, Ids]:
    """Number uint64 keys from 0 by first appearance. Also returns where each first appears."""
    table = np.zeros(len(keys) + len(keys) // 2 + 1, np.int32)  # One more than a key's number.
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    known, distinct = np.empty(len(keys), np.uint64), 0
    for index, key in enumerate(keys):
        slot = home_slot(mix(0, key), len(table))
        while table[slot] and known[table[slot] - 1] != key:
            slot = next_slot(slot, len(table))
        if not table[slot]:
            known[distinct], firsts[distinct] = key, index
            table[slot] = distinct = distinct + 1
        numbers[index] = table[slot] - 1
    return numbers, firsts[:distinct]

"""Which phrases stand a chance of being met again.

Most long phrase pairs are seen once, and most of those will never match new text. One that might
is a phrase whose two halves, all but its last word and all but its first, both recur.
"""

import numpy as np

from smt.base.arrays import Array, Bytes, Flags
from smt.base.grouping import number_keys
from smt.base.parallel import run_all
from smt.text.corpus import Sentences

_PARTITION_WORDS = 1 << 19
_MOST_PARTITIONS = 256


def recurring_lengths(sentences: Sentences, longest: int) -> Bytes:
    """For each position, the length of the longest phrase from there that occurs twice or more."""
    ids, partitions = (
        sentences.ids,
        min(len(sentences.ids) // _PARTITION_WORDS + 1, _MOST_PARTITIONS),
    )
    lengths, is_start = np.zeros(len(ids) + 1, np.uint8), np.zeros(len(ids) + 1, np.bool_)
    is_start[sentences.offsets] = True
    # Equal phrases have the same first word, so that word chooses their partition.
    homes = (np.arange(ids.max() + 1) % partitions).astype(np.uint8)[ids]

    def measure(partition: int) -> None:
        starts = np.flatnonzero(homes == partition)
        numbers = np.zeros(len(starts), np.int32)
        for length in range(1, longest + 1):
            keys = numbers.astype(np.int64) << 32 | ids[starts + length - 1]
            numbers, _ = number_keys(keys.view(np.uint64))
            recurs = np.bincount(numbers)[numbers] > 1
            lengths[starts[recurs]] = length
            goes_on = recurs & ~is_start[starts + length]
            starts, numbers = starts[goes_on], numbers[goes_on]

    run_all(measure, range(partitions))
    return lengths


def may_recur(recurring: Bytes, starts: Array, lengths: Array) -> Flags:
    return (lengths <= 2) | (np.minimum(recurring[starts], recurring[starts + 1]) >= lengths - 1)

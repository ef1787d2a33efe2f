"""Which phrases stand a chance of being met again.

Most long phrase pairs are seen once, and most of those will never match new text. One that might
is a phrase whose two halves, all but its last word and all but its first, both recur.
"""

import numpy as np

from smt.base.arrays import Array, Bytes, Flags, place_in_row
from smt.base.grouping import number_keys
from smt.text.corpus import Sentences


def recurring_lengths(sentences: Sentences, longest: int) -> Bytes:
    """For each position, the length of the longest phrase from there that occurs twice or more."""
    room = np.repeat(sentences.lengths, sentences.lengths) - place_in_row(sentences.offsets)
    lengths = np.zeros(len(room) + 1, np.uint8)
    starts, numbers = np.arange(len(room)), np.zeros(len(room), np.int32)
    for length in range(1, longest + 1):
        keys = numbers.astype(np.int64) << 32 | sentences.ids[starts + length - 1]
        numbers, _ = number_keys(keys.view(np.uint64))
        recurs = np.bincount(numbers)[numbers] > 1
        lengths[starts[recurs]] = length
        goes_on = recurs & (room[starts] > length)
        starts, numbers = starts[goes_on], numbers[goes_on]
    return lengths


def may_recur(recurring: Bytes, starts: Array, lengths: Array) -> Flags:
    return (lengths <= 2) | (np.minimum(recurring[starts], recurring[starts + 1]) >= lengths - 1)

"""Kernels that split UTF-8 bytes into words and number the distinct ones.

A word is a span of a byte buffer. A hash table holds, for each distinct word, the index of its
span, or EMPTY; it is open-addressed and probed linearly.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Bytes, Ids, Offsets
from smt.base.bits import hash_bytes, home_slot, next_slot
from smt.base.jit import kernel, step

EMPTY = -1

_NEWLINE = 10


class Spans(NamedTuple):
    """Word k is `buffer[starts[k]:ends[k]]`."""

    buffer: Bytes
    starts: Offsets
    ends: Offsets


@kernel
def split_words(buffer: Bytes) -> tuple[Offsets, Offsets, Offsets]:
    """Split LF-terminated lines exactly as `str.split` does: word starts, ends, line offsets."""
    starts = np.empty(len(buffer) // 2 + 1, np.int64)
    ends = np.empty(len(buffer) // 2 + 1, np.int64)
    line_offsets = np.empty(len(buffer) + 1, np.int64)
    line_offsets[0] = words = lines = start = at = 0
    while at < len(buffer):
        width = _space_width(buffer, at)
        if width == 0:
            at += 1
            continue
        starts[words], ends[words] = start, at
        words += at > start
        if buffer[at] == _NEWLINE:
            lines += 1
            line_offsets[lines] = words
        start = at = at + width
    return starts[:words], ends[:words], line_offsets[: lines + 1]


@kernel
def number_words(words: Spans) -> tuple[Ids, Offsets]:
    """Number the words in order of first appearance. Also returns where each first appears."""
    table = _empty_table(len(words.starts))
    ids = np.empty(len(words.starts), np.int32)
    firsts = np.empty(len(words.starts), np.int64)
    distinct = 0
    for k in range(len(ids)):
        slot = _probe(table, words, words, k)
        if table[slot] == EMPTY:
            table[slot], ids[k], firsts[distinct] = k, distinct, k
            distinct += 1
        else:
            ids[k] = ids[table[slot]]
    return ids, firsts[:distinct]


@kernel
def index_words(words: Spans, first: int) -> Ids:
    """A hash table of distinct words, leaving out those before `first`."""
    table = _empty_table(len(words.starts))
    for k in range(first, len(words.starts)):
        table[_probe(table, words, words, k)] = k
    return table


@kernel
def find_words(table: Ids, known: Spans, words: Spans, missing: int) -> Ids:
    """The index in `known` of each word, or `missing`."""
    ids = np.empty(len(words.starts), np.int32)
    for k in range(len(ids)):
        slot = _probe(table, known, words, k)
        ids[k] = table[slot] if slot >= 0 and table[slot] != EMPTY else missing
    return ids


@kernel
def _empty_table(words: int) -> Ids:
    table = np.empty(2 * words + 1, np.int32)
    for slot in range(len(table)):
        table[slot] = EMPTY
    return table


@step
def _probe(table: Ids, known: Spans, words: Spans, k: int) -> int:
    """The slot that holds word k or would hold it; -1 only if the table is damaged."""
    slot = home_slot(hash_bytes(words.buffer, words.starts[k], words.ends[k]), len(table))
    for _ in range(len(table)):
        entry = table[slot]
        if entry == EMPTY or (0 <= entry < len(known.starts) and _same(known, entry, words, k)):
            return slot
        slot = next_slot(slot, len(table))
    return -1


@step
def _same(left: Spans, i: int, right: Spans, j: int) -> bool:
    one = left.buffer[left.starts[i] : left.ends[i]]
    other = right.buffer[right.starts[j] : right.ends[j]]
    if len(one) != len(other):
        return False
    at = 0
    while at < len(one) and one[at] == other[at]:
        at += 1
    return at == len(one)


@step
def _space_width(buffer: Bytes, at: int) -> int:
    """The length in bytes of the white-space character here, or 0."""
    lead = buffer[at]
    if lead <= 32:
        return 1 if lead >= 28 or 9 <= lead <= 13 else 0
    if lead == 0xC2:
        return 2 if buffer[at + 1] == 0x85 or buffer[at + 1] == 0xA0 else 0
    if not 0xE1 <= lead <= 0xE3:
        return 0
    code = (lead & 0xF) << 12 | (buffer[at + 1] & 0x3F) << 6 | buffer[at + 2] & 0x3F
    is_space = 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
    return 3 if is_space else 0

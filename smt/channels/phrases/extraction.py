"""Phrase extraction (Koehn, Och and Marcu 2003).

Two spans form a pair if some link joins them and no link leaves either. Each occurrence is one
fixed record that points into the corpus; a 64-bit hash stands for each phrase's words.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.align.links import Links
from smt.base.arrays import Array, Ids, row_of_each
from smt.base.bits import hash_ids
from smt.base.jit import kernel, step
from smt.options import BACKWARD, FORWARD, MONOTONE, SWAP
from smt.text.corpus import Sentences

OCCURRENCE = np.dtype(
    [
        ("observed_key", "u8"),
        ("hidden_key", "u8"),
        ("observed_start", "i4"),
        ("hidden_start", "i4"),
        ("observed_length", "u1"),
        ("hidden_length", "u1"),
        ("entered", "u1"),  # Its orientation to what comes before it in the hidden sentence.
        ("left", "u1"),  # And that of what comes after it.
    ]
)
UNLINKED = -1


class LinkedSide(NamedTuple):
    """One side of a corpus. `low` and `high` are each token's outermost partners, or UNLINKED."""

    sentences: Sentences
    low: Ids
    high: Ids


class LinkedText(NamedTuple):
    """Sentence pairs and their links, whose source is the observed side."""

    observed: Sentences
    hidden: Sentences
    links: Links

    def words(self, side: int) -> Ids:
        """The tokens of side 0, the observed one, or of side 1."""
        return (self.hidden if side else self.observed).ids

    def between(self, first: int, last: int) -> LinkedText:
        observed, hidden = self.observed.between(first, last), self.hidden.between(first, last)
        return LinkedText(observed, hidden, self.links.between(first, last))


def linked_sides(
    observed: Sentences, hidden: Sentences, x: Ids, t: Ids
) -> tuple[LinkedSide, LinkedSide]:
    """From the two ends of each link."""
    return (
        LinkedSide(observed, *outermost(x, t, len(observed.ids))),
        LinkedSide(hidden, *outermost(t, x, len(hidden.ids))),
    )


def link_positions(observed: Sentences, hidden: Sentences, links: Links) -> tuple[Ids, Ids]:
    """Each link's two ends, as positions among all the tokens of its side."""
    pair = row_of_each(links.offsets)
    x, t = observed.offsets[pair] + links.source, hidden.offsets[pair] + links.target
    return x.astype(np.int32), t.astype(np.int32)


@kernel
def extract(x: LinkedSide, t: LinkedSide, first: int, last: int, longest: int) -> Array:
    """Every occurrence in sentence pairs first..last - 1, of up to `longest` words a side."""
    offsets, size = t.sentences.offsets, 0
    found = np.empty(8 * (offsets[last] - offsets[first]), OCCURRENCE)
    for pair in range(first, last):
        for start in range(offsets[pair], offsets[pair + 1]):
            if size + longest**3 > len(found):
                smaller, found = found, np.empty(2 * size + longest**3, OCCURRENCE)
                for k in range(size):
                    found[k] = smaller[k]
            size = _extract_from(x, t, pair, start, longest, found, size)
    return found[:size]


@kernel
def outermost(own: Ids, partners: Ids, tokens: int) -> tuple[Ids, Ids]:
    low, high = np.full(tokens, UNLINKED, np.int32), np.full(tokens, UNLINKED, np.int32)
    for k in range(len(own)):
        low[own[k]] = partners[k] if low[own[k]] == UNLINKED else min(low[own[k]], partners[k])
        high[own[k]] = max(high[own[k]], partners[k])
    return low, high


@step
def _extract_from(
    x: LinkedSide, t: LinkedSide, pair: int, start: int, longest: int, found: Array, size: int
) -> int:
    """The pairs whose hidden phrase begins at `start`."""
    x_first, x_last = x.sentences.offsets[pair], x.sentences.offsets[pair + 1]
    low, high = x_last, UNLINKED
    for end in range(start + 1, min(start + longest, t.sentences.offsets[pair + 1]) + 1):
        if t.low[end - 1] != UNLINKED:
            low, high = min(low, t.low[end - 1]), max(high, t.high[end - 1])
        if high == UNLINKED or high - low >= longest or not _stays_within(x, low, high, start, end):
            continue
        # The observed phrase may take in unlinked words on either side.
        for x_start in range(low, max(x_first, high + 1 - longest) - 1, -1):
            if x_start < low and x.low[x_start] != UNLINKED:
                break
            for x_end in range(high + 1, min(x_last, x_start + longest) + 1):
                if x_end > high + 1 and x.low[x_end - 1] != UNLINKED:
                    break
                _record(x, t, x_start, x_end, start, end, found[size])
                _orient(x, t, pair, found[size])
                size += 1
    return size


@step
def _stays_within(x: LinkedSide, low: int, high: int, start: int, end: int) -> bool:
    for at in range(low, high + 1):
        if x.low[at] != UNLINKED and (x.low[at] < start or x.high[at] >= end):
            return False
    return True


@step
def _record(
    x: LinkedSide, t: LinkedSide, x_start: int, x_end: int, start: int, end: int, new: Any
) -> None:
    new.observed_key = hash_ids(x.sentences.ids[x_start:x_end])
    new.hidden_key = hash_ids(t.sentences.ids[start:end])
    new.observed_start, new.observed_length = x_start, x_end - x_start
    new.hidden_start, new.hidden_length = start, end - start


@step
def _orient(x: LinkedSide, t: LinkedSide, pair: int, new: Any) -> None:
    """By the partners of the nearest linked hidden word on each side, or the sentence's edge."""
    start, end = new.observed_start, new.observed_start + new.observed_length
    first, last = t.sentences.offsets[pair], t.sentences.offsets[pair + 1]
    before, after = new.hidden_start - 1, new.hidden_start + new.hidden_length
    while before >= first and t.low[before] == UNLINKED:
        before -= 1
    while after < last and t.low[after] == UNLINKED:
        after += 1
    edge = x.sentences.offsets[pair]
    low, high = (t.low[before], t.high[before] + 1) if before >= first else (edge, edge)
    new.entered = _turn(x, low, high, start, end)
    edge = x.sentences.offsets[pair + 1]
    low, high = (t.low[after], t.high[after] + 1) if after < last else (edge, edge)
    new.left = _turn(x, start, end, low, high)


@step
def _turn(x: LinkedSide, previous_start: int, previous_end: int, start: int, end: int) -> int:
    """The orientation of one observed span to the one before it. Unlinked words are no gap."""
    is_ahead = start >= previous_end
    gap, stop = (previous_end, start) if is_ahead else (end, previous_start)
    while gap < stop and x.low[gap] == UNLINKED:
        gap += 1
    if is_ahead:
        return MONOTONE if gap == stop else FORWARD
    return SWAP if gap == stop else BACKWARD

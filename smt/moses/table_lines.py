"""The lines of Moses's tables, as arrays:

    source ||| target ||| probabilities ||| links ||| anything      a phrase table
    source ||| target ||| probabilities                             a reordering table
    source ||| probabilities                                        one that ignores the target

A link i-j joins source word i to target word j. In the arrays, scores are natural logarithms.
"""

import math
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Floats, Offsets
from smt.base.bits import hash_bytes, mix
from smt.base.jit import kernel, step
from smt.lm.arpa_lines import is_blank
from smt.moses.functions import LOWEST_SCORE
from smt.options import LINKED_POSITIONS
from smt.text.decimals import read_number

FAULTS = (
    "",
    "expected {layout}",
    "expected {scores} scores, as moses.ini has that many weights for them",
    "a score must be a number that is not negative",
    "expected links such as 0-1, between words of the two phrases",
)

_FINE, _BAD_LAYOUT, _BAD_COUNT, _BAD_SCORE, _BAD_LINK = range(len(FAULTS))
_NEWLINE, _BAR, _HYPHEN, _ZERO = b"\n|-0"
_SEPARATOR = 3  # Bars.


class Phrases(NamedTuple):
    """Entry k has words offsets[k]:offsets[k + 1], which are spans of the text."""

    starts: Offsets
    ends: Offsets
    offsets: Offsets
    keys: Array  # A 64-bit hash of the entry up to the end of this phrase.


class Entries(NamedTuple):
    """One for each line that is not blank."""

    source: Phrases
    target: Phrases
    scores: Floats
    links: Array  # For each target word, as in `Options`.


@kernel
def parse_entries(
    text: Bytes, lines: int, scores: int, has_target: bool
) -> tuple[Entries, int, int]:
    """The entries on LF-terminated lines, an index of FAULTS, and the faulty line's index."""
    room = len(text) // 2 + 1
    source, target = _room_for(room, lines), _room_for(room, lines)
    entries = Entries(
        source, target, np.empty((lines, scores), np.float32), np.zeros(room, np.uint32)
    )
    count = at = 0
    for line in range(lines):
        at = _next_word(text, at)[0]
        if text[at] != _NEWLINE:
            at, fault = _read_entry(text, at, entries, count, has_target)
            if fault:
                return entries, fault, line
            count += 1
        while text[at] != _NEWLINE:
            at += 1
        at += 1
    links = entries.links[: target.offsets[count]].copy()
    filled = Entries(_first(source, count), _first(target, count), entries.scores[:count], links)
    return filled, _FINE, 0


@kernel
def _room_for(words: int, lines: int) -> Phrases:
    starts, ends = np.empty(words, np.int64), np.empty(words, np.int64)
    return Phrases(starts, ends, np.zeros(lines + 1, np.int64), np.zeros(lines, np.uint64))


@kernel
def _first(phrases: Phrases, count: int) -> Phrases:
    starts, ends, offsets, keys = phrases
    words = offsets[count]
    return Phrases(starts[:words], ends[:words], offsets[: count + 1], keys[:count])


@step
def _read_entry(
    text: Bytes, at: int, entries: Entries, k: int, has_target: bool
) -> tuple[int, int]:
    source, target = entries.source, entries.target
    at = _read_phrase(text, at, source, k, np.uint64(1))
    if text[at] == _NEWLINE or source.offsets[k] == source.offsets[k + 1]:
        return at, _BAD_LAYOUT
    target.keys[k] = source.keys[k]
    if has_target:
        at = _read_phrase(text, at + _SEPARATOR, target, k, mix(source.keys[k], 0))
        if text[at] == _NEWLINE:
            return at, _BAD_LAYOUT
    at, fault = _read_scores(text, at + _SEPARATOR, entries.scores[k])
    if fault or text[at] == _NEWLINE:
        return at, fault
    links = entries.links[target.offsets[k] : target.offsets[k + 1]]
    return _read_links(text, at + _SEPARATOR, links, source.offsets[k + 1] - source.offsets[k])


@step
def _read_phrase(text: Bytes, at: int, phrases: Phrases, k: int, key: np.uint64) -> int:
    word = phrases.offsets[k]
    start, at = _next_word(text, at)
    while start < at:
        phrases.starts[word], phrases.ends[word] = start, at
        key, word = mix(key, hash_bytes(text, start, at)), word + 1
        start, at = _next_word(text, at)
    phrases.offsets[k + 1], phrases.keys[k] = word, key
    return at


@step
def _read_scores(text: Bytes, at: int, scores: Floats) -> tuple[int, int]:
    for column in range(len(scores)):
        start, at = _next_word(text, at)
        value = read_number(text, start, at)
        if not 0 <= value < math.inf:
            return at, _BAD_SCORE if start < at else _BAD_COUNT
        scores[column] = max(math.log(value), LOWEST_SCORE) if value else LOWEST_SCORE
    start, at = _next_word(text, at)
    return at, _BAD_COUNT if start < at else _FINE


@step
def _read_links(text: Bytes, at: int, links: Array, source_length: int) -> tuple[int, int]:
    start, at = _next_word(text, at)
    while start < at:
        hyphen = start
        while hyphen < at and text[hyphen] != _HYPHEN:
            hyphen += 1
        i, j = _read_index(text, start, hyphen), _read_index(text, hyphen + 1, at)
        if not (0 <= i < source_length and 0 <= j < len(links)):
            return at, _BAD_LINK
        links[j] |= 1 << min(i, LINKED_POSITIONS - 1)
        start, at = _next_word(text, at)
    return at, _FINE


@step
def _read_index(text: Bytes, start: int, end: int) -> int:
    """A short run of digits, or else -1."""
    value = 0
    for at in range(start, end):
        if not _ZERO <= text[at] <= _ZERO + 9:
            return -1
        value = 10 * value + (text[at] - _ZERO)
    return value if 0 < end - start < 10 else -1


@step
def _next_word(text: Bytes, at: int) -> tuple[int, int]:
    """Where the next word starts and ends. At the end of a field it is empty."""
    while is_blank(text[at]):
        at += 1
    start = at
    while not (is_blank(text[at]) or _ends_field(text, at)):
        at += 1
    return start, at


@step
def _ends_field(text: Bytes, at: int) -> bool:
    if text[at] == _BAR:
        return text[at + 1] == _BAR and text[at + 2] == _BAR
    return text[at] == _NEWLINE

"""The entry lines of an ARPA file, to and from arrays:

log₁₀ P(w | h)   TAB   h w   [ TAB   log₁₀ γ(hw) ]

−99 stands for the logarithm of zero. In the arrays, logarithms are natural, and as in KenLM a
word that is read is known by its *key*, a 64-bit hash.
"""

import math
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Floats, Ids
from smt.base.bits import home_slot, mix, next_slot
from smt.base.jit import kernel, step
from smt.text.decimals import MAX_WIDTH, read_number, write_number
from smt.text.interning import Spans

LN_10 = math.log(10)
UNLISTED = -1
FAULTS = (
    "",
    "expected a log probability first, which is a number no greater than 0",
    "expected a {n}-gram after the probability",
    "expected a {n}-gram and then nothing but a back-off weight",
)

_FINE, _BAD_PROBABILITY, _TOO_FEW_WORDS, _BAD_BACKOFF = range(len(FAULTS))
_LOG_ZERO = -99.0
_ROUNDING = 1e-5
_LARGEST_BACKOFF = 1e9
_KEY_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _TAB, _NEWLINE, _RETURN = b" \t\n\r"


class Entries(NamedTuple):
    keys: Array  # (entries, n)
    last_words: Spans
    log_probabilities: Floats
    log_backoffs: Floats
    lines: Ids  # Counted from 0. Blank lines have no entry.


class Lexicon(NamedTuple):
    """A hash table from keys to ids."""

    keys: Array
    ids: Ids  # UNLISTED in an empty slot.


@kernel
def parse_entries(text: Bytes, lines: int, n: int) -> tuple[Entries, int]:
    """The n-grams on LF-terminated lines, and an index of FAULTS. A faulty entry is the last."""
    keys, numbers = np.empty((lines, n), np.uint64), np.empty(lines, np.int32)
    starts, ends = np.empty(lines, np.int64), np.empty(lines, np.int64)
    scores, backoffs = np.empty(lines, np.float32), np.empty(lines, np.float32)
    count, at, fault = 0, 0, _FINE
    for line in range(lines):
        start, at, _ = _next_field(text, at)
        if start < at:
            score = read_number(text, start, at)
            for k in range(n):
                start, at, keys[count, k] = _next_field(text, at)
            starts[count], ends[count], numbers[count] = start, at, line
            has_words = start < at
            start, at, _ = _next_field(text, at)
            backoff = read_number(text, start, at) if start < at else 0.0
            start, at, _ = _next_field(text, at)
            scores[count], backoffs[count] = _natural(min(score, 0.0)), _natural(backoff)
            count += 1
            fault = _fault(score, has_words, backoff, start < at)
            if fault:
                break
        at += 1
    words = Spans(text, starts[:count], ends[:count])
    return Entries(keys[:count], words, scores[:count], backoffs[:count], numbers[:count]), fault


@kernel
def index_keys(keys: Array, ids: Ids) -> Lexicon:
    size = 4 * len(keys) + 1
    lexicon = Lexicon(np.zeros(size, np.uint64), np.full(size, UNLISTED, np.int32))
    for k in range(len(keys)):
        slot = _slot_of(lexicon, keys[k])
        lexicon.keys[slot], lexicon.ids[slot] = keys[k], ids[k]
    return lexicon


@kernel
def find_keys(lexicon: Lexicon, keys: Array) -> Ids:
    ids = np.empty(len(keys), np.int32)
    for k in range(len(keys)):
        ids[k] = lexicon.ids[_slot_of(lexicon, keys[k])]
    return ids


@kernel
def format_entries(rows: Ids, scores: Floats, backoffs: Floats, spellings: Spans) -> Bytes:
    """The lines of some n-grams. A back-off weight of 0 is left out."""
    size = len(rows) * (2 * MAX_WIDTH + 2)
    for word in rows.ravel():
        size += 1 + spellings.ends[word] - spellings.starts[word]
    text, at = np.empty(size, np.uint8), 0
    for k in range(len(rows)):
        at = write_number(text, at, _decimal(min(scores[k], 0.0)))
        for column in range(rows.shape[1]):
            text[at] = _SPACE if column else _TAB
            at = _write_word(text, at + 1, spellings, rows[k, column])
        if backoffs[k] != 0:
            text[at] = _TAB
            at = write_number(text, at + 1, _decimal(backoffs[k]))
        text[at] = _NEWLINE
        at += 1
    return text[:at]


@step
def _slot_of(lexicon: Lexicon, key: np.uint64) -> int:
    slot = home_slot(mix(0, key), len(lexicon.keys))
    while lexicon.keys[slot] != key and lexicon.ids[slot] != UNLISTED:
        slot = next_slot(slot, len(lexicon.keys))
    return slot


@step
def _next_field(text: Bytes, at: int) -> tuple[int, int, np.uint64]:
    """Where the next field starts and ends, and its key. At the end of the line it is empty."""
    while is_blank(text[at]):
        at += 1
    start, key = at, _KEY_FACTOR
    while text[at] > _SPACE or not (text[at] == _NEWLINE or is_blank(text[at])):
        key = (key ^ (key >> np.uint64(32)) ^ np.uint64(text[at])) * _KEY_FACTOR
        at += 1
    return start, at, key


@step
def is_blank(byte: int) -> bool:
    return byte in (_SPACE, _TAB, _RETURN)


@step
def _fault(score: float, has_words: bool, backoff: float, has_more: bool) -> int:
    if not score <= _ROUNDING:
        return _BAD_PROBABILITY
    if not has_words:
        return _TOO_FEW_WORDS
    return _FINE if backoff < _LARGEST_BACKOFF and not has_more else _BAD_BACKOFF


@step
def _write_word(text: Bytes, at: int, spellings: Spans, word: int) -> int:
    for byte in spellings.buffer[spellings.starts[word] : spellings.ends[word]]:
        text[at] = byte
        at += 1
    return at


@step
def _natural(decimal: float) -> float:
    return -math.inf if decimal == _LOG_ZERO else decimal * LN_10


@step
def _decimal(natural: float) -> float:
    return natural / LN_10 if natural > -math.inf else _LOG_ZERO

"""Walking the automaton: many sentences side by side, or one with little ado.

Each step of a sentence waits for the last, and a large model is far from the cache. So a batch is
cut into *lanes*, which take a step each in turn while their next arcs are being fetched.
"""

from typing import Any

import numpy as np

from smt.base.arrays import Array, Bytes, Doubles, Floats, Ids, Offsets, even_cuts
from smt.base.bits import prefetch
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.lm.automaton import ROOT, advance, find_arc, home_of, start_state, table_size
from smt.text.corpus import Sentences
from smt.text.interning import Spans, find_words, split_words
from smt.text.vocabulary import END, START, UNKNOWN

TERMINATOR = 0xFF  # Ends each word for `walk` and `trace`. UTF-8 never uses this byte.
PIECE = 1 << 16  # Words for a thread at a time.

_LANES = 32


def score_sentences(
    arcs: Array, sentences: Sentences, start: bool = True, end: bool = True
) -> Doubles:
    """log P of each sentence, on all threads. `start` and `end` say which marks it has."""

    def score(cut: tuple[int, int]) -> Doubles:
        piece = sentences.between(*cut)
        return _add_up(score_tokens(arcs, piece, start)[1], piece.offsets, end)

    return np.concatenate([np.empty(0), *run_all(score, even_cuts(sentences.offsets, PIECE))])


@kernel
def score_tokens(arcs: Array, sentences: Sentences, start: bool) -> tuple[Ids, Floats]:
    """The words of each sentence followed by its end mark, and log P of each of these tokens."""
    tokens, cuts = _lanes(sentences)
    scores = np.empty(len(tokens), np.float32)
    opening = start_state(arcs) if start else ROOT
    places, limits, states = cuts[:-1].copy(), cuts[1:], np.full(_LANES, opening, np.int32)
    is_busy = True
    while is_busy:
        is_busy = False
        for lane in range(_LANES):
            if places[lane] < limits[lane]:
                _fetch_arc(arcs, states[lane], tokens[places[lane]])
        for lane in range(_LANES):
            at = places[lane]
            if at < limits[lane]:
                scores[at], state = advance(arcs, states[lane], tokens[at])
                states[lane] = opening if tokens[at] == END else state
                prefetch(arcs, states[lane])
                places[lane], is_busy = at + 1, True
    return tokens, scores


@kernel
def walk(
    arcs: Array, spellings: Bytes, offsets: Offsets, table: Ids, text: Any, state: int, end: bool
) -> tuple[float, int]:
    """Read some words from a state: their total log P, and the last state.

    The vocabulary comes as bare arrays, since passing a tuple would cost more than the work.
    """
    words, total = _ids_in(text, spellings, offsets, table), 0.0
    for k in range(len(words) + end):
        score, state = advance(arcs, state, words[k] if k < len(words) else END)
        total += float(np.float32(score))  # Rounded as in a batch.
    return total, state


@kernel
def trace(
    arcs: Array, spellings: Bytes, offsets: Offsets, table: Ids, text: Any, order: int, start: bool
) -> tuple[Ids, Floats, Ids]:
    """The words' ids; and for each word and the end, log P and the length of the n-gram used."""
    words = _ids_in(text, spellings, offsets, table)
    scores, lengths = np.empty(len(words) + 1, np.float32), np.ones(len(words) + 1, np.int32)
    states = np.full(order, ROOT, np.int32)  # After the last 0, 1, 2 … tokens alone.
    if start:
        _shift(arcs, states, START)
    for k in range(len(scores)):
        token = words[k] if k < len(words) else END
        scores[k] = advance(arcs, states[-1], token)[0]
        for n in range(1, order):
            is_own = states[n] != states[n - 1] and ROOT < states[n] < len(arcs)
            if is_own and find_arc(arcs, states[n], token):
                lengths[k] = n + 1
        _shift(arcs, states, token)
    return words, scores, lengths


@step
def _shift(arcs: Array, states: Ids, token: int) -> None:
    for n in range(len(states) - 1, 0, -1):
        states[n] = advance(arcs, states[n - 1], token)[1]


@kernel
def _lanes(sentences: Sentences) -> tuple[Ids, Offsets]:
    """The tokens, and where to cut them between sentences into lanes of about one length."""
    count = len(sentences.offsets) - 1
    tokens = np.empty(len(sentences.ids) + count, np.int32)
    cuts = np.full(_LANES + 1, len(tokens), np.int64)
    lane = 0
    for k in range(count):
        first, last = sentences.offsets[k], sentences.offsets[k + 1]
        if (first + k) * _LANES >= lane * len(tokens):
            cuts[lane] = first + k
            lane += 1
        for at in range(first, last):
            tokens[at + k] = sentences.ids[at]
        tokens[last + k] = END
    return tokens, cuts


@step
def _fetch_arc(arcs: Array, state: int, word: int) -> None:
    """Ask for where the word would be, and for the state to try if it is not there."""
    if ROOT < state < len(arcs):
        prefetch(arcs, state + 1 + home_of(word, table_size(arcs, state)))
        prefetch(arcs, arcs[state].target)


@kernel
def _add_up(scores: Floats, offsets: Offsets, end: bool) -> Doubles:
    totals = np.zeros(len(offsets) - 1)
    for k in range(len(totals)):
        for at in range(offsets[k] + k, offsets[k + 1] + k + end):
            totals[k] += scores[at]
    return totals


@kernel
def _ids_in(text: Any, spellings: Bytes, offsets: Offsets, table: Ids) -> Ids:
    """`text` is the bytes of a line with its LF, or of any words, each with its TERMINATOR."""
    known = Spans(spellings, offsets[:-1], offsets[1:])
    return find_words(table, known, _split(np.frombuffer(text, np.uint8)), UNKNOWN)


@kernel
def _split(text: Bytes) -> Spans:
    if len(text) and text[-1] != TERMINATOR:
        starts, ends, _ = split_words(text)
        return Spans(text, starts, ends)
    starts, ends = np.zeros(len(text) + 1, np.int64), np.empty(len(text), np.int64)
    count = 0
    for at in range(len(text)):
        if text[at] == TERMINATOR:
            ends[count], starts[count + 1] = at, at + 1
            count += 1
    return Spans(text, starts[:count], ends[:count])

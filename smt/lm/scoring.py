"""Walking the automaton: many sentences side by side, or one with little ado.

Each step of a sentence waits for the last, and a large model is far from the cache. So a batch is
cut into *lanes*, which take a step each in turn while their next arcs are being fetched.
"""

import numpy as np

from smt.base.arrays import Array, Bytes, Doubles, Floats, Ids, Offsets, even_cuts
from smt.base.bits import prefetch
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.lm.automaton import ROOT, advance, find_arc, home_of, start_state, table_size
from smt.text.corpus import Sentences
from smt.text.interning import Spans, find_words
from smt.text.vocabulary import END, START, UNKNOWN

TERMINATOR = 0xFF  # Ends each word for `walk`. UTF-8 never uses this byte.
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
    arcs: Array, spellings: Bytes, offsets: Offsets, table: Ids, text: Bytes, state: int, end: bool
) -> tuple[float, int, Ids, Floats]:
    """Read words from a state: their total log P, the last state, and each one's id and log P.

    The vocabulary comes as bare arrays, since passing a tuple would cost more than the work.
    """
    words = find_words(table, Spans(spellings, offsets[:-1], offsets[1:]), _split(text), UNKNOWN)
    tokens, scores = np.empty(len(words) + end, np.int32), np.empty(len(words) + end, np.float32)
    total = 0.0
    for k in range(len(tokens)):
        tokens[k] = words[k] if k < len(words) else END
        scores[k], state = advance(arcs, state, tokens[k])
        total += scores[k]
    return total, state, tokens, scores


@kernel
def match_lengths(arcs: Array, tokens: Ids, order: int, start: bool) -> Ids:
    """For each token, the length of the longest n-gram of the model that ends with it."""
    states = np.full(order, ROOT, np.int32)  # After the last 0, 1, 2 … tokens alone.
    lengths = np.ones(len(tokens), np.int32)
    for k in range(-1 if start else 0, len(tokens)):
        for n in range(1, order if k >= 0 else 0):
            is_own = states[n] != states[n - 1] and ROOT < states[n] < len(arcs)
            if is_own and find_arc(arcs, states[n], tokens[k]):
                lengths[k] = n + 1
        for n in range(order - 1, 0, -1):
            states[n] = advance(arcs, states[n - 1], tokens[k] if k >= 0 else START)[1]
    return lengths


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
def _split(text: Bytes) -> Spans:
    starts, ends = np.zeros(len(text) + 1, np.int64), np.empty(len(text), np.int64)
    count = 0
    for at in range(len(text)):
        if text[at] == TERMINATOR:
            ends[count], starts[count + 1] = at, at + 1
            count += 1
    return Spans(text, starts[:count], ends[:count])

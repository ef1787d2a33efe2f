"""What comes next: the whole distribution after a state, and sentences drawn at random.

Both follow the state's back-off arcs down to the root. A word's probability is in the first
table on the way that has it, times the back-off weights passed.
"""

import math

import numpy as np

from smt.base.arrays import Array, Doubles, Floats, Ids
from smt.base.jit import kernel, step
from smt.lm.automaton import MAX_ORDER, ROOT, advance, table_size
from smt.text.vocabulary import END, FIRST_WORD

_NOTHING = -1


def likeliest(arcs: Array, state: int, words: int, k: int, ends: bool) -> tuple[Array, Doubles]:
    """The k likeliest of the known words (and the end mark, if `ends`), and their probabilities."""
    first = END if ends else FIRST_WORD
    scores = _distribution(arcs, state, words)[first:]
    floor = np.partition(scores, -k)[-k] if k < len(scores) else -np.inf
    found = np.flatnonzero((scores >= floor) & (scores > -np.inf))
    best = found[np.argsort(-scores[found], kind="stable")[:k]]
    return first + best, np.exp(scores[best], dtype=np.float64)


@kernel
def draw_sentence(arcs: Array, state: int, words: int, ends: bool, luck: Doubles) -> Ids:
    """Draw known words until the end mark. Each takes a row of two uniform numbers from `luck`."""
    drawn, seen = np.empty(len(luck), np.int32), np.zeros(words, np.int32)
    first = END if ends else FIRST_WORD
    for k in range(len(drawn)):
        word, mass = _scan(arcs, state, first, luck[k, 0], seen, 2 * k + 1)
        if word == _NOTHING:  # It fell on the unknown word. Now we know what the others add up to.
            word, mass = _scan(arcs, state, first, luck[k, 1] * mass, seen, 2 * k + 2)
        if word < FIRST_WORD:
            return drawn[:k]
        drawn[k], state = word, advance(arcs, state, word)[1]
    return drawn


@step
def _scan(
    arcs: Array, state: int, first: int, goal: float, seen: Ids, stamp: int
) -> tuple[int, float]:
    """The word at which the running sum of probabilities passes `goal`, and that sum."""
    mass, backoff = 0.0, 0.0
    for _ in range(MAX_ORDER):
        state = state if ROOT < state < len(arcs) else ROOT
        for at in range(state + 1, state + 1 + table_size(arcs, state)):
            word = arcs[at].label
            if first <= word < len(seen) and seen[word] != stamp:
                seen[word] = stamp
                mass += math.exp(backoff + arcs[at].weight)
                if mass > goal:
                    return word, mass
        if state == ROOT:
            break
        backoff, state = backoff + arcs[state].weight, arcs[state].target
    return _NOTHING, mass


@kernel
def _distribution(arcs: Array, state: int, words: int) -> Floats:
    """log P(word | state) for every word."""
    scores, backoff = np.full(words, np.nan, np.float32), 0.0
    for _ in range(MAX_ORDER):
        state = state if ROOT < state < len(arcs) else ROOT
        for at in range(state + 1, state + 1 + table_size(arcs, state)):
            word = arcs[at].label
            if 0 <= word < words and math.isnan(scores[word]):
                scores[word] = backoff + arcs[at].weight
        if state == ROOT:
            break
        backoff, state = backoff + arcs[state].weight, arcs[state].target
    return scores

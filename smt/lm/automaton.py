"""The one query structure for priors: a back-off automaton in a single array of arcs.

A state is a context, named by the index of its header. The header is the back-off arc, and the
state's own small hash table follows it, so that most look-ups touch one cache line:

    arcs[state]              label: table size   weight: log γ(h)       target: state of h′
    arcs[state + 1 + slot]   label: word         weight: log P(w | h)   target: state after hw

The root is the empty context, and its table is indexed by word. A context that nothing extends
has no state, so histories that no later word can tell apart share one.
"""

import numpy as np

from smt.base.arrays import Array
from smt.base.bits import home_slot, next_slot
from smt.base.jit import step
from smt.text.vocabulary import START, UNKNOWN

ARC = np.dtype([("label", "<i4"), ("weight", "<f4"), ("target", "<i4")])
ROOT = 0
MAX_ORDER = 64
VACANT = 2**31 - 1  # Above every word: labels rise along a probe sequence, so a miss stops early.

_SPREAD = np.uint64(0x9E3779B97F4A7C15)


@step
def advance(arcs: Array, state: int, word: int) -> tuple[float, int]:
    """log P(word | state) and the next state. It stays in bounds even if `arcs` is damaged."""
    if not 0 <= word < min(arcs[ROOT].label, len(arcs) - 1):
        word = UNKNOWN
    score = 0.0
    for _ in range(MAX_ORDER):
        if not ROOT < state < len(arcs):
            break
        found = find_arc(arcs, state, word)
        if found:
            return score + arcs[found].weight, arcs[found].target
        score += arcs[state].weight
        state = arcs[state].target
    return score + arcs[1 + word].weight, arcs[1 + word].target


@step
def find_arc(arcs: Array, state: int, word: int) -> int:
    """The index of a word's arc in the table of a state other than the root, or 0."""
    capacity = table_size(arcs, state)
    slot = home_of(word, capacity)
    for _ in range(capacity):
        label = arcs[state + 1 + slot].label
        if label == word:
            return state + 1 + slot
        if label > word:
            break
        slot = next_slot(slot, capacity)
    return 0


@step
def table_size(arcs: Array, state: int) -> int:
    return min(arcs[state].label, len(arcs) - state - 1)


@step
def home_of(word: int, capacity: int) -> int:
    return home_slot(np.uint64(word) * _SPREAD, capacity)


@step
def start_state(arcs: Array) -> int:
    return arcs[1 + START].target

"""The one query structure for priors: a back-off automaton in a single array of arcs.

A state is a context, named by the index of its header. The header is the back-off arc, and the
state's own small hash table follows it, so that most look-ups touch one cache line:

    arcs[state]              label: table size   weight: log γ(h)       target: state of h′
    arcs[state + 1 + slot]   label: word         weight: log P(w | h)   target: state after hw

The root is the empty context, and its table is indexed by word. A context that nothing extends
has no state, so histories that no later word can tell apart share one.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Floats, Ids
from smt.base.bits import home_slot, next_slot
from smt.base.errors import InputError
from smt.base.jit import kernel, step
from smt.base.parallel import run_all
from smt.lm.counting import Ngrams
from smt.text.vocabulary import START, UNKNOWN

ARC = np.dtype([("label", "<i4"), ("weight", "<f4"), ("target", "<i4")])
ROOT = 0
MAX_ORDER = 64

_VACANT = 2**31 - 1  # Above every word: labels rise along a probe sequence, so a miss stops early.
_SCANNED = 4  # Tables up to this size are kept full.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_PIECE = 1 << 17


class Level(NamedTuple):
    """One order of a model: log P(w | h) for each n-gram, and log γ(h) for each context."""

    ngrams: Ngrams
    log_probabilities: Floats
    log_backoffs: Floats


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


def compile_automaton(levels: list[Level]) -> Array:
    """Lay a model out as arcs. Every n-gram's context and suffix must be in the order below.

    States lie in order of length. `levels` is emptied as the arcs fill, to keep memory down.
    """
    states = [np.array([ROOT], np.int32)]  # For each order from 0, the state after each n-gram.
    size = 1 + len(levels[0].ngrams.words)
    for below, level in pairwise(levels):
        placed, size = _place_states(level, below.ngrams.suffixes, states[-1], size)
        states.append(placed)
    if size >= _VACANT:
        raise InputError(f"a language model is limited to {_VACANT:,} arcs; use a lower order")
    arcs = np.empty(size, ARC)
    states.append(states[-1][levels[-1].ngrams.suffixes])
    while len(levels) > 1:
        level, targets = levels.pop(), states.pop()
        _write_level(arcs, level, states[-1], states[-2][levels[-1].ngrams.suffixes], targets)
    _write_root(arcs, levels.pop().log_probabilities, states.pop())
    return arcs


def _write_root(arcs: Array, log_probabilities: Floats, targets: Ids) -> None:
    arcs[ROOT] = (len(targets), 0, ROOT)
    table = arcs[1 : 1 + len(targets)]
    table["label"], table["weight"], table["target"] = range(len(table)), log_probabilities, targets


def _write_level(arcs: Array, level: Level, states: Ids, backoffs: Ids, targets: Ids) -> None:
    firsts = range(0, len(states), _PIECE)
    run_all(lambda first: _write_states(arcs, level, states, backoffs, targets, first), firsts)


@kernel
def _place_states(level: Level, suffixes: Ids, states_below: Ids, size: int) -> tuple[Ids, int]:
    """Find room for each of a level's contexts. One that needs none takes its suffix's state."""
    states = np.empty(len(suffixes), np.int32)
    for context in range(len(states)):
        if _needs_state(level, context):
            states[context] = size
            size += 1 + _capacity(level.ngrams, context)
        else:
            states[context] = states_below[suffixes[context]]
    return states, size


@kernel
def _write_states(
    arcs: Array, level: Level, states: Ids, backoffs: Ids, targets: Ids, first: int
) -> None:
    ngrams = level.ngrams
    for context in range(first, min(first + _PIECE, len(states))):
        if not _needs_state(level, context):
            continue
        state, capacity = states[context], _capacity(ngrams, context)
        _set(arcs[state], capacity, level.log_backoffs[context], backoffs[context])
        table = arcs[state + 1 : state + 1 + capacity]
        for slot in range(capacity):
            _set(table[slot], _VACANT, 0.0, ROOT)
        for ngram in range(ngrams.offsets[context], ngrams.offsets[context + 1]):
            _insert(table, ngrams.words[ngram], level.log_probabilities[ngram], targets[ngram])


@step
def _insert(table: Array, word: int, weight: float, target: int) -> None:
    """Ordered hashing (Amble and Knuth 1974): the smaller label keeps a contested slot."""
    slot = home_of(word, len(table))
    while word != _VACANT:
        arc = table[slot]
        if arc.label > word:
            displaced = arc.label, arc.weight, arc.target
            _set(arc, word, weight, target)
            word, weight, target = displaced
        slot = next_slot(slot, len(table))


@step
def _needs_state(level: Level, context: int) -> bool:
    return _capacity(level.ngrams, context) > 0 or level.log_backoffs[context] != 0


@step
def _capacity(ngrams: Ngrams, context: int) -> int:
    count = ngrams.offsets[context + 1] - ngrams.offsets[context]
    return count if count <= _SCANNED else count + count // 2


@step
def _set(arc: Any, label: int, weight: float, target: int) -> None:
    arc.label, arc.weight, arc.target = label, weight, target

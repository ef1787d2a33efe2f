"""The known words that a typed word may stand for: A* search through a trie of letters.

A state is a node of the trie and the number of typed letters explained. Its priority is the cost
of the edits so far plus that of the commonest word below the node, so words come out in the order
of P(typed | word) P(word), and most of the trie is never visited. Typed letters still to come that
no word below the node has are charged for in advance, at about the price of a common edit.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Ids, Offsets, offsets_of
from smt.base.jit import kernel, step
from smt.channels.edits import (
    FIRST_LETTER,
    INSERTION,
    LETTER_BITS,
    LONGEST_SIDE,
    OMISSION,
    SUBSTITUTION,
    WORD_END,
    Edits,
)
from smt.text.corpus import Sentences

LONGEST_WORD = 40  # In letters.

_NONE, _ROOT = -1, 0
_END = ord(WORD_END)
_LETTER_MASK = (1 << LETTER_BITS) - 1
_PLACES = LONGEST_WORD + 2  # A state is node * _PLACES + letters explained.
_STRAY_LETTER = 4.0
_MOST_STATES = 2000  # For one word, so that gibberish takes bounded time.


class Trie(NamedTuple):
    """Nodes in breadth-first order. Node k has children children[k]:children[k + 1]."""

    children: Offsets
    letters: Ids  # The code point on the way into each node.
    words: Ids  # The word that a leaf spells.
    rarity: Doubles  # The least cost of any word below each node.
    below: Array  # uint64: bit c % 64 is set if code point c occurs below the node.


class Limits(NamedTuple):
    most: int  # Candidates for each word.
    margin: float  # How far one may trail the best, in nats.


class Candidates(NamedTuple):
    typed: Ids  # Which of the typed words each is for.
    words: Ids
    costs: Doubles  # Of the edits alone.


def build_trie(words: Sequence[str], ids: Ids, costs: Doubles) -> Trie:
    """A trie of the words, each with its id and -log P(word)."""
    rarity: dict[str, float] = {}
    for k in np.argsort(costs, kind="stable").tolist():
        path, cost = words[k] + WORD_END, float(costs[k])
        for length in range(len(path) + 1):
            rarity.setdefault(path[:length], cost)
    paths = sorted(rarity, key=lambda path: (len(path), path))
    node_of = {path: node for node, path in enumerate(paths)}
    parents = np.array([node_of[path[:-1]] for path in paths[1:]], np.int64)
    children = 1 + offsets_of(np.bincount(parents, minlength=len(paths)))
    leaves = np.full(len(paths), _NONE, np.int32)
    leaves[[node_of[word + WORD_END] for word in words]] = ids
    letters = np.array([0, *(ord(path[-1]) for path in paths[1:])], np.int32)
    rarities = np.array([rarity[path] for path in paths])
    return Trie(children, letters, leaves, rarities, _letters_below(children, letters))


@kernel
def _letters_below(children: Offsets, letters: Ids) -> Array:
    below = np.zeros(len(letters), np.uint64)
    for node in range(len(letters) - 1, -1, -1):
        for child in range(children[node], children[node + 1]):
            below[node] |= below[child] | _bit(letters[child])
    return below


@step
def _bit(letter: int) -> np.uint64:
    return np.uint64(1) << np.uint64(letter & 63)


def find_candidates(
    trie: Trie, edits: Edits, typed: Sequence[str], bounds: Doubles, limits: Limits
) -> Candidates:
    """For each typed word, the best other words whose edits and rarity cost less than its bound."""
    if any(len(word) > LONGEST_WORD for word in typed):
        raise ValueError(f"a word has more than {LONGEST_WORD} letters")
    text = "".join(word + WORD_END for word in typed)
    letters = np.frombuffer(bytearray(text, "utf-32-le"), "<i4")
    words = Sentences(letters, offsets_of([len(word) + 1 for word in typed]))
    return Candidates(*_search_all(trie, edits, words, bounds, limits))


@kernel
def _search_all(
    trie: Trie, edits: Edits, typed: Sentences, bounds: Doubles, limits: Limits
) -> tuple[Ids, Ids, Doubles]:
    room = limits.most * len(bounds)
    owners, words, costs = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    most_moves = len(edits.costs) + 2 * (trie.children[1:] - trie.children[:-1]).max() + 1
    moves = _Moves(np.empty(most_moves, np.int64), np.empty(most_moves), np.zeros(1, np.int64))
    size = 0
    for k in range(len(bounds)):
        letters = typed.ids[typed.offsets[k] : typed.offsets[k + 1]]
        count = _search(trie, edits, letters, bounds[k], limits, moves, words[size:], costs[size:])
        owners[size : size + count] = k
        size += count
    return owners[:size], words[:size], costs[:size]


class _Moves(NamedTuple):
    """The states one edit away from the current one, and what each edit costs."""

    states: Offsets
    costs: Doubles
    size: Offsets  # [1]


@kernel
def _search(
    trie: Trie,
    edits: Edits,
    typed: Ids,
    bound: float,
    limits: Limits,
    moves: _Moves,
    words: Ids,
    costs: Doubles,
) -> int:
    """Fill `words` and `costs`, best first. Returns how many there are."""
    rules = _rules_by_place(edits, typed)
    queue, seen, found = [(trie.rarity[_ROOT], 0.0, 0)], {_NONE}, 0
    while queue and found < limits.most and len(seen) < _MOST_STATES:
        priority, cost, state = heapq.heappop(queue)
        if priority > bound:
            break
        if state in seen:
            continue
        seen.add(state)
        node, place = divmod(state, _PLACES)
        if place < len(typed):
            _list_moves(trie, edits, rules, typed, node, place, bound - cost, moves)
            for k in range(moves.size[0]):
                total, after = cost + moves.costs[k], moves.states[k]
                outlook = total + _estimate(trie, typed, after)
                if outlook <= bound and after not in seen:
                    heapq.heappush(queue, (outlook, total, after))
        elif trie.words[node] != _NONE and cost > 0:
            words[found], costs[found] = trie.words[node], cost
            found, bound = found + 1, min(bound, priority + limits.margin)
    return found


@kernel
def _rules_by_place(edits: Edits, typed: Ids) -> Offsets:
    """[place, length]: the first rule that types those letters, and the one after the last."""
    rules = np.zeros((len(typed), LONGEST_SIDE + 1, 2), np.int64)
    for place in range(len(typed)):
        key = np.int64(0)
        for length in range(min(LONGEST_SIDE, len(typed) - place) + 1):
            if length:
                key |= np.int64(typed[place + length - 1]) << LETTER_BITS * (length - 1)
            rules[place, length, 0] = np.searchsorted(edits.typed, key)
            rules[place, length, 1] = np.searchsorted(edits.typed, key + 1)
    return rules


@step
def _estimate(trie: Trie, typed: Ids, state: int) -> float:
    """What finishing a word from this state is expected to cost."""
    node, strays = state // _PLACES, 0
    for place in range(state % _PLACES, len(typed)):
        strays += not trie.below[node] & _bit(typed[place])
    return trie.rarity[node] + _STRAY_LETTER * strays


@step
def _list_moves(
    trie: Trie,
    edits: Edits,
    rules: Offsets,
    typed: Ids,
    node: int,
    place: int,
    budget: float,
    moves: _Moves,
) -> None:
    moves.size[0] = 0
    letter, extra = typed[place], FIRST_LETTER if node == _ROOT and place == 0 else 0.0
    if letter != _END:
        _offer(trie, moves, budget, node, place + 1, INSERTION + extra)
    for child in range(trie.children[node], trie.children[node + 1]):
        if trie.letters[child] == letter:
            _offer(trie, moves, budget, child, place + 1, 0.0)
        elif trie.letters[child] != _END and letter != _END:
            _offer(trie, moves, budget, child, place + 1, SUBSTITUTION + extra)
        if trie.letters[child] != _END:
            _offer(trie, moves, budget, child, place, OMISSION + extra)
    for length in range(LONGEST_SIDE + 1):
        for rule in range(rules[place, length, 0], rules[place, length, 1]):
            cost, meant = edits.costs[rule], edits.meant[rule]
            if cost + trie.rarity[node] > budget:
                break
            after = _descend(trie, node, meant)
            if after != _NONE:
                cost += extra if length == 0 or meant & _LETTER_MASK != letter else 0.0
                _offer(trie, moves, budget, after, place + length, cost)


@step
def _offer(trie: Trie, moves: _Moves, budget: float, node: int, place: int, cost: float) -> None:
    if cost + trie.rarity[node] <= budget:
        moves.states[moves.size[0]], moves.costs[moves.size[0]] = node * _PLACES + place, cost
        moves.size[0] += 1


@step
def _descend(trie: Trie, node: int, packed: int) -> int:
    """The node that some packed letters lead to, if any."""
    while packed:
        letter, child, last = packed & _LETTER_MASK, trie.children[node], trie.children[node + 1]
        while child < last and trie.letters[child] < letter:
            child += 1
        if child == last or trie.letters[child] != letter:
            return _NONE
        node, packed = child, packed >> LETTER_BITS
    return node

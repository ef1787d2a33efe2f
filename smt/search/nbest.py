"""The n best distinct outputs, read backwards from the recombined hypotheses.

Taking a rival instead of the hypothesis that beat it loses a known amount, and nothing else
changes. So paths are followed in order of loss, each along best predecessors, queueing the rivals
that it passes. A path that reaches a hypothesis with the same words to its right as an earlier
path did can only repeat that one's outputs, and is dropped.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Ids, Offsets
from smt.base.bits import home_slot, mix, next_slot
from smt.base.jit import step
from smt.search.heap import entry, index_of, pop, push
from smt.search.stacks import NONE

# One step of a path: a hypothesis taken in the place of `winner`, and the path to its right.
LINK = np.dtype(
    [("loss", "f8"), ("words", "u8"), ("hypothesis", "i4"), ("winner", "i4"), ("right", "i8")]
)

# A small seed could cancel against a small word id, and then collide with a hypothesis's index.
_NO_WORDS = np.uint64(0x243F6A8885A308D3)


class Paths(NamedTuple):
    """Scratch space, and the result: path k starts at links[found[k]]."""

    links: Array
    queue: Offsets
    seen: Array  # uint64 keys; 0 is vacant
    found: Offsets


@step
def find_paths(hypotheses: Array, ranked: Array, hidden: Ids, goal: int, paths: Paths) -> int:
    """Fill `paths.found`. Returns how many paths there are, or NONE if the scratch is too small."""
    wants_rivals = len(paths.found) > 1
    for slot in range(len(paths.seen)):
        paths.seen[slot] = 0
    _write(paths.links[0], 0.0, _NO_WORDS, goal, goal, NONE)
    size, made, found = push(paths.queue, 0, entry(0.0, 0)), 1, 0
    while size and found < len(paths.found):
        at = index_of(paths.queue[0])
        size = pop(paths.queue, size)
        while True:
            link = paths.links[at]
            taken = hypotheses[link.hypothesis]
            if wants_rivals and link.hypothesis == link.winner:
                if not _is_new(paths.seen, mix(link.words, link.winner)):
                    break
                size, made = _queue_rivals(hypotheses, paths, at, size, made)
            if made >= len(paths.links):
                return NONE
            if taken.previous == NONE:
                paths.found[found] = at
                found += 1
                break
            words = link.words
            for token in range(ranked[taken.rank].last - 1, ranked[taken.rank].first - 1, -1):
                words = mix(words, hidden[token] + 1)
            _write(paths.links[made], link.loss, words, taken.previous, taken.previous, at)
            at, made = made, made + 1
    return found


@step
def _queue_rivals(
    hypotheses: Array, paths: Paths, at: int, size: int, made: int
) -> tuple[int, int]:
    link = paths.links[at]
    rival = hypotheses[link.winner].rival
    while rival != NONE and made < len(paths.links):
        loss = link.loss + hypotheses[link.winner].score - hypotheses[rival].score
        _write(paths.links[made], loss, link.words, rival, link.winner, link.right)
        size = push(paths.queue, size, entry(-loss, made))
        rival, made = hypotheses[rival].rival, made + 1
    return size, made


@step
def _is_new(seen: Array, key: np.uint64) -> bool:
    key |= np.uint64(1)
    slot = home_slot(key, len(seen))
    while seen[slot] != 0 and seen[slot] != key:
        slot = next_slot(slot, len(seen))
    is_new = seen[slot] == 0
    seen[slot] = key
    return is_new


@step
def _write(
    link: Any, loss: float, words: np.uint64, hypothesis: int, winner: int, right: int
) -> None:
    link.loss, link.words, link.right = loss, words, right
    link.hypothesis, link.winner = hypothesis, winner

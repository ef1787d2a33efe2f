"""One set of links from those of two directions (Och and Ney 2003; Koehn, Och and Marcu 2003).

Start from the links that both directions have. The others are candidates:

    grow-diag   add each that touches a chosen link, at a side or a corner, and that has a word
                with no link yet; repeat until nothing changes
    -final      then add each that has a word with no link yet, the forward direction's first
    -final-and  the same, but only if neither of its words has a link

The papers leave the order open. Candidates are visited by source and then target index, which
gives the same links as fast_align's `atools`.
"""

from typing import NamedTuple

import numpy as np

from smt.align.links import Links
from smt.base.arrays import Bytes, Flags
from smt.base.errors import InputError
from smt.base.jit import kernel, step

# Whether to grow, and how many words with no link a candidate needs in the final step.
_NEVER = 3
_RECIPES = {
    "intersection": (False, _NEVER),
    "union": (False, 0),
    "grow-diag": (True, _NEVER),
    "grow-diag-final": (True, 1),
    "grow-diag-final-and": (True, 2),
}
HEURISTICS = tuple(_RECIPES)

_FORWARD, _BACKWARD, _BOTH = 1, 2, 3


class _Choice(NamedTuple):
    """The links of either direction, and which of them have been chosen so far."""

    union: Links
    chosen: Flags
    source_is_free: Flags  # For the words of the pair in hand.
    target_is_free: Flags


def symmetrize(forward: Links, backward: Links, heuristic: str = "grow-diag-final-and") -> Links:
    """Both have the source index first. A link that both have keeps the forward confidence."""
    if heuristic not in _RECIPES:
        raise InputError(f"the heuristic must be one of {', '.join(HEURISTICS)}, not {heuristic}")
    if len(forward.offsets) != len(backward.offsets):
        counts = f"{len(forward.offsets) - 1:,} and {len(backward.offsets) - 1:,}"
        raise InputError(f"the two directions have links for {counts} pairs")
    union, owners = _merge(forward, backward)
    free = (np.ones(side.max(initial=0) + 1, np.bool_) for side in (union.source, union.target))
    choice = _Choice(union, np.zeros(len(owners), np.bool_), *free)
    _choose(choice, owners, *_RECIPES[heuristic])
    return union.where(choice.chosen)


@kernel
def _merge(forward: Links, backward: Links) -> tuple[Links, Bytes]:
    """The union, and which directions have each of its links."""
    room = len(forward.source) + len(backward.source)
    source, target = np.empty(room, np.int32), np.empty(room, np.int32)
    confidence, owners = np.empty(room, np.float32), np.empty(room, np.uint8)
    offsets = np.zeros(len(forward.offsets), np.int64)
    f = b = size = 0
    for pair in range(1, len(offsets)):
        while f < forward.offsets[pair] or b < backward.offsets[pair]:
            one, other = _rank(forward, f, pair), _rank(backward, b, pair)
            source[size], target[size] = divmod(min(one, other), 1 << 31)
            confidence[size] = forward.confidence[f] if one <= other else backward.confidence[b]
            owners[size] = _FORWARD * (one <= other) + _BACKWARD * (other <= one)
            f, b, size = f + (one <= other), b + (other <= one), size + 1
        offsets[pair] = size
    return Links(offsets, source[:size], target[:size], confidence[:size]), owners[:size]


@step
def _rank(links: Links, k: int, next_pair: int) -> int:
    """Where link k comes among its pair's; past them all once they have run out."""
    if k == links.offsets[next_pair]:
        return 1 << 62
    return np.int64(links.source[k]) << 31 | links.target[k]


@kernel
def _choose(c: _Choice, owners: Bytes, grows: bool, free_words: int) -> None:
    for pair in range(len(c.union.offsets) - 1):
        first, last = c.union.offsets[pair], c.union.offsets[pair + 1]
        for k in range(first, last):
            if owners[k] == _BOTH:
                _add(c, k)
        while grows and _grow(c, first, last):
            pass
        for direction in (_FORWARD, _BACKWARD):
            for k in range(first, last):
                if owners[k] == direction and _free_words(c, k) >= free_words:
                    _add(c, k)
        for k in range(first, last):
            c.source_is_free[c.union.source[k]] = c.target_is_free[c.union.target[k]] = True


@step
def _grow(c: _Choice, first: int, last: int) -> bool:
    """One sweep over a pair's candidates. Returns whether it added any."""
    has_grown = False
    for k in range(first, last):
        if _free_words(c, k) and (_touches(c, k, first - 1, -1) or _touches(c, k, last, 1)):
            _add(c, k)
            has_grown = True
    return has_grown


@step
def _touches(c: _Choice, k: int, stop: int, direction: int) -> bool:
    """Whether a chosen link lies next to link k, looking one way through the sorted links."""
    for other in range(k + direction, stop, direction):
        if abs(c.union.source[other] - c.union.source[k]) > 1:
            break
        if c.chosen[other] and abs(c.union.target[other] - c.union.target[k]) <= 1:
            return True
    return False


@step
def _free_words(c: _Choice, k: int) -> int:
    return int(c.source_is_free[c.union.source[k]]) + int(c.target_is_free[c.union.target[k]])


@step
def _add(c: _Choice, k: int) -> None:
    c.chosen[k] = True
    c.source_is_free[c.union.source[k]] = c.target_is_free[c.union.target[k]] = False

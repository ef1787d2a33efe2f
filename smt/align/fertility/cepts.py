"""One alignment of one pair, kept so that changing a link takes a few steps.

Observed words are j = 0..J − 1. Hidden words are i = 1..I, and 0 is NULL. The *cept* of i is the
observed words linked to it, in order; its size is the *fertility* of i.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Offsets
from smt.base.jit import kernel, step

NONE = -1


class Cepts(NamedTuple):
    links: Offsets  # [j]: the hidden word that it comes from
    fertility: Offsets  # [i]
    heads: Offsets  # [i]: the first word of its cept, or NONE
    following: Offsets  # [j]: the next word of the same cept, or NONE


@kernel
def cepts_of(links: Offsets, hidden: int) -> Cepts:
    fertility, heads = np.zeros(hidden + 1, np.int64), np.full(hidden + 1, NONE)
    cepts = Cepts(links, fertility, heads, np.full(len(links), NONE))
    for j in range(len(links) - 1, -1, -1):
        _join(cepts, j, links[j])
    return cepts


@step
def relink(cepts: Cepts, j: int, i: int) -> None:
    _leave(cepts, j)
    _join(cepts, j, i)


@step
def centre(cepts: Cepts, i: int) -> int:
    """The mean position of a cept, rounded up. For i = 0, the place before the first word."""
    if i == 0:
        return -1
    total, j = 0, cepts.heads[i]
    while j != NONE:
        total, j = total + j, cepts.following[j]
    return total if cepts.fertility[i] == 1 else -(-total // cepts.fertility[i])


@step
def fertile_before(cepts: Cepts, i: int) -> int:
    """The nearest hidden word before i that has a cept, or 0."""
    i -= 1
    while i > 0 and cepts.fertility[i] == 0:
        i -= 1
    return i


@step
def fertile_after(cepts: Cepts, i: int) -> int:
    """The nearest hidden word after i that has a cept, or else the last."""
    last = len(cepts.fertility) - 1
    i += 1
    while i < last and cepts.fertility[i] == 0:
        i += 1
    return min(i, last)


@step
def _leave(cepts: Cepts, j: int) -> None:
    i = cepts.links[j]
    _point(cepts, i, _word_before(cepts, i, j), cepts.following[j])
    cepts.fertility[i] -= 1


@step
def _join(cepts: Cepts, j: int, i: int) -> None:
    before = _word_before(cepts, i, j)
    cepts.following[j] = cepts.heads[i] if before == NONE else cepts.following[before]
    _point(cepts, i, before, j)
    cepts.links[j] = i
    cepts.fertility[i] += 1


@step
def _word_before(cepts: Cepts, i: int, j: int) -> int:
    before, word = NONE, cepts.heads[i]
    while NONE < word < j:
        before, word = word, cepts.following[word]
    return before


@step
def _point(cepts: Cepts, i: int, before: int, word: int) -> None:
    """Make `word` the one after `before` in the cept of i."""
    if before == NONE:
        cepts.heads[i] = word
    else:
        cepts.following[before] = word

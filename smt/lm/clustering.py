"""Word classes, by the exchange algorithm (Kneser and Ney 1993).

Under a bigram model of classes, a text's log likelihood is, but for a constant,

    Σ f(N(c, d)) − 2 Σ f(N(c)),  with f(n) = n log n

where N(c, d) counts class d after class c. Each word in turn moves to its best class.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Ids, Offsets
from smt.base.grouping import group_by, number_keys
from smt.base.jit import kernel, step

_PASSES = 3


class _Neighbours(NamedTuple):
    """On one side of word w are words[offsets[w]:offsets[w + 1]], each so many times."""

    offsets: Offsets
    words: Ids
    counts: Offsets


def cluster_words(text: Ids, words: int, size: int) -> Ids:
    """One of `size` classes for each word. The commonest words should have the lowest ids."""
    pairs = np.stack([text[:-1], text[1:]], axis=1)
    pairs = pairs.compress(text[:-1] != text[1:], axis=0)  # A repeat would move with its word.
    numbers, firsts = number_keys(pairs.view(np.uint64).ravel())
    pairs, counts = pairs[firsts], np.bincount(numbers)
    classes = np.arange(words, dtype=np.int32) % size
    joint = np.zeros((2, size, size), np.int64)  # N(c, d), and its transpose.
    np.add.at(joint[0], tuple(classes[pairs].T), counts)
    joint[1] = joint[0].T

    def neighbours(side: int) -> _Neighbours:
        order, offsets = group_by(pairs[:, 1 - side].copy(), words)
        return _Neighbours(offsets, pairs[order, side], counts[order])

    n = np.arange(2 * len(text) + 1.0)
    f, sides = n * np.log(np.maximum(n, 1)), (neighbours(0), neighbours(1))
    for _ in range(_PASSES):
        _exchange(sides, classes, joint, joint.sum(axis=(0, 1)), f)
    return classes


@kernel
def _exchange(
    sides: tuple[_Neighbours, _Neighbours], classes: Ids, joint: Offsets, sizes: Offsets, f: Doubles
) -> None:
    """`sizes` counts each occurrence twice, once for each of its neighbours."""
    beside, gains = np.empty((2, len(sizes)), np.int64), np.empty(len(sizes))
    for word in range(len(classes)):
        size = 0
        for side in range(2):
            size += _tally(sides[side], classes, word, beside[side])
        if size:
            _move(joint, beside, classes[word], -1)
            sizes[classes[word]] -= size
            classes[word] = _best_class(joint, sizes, beside, size, f, gains)
            _move(joint, beside, classes[word], 1)
            sizes[classes[word]] += size


@step
def _tally(side: _Neighbours, classes: Ids, word: int, counts: Offsets) -> int:
    """Count a word's neighbours by class, and return their total."""
    for c in range(len(counts)):
        counts[c] = 0
    total = 0
    for at in range(side.offsets[word], side.offsets[word + 1]):
        counts[classes[side.words[at]]] += side.counts[at]
        total += side.counts[at]
    return total


@step
def _move(joint: Offsets, beside: Offsets, own: int, sign: int) -> None:
    """Put a word into a class, or take it out."""
    for side in range(2):
        for other in range(beside.shape[1]):
            if beside[side, other]:
                joint[side, other, own] += sign * beside[side, other]
                joint[1 - side, own, other] += sign * beside[side, other]


@step
def _best_class(
    joint: Offsets, sizes: Offsets, beside: Offsets, size: int, f: Doubles, gains: Doubles
) -> int:
    for c in range(len(gains)):
        gains[c] = f[sizes[c]] - f[sizes[c] + size]
    for side in range(2):
        for other in range(len(gains)):
            count, known = np.uint64(beside[side, other]), joint[side, other]
            for c in range(len(gains) if count else 0):
                gains[c] += f[np.uint64(known[c]) + count] - f[np.uint64(known[c])]
    best = 0
    for c in range(len(gains)):
        best = c if gains[c] > gains[best] else best
    return best

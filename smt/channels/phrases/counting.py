"""From occurrences to distinct phrase pairs, with every count that their scores need.

Records are dealt into partitions by the hash of one side, so each partition holds all there is to
know about its phrases, fits in the cache and needs no other. First the hidden side decides, and
occurrences collapse into pairs; then the observed side does. Between the steps, records wait on
a shelf, so only the partitions in hand need be in memory.
"""

from typing import Any

import numpy as np

from smt.base.arrays import Array, Doubles, Ids, Offsets
from smt.base.bits import prefetch
from smt.base.grouping import number_keys
from smt.base.jit import kernel, step
from smt.options import ENTER, LEAVE, ORIENTATIONS

PAIR = np.dtype(
    [
        ("observed_key", "u8"),
        ("observed_start", "i4"),  # Of the occurrence with the best lexical weights.
        ("hidden_start", "i4"),
        ("observed_length", "u1"),
        ("hidden_length", "u1"),
        ("count", "i4"),
        ("hidden_count", "i4"),  # Of its hidden phrase, with any observed one.
        ("turns", "u2", (2 * ORIENTATIONS,)),  # Counts, halved when one would overflow.
    ]
)


_AHEAD = 16


def collapse(occurrences: Array, observed_sums: Doubles, hidden_sums: Doubles) -> Array:
    """The distinct pairs of a partition that holds every occurrence of its hidden phrases."""
    hidden_keys = np.ascontiguousarray(occurrences["hidden_key"])
    hidden, _ = number_keys(hidden_keys)
    pair, firsts = number_keys(occurrences["observed_key"] + np.uint64(3) * hidden_keys)
    pairs = _collapse(occurrences, pair, np.bincount(pair), observed_sums, hidden_sums)
    pairs["hidden_count"] = np.bincount(hidden)[hidden[firsts]]
    return pairs


@kernel
def _collapse(
    occurrences: Array, pair_of: Ids, counts: Offsets, observed_sums: Doubles, hidden_sums: Doubles
) -> Array:
    pairs, best = np.zeros(len(counts), PAIR), np.full(len(counts), -np.inf)
    for k in range(len(occurrences)):
        later = min(k + _AHEAD, len(occurrences) - 1)
        if counts[pair_of[later]] > 1:
            prefetch(observed_sums, occurrences[later].observed_start)
            prefetch(hidden_sums, occurrences[later].hidden_start)
        seen, pair = occurrences[k], pairs[pair_of[k]]
        pair.count += 1
        _count_turns(pair, seen)
        x, t, weight = seen.observed_start, seen.hidden_start, 0.0
        if counts[pair_of[k]] > 1:  # The sums are far from the cache, and most pairs have no rival.
            weight = observed_sums[x + seen.observed_length] - observed_sums[x]
            weight += hidden_sums[t + seen.hidden_length] - hidden_sums[t]
        if weight > best[pair_of[k]] + 1e-6:
            best[pair_of[k]] = weight
            pair.observed_key, pair.observed_start, pair.hidden_start = seen.observed_key, x, t
            pair.observed_length, pair.hidden_length = seen.observed_length, seen.hidden_length
    return pairs


@step
def _count_turns(pair: Any, seen: Any) -> None:
    if max(pair.turns[ENTER + seen.entered], pair.turns[LEAVE + seen.left]) == 0xFFFF:
        for column in range(2 * ORIENTATIONS):
            pair.turns[column] >>= 1
    pair.turns[ENTER + seen.entered] += 1
    pair.turns[LEAVE + seen.left] += 1

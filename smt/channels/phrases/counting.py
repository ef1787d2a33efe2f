"""From occurrences to distinct phrase pairs, with every count that their scores need.

Records are dealt into partitions by the hash of one side, so each partition holds all there is to
know about its phrases, fits in the cache and needs no other. First the hidden side decides, and
occurrences collapse into pairs; then the observed side does.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from smt.base.arrays import Array, Doubles, Ids
from smt.base.grouping import group_by, number_keys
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


def deal(batches: Iterable[list[Array]]) -> Iterator[Array]:
    """Join each batch's share of partition 0, then of partition 1, and so on, freeing them."""
    partitions = [list(shares) for shares in zip(*batches, strict=True)]
    while partitions:
        shares = partitions.pop(0)
        yield np.concatenate([_opaque(share) for share in shares]).view(shares[0].dtype)


def split(records: Array, field: str, partitions: int) -> list[Array]:
    """The records of each partition, in their order."""
    home = ((records[field] >> np.uint64(40)) % np.uint64(partitions)).astype(np.int32)
    order, offsets = group_by(home, partitions)
    return [records.take(rows) for rows in np.split(order, offsets[1:-1])]


def collapse(occurrences: Array, observed_sums: Doubles, hidden_sums: Doubles) -> Array:
    """The distinct pairs of a partition that holds every occurrence of its hidden phrases."""
    hidden_keys = np.ascontiguousarray(occurrences["hidden_key"])
    hidden, _ = number_keys(hidden_keys)
    pair, firsts = number_keys(occurrences["observed_key"] + np.uint64(3) * hidden_keys)
    pairs = _collapse(occurrences, pair, len(firsts), observed_sums, hidden_sums)
    pairs["hidden_count"] = np.bincount(hidden)[hidden[firsts]]
    return pairs


def _opaque(records: Array) -> Array:
    """NumPy joins records field by field, but plain bytes at the speed of memory."""
    return records.view(f"V{records.itemsize}")


@kernel
def _collapse(
    occurrences: Array, pair_of: Ids, size: int, observed_sums: Doubles, hidden_sums: Doubles
) -> Array:
    pairs, best = np.zeros(size, PAIR), np.full(size, -np.inf)
    for k in range(len(occurrences)):
        seen, pair = occurrences[k], pairs[pair_of[k]]
        pair.count += 1
        _count_turns(pair, seen)
        x, t = seen.observed_start, seen.hidden_start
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

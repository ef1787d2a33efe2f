"""Dealing records into partitions by a hash, so that equal keys meet in a piece that fits memory.

Each shard `split`s its records, `deal` turns the shards' shares into the partitions' shares, and
each partition is `joined`. Records keep their order, whether they waited in memory or in a file.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes
from smt.base.errors import SmtError
from smt.base.grouping import group_by
from smt.base.work import Shelf


class _Filed(NamedTuple):
    path: str
    start: int
    size: int


Share = Bytes | _Filed
"""One shard's records for one partition, as bytes: NumPy joins records only field by field."""


def split(records: Array, keys: Array, partitions: int, shelf: Shelf) -> list[Share]:
    """The records of each partition, by their 64-bit hashes."""
    home = ((keys >> np.uint64(40)) % np.uint64(partitions)).astype(np.int32)
    order, offsets = group_by(home, partitions)
    if not len(records) or shelf.has_room(
        records.nbytes
    ):  # Copied one by one, to be freed one by one.
        return [records.take(rows).view(np.uint8) for rows in np.split(order, offsets[1:-1])]
    path = str(shelf.write([records.take(order).view(np.uint8).data]))
    bounds = pairwise((offsets * records.itemsize).tolist())
    return [_Filed(path, start, end - start) for start, end in bounds]


def deal(shards: Iterable[list[Share]]) -> Iterator[list[Share]]:
    """Each shard's share of partition 0, then of partition 1, and so on, freeing them."""
    partitions = [list(shares) for shares in zip(*shards, strict=True)]
    return (partitions.pop(0) for _ in range(len(partitions)))


def joined(shares: list[Share], dtype: np.dtype[Any]) -> Array:
    whole, at = np.empty(sum(share.size for share in shares), np.uint8), 0
    for share in shares:
        _copy(share, whole[at : at + share.size])
        at += share.size
    return whole.view(dtype)


def files_of(shards: Iterable[list[Share]]) -> list[Path]:
    return [Path(shares[0].path) for shares in shards if isinstance(shares[0], _Filed)]


def _copy(share: Share, target: Bytes) -> None:
    if isinstance(share, _Filed):
        with open(share.path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much)
            file.seek(share.start)
            if file.readinto(target.data) != share.size:
                raise SmtError(f"{share.path} was cut short while the job was running")
    else:
        target[:] = share

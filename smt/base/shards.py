"""The map of every heavy stage: a function of one shard, on threads or on a cluster.

Shards depend on the data alone and results come back in order, so a reduce gives the same bytes
wherever the map ran. A shard's function may be run twice, or in another process: it changes
nothing that it is given, and returns all that it makes.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import batched, chain, islice, starmap
from typing import Any

from smt.base.errors import MissingExtraError
from smt.base.parallel import imap

_SHARD_LINES = 500
_client: ContextVar[Any] = ContextVar("cluster", default=None)


@contextlib.contextmanager
def use_cluster(cluster: Any) -> Iterator[None]:
    """Run the heavy stages of a `with` statement on Dask. None changes nothing.

    `cluster` is a `distributed.Client`, which is left open, or a scheduler's address.
    """
    with contextlib.ExitStack() as stack:
        if cluster is not None:
            try:
                from smt.base.cluster import connected
            except ImportError as error:
                raise MissingExtraError("a cluster", "cluster") from error
            stack.callback(_client.reset, _client.set(stack.enter_context(connected(cluster))))
        yield


def has_cluster() -> bool:
    return _client.get() is not None


def map_shards[Shard, Result](
    function: Callable[[Shard], Result], shards: Iterable[Shard]
) -> Iterator[Result]:
    """`imap`, or the same on the cluster if there is one. A lone shard is not worth sending."""
    if not has_cluster():
        return imap(function, shards)
    from smt.base.cluster import map_on_cluster

    shards = iter(shards)
    head = list(islice(shards, 2))
    if len(head) < 2:
        return map(function, head)
    return map_on_cluster(_client.get(), function, chain(head, shards))


def map_python[Shard, Result](
    function: Callable[[Shard], Result], shards: Iterable[Shard]
) -> Iterator[Result]:
    """`map_shards` for work that holds the GIL, which a cluster speeds up but threads do not."""
    return map_shards(function, shards) if has_cluster() else map(function, shards)


def map_lines[Result](
    answer: Callable[[int, list[str]], Iterable[Result]], batches: Iterable[list[str]]
) -> Iterator[Result]:
    """All of `answer(the first line's number, lines)` for each batch, which has threads of its own.

    On a cluster each answer is a shard's. Otherwise no line waits for the next batch.
    """
    if not has_cluster():
        return chain.from_iterable(starmap(answer, _numbered(batches)))
    lines = chain.from_iterable(batches)
    shards = _numbered(map(list, batched(lines, _SHARD_LINES, strict=False)))
    return chain.from_iterable(map_shards(lambda shard: list(answer(*shard)), shards))


def _numbered(batches: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for lines in batches:
        yield number, lines
        number += len(lines)

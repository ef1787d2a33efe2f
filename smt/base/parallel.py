"""Threads. Work is cut into pieces and the results come back in order, so that nothing a user
sees depends on how many threads there are."""

import contextlib
import functools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from itertools import chain, islice

from smt.base.errors import require_range

MAX_THREADS = 1024
_chosen: ContextVar[int | None] = ContextVar("threads", default=None)
_is_worker = ContextVar("is_worker", default=False)


def thread_count() -> int:
    """The number set by `use_threads`, or else the cores that this process may use."""
    return _chosen.get() or os.process_cpu_count() or 1


@contextlib.contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Run the body of a `with` statement on `count` threads. None changes nothing."""
    if count is not None:
        require_range("threads", count, 1, MAX_THREADS)
    token = _chosen.set(count or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def imap[Piece, Result](
    function: Callable[[Piece], Result], pieces: Iterable[Piece]
) -> Iterator[Result]:
    """`map` on threads, reading only a little ahead. Inside `function`, work is serial."""
    threads = thread_count()
    pieces = iter(pieces)
    head = list(islice(pieces, 2))
    if threads == 1 or len(head) < 2 or _is_worker.get():
        yield from map(function, chain(head, pieces))
        return
    pool = _pool(threads, os.getpid())
    pending: deque[Future[Result]] = deque()
    try:
        for piece in chain(head, pieces):
            pending.append(pool.submit(function, piece))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])


def run_all[Piece, Result](
    function: Callable[[Piece], Result], pieces: Iterable[Piece]
) -> list[Result]:
    """`imap`, run to its end."""
    return list(imap(function, pieces))


@functools.lru_cache(4)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Kept, as new threads take milliseconds to spread over the cores. A fork needs its own."""
    return ThreadPoolExecutor(threads, initializer=_is_worker.set, initargs=(True,))

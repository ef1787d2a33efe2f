"""Sharing threads between requests, so that a large one cannot starve the small ones.

Work is measured in characters. A small request is one turn in a lane of its own. A large one is
cut into turns in the other lane, which leaves a core free, and it queues again after each turn.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from smt.base.parallel import use_threads
from smt.serve.limits import MAX_LARGE_REQUESTS, MAX_SMALL_REQUESTS

Item = TypeVar("Item")
Result = TypeVar("Result")

TURN = 600  # Characters: a long sentence, or a few milliseconds.
_CHORE = 8_192  # Characters that the event loop may parse or join without being missed.
_OVERHEAD = 20  # What any item costs, however short.
_MOST_THREADS = 4  # In a lane. More would only wait for the GIL.


class _Lane:
    """Used only from the event loop's thread."""

    def __init__(self, threads: int, room: int) -> None:
        self.pool = ThreadPoolExecutor(min(threads, _MOST_THREADS))
        self._room = room

    @contextlib.contextmanager
    def place(self) -> Iterator[None]:
        if not self._room:
            raise HTTPException(429, "Slowdown: the server is busy", {"Retry-After": "1"})
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def turn(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self.pool, _alone, job, *arguments)


class Lanes:
    def __init__(self, threads: int) -> None:
        self._small = _Lane(threads, MAX_SMALL_REQUESTS)
        self._large = _Lane(max(threads - 1, 1), MAX_LARGE_REQUESTS)

    async def run(self, size: int, job: Callable[..., Result], *arguments: Any) -> Result:
        """A job that cannot be cut."""
        lane = self._small if size <= TURN else self._large
        with lane.place():
            return await lane.turn(job, *arguments)

    async def chore(self, size: int, job: Callable[..., Result], *arguments: Any) -> Result:
        """A job so light that, as a rule, handing it to a thread would cost more than doing it."""
        return job(*arguments) if size <= _CHORE else await self.run(size, job, *arguments)

    async def map(
        self,
        job: Callable[[Sequence[Item]], Sequence[Result]],
        items: Sequence[Item],
        size_of: Callable[[Item], int],
        is_abandoned: Callable[[], Awaitable[bool]],
    ) -> list[Result]:
        """A job on runs of items, which gives a result for each item."""
        sizes = [size_of(item) + _OVERHEAD for item in items]
        if sum(sizes) <= TURN:
            return list(await self.run(0, job, items))
        results: list[Result] = []
        with self._large.place():
            for turn in _turns(sizes):
                if await is_abandoned():
                    raise ClientDisconnect
                results += await self._large.turn(job, items[turn])
        return results


def _alone(job: Callable[..., Result], *arguments: Any) -> Result:
    """A job must not spread to the threads that other requests need."""
    with use_threads(1):
        return job(*arguments)


def _turns(sizes: list[int]) -> Iterator[slice]:
    first = total = 0
    for last, size in enumerate(sizes, 1):
        total += size
        if total >= TURN or last == len(sizes):
            yield slice(first, last)
            first, total = last, 0

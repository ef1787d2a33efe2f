"""Sharing threads between requests, so that a large one cannot starve the small ones.

Work is measured in characters. A small request is one turn in a lane of its own. A large one is
cut into turns in the other lane, which leaves a core free, and it queues again after each turn.
While the lane for small requests is empty, it borrows all but one of that lane's threads too.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from smt.base.parallel import use_threads
from smt.serve.limits import MAX_LARGE_REQUESTS, MAX_SMALL_REQUESTS

TURN = 600  # Characters: a long sentence. A few milliseconds, or 0.1 s with networks.
_CHORE = 8_192  # Characters that the event loop may parse or join without being missed.
_OVERHEAD = 20  # What any item costs, however short.
_MOST_THREADS = 4  # In a lane. More would only wait for the GIL.


class _Lane:
    """Used only from the event loop's thread."""

    def __init__(self, threads: int, room: int) -> None:
        self.threads = min(threads, _MOST_THREADS)
        self.pool = ThreadPoolExecutor(self.threads)
        self._room, self.taken = room, 0

    @contextlib.contextmanager
    def place(self) -> Iterator[None]:
        if self.taken == self._room:
            raise HTTPException(429, "Slowdown: the server is busy", {"Retry-After": "1"})
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    async def turn[Result](self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self.pool, _alone, job, *arguments)


class Lanes:
    def __init__(self, threads: int) -> None:
        self._small = _Lane(threads, MAX_SMALL_REQUESTS)
        self._large = _Lane(max(threads - 1, 1), MAX_LARGE_REQUESTS)

    async def run[Result](self, size: int, job: Callable[..., Result], *arguments: Any) -> Result:
        """A job that cannot be cut."""
        lane = self._small if size <= TURN else self._large
        with lane.place():
            return await lane.turn(job, *arguments)

    async def chore[Result](self, size: int, job: Callable[..., Result], *arguments: Any) -> Result:
        """A job so light that, as a rule, handing it to a thread would cost more than doing it."""
        return job(*arguments) if size <= _CHORE else await self.run(size, job, *arguments)

    async def map[Item, Result](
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
        turns = (partial(job, items[turn]) for turn in _turns(sizes))
        with self._large.place():
            for turn in turns:
                if await is_abandoned():
                    raise ClientDisconnect
                results += chain.from_iterable(await self._side_by_side(turn, turns))
        return results

    async def _side_by_side[Result](
        self, turn: Callable[[], Result], later: Iterator[Callable[[], Result]]
    ) -> list[Result]:
        """A large request's turn, and as many of its later ones as the other lane can spare."""
        if self._small.taken:
            return [await self._large.turn(turn)]
        with self._small.place():
            borrowed = map(self._small.turn, islice(later, self._small.threads - 1))
            return await asyncio.gather(self._large.turn(turn), *borrowed)


def _alone[Result](job: Callable[..., Result], *arguments: Any) -> Result:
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

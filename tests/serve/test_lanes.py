import asyncio
import threading

import pytest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from smt.serve.lanes import TURN, Lanes
from smt.serve.limits import MAX_LARGE_REQUESTS


async def never():
    return await asyncio.sleep(0, False)


def test_large_requests_hold_up_no_small_one_and_are_limited():
    released = threading.Event()

    async def scene():
        lanes = Lanes(1)
        large = [lanes.run(TURN + 1, released.wait) for _ in range(MAX_LARGE_REQUESTS)]
        waiting = asyncio.gather(*large)
        await asyncio.sleep(0)  # They take their places.
        try:
            assert await lanes.map(sorted, ["b", "a"], len, never) == ["a", "b"]
            with pytest.raises(HTTPException, match="429"):
                await lanes.run(TURN + 1, int)
        finally:
            released.set()
        await waiting
        assert await lanes.run(TURN + 1, int) == 0

    asyncio.run(scene())


def test_large_requests_take_turns():
    done = []

    def job(items):
        done.extend(items)
        return items

    async def scene():
        lanes = Lanes(2)
        requests = (lanes.map(job, items, lambda _: TURN, never) for items in ("abcd", "XY"))
        return await asyncio.gather(*requests)

    assert asyncio.run(scene()) == [list("abcd"), list("XY")]
    assert done.index("X") < done.index("d")


def test_a_large_request_borrows_an_idle_thread_and_leaves_one_free():
    both, released = threading.Barrier(3, timeout=30), threading.Event()

    def job(items):
        if items in "ab":
            both.wait()
            released.wait()
        return items

    async def scene():
        lanes = Lanes(2)
        first, second = (
            asyncio.create_task(lanes.map(job, items, lambda _: TURN, never))
            for items in ("abcde", "XY")
        )
        try:
            await asyncio.to_thread(both.wait)
            assert await asyncio.wait_for(lanes.run(0, int), 30) == 0
        finally:
            released.set()
        return await first, await second

    assert asyncio.run(scene()) == (list("abcde"), list("XY"))


def test_work_stops_when_the_client_has_gone():
    done = []

    async def has_gone():
        return len(done) == 2

    def job(items):
        done.extend(items)
        return items

    with pytest.raises(ClientDisconnect):
        asyncio.run(Lanes(1).map(job, "abcdef", lambda _: TURN, has_gone))
    assert done == ["a", "b"]

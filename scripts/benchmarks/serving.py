"""Serving: 16 clients on loopback, alone and beside clients that send what they should not.

Each of the 16 sends one sentence at a time, as fast as it is answered. They share the server's
cores. Each row takes a minute, or SMT_LOAD_SECONDS.
"""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import Bench, print_table, serving
from benchmarks.translation import DE_EN, RAW, Task
from smt.text.lines import read_lines

_CLIENTS = 16
_PATIENCE = 60  # Seconds that a request may outlast the run before it counts as an error.
_NUISANCE_PAUSE = 0.1
_OVERSIZED_BYTES = 5_000_000


class Exchange(NamedTuple):
    """A request, and the status and translation that it should get."""

    request: bytes
    status: int = 200
    translation: Any = None


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    differing: int = 0

    def milliseconds(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.seconds or [np.nan], percentile))


class Client(NamedTuple):
    script: Sequence[Exchange]
    tally: Tally
    pause: float = 0.0

    async def run(self, port: int, deadline: float) -> None:
        script = cycle(self.script)
        while time.perf_counter() < deadline:
            try:
                async with asyncio.timeout(deadline - time.perf_counter() + _PATIENCE):
                    await self._converse(port, script, deadline)
            except OSError, EOFError:
                self.tally.errors += 1
                await asyncio.sleep(_NUISANCE_PAUSE)

    async def _converse(self, port: int, script: Iterator[Exchange], deadline: float) -> None:
        """On one connection, for as long as the server keeps it open."""
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with contextlib.closing(writer):
            while (started := time.perf_counter()) < deadline:
                request, status, translation = next(script)
                writer.write(request)
                head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                body = await reader.readexactly(int(re.findall(r"content-length: (\d+)", head)[0]))
                self.tally.seconds.append(time.perf_counter() - started)
                if int(head.split()[1]) != status:
                    self.tally.errors += 1
                elif json.loads(body).get("translatedText") != translation:
                    self.tally.differing += 1
                await asyncio.sleep(self.pause)
                if "connection: close" in head:
                    return


def tokenised(bench: Bench) -> None:
    _measure(bench, DE_EN)


def raw(bench: Bench) -> None:
    _measure(bench, RAW[0])


def _measure(bench: Bench, task: Task) -> None:
    model, seconds = bench.work / "model", float(os.environ.get("SMT_LOAD_SECONDS", 60))
    tokens = ["--pretokenized"] if task.pretokenized else []
    dev = task.files(bench, "dev")
    bench.smt("train", *task.files(bench, "train"), "--dev", *dev, "-o", model, *tokens)
    print(f"{task.name}, `standard`, {_CLIENTS} clients, {seconds:g} s a row\n")
    _load(bench, model, task.files(bench, "test")[0], seconds)


def _load(bench: Bench, model: Path, source: Path, seconds: float) -> None:
    lines, answers = read_lines(source), bench.smt("decode", model, source).output.split("\n")[:-1]
    script = [Exchange(_post(_body(q)), 200, a) for q, a in zip(lines, answers, strict=True)]
    others = _other_clients(lines, answers)

    def row(name: str, beside: list[Client]) -> list[object]:
        tally, before = Tally(), _megabytes(pid)
        firsts = (k * len(script) // _CLIENTS for k in range(_CLIENTS))
        clients = [Client(script[first:] + script[:first], tally) for first in firsts]
        halfway = asyncio.run(_together(clients + beside, pid, port, seconds))
        figures = len(tally.seconds) / seconds, tally.milliseconds(50), tally.milliseconds(99)
        return [name, tally.errors, tally.differing, *figures, before, halfway, _megabytes(pid)]

    runs = {"Nobody": 0, "Oversized and malformed": 2, "Those and the largest legal": 3}
    header = ["Beside them", "errors", "answers unlike `smt decode`", "sentences a second"]
    header += ["median, ms", "99th percentile, ms", "MB at start", "halfway", "at end"]
    with serving(model) as (pid, port):
        print_table(header, (row(name, [*others.values()][:n]) for name, n in runs.items()))
    print_table(
        ["The other clients", "status", "requests", "other outcomes", "median, ms", "slowest, ms"],
        (
            [name, script[0].status, len(t.seconds), t.errors + t.differing, *times]
            for name, (script, t, _) in others.items()
            for times in [map(t.milliseconds, (50, 100))]
        ),
    )


def _other_clients(lines: list[str], answers: list[str]) -> dict[str, Client]:
    from smt.serve import limits

    sizes = accumulate(map(len, islice(cycle(lines), limits.MAX_LINES)), lambda a, b: a + b + 1)
    count = sum(size <= limits.MAX_CHARACTERS for size in sizes)
    text, translation = ("\n".join(islice(cycle(side), count)) for side in (lines, answers))
    oversized = [Exchange(_post(_body("a" * _OVERSIZED_BYTES)), 413)]
    broken = _body(lines[0])[:-9], b"[" * 5_000, b"\xff" * 900_000, _body([1] * 100_000)
    malformed = [Exchange(_post(body), 400) for body in broken]
    largest = [Exchange(_post(_body(text)), 200, translation)]
    return {
        "Oversized: 5 MB, 0.1 s apart": Client(oversized, Tally(), _NUISANCE_PAUSE),
        "Malformed: up to 0.9 MB, 0.1 s apart": Client(malformed, Tally(), _NUISANCE_PAUSE),
        f"Largest legal: {count:,} lines, with no pause": Client(largest, Tally()),
    }


async def _together(clients: list[Client], pid: int, port: int, seconds: float) -> float:
    """Run the clients, and return the server's memory halfway through."""
    deadline = time.perf_counter() + seconds
    running = asyncio.gather(*(client.run(port, deadline) for client in clients))
    await asyncio.sleep(seconds / 2)
    halfway = await asyncio.to_thread(_megabytes, pid)
    await running
    return halfway


def _body(q: object) -> bytes:
    return json.dumps({"q": q, "source": "de", "target": "en"}).encode()


def _post(body: bytes) -> bytes:
    head = b"POST /translate HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return head + b"Content-Length: %d\r\n\r\n" % len(body) + body


def _megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


PARTS = [tokenised, raw]

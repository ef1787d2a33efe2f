"""Every command, its Python call and its HTTP route, on a tiny and a large input, beside its peer.

Commands and peers are whole processes. Python calls and requests go to a process that is already
running. Moses's training takes minutes, and is compared in the `moses` area.
"""

import contextlib
import json
import shlex
import shutil
import tempfile
import urllib.request
from pathlib import Path

from benchmarks.everything import inputs
from benchmarks.everything.jobs import JOBS, Job, Request
from benchmarks.harness import Bench, Run, print_table, seconds_for, serving
from smt.text.lines import read_lines

_HEADER = ["", "command, s", "MB", "Python, s", "HTTP, s", "peer", "its s", "its MB"]
_LINES_A_REQUEST = 20
_JSON = {"Content-Type": "application/json"}
_SMALL_REPEATS = 3  # The first also compiles.


def tiny(bench: Bench) -> None:
    """A thousand lines to learn from, and one to answer."""
    with contextlib.chdir(inputs.tiny(bench)):
        _table(bench, _SMALL_REPEATS)


def large(bench: Bench) -> None:
    """Run `tiny` first on a new machine, or the times will include compilation."""
    with contextlib.chdir(inputs.large(bench)):
        _table(bench, 1)


def cold(bench: Bench) -> None:
    """The tiny jobs, each as if it were the first on the machine."""

    def row(job: Job) -> list[object]:
        with tempfile.TemporaryDirectory() as cache:
            run = _command(bench, job, {"NUMBA_CACHE_DIR": cache})
            return [job.name, run.seconds, run.megabytes, len([*Path(cache).rglob("*.nbc")])]

    with contextlib.chdir(inputs.tiny(bench)):
        print_table(["", "s", "MB", "kernels compiled"], map(row, JOBS))


def _table(bench: Bench, repeat: int) -> None:
    print_table([*_HEADER, "times as fast"], (_row(bench, job, repeat) for job in JOBS))


def _row(bench: Bench, job: Job, repeat: int) -> list[object]:
    run = min((_command(bench, job, {}) for _ in range(repeat)), key=lambda run: run.seconds)
    python = seconds_for(job.python, repeat) if job.python else ""
    http = _ask(job.request, repeat) if job.request else ""
    row: list[object] = [job.name, run.seconds, run.megabytes, python, http]
    if not job.peer:
        return [*row, "", "", "", ""]
    if not job.peer.is_installed():
        return [*row, f"{job.peer.name}, missing", "", "", ""]
    theirs = job.peer.run(bench, repeat)
    ratio = theirs.seconds / run.seconds
    verdict = f"{ratio:.1f}" + " **miss**" * (ratio < 1)
    return [*row, job.peer.name, theirs.seconds, theirs.megabytes, verdict]


def _command(bench: Bench, job: Job, env: dict[str, str]) -> Run:
    command, _, kept = job.command.partition(" > ")
    if job.fresh:
        shutil.rmtree(job.fresh, ignore_errors=True)
        Path(job.fresh).mkdir()
    run = bench.smt(*shlex.split(command), env=env)
    if kept:
        Path(kept).write_text(run.output, encoding="utf-8")
    return run


def _ask(request: Request, repeat: int) -> float:
    """One client sends a file a few lines at a time."""
    lines = read_lines(request.file)
    parts = [lines[at : at + _LINES_A_REQUEST] for at in range(0, len(lines), _LINES_A_REQUEST)]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send() -> None:
        for part in parts:
            body = json.dumps(request.fields | {"q": part if request.takes_list else part[0]})
            url = f"http://127.0.0.1:{port}{request.route}"
            with opener.open(urllib.request.Request(url, body.encode(), _JSON)) as answer:
                answer.read()

    with serving(Path(request.model)) as (_, port):
        return seconds_for(send, repeat)


PARTS = [tiny, large, cold]

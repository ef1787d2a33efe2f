"""What every benchmark needs: corpora as plain files, timed processes, peers and tables."""

import contextlib
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from smt.text.lines import read_lines

# A child's peak memory includes its parent's at the fork, so a small process starts and times it.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[2:])
_, status, usage = os.wait4(child.pid, 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - started} {usage.ru_maxrss}")
sys.exit(status != 0)
"""
_RSS_PER_MEGABYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10


@dataclass(frozen=True)
class Run:
    """A whole process: wall-clock time, peak memory and standard output."""

    seconds: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Bench:
    data: Path  # The real corpora.
    work: Path  # Scratch space, deleted at the end.
    threads: int

    def lines(self, name: str) -> list[str]:
        """A file of the real corpora, perhaps compressed."""
        return read_lines(self.data / name)

    def write(self, name: str, lines: Iterable[str]) -> Path:
        path = self.work / name
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    def run(
        self,
        *command: object,
        stdin: Path | None = None,
        env: Mapping[str, str] | None = None,
        repeat: int = 1,
    ) -> Run:
        """The quickest of `repeat` runs of a command, which must succeed."""
        runs = [self._run_once(list(map(str, command)), stdin, env or {}) for _ in range(repeat)]
        return min(runs, key=lambda run: run.seconds)

    def smt(
        self,
        *arguments: object,
        stdin: Path | None = None,
        env: Mapping[str, str] | None = None,
        repeat: int = 1,
    ) -> Run:
        """`run` for our own command. Repeat it, or run a small job first, to time it warm."""
        command = (sys.executable, "-m", "smt.cli", *arguments)
        return self.run(*command, stdin=stdin, env=env, repeat=repeat)

    def _run_once(self, command: list[str], stdin: Path | None, env: Mapping[str, str]) -> Run:
        report, output = self.work / ".usage", self.work / ".output"
        with (stdin or Path(os.devnull)).open("rb") as source, output.open("wb") as sink:
            process = subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, report, *command],
                stdin=source,
                stdout=sink,
                stderr=subprocess.PIPE,
                env={**os.environ, **env},
                check=False,
            )
        if process.returncode:
            raise RuntimeError(
                f"{command} failed: {process.stderr.decode(errors='replace')[-2000:]}"
            )
        seconds, peak = map(float, report.read_text().split())
        return Run(seconds, peak / _RSS_PER_MEGABYTE, output.read_bytes().decode(errors="replace"))


@contextlib.contextmanager
def serving(model: Path) -> Iterator[tuple[int, int]]:
    """The server's process id and port."""
    command = [sys.executable, "-m", "smt.cli", "serve", str(model), "--port", "0", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and (announced := server.stdout.readline())):
                raise RuntimeError("the server did not start")
            yield server.pid, int(announced.rpartition(b":")[2])
        finally:
            server.kill()


def have_peers(*programs: str) -> bool:
    """Whether the programs are on PATH; says which are not."""
    if missing := [program for program in programs if not shutil.which(program)]:
        print(f"Not on PATH, so not compared: {', '.join(missing)}\n")
    return not missing


def seconds_for(job: Callable[[], object], repeat: int = 1) -> float:
    """The quickest of `repeat` calls in this process."""
    times = []
    for _ in range(repeat):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time. Floats get three significant figures or so."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)
    print()


def megabytes_in(path: Path) -> float:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def describe_machine(threads: int) -> str:
    system = f"{platform.system()} {platform.machine()}"
    return f"{system}, Python {platform.python_version()}, {threads} threads"


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return (
        f"{value:,.0f}"
        if abs(value) >= 100
        else f"{value:.2f}"
        if abs(value) >= 0.1
        else f"{value:.3g}"
    )

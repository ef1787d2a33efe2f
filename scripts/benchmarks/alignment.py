"""Word alignment: error rate, time and peak memory, beside fast_align and eflomal."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, Run, have_peers, print_table, seconds_for
from smt.aligner.aligner import Aligner
from smt.aligner.evaluation import evaluate_links

_XLWA = ("bg", "es", "hu", "nl", "ru")
_HEURISTICS = ("intersect", "grow-diag-final-and")


class _Task(NamedTuple):
    """A corpus that starts with the pairs that have gold links."""

    source: Path
    target: Path
    joined: Path
    gold: list[str]

    def aer(self, links: str) -> float:
        return evaluate_links(links.split("\n", len(self.gold))[:-1], self.gold).aer


class _Result(NamedTuple):
    name: str
    aer: float
    seconds: float
    megabytes: float


def hansards_100k(bench: Bench) -> None:
    _report(list(_compare(bench, hansards(bench, 100_000))))


def hansards_1m(bench: Bench) -> None:
    _report(list(_compare(bench, hansards(bench, None))))


def xlwa(bench: Bench) -> None:
    """Each language's AER; then their mean, the total time and the greatest memory."""
    by_language = [list(_compare(bench, _xlwa(bench, language))) for language in _XLWA]
    by_tool = list(zip(*by_language, strict=True))
    print_table(["AER", *_XLWA], ([runs[0].name, *(r.aer for r in runs)] for runs in by_tool))
    columns = (zip(*runs, strict=True) for runs in by_tool)
    _report([_Result(n[0], statistics.mean(a), sum(s), max(m)) for n, a, s, m in columns])


def one_pair(bench: Bench) -> None:
    """New pairs, one at a time, through a loaded aligner. The peers have no such call."""
    task, folder = hansards(bench, 100_000), bench.work / "aligner"
    bench.smt("align", task.source, task.target, "--pretokenized", "--save", folder)
    aligner = Aligner.load(folder)
    pairs = list(zip(bench.lines("hansards/dev.en"), bench.lines("hansards/dev.fr"), strict=True))
    aligner.align(*pairs[0])
    times = [1000 * seconds_for(partial(aligner.align, *pair)) for pair in pairs]
    row = [statistics.median(times), statistics.mean(times), statistics.quantiles(times, n=20)[-1]]
    print_table(["median, ms", "mean, ms", "95th percentile, ms"], [row])


def hansards(bench: Bench, pairs: int | None) -> _Task:
    source, target = (
        bench.lines(f"hansards/gold-test.{side}") + bench.lines(f"hansards/train.{side}.xz")[:pairs]
        for side in ("en", "fr")
    )
    return _task(bench, source, target, bench.lines("hansards/gold-test.links"))


def _xlwa(bench: Bench, language: str) -> _Task:
    folder, parts = f"xlwa/en-{language}", ("test", "dev", "train")
    source, target = (
        [line for part in parts for line in bench.lines(f"{folder}/{part}.{side}")]
        for side in ("en", language)
    )
    return _task(bench, source, target, bench.lines(f"{folder}/test.links"))


def _task(bench: Bench, source: list[str], target: list[str], gold: list[str]) -> _Task:
    """fast_align stops at an empty side, so no tool is given such pairs after the gold ones."""
    pairs = [
        (s.lower(), t.lower())
        for k, (s, t) in enumerate(zip(source, target, strict=True))
        if k < len(gold) or (s.strip() and t.strip())
    ]
    left, right = (bench.write(f"side{k}", (pair[k] for pair in pairs)) for k in (0, 1))
    return _Task(left, right, bench.write("joined", map(" ||| ".join, pairs)), gold)


def _compare(bench: Bench, task: _Task) -> Iterator[_Result]:
    bench.smt("align", bench.write("warm", ["a b ||| x y", "a ||| x"]), "--pretokenized")
    run = bench.smt("align", task.source, task.target, "--pretokenized", "--threads", bench.threads)
    yield _Result("smt", task.aer(run.output), run.seconds, run.megabytes)
    threads = {"OMP_NUM_THREADS": str(bench.threads)}
    forward, backward = bench.work / "forward", bench.work / "backward"
    if have_peers("fast_align", "atools"):
        command = ("fast_align", "-i", task.joined, "-d", "-o", "-v")
        runs = [bench.run(*command, env=threads), bench.run(*command, "-r", env=threads)]
        forward.write_text(runs[0].output)
        backward.write_text(runs[1].output)
        yield from _symmetrized(bench, task, "fast_align", runs)
    if have_peers("eflomal-align", "atools"):
        files = ("-s", task.source, "-t", task.target, "-f", forward, "-r", backward)
        run = bench.run("eflomal-align", *files, "--overwrite", env=threads)
        yield from _symmetrized(bench, task, "eflomal", [run])


def _symmetrized(bench: Bench, task: _Task, name: str, runs: list[Run]) -> Iterator[_Result]:
    for heuristic in _HEURISTICS:
        files = ("-i", bench.work / "forward", "-j", bench.work / "backward")
        steps = [*runs, bench.run("atools", *files, "-c", heuristic)]
        seconds, megabytes = sum(s.seconds for s in steps), max(s.megabytes for s in steps)
        yield _Result(f"{name}, {heuristic}", task.aer(steps[-1].output), seconds, megabytes)


def _report(results: list[_Result]) -> None:
    rows = ([*result, result.seconds / results[0].seconds] for result in results)
    print_table(["", "AER", "s", "peak MB", "time over smt's"], rows)


PARTS = [hansards_100k, hansards_1m, xlwa, one_pair]

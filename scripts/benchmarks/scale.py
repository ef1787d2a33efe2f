"""Scale: all of Hansards, under a budget, on a cluster and ten times over.

Parts that are named in one command share their runs. `cost_model` adds little to those of `growth`
and `tenfold`, so name it with them.
"""

import functools
import hashlib
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import smt
from benchmarks.alignment import hansards
from benchmarks.harness import Bench, Run, megabytes_in, print_table
from benchmarks.translation import DE_EN, HANSARDS, JA_EN, RAW
from smt.align.costs import SAMPLE
from smt.channels.phrases import table
from smt.text.corpus import Corpus
from smt.text.lines import read_lines
from smt.text.vocabulary import pack, spans_of, take_spans

_SMT = sys.executable, "-m", "smt.cli"
_STAGES = "Reading", "Aligning", "Phrases", "Prior", "Tuning"
_SMALL, _ALL = 100_000, None
_COPIES, _RENAMED = 10, 0.2  # The share of the words that each further copy spells its own way.
_PREDICTED = 100_000_000


class _Training(NamedTuple):
    run: Run
    model: Path
    disk_megabytes: float

    @property
    def stages(self) -> dict[str, float]:
        """Seconds. Tables are built twice when pairs are held out, and that is added up."""
        lines = re.findall(r"^(\w+)[\w ]*: ([\d.]+) s$", self.run.output, re.MULTILINE)
        return {stage: sum(float(s) for name, s in lines if name == stage) for stage in _STAGES}

    @property
    def pairs(self) -> int:
        return smt.Translator.load(self.model).training["pairs"]

    def is_like(self, other: _Training) -> bool:
        return _digests(self.model) == _digests(other.model)


def growth(bench: Bench) -> None:
    """Default settings, on the last 100,000 pairs and on them all."""
    small, large = _trained(bench, _SMALL), _trained(bench, _ALL)
    source, reference = HANSARDS.files(bench, "test")
    first = bench.write("line", source.read_text(encoding="utf-8").splitlines()[:1])

    def row(training: _Training) -> list[object]:
        output = bench.smt("decode", training.model, source).output.split("\n")[:-1]
        scores = smt.evaluate(output, reference, pretokenized=True)
        costs = *_costs(training.run), megabytes_in(training.model)
        latency = bench.smt("decode", training.model, first, repeat=3).seconds
        return [f"{training.pairs:,}", scores.bleu, scores.chrf, *costs, latency]

    header = ["Pairs", "BLEU", "chrF", "Training, s", "Peak MB", "Model, MB", "First sentence, s"]
    print_table(header, map(row, (small, large)))
    times = [(name, small.stages[name], large.stages[name]) for name in _STAGES]
    print_table(["Stage", "100k, s", "1.1M, s", "Times"], ([n, a, b, b / a] for n, a, b in times))


def budget(bench: Bench) -> None:
    usual, tight = _trained(bench, _ALL), _trained(bench, _ALL, "--memory", "2G")
    row = ["--memory 2G", *_costs(tight.run), tight.disk_megabytes, tight.is_like(usual)]
    print_table(["", "s", "Peak MB", "Disk, MB", "The same model"], [row])


def cluster(bench: Bench) -> None:
    """A scheduler and a worker process for each core, all on this machine."""
    from distributed import LocalCluster

    usual = _trained(bench, _ALL)
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with mock.patch.dict(os.environ):  # Dask leaves its workers' settings in ours.
        dask = LocalCluster(n_workers=bench.threads, threads_per_worker=1, **loopback)
    with dask:
        spread = _trained(bench, _ALL, "--cluster", dask.scheduler_address)
    times = [(name, usual.stages[name], spread.stages[name]) for name in _STAGES]
    times.append(("The whole command", usual.run.seconds, spread.run.seconds))
    print_table(["", "Threads, s", "Dask, s", "Times"], ([n, a, b, b / a] for n, a, b in times))
    print(f"The same model: {spread.is_like(usual)}\n")


def tenfold(bench: Bench) -> None:
    """Under --memory 8G."""
    pairs, aer, aligning, trigrams = _tenfold(bench)
    rows = [["smt align", *_costs(aligning), aer], ["smt lm train", *_costs(trigrams), ""]]
    print_table([f"{pairs:,} pairs", "s", "Peak MB", "AER"], rows)


def streams(bench: Bench) -> None:
    """Saved models on a text and on one several times as long."""
    model, prior, aligner = (bench.work / name for name in ("de-en", "de", "fr-en"))
    _printing(bench, "align", *_corpus(bench, _SMALL), "--pretokenized", "--save", aligner)
    source, target = DE_EN.files(bench, "train")
    bench.smt("train", source, target, "--pretokenized", "-o", model)
    bench.smt("lm", "train", source, "--pretokenized", "-o", prior)
    known = source.read_text(encoding="utf-8").splitlines()

    def rows() -> Iterator[list[object]]:
        for command in ("decode", model, "--beam", 10), ("lm", "score", prior):
            for count in 100_000, 1_000_000:
                # New words keep coming, as a cache without a bound would show.
                numbered = enumerate(islice(cycle(known), count))
                text = bench.write("text", (f"{s} {k}" if k % 10 == 0 else s for k, s in numbered))
                name = "decode --beam 10" if "decode" in command else "lm score"
                yield [name, f"{count:,}", *_costs(_printing(bench, *command, text))]
        for count, run in _aligned_by(bench, aligner, 1).items():
            yield ["align --model", f"{count:,}", *_costs(run)]

    print_table(["", "Lines", "s", "Peak MB"], rows())


def full_disk(bench: Bench) -> None:
    """Writes fail once the links are saved, by a limit on the size of files. Then it runs again."""
    model, usual = bench.work / "interrupted", _trained(bench, _SMALL)
    command = ["train", *_corpus(bench, _SMALL), "--pretokenized", "-o", model]
    failed = subprocess.run(
        [*_SMT, *map(str, command)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30 << 20, 30 << 20)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    print(f"Exit status {failed.returncode}. {failed.stderr.splitlines()[-1]}")
    again = _Training(_logged(bench, *command), model, 0)
    print(*re.findall(r"^.*: resumed$", again.run.output, re.MULTILINE), sep="; ")
    print(f"The same model, and no other files: {again.is_like(usual)}\n")


def memory_needs(bench: Bench) -> None:
    """Jobs of each kind, run within the size that their refusal names."""
    _warm_up(bench)
    output, (french, english) = ("-o", bench.work / "model"), _corpus(bench, _SMALL)
    tokens = french, english, "--pretokenized"

    def jobs() -> Iterator[tuple[str, tuple[object, ...]]]:
        yield "train, Hansards 100k", ("train", *tokens, *output)
        yield "the same, classic", ("train", *tokens, *output, "--preset", "classic")
        yield "align, Hansards 100k", ("align", *tokens)
        yield "the same, hmm", ("align", *tokens, "--method", "hmm")
        yield "lm train, order 5", ("lm", "train", english, "--order", 5, *output)
        tanaka = "train", *JA_EN.files(bench, "train"), "--pretokenized", *output
        yield "train, Tanaka", tanaka
        yield "the same, with more target text", (*tanaka, "--target-text", english)
        yield "train, Tatoeba, raw", ("train", *RAW[1].files(bench, "train"), *output)

    def row(name: str, command: tuple[object, ...]) -> list[object]:
        size = _named_size(*command)
        return [name, size, _printing(bench, *command, "--memory", size).megabytes]

    print_table(["", "Named", "Peak MB"], (row(*job) for job in jobs()))


def pruning(bench: Bench) -> None:
    """The last 300,000 pairs under each rule, scored on earlier ones."""
    source, reference = (read_lines(file)[6:800_000:300] for file in _corpus(bench, _ALL))
    files, dev = _corpus(bench, 300_000), HANSARDS.files(bench, "dev")

    def row(name: str, most_unpruned: int) -> list[object]:
        with mock.patch.object(table, "MOST_UNPRUNED", most_unpruned):
            translator = smt.train(files, dev=dev, pretokenized=True)
        bleu = smt.evaluate(list(translator.texts(source)), reference, pretokenized=True).bleu
        return [name, len(translator.model.channel.listing.starts) / 1e6, bleu]

    rules = {"The rule for small corpora": 300_000, "Significance": table.MOST_UNPRUNED}
    print_table(["", "Phrase pairs, millions", "BLEU"], (row(*rule) for rule in rules.items()))


def cost_model(bench: Bench) -> None:
    """For docs/scaling.md: each cost as a fixed part and a part for each million pairs."""
    small, large = _trained(bench, _SMALL), _trained(bench, _ALL)
    millions, (pairs, _, aligning, _) = large.pairs / 1e6, _tenfold(bench)
    (few, quick), (many, slow) = _aligned_by(bench, bench.work / "en-fr", -1).items()
    streaming = (slow.seconds - quick.seconds) / (many - few) * 1e6
    sample = aligning.seconds - streaming * pairs / 1e6
    least = _named_size(
        "train", *_corpus(bench, _ALL), "--pretokenized", "-o", bench.work / "model"
    )
    memory = float(least[:-1]) / (1024 if least.endswith("M") else 1)
    costs = {
        "Reading, s": (0.0, large.stages["Reading"] / millions),
        f"Aligning, past {SAMPLE // 10**6}M pairs, s": (sample, streaming),
        "Phrases, built twice, s": (0.0, large.stages["Phrases"] / millions),
        "Prior, built twice, s": (0.0, large.stages["Prior"] / millions),
        "Tuning, s": (large.stages["Tuning"], 0.0),
        "Saving and the rest, s": (
            0.0,
            (large.run.seconds - sum(large.stages.values())) / millions,
        ),
    }
    fixed, each = (sum(column) / 3600 for column in zip(*costs.values(), strict=True))
    costs["`smt train` in all, hours"] = fixed, each
    costs["Its least `--memory`, GB"] = 0.0, memory / millions
    costs["Its disk at the fullest, GB"] = 0.0, large.disk_megabytes / 1000 / millions
    costs["Its model, GB"] = 0.0, megabytes_in(large.model) / 1000 / millions
    costs["`smt align` in all, hours"] = sample / 3600, streaming / 3600
    costs["Its memory, GB"] = aligning.megabytes / 1024, 0.0
    rows = ([name, a or "", b or "", a + b * _PREDICTED / 1e6] for name, (a, b) in costs.items())
    print_table(["", "Fixed", "For each million pairs", "Predicted for 100M"], rows)
    arcs = [len(smt.Translator.load(t.model).model.prior.arcs) for t in (small, large)]
    power = math.log(arcs[1] / arcs[0], large.pairs / small.pairs)
    predicted = arcs[1] * (_PREDICTED / large.pairs) ** power
    print(f"The prior's arcs grow as pairs^{power:.2f}, to {predicted / 1e9:.1f} billion.\n")


@functools.cache
def _warm_up(bench: Bench) -> None:
    """Compile every kernel: those of a closer estimate and of pruning too."""
    source, target = (
        bench.write(
            side,
            (f"{side}{k % 7} {k % 11} {k % 70_001}" for k in range(table.MOST_UNPRUNED + 2000)),
        )
        for side in "st"
    )
    for files in DE_EN.files(bench, "dev"), [source, target]:
        command = "train", *files, "--pretokenized", "-o", bench.work / "model"
        bench.smt(*command, "--memory", _named_size(*command))
    files = DE_EN.files(bench, "dev")
    bench.smt("train", *files, "-o", bench.work / "model", "--preset", "classic")
    bench.smt("align", *files, "--method", "hmm")


@functools.cache
def _corpus(bench: Bench, last: int | None) -> list[Path]:
    sides = {side: bench.lines(f"hansards/train.{side}.xz") for side in HANSARDS.languages}
    return [
        bench.write(f"hansards-{last}.{side}", map(str.lower, lines[-(last or 0) :]))
        for side, lines in sides.items()
    ]


@functools.cache
def _trained(bench: Bench, last: int | None, *options: str) -> _Training:
    _warm_up(bench)
    model, files = bench.work / f"hansards-{last}{''.join(options[:1])}", _corpus(bench, last)
    is_done, used = threading.Event(), [shutil.disk_usage(bench.work).used]

    def watch_disk() -> None:
        while not is_done.wait(0.5):
            used.append(shutil.disk_usage(bench.work).used)

    threading.Thread(target=watch_disk, daemon=True).start()
    run = _logged(bench, "train", *files, "--pretokenized", "-o", model, *options)
    is_done.set()
    return _Training(run, model, (max(used) - used[0]) / 1e6)


def _aligned_by(bench: Bench, aligner: Path, direction: int) -> dict[int, Run]:
    """By the number of pairs. A direction of -1 is from English to French."""
    texts = (_corpus(bench, last)[::direction] for last in (300_000, _ALL))
    return {_line_count(t[0]): _printing(bench, "align", "--model", aligner, *t) for t in texts}


@functools.cache
def _tenfold(bench: Bench) -> tuple[int, float, Run, Run]:
    _warm_up(bench)
    task, limit = hansards(bench, None), ("--pretokenized", "--memory", "8G")
    files = _repeated(task.source), _repeated(task.target)
    aligning = _printing(bench, "align", *files, *limit, "--save", bench.work / "en-fr")
    pairs = _line_count(files[0])
    assert _line_count(bench.work / "printed") == pairs
    with (bench.work / "printed").open() as links:
        aer = task.aer("".join(islice(links, len(task.gold) + 1)))
    trigrams = bench.smt("lm", "train", files[1], *limit, "-o", bench.work / "trigrams")
    for file in files:
        file.unlink()
    return pairs, aer, aligning, trigrams


def _repeated(path: Path) -> Path:
    corpus, random = Corpus.read(path), np.random.default_rng(0)
    (ids, offsets), words = corpus.sentences, corpus.vocabulary.words
    ids = np.insert(ids, offsets[1:], len(words))  # A line feed.
    with (repeated := path.with_name(f"tenfold-{path.name}")).open("wb") as file:
        for copy in range(_COPIES):
            is_renamed = (random.random(len(words)) < _RENAMED * bool(copy)).tolist()
            spelt = [
                f"{copy}{w} " if new else f"{w} " for w, new in zip(words, is_renamed, strict=True)
            ]
            file.write(pack(take_spans(spans_of([*spelt, "\n"]), ids))[0].data)
    return repeated


def _logged(bench: Bench, *arguments: object) -> Run:
    """A run whose output is its progress."""
    return bench.run("sh", "-c", 'exec "$@" 2>&1', "sh", *_SMT, *arguments)


def _printing(bench: Bench, *arguments: object) -> Run:
    """A run whose output is too long to hold, and goes to the file `printed`."""
    return bench.run("sh", "-c", 'exec "$@" >"$0"', bench.work / "printed", *_SMT, *arguments)


def _named_size(*arguments: object) -> str:
    """The size in the refusal of a budget that is just enough to read the text."""
    size = sum(part.stat().st_size for part in arguments[:3] if isinstance(part, Path))
    megabytes = 201 + (size * (3 if "--pretokenized" in arguments else 6) >> 20)
    command = [*_SMT, *map(str, arguments), "--memory", f"{megabytes}M"]
    refusal = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return re.findall(r"give --memory (\S+)", refusal)[0]


def _costs(run: Run) -> tuple[float, float]:
    return run.seconds, run.megabytes


def _line_count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 24), b""))


def _digests(folder: Path) -> dict[str, bytes]:
    def digest(path: Path) -> bytes:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    return {path.name: digest(path) for path in folder.rglob("*") if path.is_file()}


PARTS = [growth, budget, cluster, tenfold, streams, full_disk, memory_needs, pruning, cost_model]

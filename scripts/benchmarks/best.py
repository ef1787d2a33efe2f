"""The best preset: its scores beside Moses's, its times, and what each of its parts adds."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import smt
from benchmarks.harness import Bench, megabytes_in, print_table
from benchmarks.translation import TOKENISED, Task
from smt.model.rescoring import LENGTH_FEATURE
from smt.text.lines import read_lines
from smt.translate.networks import WIDENING
from smt.tuning.tuner import WITHOUT_CLASSES, tune_last_part

_HEADER = ["", "BLEU", "Moses", "p", "chrF", "Moses", "p"]
_HEADER += ["train, s", "train, MB", "model, MB", "words/s"]
_PARTS = [
    "phrases",
    "+ guesses",
    "+ word classes",
    "+ a wider beam",
    "+ right to left",
    "+ left to right",
]


def scores(bench: Bench) -> None:
    """Whole processes. Moses's translations are read from moses/outputs beside the corpora."""
    dev = TOKENISED[0].files(bench, "dev")
    few = (bench.write(f"few{path.suffix}", read_lines(path)[:60]) for path in dev)
    bench.smt("train", *few, "--dev", *dev, "-o", bench.work / "warm", "--preset", "best")
    bench.smt("decode", bench.work / "warm", bench.write("line", ["ein hund rennt ."]))
    print_table(_HEADER, (_scores(bench, task) for task in TOKENISED))


def parts(bench: Bench) -> None:
    """Test BLEU, and words a second in this process, as each part is added."""
    rows = ([task.name, *_ablation(bench, task)] for task in TOKENISED)
    print_table(["", *_PARTS], rows)


def _folder(bench: Bench, task: Task) -> Path:
    return bench.work / task.name


def _train(bench: Bench, task: Task) -> tuple[float, float]:
    texts = *task.files(bench, "train"), "--dev", *task.files(bench, "dev")
    run = bench.smt(
        "train", *texts, "-o", _folder(bench, task), "--pretokenized", "--preset", "best"
    )
    return run.seconds, run.megabytes


def _scores(bench: Bench, task: Task) -> list[object]:
    training, (source, reference) = _train(bench, task), task.files(bench, "test")
    decoding = bench.smt("decode", _folder(bench, task), source, repeat=2)
    output, speed = decoding.output.split("\n")[:-1], _words(source) / decoding.seconds
    name = ("hansards-" if "hansards" in task.train else "") + "-".join(task.languages)
    moses = bench.data.parent / "moses" / "outputs" / f"{name}.txt"
    both = smt.compare(output, moses if moses.exists() else output, reference, pretokenized=True)
    row: list[object] = [task.name]
    for metric in "bleu", "chrf":
        theirs = both.baseline.scores[metric].value, both.p_values[metric]
        row += [both.system.scores[metric].value, *(theirs if moses.exists() else ("missing", ""))]
    return [*row, *training, megabytes_in(_folder(bench, task)), speed]


def _ablation(bench: Bench, task: Task) -> Iterator[str]:
    if not _folder(bench, task).exists():
        _train(bench, task)
    source, reference = task.files(bench, "test")
    dev = ([line.split() for line in read_lines(path)] for path in task.files(bench, "dev"))
    whole = smt.load(_folder(bench, task))
    for model in _growing(whole.model, whole.training[WITHOUT_CLASSES], *dev):
        lines = read_lines(source)
        list(model.texts(lines[:20]))
        started = time.perf_counter()
        output = list(model.texts(lines))
        speed = _words(source) / (time.perf_counter() - started)
        yield f"{smt.evaluate(output, reference, pretokenized=True).bleu:.2f} at {speed:,.0f}"


def _growing(
    whole: smt.NoisyChannel, plain: dict[str, float], *dev: list[list[str]]
) -> Iterator[smt.NoisyChannel]:
    standard = whole.drafting.with_parts(
        search=whole.search.with_beam(whole.search.beam // WIDENING)
    )
    guessing = standard.with_parts(classes=None, weights=plain)
    yield guessing.with_parts(channel=replace(whole.channel, guesses=False))
    yield guessing
    yield standard
    yield whole.drafting
    assert whole.rescorer
    name, guide = next(iter(whole.rescorer.networks.items()))
    rescorer = replace(whole.rescorer, networks={name: guide})
    one = whole.with_parts(rescorer=rescorer, weights={name: 2.0, LENGTH_FEATURE: 1.0})
    yield one.with_weights(tune_last_part(one, dev[0], dev[1]).weights)
    yield whole


def _words(path: Path) -> int:
    return sum(len(line.split()) for line in read_lines(path))


PARTS = [scores, parts]

"""Translation: BLEU, training time, model size, start-up and decoding speed."""

import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import smt
from benchmarks.harness import Bench, Run, megabytes_in, print_table, seconds_for

_SEEDS = (0, 1, 2)


class Task(NamedTuple):
    """Where a task's files are, with {part} and {language} to fill in."""

    name: str
    languages: tuple[str, str]
    train: str
    held_out: str = ""
    pretokenized: bool = True

    def files(self, bench: Bench, part: str) -> list[Path]:
        """Both sides of `train`, `dev` or `test`, as plain files."""
        return [
            bench.write(f"{part}.{side}", self._lines(bench, part, side)) for side in self.languages
        ]

    def _lines(self, bench: Bench, part: str, language: str) -> list[str]:
        pattern = self.train if part == "train" else self.held_out
        if "raw" in pattern:
            part = {"dev": "val", "test": "test_2016_flickr"}.get(part, part)
        lines = bench.lines(pattern.format(part=part, language=language))
        return [line.lower() for line in lines[-100_000:]] if "hansards" in pattern else lines


def _in(folder: str) -> tuple[str, str]:
    return f"{folder}/train.{{language}}.xz", f"{folder}/{{part}}.{{language}}"


_RAW_MULTI30K = "multi30k/raw/{part}.{language}.gz"
DE_EN = Task("Multi30k de-en", ("de", "en"), *_in("multi30k/tok"))
JA_EN = Task("Tanaka ja-en", ("ja", "en"), *_in("tanaka"))
HANSARDS = Task("Hansards 100k fr-en", ("fr", "en"), *_in("hansards"))
TOKENISED = [
    DE_EN,
    Task("Multi30k en-de", ("en", "de"), *_in("multi30k/tok")),
    Task("Multi30k en-fr", ("en", "fr"), *_in("multi30k/tok")),
    JA_EN,
    HANSARDS,
]
RAW = [
    Task("Multi30k de-en, raw", ("de", "en"), _RAW_MULTI30K, _RAW_MULTI30K, False),
    Task("Tatoeba ja-en, raw", ("ja", "en"), *_in("tatoeba"), False),
]


class _Result(NamedTuple):
    bleu: float
    chrf: float
    training_seconds: float
    training_megabytes: float
    model_megabytes: float
    decoding_seconds: float


_HEADER = ["", "BLEU", "chrF", "train, s", "train, MB", "model, MB", "decode the test set, s"]


def classic(bench: Bench) -> None:
    _warm_up(bench)
    tasks = [DE_EN, JA_EN, *RAW]
    print_table(
        _HEADER, ([task.name, *_measure(bench, task, "--preset", "classic")] for task in tasks)
    )


def standard(bench: Bench) -> None:
    """Means over three seeds, tuned on each task's dev set."""

    def rows() -> Iterator[list[object]]:
        for task in TOKENISED:
            dev = task.files(bench, "dev")
            runs = [_measure(bench, task, "--dev", *dev, "--seed", seed) for seed in _SEEDS]
            means = map(statistics.mean, zip(*runs, strict=True))
            yield [task.name, *means, " ".join(f"{run.bleu:.2f}" for run in runs)]

    _warm_up(bench)
    print_table([*_HEADER, "BLEU by seed"], rows())


def standard_raw(bench: Bench) -> None:
    _warm_up(bench)
    rows = ([t.name, *_measure(bench, t, "--dev", *t.files(bench, "dev"))] for t in RAW)
    print_table(_HEADER, rows)


def start_up(bench: Bench) -> None:
    """Help, and what the first run on a machine pays for compiling."""
    rows: list[list[object]] = [["smt --help", bench.smt("--help", repeat=5).seconds]]
    files, line = DE_EN.files(bench, "dev"), bench.write("line", ["ein hund rennt ."])
    for preset in "classic", "standard":
        with tempfile.TemporaryDirectory() as cache:
            env, model = {"NUMBA_CACHE_DIR": cache}, bench.work / "model"
            runs = [
                bench.smt(
                    "train", *files, "-o", model, "--pretokenized", "--preset", preset, env=env
                ),
                bench.smt("decode", model, line, env=env),
            ]
        rows.append([f"first train and decode, {preset}", sum(run.seconds for run in runs)])
    print_table(["", "s"], rows)


def latency(bench: Bench) -> None:
    """One sentence from process start; then each further one, from Python."""

    def rows() -> Iterator[list[object]]:
        for task in DE_EN, JA_EN, HANSARDS, *RAW:
            _train(bench, task, "--dev", *task.files(bench, "dev"))
            lines = task.files(bench, "test")[0].read_text(encoding="utf-8").splitlines()
            first = bench.smt(
                "decode", bench.work / "model", bench.write("line", lines[:1]), repeat=3
            )
            translate = smt.load(bench.work / "model").translate
            times = [seconds_for(partial(translate, line)) for line in lines]
            yield [task.name, first.seconds, 1000 * statistics.median(times)]

    print_table(["", "first sentence, s", "each further one, median ms"], rows())


def sentence_length(bench: Bench) -> None:
    """The same 10,000 words, cut into sentences of each length."""
    _train(bench, DE_EN, "--dev", *DE_EN.files(bench, "dev"))
    model, words = (
        smt.load(bench.work / "model"),
        " ".join(bench.lines("multi30k/tok/test.de")).split(),
    )

    def microseconds(length: int) -> float:
        lines = [" ".join(words[at : at + length]) for at in range(0, 10_000, length)]
        with smt.use_threads(1):
            return 100 * seconds_for(lambda: model.translate_all(lines), repeat=2)

    print_table(
        ["words a sentence", "µs a word"], ([n, microseconds(n)] for n in (10, 25, 100, 1000))
    )


def _train(bench: Bench, task: Task, *options: object) -> Run:
    tokens = ["--pretokenized"] if task.pretokenized else []
    return bench.smt(
        "train", *task.files(bench, "train"), "-o", bench.work / "model", *tokens, *options
    )


def _measure(bench: Bench, task: Task, *options: object) -> _Result:
    training, model = _train(bench, task, *options), bench.work / "model"
    source, reference = task.files(bench, "test")
    decoding = bench.smt("decode", model, source)
    output = decoding.output.split("\n")[:-1]
    scores = smt.evaluate(output, reference, pretokenized=task.pretokenized)
    sizes = training.megabytes, megabytes_in(model)
    return _Result(scores.bleu, scores.chrf, training.seconds, *sizes, decoding.seconds)


def _warm_up(bench: Bench) -> None:
    files = DE_EN.files(bench, "dev")
    for preset in "classic", "standard":
        bench.smt("train", *files, "-o", bench.work / "model", "--preset", preset)
        bench.smt("decode", bench.work / "model", files[0])


PARTS = [classic, standard, standard_raw, start_up, latency, sentence_length]

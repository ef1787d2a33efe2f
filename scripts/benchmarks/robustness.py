"""Damaged models and killed saves. Each trial runs the real command in a fork of a warm process.

A corruption is saved with fresh checksums, as a stranger could. In half of the trials every array
counts as too large to read on opening, so that the garbage reaches the kernels.
"""

import contextlib
import io
import itertools
import os
import random
import resource
import shutil
import signal
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.harness import Bench, print_table
from smt.aligner.aligner import METHODS
from smt.base import storage
from smt.cli.main import smt
from smt.loading import KINDS, load

Command = list[Any]

_SAMPLE = Path(__file__).parents[2] / "corpora" / "sample"
_PATIENCE = 60  # Seconds, with room for compiling a kernel for another allowed type.
_ENDINGS = {0: "normal run", 1: "error", 2: "traceback", -signal.SIGALRM: "hang"}
_NUMBERS = [0, 1, -1, 2, 63, 255, 2**31 - 1, 2**40, -(2**63), 10**400, 0.0, -1.5, 1e308, 1e-320]
_OTHERS: list[Any] = [None, True, "", "prior", "\x1b[2J", [], {}, [[]], {"a": 1}]
_TYPES = ["i1", "u1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", ">i4", "c8", "?", "S4"]


def corruptions(bench: Bench) -> None:
    endings = corrupt_models(bench.work, range(1000))
    print_table(["Ending", "Corruptions"], endings.most_common())


def kills(bench: Bench) -> None:
    print_table(["The folder held", "Kills"], kill_saves(bench.work, range(100)).most_common())


def corrupt_models(work: Path, seeds: range) -> Counter[str]:
    """How each trial ended. Those that ended badly are described on standard error."""
    uses, folder = list(_train_every_kind(work).items()), work / "damaged"
    endings: Counter[str] = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        model, commands = uses[seed % len(uses)]
        shutil.rmtree(folder, ignore_errors=True)
        change = _corrupt(model, folder, rng)
        command = [folder if part == model else part for part in rng.choice(commands)]
        if (child := os.fork()) == 0:
            storage.VERIFIED_BYTES = rng.choice([0, storage.VERIFIED_BYTES])
            _run_and_exit(command)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        endings[ending := _ENDINGS.get(status, "crash")] += 1
        if status not in (0, 1):
            print(f"{ending}: seed {seed}, {model.name}, {change}", file=sys.stderr)
    return endings


def kill_saves(work: Path, seeds: range) -> Counter[str]:
    """What `train` left, killed at a random moment of saving over another model."""
    old, new, folder = work / "old", work / "new", work / "killed"
    train = ["train", *_write_corpus(work), "--pretokenized", "--preset", "classic", "-o"]
    _run([*train, old, "--order", 2])
    _run([*train, new])
    known = {_manifest(old): "the old model", _manifest(new): "the new model"}

    def trial(wait: Callable[[int], object]) -> float:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(old, folder)
        child = _fork_until_saving([*train, folder], folder)
        started = time.perf_counter()
        wait(child)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return time.perf_counter() - started

    span = trial(lambda child: os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT))
    found: Counter[str] = Counter()
    for seed in seeds:
        trial(lambda _, seed=seed: time.sleep(random.Random(seed).uniform(0, span)))  # type: ignore[misc]
        load(folder, verify=True)
        found[known[_manifest(folder)]] += 1
    return found


def _manifest(folder: Path) -> bytes:
    return (folder / storage.MANIFEST).read_bytes()


def _fork_until_saving(command: Command, model: Path) -> int:
    """Start a command in a child, and return as it begins to write into `model`."""
    reader, writer = os.pipe()

    def announce(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and str(arguments[0]) == str(model / ".partial"):
            os.write(writer, b".")

    if (child := os.fork()) == 0:
        sys.addaudithook(announce)
        _run_and_exit(command)
    os.close(writer)
    is_saving = os.read(reader, 1)
    assert is_saving, "the command ended without saving"
    return child


def _run(command: Command) -> None:
    sink = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with contextlib.redirect_stdout(sink), warnings.catch_warnings(action="ignore"):
        smt.main(list(map(str, command)), standalone_mode=False)


def _run_and_exit(command: Command) -> None:
    status = 2
    try:
        signal.alarm(_PATIENCE)
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
        _run(command)
        status = 0
    except click.ClickException as error:
        status = 3 if _is_unsafe(error) else 1
    except Exception:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(status)


def _is_unsafe(error: BaseException | None) -> bool:
    """Whether memory ran out, or NUMBA_BOUNDSCHECK=1 caught a kernel outside an array."""
    if error is None:
        return False
    is_outside = isinstance(error, IndexError) and str(error) == "index is out of bounds"
    return is_outside or isinstance(error, MemoryError) or _is_unsafe(error.__context__)


def _write(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def _write_corpus(work: Path) -> tuple[Path, Path]:
    """English, and the same spelt backwards."""
    lines = (_SAMPLE / "train.en").read_text(encoding="utf-8").splitlines()[:200]
    return _write(work / "a.txt", [line[::-1] for line in lines]), _write(work / "b.txt", lines)


def _train_every_kind(work: Path) -> dict[Path, list[Command]]:
    """Each model, and commands that use it. They are run once, so that forks start warm."""
    source, target = _write_corpus(work)
    lines = target.read_text(encoding="utf-8").splitlines()
    typed = _write(work / "typed.txt", [*lines[:8], lines[0][::-1], "", "Teh catt isin Zzyzx ."])
    tags = [" ".join(f"{word}_{len(word)}" for word in line.split()) for line in lines]
    rows = [f"{line}\t{len(line)}\t{line[0]}\t{'AB'[' is ' in line]}" for line in lines]
    table = _write(work / "rows.tsv", ["text\tsize\tfirst\tlabel", *rows])
    uses: dict[Path, list[Command]] = {}

    def add(training: Command, *commands: Command) -> None:
        model = work / f"{training[0]}-{len(uses)}"
        _run([*training, model])
        uses[model] = [[model if part is ... else part for part in c] for c in commands]
        for command in uses[model]:
            _run(command)

    decode, info = ["decode", ..., typed, "--json", "--nbest", 3], ["info", ..., "--json"]
    for preset in "classic", "standard", "standard":
        raw = ["--pretokenized"] * (len(uses) == 2)
        add(["train", source, target, *raw, "--preset", preset, "-o"], decode, decode[:3], info)
    for method in METHODS:
        align = ["align", source, target, "--model", ...]
        add(["align", source, target, "--method", method, "--save"], align, [*align, "--json"])
    queries = [["lm", "score", ..., typed], ["lm", "export", ..., "-o", work / "out.arpa"]]
    add(["lm", "train", target, "-o"], *queries)
    add(["correct", "train", target, "-o"], decode, decode[:3])
    add(["tag", "train", _write(work / "tagged.txt", tags), "-o"], decode, decode[:3])
    for how in ["--smoothing", 1], ["--channel", "ngram"], ["--discriminative"]:
        predict = ["classify", "predict", ..., table, "--json"]
        add(["classify", "train", table, "--label", "label", *how, "-o"], predict, predict, info)
    return uses


def _corrupt(model: Path, folder: Path, rng: random.Random) -> str:
    """Save a copy of the model with one part changed, and say which."""
    kind, record = storage.read_manifest(model)["kind"], storage.load(model, _AS_RECORD)
    places = list(_places(record, ""))
    arrays = [place for place in places if isinstance(place[1][place[2]], np.ndarray)]
    name, parent, key = rng.choice(arrays if rng.random() < 0.7 else places)
    if isinstance(value := parent[key], np.ndarray):
        parent[key] = _garbled(value, rng) if rng.random() < 0.8 else _misshapen(value, rng)
    elif rng.random() < 0.1:
        del parent[key]
    else:
        parent[key] = rng.choice(_NUMBERS if type(value) in (int, float) else _NUMBERS + _OTHERS)
    storage.save(folder, kind, record)
    return name


def _places(value: Any, name: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(value, dict | list):
        for key in itertools.islice(value if isinstance(value, dict) else range(len(value)), 12):
            yield f"{name}.{key}", value, key
            yield from _places(value[key], f"{name}.{key}")


def _garbled(array: Any, rng: random.Random) -> Any:
    garbled, numbers = array.copy(), np.random.default_rng(rng.getrandbits(32))
    part = garbled[rng.choice(array.dtype.names)] if array.dtype.names else garbled
    if part.dtype.kind == "f":
        extremes = [np.nan, np.inf, -np.inf, 0, -1, np.finfo(part.dtype).max]
    else:
        extremes = [0, 1, np.iinfo(part.dtype).min, np.iinfo(part.dtype).max]
    noise = np.frombuffer(numbers.bytes(part.nbytes), part.dtype).reshape(part.shape)
    extreme = np.full(part.shape, rng.choice(extremes), part.dtype)
    garbage = rng.choice([noise, extreme, extreme, numbers.permutation(part)])
    np.copyto(part, garbage, where=numbers.random(part.shape) < rng.choice([0.02, 0.3, 1]))
    return garbled


def _misshapen(array: Any, rng: random.Random) -> Any:
    retyped = np.ones(array.shape, rng.choice(_TYPES))
    shapes = [array[:0], array[:-1], array[..., :1], array[None], np.concatenate([array, array])]
    return rng.choice([*shapes, retyped, retyped, 7, None])


_AS_RECORD: dict[str, Callable[[storage.Record], storage.Record]] = dict.fromkeys(KINDS, dict)
PARTS = [corruptions, kills]

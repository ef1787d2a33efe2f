"""Language models beside KenLM, on the lower-cased English side of Hansards."""

import importlib
import importlib.util
import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Bench, have_peers, megabytes_in, print_table, seconds_for
from smt.lm.ngram import NgramModel
from smt.text.lines import read_lines

_Rows = Iterator[tuple[object, ...]]
_KENLM = ("lmplz", "build_binary", "query")
_HEADER = ("Measure", "smt", "KenLM")
_THEIR_ARPA = "Read KenLM's ARPA, s"
_CALLS = 1000


def order_3(bench: Bench) -> None:
    _compare(bench, 3)


def order_5(bench: Bench) -> None:
    _compare(bench, 5)


def _compare(bench: Bench, order: int) -> None:
    train = bench.write("lm.train", map(str.lower, bench.lines("hansards/train.en.xz")))
    test = bench.write("lm.test", bench.lines("hansards/test.en"))
    ours = dict(_ours(bench, order, train, test))
    theirs = dict(_theirs(bench, order, train, test)) if have_peers(*_KENLM) else {}
    if theirs:  # Its lines are in another order than ours.
        ours[_THEIR_ARPA] = bench.smt("lm", "perplexity", bench.work / "kenlm.arpa", test).seconds
    rows = [(name, ours.get(name, ""), theirs.get(name, "")) for name in ours | theirs]
    print_table(_HEADER, rows)
    print_table(_HEADER, _from_python(bench, read_lines(train), read_lines(test), bool(theirs)))


def _ours(bench: Bench, order: int, train: Path, test: Path) -> Iterator[tuple[str, object]]:
    model, arpa = bench.work / "lm", bench.work / "smt.arpa"
    for text in (test, train):  # The small text compiles the kernels.
        training = bench.smt("lm", "train", text, "-o", model, "--order", order, "--pretokenized")
        export = bench.smt("lm", "export", model, "-o", arpa)
        reading = bench.smt("lm", "perplexity", arpa, test)
    yield "Text to model, s", training.seconds
    yield "Peak memory, MB", training.megabytes
    yield "Model, MB", megabytes_in(model)
    result = json.loads(bench.smt("lm", "perplexity", model, test, "--json").output)
    yield "Perplexity", f"{result['perplexity']:.4f}"
    measuring = bench.smt("lm", "perplexity", model, train, repeat=3)
    yield "Perplexity of 20M words, s", measuring.seconds
    yield "Score each line of them, s", bench.smt("lm", "score", model, train, repeat=3).seconds
    yield "Read smt's ARPA, s", reading.seconds
    yield "Write ARPA, s", export.seconds


def _theirs(bench: Bench, order: int, train: Path, test: Path) -> Iterator[tuple[str, object]]:
    arpa, model = bench.work / "kenlm.arpa", bench.work / "kenlm.probing"
    training = bench.run(
        "lmplz", "-o", order, "-S", "2G", "-T", bench.work, "--text", train, "--arpa", arpa
    )
    building = bench.run("build_binary", arpa, model)
    yield "Text to model, s", training.seconds + building.seconds
    yield "Peak memory, MB", training.megabytes
    yield "Model, MB", megabytes_in(model)
    for name, path in [
        ("Perplexity", model),
        ("Perplexity of smt's ARPA", bench.work / "smt.arpa"),
    ]:
        summary = bench.run("query", "-v", "summary", path, stdin=test).output
        yield name, "{:.4f}".format(float(re.findall(r"including OOVs:\s*(\S+)", summary)[0]))
    for name, detail in [
        ("Perplexity of 20M words, s", "summary"),
        ("Score each line of them, s", "sentence"),
    ]:
        yield name, bench.run("query", "-v", detail, model, stdin=train, repeat=3).seconds
    yield _THEIR_ARPA, building.seconds


def _from_python(bench: Bench, train: list[str], test: list[str], has_probing: bool) -> _Rows:
    model, peer = NgramModel.load(bench.work / "lm"), None
    if has_probing and importlib.util.find_spec("kenlm"):
        peer = importlib.import_module("kenlm").Model(str(bench.work / "kenlm.probing"))
    else:
        yield "The kenlm module or its model is missing, so it is not compared", "", ""
    yield "Open, ms", 1e3 * seconds_for(lambda: NgramModel.load(bench.work / "lm"), 3), ""
    theirs = seconds_for(lambda: list(map(peer.score, train)), 2) if peer else ""
    yield "Score a list of 20M words, s", seconds_for(lambda: model.score_all(train), 3), theirs
    short = [" ".join(line.split()[:5]) for line in test]
    scale = 1e6 / sum(len(line.split()) for line in short)
    theirs = scale * seconds_for(lambda: list(map(peer.score, short)), 3) if peer else ""
    ours = scale * seconds_for(lambda: list(map(model.score, short)), 3)
    yield "One sentence of five words, µs a word", ours, theirs
    suggesting = seconds_for(lambda: [model.next_words(line) for line in short[:_CALLS]], 2)
    yield "The next ten words, ms", 1e3 * suggesting / _CALLS, ""
    sampling = seconds_for(lambda: [model.sample(seed=seed) for seed in range(_CALLS)], 2)
    yield "One sampled sentence, ms", 1e3 * sampling / _CALLS, ""


PARTS = (order_3, order_5)

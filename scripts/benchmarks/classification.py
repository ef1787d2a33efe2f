"""Classification and clustering: accuracy, speed beside scikit-learn, and memory."""

import importlib.util
import json
import statistics
import sys
from pathlib import Path

import numpy as np

import smt
from benchmarks.harness import Bench, print_table, seconds_for

_PEER = """
import sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
model = make_pipeline(CountVectorizer(token_pattern="[a-z0-9]+|[$]"), MultinomialNB(alpha=0.1))
"""
_OURS = """
import sys, smt
model = smt.Classifier(smoothing=0.1)
"""
_JOB = """
train, test = ([line.split("\\t", 1) for line in open(path, encoding="utf-8", newline="\\n")]
               for path in sys.argv[1:])
model.fit([text for _, text in train], [label for label, _ in train])
print("\\n".join(model.predict([text for _, text in test])))
"""


def accuracy(bench: Bench) -> None:
    """Every setting is the default."""
    sets = {
        "20 Newsgroups": _newsgroups(bench),
        "SMS spam": _every_fifth(bench, "sms-spam/messages.tsv"),
        "Mushrooms": _every_fifth(bench, "mushroom/agaricus-lepiota.data"),
        "Japanese titles": (
            bench.data / "titles-ja/train.tsv.xz",
            bench.data / "titles-ja/test.tsv",
        ),
    }

    def measure(train: Path, test: Path, *flags: str) -> tuple[float, float]:
        model = bench.work / "classifier"
        run = bench.smt("classify", "train", train, "-o", model, "--label", 1, *flags)
        report = json.loads(bench.smt("classify", "evaluate", model, test, "--json").output)
        return 100 * report["accuracy"], run.seconds

    measure(*sets["SMS spam"])  # Compiles the kernels.
    print_table(
        ["Set", "naive Bayes, %", "training, s", "discriminative, %", "training, s"],
        ([name, *measure(*f), *measure(*f, "--discriminative")] for name, f in sets.items()),
    )


def speed(bench: Bench) -> None:
    """20 Newsgroups from raw text to predictions: the same words, counts and smoothing."""
    if not importlib.util.find_spec("sklearn"):
        print("Not installed, so not compared: scikit-learn\n")
        return
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    files = _newsgroups(bench)
    (labels, texts), (truth, tests) = (_labelled(bench, part) for part in ("train", "test"))
    peer = make_pipeline(CountVectorizer(token_pattern="[a-z0-9]+|[$]"), MultinomialNB(alpha=0.1))

    def measure(model: smt.Classifier, program: str) -> list[float]:
        inside = seconds_for(lambda: model.fit(texts, labels).predict(tests), repeat=3)
        run = bench.run(sys.executable, "-c", program + _JOB, *files, repeat=3)
        right = np.mean(np.array(run.output.split()) == truth)
        return [100 * float(right), inside, run.seconds, run.megabytes]

    ours, theirs = measure(smt.Classifier(smoothing=0.1), _OURS), measure(peer, _PEER)
    ratios = [other / own for other, own in zip(theirs[1:], ours[1:], strict=True)]
    print_table(
        ["", "accuracy, %", "in process, s", "whole process, s", "peak MB"],
        [["smt", *ours], ["scikit-learn", *theirs], ["ratio", "", *ratios]],
    )


def memory(bench: Bench) -> None:
    """The words and word pairs of 20 Newsgroups: over a million features, for 20 labels."""
    (train, test), model = _newsgroups(bench), bench.work / "bigrams"
    settings = "--label", 1, "--features", "words:1-2", "--smoothing", 0.1
    training = bench.smt("classify", "train", train, "-o", model, *settings, repeat=2)
    predicting = bench.smt("classify", "predict", model, test, repeat=2)
    features = len(smt.load(model).model.channel.factors[0].channel.weights)
    print_table(
        ["features", "training, peak MB", "predicting, peak MB"],
        [[f"{features:,}", training.megabytes, predicting.megabytes]],
    )


def clustering(bench: Bench) -> None:
    """The 20 Newsgroups training text into 20 clusters."""
    command = "cluster", _newsgroups(bench)[0], "-k", 20, "--label", 1, "--json", "--seed"
    runs = [bench.smt(*command, seed) for seed in range(5)]
    scores = [json.loads(run.output)["nmi"] for run in runs]
    rows: list[list[object]] = [[k, f"{scores[k]:.3f}", run.seconds] for k, run in enumerate(runs)]
    print_table(["seed", "NMI", "s"], [*rows, ["mean", f"{statistics.mean(scores):.3f}", ""]])


def _newsgroups(bench: Bench) -> tuple[Path, Path]:
    train, test = (
        bench.write(f"news.{part}.tsv", bench.lines(f"20newsgroups/{part}.tsv.xz"))
        for part in ("train", "test")
    )
    return train, test


def _labelled(bench: Bench, part: str) -> tuple[list[str], list[str]]:
    rows = [line.split("\t", 1) for line in bench.lines(f"20newsgroups/{part}.tsv.xz")]
    return [label for label, _ in rows], [text for _, text in rows]


def _every_fifth(bench: Bench, name: str) -> tuple[Path, Path]:
    lines, stem = bench.lines(name), Path(name).stem
    kept = (line for k, line in enumerate(lines) if k % 5 != 4)
    return bench.write(f"{stem}.train", kept), bench.write(f"{stem}.test", lines[4::5])


PARTS = [accuracy, speed, memory, clustering]

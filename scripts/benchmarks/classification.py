"""Classification and clustering: accuracy, speed beside scikit-learn, and memory."""

import importlib.util
import json
import statistics
import sys
from collections.abc import Iterator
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
_TABLE_PEER = """
import sys, joblib, pandas
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder
job, path, model = sys.argv[1:]
table = pandas.read_csv(path)
labels, numbers = table.pop("label"), table.select_dtypes("number")
words = table.drop(columns=numbers.columns)
if job == "train":
    encoder = OrdinalEncoder()
    categorical = CategoricalNB().fit(encoder.fit_transform(words), labels)
    joblib.dump((encoder, categorical, GaussianNB().fit(numbers, labels)), model)
else:
    encoder, categorical, gaussian = joblib.load(model)
    scores = categorical.predict_joint_log_proba(encoder.transform(words))
    scores += gaussian.predict_joint_log_proba(numbers) - categorical.class_log_prior_
    print("\\n".join(gaussian.classes_[scores.argmax(axis=1)]))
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


def tables(bench: Bench) -> None:
    """Seeded tables, half numbers and half categories. `--smoothing 1` is the peer's model."""
    if not all(map(importlib.util.find_spec, ("pandas", "sklearn"))):
        print("Not installed, so not compared: pandas or scikit-learn\n")
        return
    model, peer = bench.work / "model", bench.work / "peer"

    def rows() -> Iterator[list[object]]:
        for shape in (2000, 5000), (500_000, 20):
            table = bench.write("table.csv", _random_table(*shape))
            size = "{:,} × {:,}".format(*shape)
            train = "train", table, "-o", model, "--label", "label"
            tuned = bench.smt("classify", *train)
            for job in (*train, "--smoothing", 1), ("predict", model, table):
                ours = bench.smt("classify", *job, repeat=2)
                other = bench.run(sys.executable, "-c", _TABLE_PEER, job[0], table, peer, repeat=2)
                times = ours.seconds, other.seconds, other.seconds / ours.seconds
                yield [size, job[0], *times, ours.megabytes, other.megabytes]
            yield [size, "train, cross-validated", tuned.seconds, "", "", tuned.megabytes, ""]

    header = ["Rows × columns", "Job", "smt, s", "Peer, s", "Times as fast", "smt, MB", "Peer, MB"]
    print_table(header, rows())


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


def _random_table(rows: int, width: int) -> Iterator[str]:
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=rows)
    words = np.array(["north", "south", "east", "west", "inner", "outer", "upper", "lower"], object)
    columns = {"label": words[truth]}
    for k in range(width):
        x = rng.normal(rng.normal(size=3)[truth] / np.sqrt(width))
        cells = (50 + 10 * x).round(4) if k % 2 else words[np.clip(2 * x + 4, 0, 7).astype(int)]
        columns[f"c{k}"] = cells
    yield ",".join(columns)
    yield from map(",".join, zip(*(map(str, c.tolist()) for c in columns.values()), strict=True))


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


PARTS = [accuracy, speed, tables, memory, clustering]

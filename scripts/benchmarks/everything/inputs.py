"""Inputs that no setting was chosen on, as files of the same names in a tiny and a large folder."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench

_JOINED = 10  # Sentences in a long line.


def tiny(bench: Bench) -> Path:
    return _write(bench, "tiny", learnt=1000, answered=1, table=(100, 20))


def large(bench: Bench) -> Path:
    return _write(bench, "large", learnt=50_000, answered=5000, table=(2000, 2000))


def _write(bench: Bench, name: str, learnt: int, answered: int, table: tuple[int, int]) -> Path:
    (bench.work / name).mkdir(exist_ok=True)

    def write(file: str, lines: Iterable[str]) -> None:
        bench.write(f"{name}/{file}", lines)

    # Both pairs are translated the other way from the one that the defaults were chosen for.
    hansards = [bench.lines(f"hansards/train.{side}.xz")[500_000:600_000] for side in ("en", "fr")]
    pairs = [pair for pair in zip(*hansards, strict=True) if all(map(str.strip, pair))]
    english, french = zip(*pairs, strict=True)
    for side, lines in ("en", english), ("fr", french):
        write(f"tok.{side}", lines[:learnt])
        write(f"dev.{side}", lines[learnt:][: min(learnt // 10, 1000)])
        write(f"new.{side}", lines[-answered:])
    write("tok.both", map(" ||| ".join, pairs[:learnt]))
    write(
        "long.en",
        (" ".join(english[-at - _JOINED :][:_JOINED]) for at in range(0, answered, _JOINED)),
    )
    write("one.en", english[-1:])
    write("chars.fr", (" ".join(line.replace(" ", "_")) for line in french[:learnt]))

    for side in "en", "ja":
        raw = bench.lines(f"tatoeba/train.{side}.xz")
        write(f"raw.{side}", raw[: 4 * learnt if name == "large" else learnt])
    write("new-raw.en", (bench.lines("tatoeba/test.en") + bench.lines("wmt22/ref-b.en"))[:answered])

    news = bench.lines("20newsgroups/test.tsv.xz")
    write("news.tsv", news[:: max(len(news) * 5 // learnt, 1)])
    texts = (line.partition("\t")[2] for line in bench.lines("20newsgroups/train.tsv.xz"))
    write("new-news.txt", [text[:2000] for text in texts if text.strip()][:answered])
    write("wide.csv", _wide_table(*table))
    write("tagged.txt", bench.lines("tagging/train.txt")[:learnt])
    return bench.work / name


def _wide_table(rows: int, columns: int) -> Iterable[str]:
    """Normal numbers, whose means depend a little on the label."""
    random = np.random.default_rng(0)
    labels = random.integers(3, size=rows)
    values = random.normal(size=(rows, columns)) + 0.1 * random.normal(size=(3, columns))[labels]
    yield ",".join(["label", *(f"x{k}" for k in range(columns))])
    for label, row in zip(labels.tolist(), values.round(3).tolist(), strict=True):
        yield ",".join(["abc"[label], *map(str, row)])

"""The IBM models: Model 1's speed beside nltk's, and the error rate of each direction."""

import time
from collections.abc import Iterator

import numpy as np
from nltk.translate import AlignedSent, IBMModel1

from benchmarks.alignment import hansards
from benchmarks.harness import Bench, print_table, seconds_for
from smt.align.ibm import METHODS, IbmModel
from smt.aligner.pharaoh import format_links
from smt.text.corpus import Corpus


def model1(bench: Bench) -> None:
    """Five iterations on Multi30k de-en, both starting from lists of lists of tokens."""
    german, english = (
        [line.split() for line in bench.lines(f"multi30k/tok/train.{side}.xz")]
        for side in ("de", "en")
    )
    ours = seconds_for(lambda: IbmModel.train(german, english, "model1", 5), repeat=5)
    theirs = seconds_for(lambda: IBMModel1(list(map(AlignedSent, german, english, strict=True)), 5))
    print_table(["smt, s", "nltk, s", "times as fast"], [[ours, theirs, theirs / ours]])


def family_100k(bench: Bench) -> None:
    print_table(_HEADER, _directions(bench, 100_000, *METHODS))


def model4_1m(bench: Bench) -> None:
    """MGIZA's published error rates for the two directions are 8.0 and 9.8."""
    print_table(_HEADER, _directions(bench, None, "model4"))


def _directions(bench: Bench, pairs: int | None, *methods: str) -> Iterator[list[object]]:
    task = hansards(bench, pairs)
    english, french = Corpus.read(task.source), Corpus.read(task.target)
    en, fr = (side.take(np.arange(len(task.gold))) for side in (english, french))
    for method in methods:
        IbmModel.train(en, fr, method)  # Compiles.
        started = time.perf_counter()
        forward = IbmModel.train(french, english, method).align(fr, en).swapped()
        backward = IbmModel.train(english, french, method).align(en, fr)
        seconds = time.perf_counter() - started
        rates = [task.aer(format_links(links).decode()) for links in (forward, backward)]
        yield [method, *rates, seconds]


_HEADER = ["", "AER, French observed", "AER, English observed", "training both, s"]
PARTS = [model1, family_100k, model4_1m]

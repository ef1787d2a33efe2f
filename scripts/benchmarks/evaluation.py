"""BLEU and chrF, alone and with the paired bootstrap, beside sacreBLEU's own command."""

import random
import sys
from pathlib import Path

from benchmarks.harness import Bench, print_table

_HEADER = ["", "smt, s", "sacreBLEU, s", "times as fast", "smt, MB", "sacreBLEU, MB"]


def test_set(bench: Bench) -> None:
    """Two systems' output for the 1,984 sentences of WMT22 de-en."""
    truth, new, old = (bench.data / f"wmt22/{name}.en" for name in ("ref-a", "lan-bridge", "lt22"))
    print_table(_HEADER, _compare(bench, truth, new, old, repeat=5))


def lines_100k(bench: Bench) -> None:
    """Tanaka and Multi30k, with a quarter of the words wrong. sacreBLEU needs about 10 GB."""
    lines = bench.lines("tanaka/train.en.xz") + bench.lines("multi30k/tok/train.en.xz")
    sentences, rng = [line.split() for line in (2 * lines)[:100_000]], random.Random(0)

    def with_errors(name: str, share: float) -> Path:
        rows = ([rng.choice(s) if rng.random() < share else w for w in s] for s in sentences)
        return bench.write(name, (" ".join(row).replace(" .", ".") for row in rows))

    files = with_errors("truth.en", 0), with_errors("new.en", 0.25), with_errors("old.en", 0.27)
    print_table(_HEADER, _compare(bench, *files, repeat=1))


def _compare(bench: Bench, truth: Path, new: Path, old: Path, repeat: int) -> list[list[object]]:
    peer = sys.executable, "-m", "sacrebleu", truth, "-m", "bleu", "chrf", "-f", "text", "-i"
    rows: list[list[object]] = []
    for name, options, peers_options in (
        ("BLEU and chrF", (), (new,)),
        ("Paired bootstrap", ("--baseline", old), (old, new, "--paired-bs")),
    ):
        ours = bench.smt("evaluate", new, truth, *options, repeat=repeat)
        theirs = bench.run(*peer, *peers_options, repeat=repeat)
        times = ours.seconds, theirs.seconds, theirs.seconds / ours.seconds
        rows.append([name, *times, ours.megabytes, theirs.megabytes])
    return rows


PARTS = [test_set, lines_100k]

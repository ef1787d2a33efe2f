"""Decoding beside Moses2 on the same model, and training beside the whole Moses pipeline.

The two Moses models are in `moses/de-en` and `moses/ja-en`, beside the folder of corpora. Each
decoding part writes a plot, decoding-TASK.svg, in the current folder.
"""

import math
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import sacrebleu

from benchmarks.harness import Bench, Run, have_peers, megabytes_in, print_table
from smt.moses.escapes import escape, unescape
from smt.moses.functions import PRIOR, TABLE, TURNS
from smt.moses.ini import read_configuration
from smt.text.lines import read_batches, read_lines

WORDS = 100_000
PAIRS = 100_000
POP_LIMITS = (100, 400, 1000)
BEAMS = (10, 20, 35, 50, 75, 100, 150, 200, 300, 450, 600, 1000, 1500)

_DECODING = ("moses2", "CreateProbingPT", "build_binary")
_TRAINING = ("lmplz", "train-model.perl", "mert-moses.pl", "mgiza", "mkcls", "snt2cooc")
_CUBE = ("-search-algorithm", 1, "-cube-pruning-pop-limit")
_LONGEST_FOR_MGIZA, _WIDEST_RATIO = 80, 9
_COUNTED_LENGTH = 4


class Task(NamedTuple):
    """Tokenised lines, each as a source and a target."""

    name: str
    train: Sequence[list[str]]
    dev: Sequence[list[str]]
    test: Sequence[list[str]]


class Point(NamedTuple):
    decoder: str
    width: int  # The pop limit or the beam.
    run: Run
    score: float


def decoding_de(bench: Bench) -> None:
    folder = bench.data.parent / "moses" / "de-en"
    _decode_imported(bench, folder, read_lines(folder / "speed.src"))


def decoding_ja(bench: Bench) -> None:
    folder = bench.data.parent / "moses" / "ja-en"
    _decode_imported(bench, folder, bench.lines("tanaka/train.ja.xz"))


def decoding_hansards(bench: Bench) -> None:
    """Our own model, exported, on text that it was not trained on."""
    task, exported = _hansards(bench), bench.work / "exported"
    model, _ = _train_ours(bench, task, "--word-classes", 0)
    bench.smt("export", model, "-o", exported)
    seen = set(task.train[0])
    lines = (line.lower() for line in bench.lines("hansards/train.fr.xz"))
    unseen = (line for line in lines if line not in seen)
    _decode_both(bench, task.name, model, exported / "moses.ini", unseen, task.train[0])


def training_de(bench: Bench) -> None:
    def both(name: str) -> list[list[str]]:
        return [bench.lines(f"multi30k/tok/{name.format(side)}")[:PAIRS] for side in ("de", "en")]

    _train_both(bench, Task("de-en", both("train.{}.xz"), both("dev.{}"), both("test.{}")))


def training_hansards(bench: Bench) -> None:
    _train_both(bench, _hansards(bench))


def _hansards(bench: Bench) -> Task:
    def both(name: str) -> list[list[str]]:
        sides = (bench.lines(f"hansards/{name.format(side)}") for side in ("fr", "en"))
        return [[line.lower() for line in lines[-PAIRS:]] for lines in sides]

    return Task("hansards", both("train.{}.xz"), both("dev.{}"), both("test.{}"))


def _decode_imported(bench: Bench, folder: Path, lines: list[str]) -> None:
    model = bench.work / f"imported-{folder.name}"
    bench.smt("import", folder / "moses.ini", "-o", model)
    _decode_both(bench, folder.name, model, folder / "moses.ini", map(unescape, lines))


def _decode_both(
    bench: Bench, name: str, model: Path, ini: Path, text: Iterable[str], seen: Sequence[str] = ()
) -> None:
    lines = _distinct_lines(text)
    words = sum(len(line.split()) for line in lines)
    sizes, theirs = {"smt": megabytes_in(model)}, []
    if have_peers(*_DECODING):
        binary = bench.work / f"binary-{name}" / "moses.ini"
        binarize(bench, ini, binary.parent, seen)
        sizes["Moses2"] = megabytes_in(binary.parent)
        _moses2(bench, binary, lines[:1], POP_LIMITS[0])  # Reads its files into the page cache.
        theirs = [_moses2(bench, binary, lines, limit)[0] for limit in POP_LIMITS]
    ours = list(_ladder(bench, model, lines, max((p.score for p in theirs), default=math.inf)))
    print(f"{name}: {words:,} words in {len(lines):,} distinct sentences\n")
    header = ["", "pop limit or beam", "s", "words a second", "mean score", "peak MB", "files, MB"]
    rows = (
        [who, width, run.seconds, words / run.seconds, f"{score:.5f}", run.megabytes, sizes[who]]
        for who, width, run, score in theirs + ours
    )
    print_table(header, rows)
    header = ["pop limit", "quickest beam that scores as well", "times as fast", "memory ratio"]
    print_table(header, (_match(point, ours) for point in theirs))
    Path(f"decoding-{name}.svg").write_text(_plot(name, [theirs, ours]), encoding="utf-8")


def _distinct_lines(text: Iterable[str]) -> list[str]:
    lines: dict[str, None] = {}
    words = 0
    for line in (" ".join(line.split()) for line in text):
        if line and line not in lines:
            lines[line], words = None, words + len(line.split())
        if words >= WORDS:
            break
    return list(lines)


def _moses2(bench: Bench, ini: Path, lines: list[str], limit: int) -> tuple[Point, list[str]]:
    """Its score is one number before each line, which it has at hand anyway."""
    source = bench.write("escaped.txt", map(escape, lines))
    flags = "-threads", bench.threads, *_CUBE, limit, "-output-hypo-score"
    run = bench.run("moses2", "-f", ini, *flags, stdin=source)
    rows = [line.partition(" ") for line in run.output.split("\n")[:-1]]
    point = Point("Moses2", limit, run, fmean(float(score) for score, _, _ in rows))
    return point, [unescape(text.strip()) for _, _, text in rows]


def _ladder(bench: Bench, model: Path, lines: list[str], goal: float) -> Iterator[Point]:
    """Beams up to the first that reaches the goal. Scores come from a second run, not timed."""
    source = bench.write("plain.txt", lines)
    decode = partial(bench.smt, "decode", model, source, "--threads", bench.threads, "--beam")
    decode(1)  # Compiles, and reads the model into the page cache.
    for beam in BEAMS:
        scored = decode(beam, "--moses").output.split("\n")[:-1]  # Rounded as Moses2's are.
        point = Point("smt", beam, decode(beam), fmean(float(row.split()[-1]) for row in scored))
        yield point
        if point.score >= goal:
            return


def _match(theirs: Point, ladder: list[Point]) -> list[object]:
    as_good = (point for point in ladder if point.score >= theirs.score)
    if not (ours := min(as_good, key=lambda point: point.run.seconds, default=None)):
        return [theirs.width, "none", "", ""]
    ratios = theirs.run.seconds / ours.run.seconds, ours.run.megabytes / theirs.run.megabytes
    return [theirs.width, ours.width, *ratios]


def binarize(bench: Bench, ini: Path, folder: Path, seen: Sequence[str] = ()) -> Run:
    """Moses2 at its fastest: a probing table that holds the reordering scores, and a binary LM.

    Only Moses's own programs are timed.
    """
    config = read_configuration(ini)
    table, turns = (len(config.functions[kind].weights) for kind in (TABLE, TURNS))
    joined = bench.work / "joined-table"
    with joined.open("w", encoding="utf-8") as file:
        file.writelines(_joined(config.file(TABLE), config.file(TURNS), _phrase_counts(seen)))
    folder.mkdir()
    flags = "--num-scores", table, "--num-lex-scores", turns, "--log-prob"
    runs = [
        bench.run(
            "CreateProbingPT", *flags, "--input-pt", joined, "--output-dir", folder / "table"
        ),
        bench.run("build_binary", config.file(PRIOR), folder / "lm"),
    ]
    joined.unlink()
    text = ini.read_text(encoding="utf-8")
    for kind, new_kind, argument in (
        (TABLE, "ProbingPT", f"path={folder / 'table'}"),
        (TURNS, TURNS, "property-index=0"),
        (PRIOR, PRIOR, f"path={folder / 'lm'}"),
    ):
        text = re.sub(rf"(?m)^{kind}( .*)path=\S+", rf"{new_kind}\1{argument}", text)
    (folder / "moses.ini").write_text(text, encoding="utf-8")
    return Run(sum(run.seconds for run in runs), max(run.megabytes for run in runs), "")


def _joined(table: Path, turns: Path, counts: Counter[str]) -> Iterator[str]:
    tables = (chain.from_iterable(read_batches(path)) for path in (table, turns))
    for line, turn_line in zip(*tables, strict=True):
        pair, _, scores = turn_line.rpartition("|||")
        if not line.startswith(pair):
            raise RuntimeError(f"{table} and {turns} are not in the same order")
        fields = line.split("|||")[:5]
        if not fields[4].strip():
            fields[4] = f" 1 {counts[fields[0].strip()]} 1 "
        yield f"{'|||'.join(fields)}||| ||| {{{{LexRO {scores.strip()}}}}}\n"


def _phrase_counts(lines: Sequence[str]) -> Counter[str]:
    """Moses2 caches the commonest source phrases, and an exported table has no counts."""
    return Counter(
        " ".join(words[start : start + length])
        for words in (escape(line).split() for line in lines)
        for length in range(1, _COUNTED_LENGTH + 1)
        for start in range(len(words) - length + 1)
    )


def _write_pair(bench: Bench, name: str, sides: Iterable[Iterable[str]]) -> list[Path]:
    return [bench.write(f"{name}.{end}", side) for end, side in zip("fe", sides, strict=True)]


def _train_ours(bench: Bench, task: Task, *options: object) -> tuple[Path, Run]:
    def train(name: str, pairs: int | None, dev_pairs: int | None) -> tuple[Path, Run]:
        files = _write_pair(bench, "ours", (side[:pairs] for side in task.train))
        dev = _write_pair(bench, "ours-dev", (side[:dev_pairs] for side in task.dev))
        shutil.rmtree(model := bench.work / name, ignore_errors=True)
        flags = "--pretokenized", "--threads", bench.threads, "-o", model
        return model, bench.smt("train", *files, "--dev", *dev, *flags, *options)

    train("warm-up", 1000, 50)  # Compiles.
    return train(f"trained-{task.name}", None, None)


def _train_both(bench: Bench, task: Task) -> None:
    def bleu(lines: list[str]) -> float:
        return sacrebleu.corpus_bleu(lines, [task.test[1]], tokenize="none", force=True).score

    model, ours = _train_ours(bench, task)
    output = bench.smt("decode", model, bench.write("test.txt", task.test[0])).output
    quality = bleu(output.split("\n")[:-1])
    rows: list[list[object]] = [["smt", ours.seconds, ours.megabytes, megabytes_in(model), quality]]
    if have_peers(*_DECODING, *_TRAINING, "merge_alignment.py"):
        ini, stages = _train_moses(bench, task)
        seconds = sum(run.seconds for run in stages.values())
        peak = max(run.megabytes for run in stages.values())
        quality = bleu(_moses2(bench, ini, task.test[0], POP_LIMITS[-1])[1])
        rows.append(["Moses", seconds, peak, megabytes_in(ini.parent), quality])
        print("Moses:", ", ".join(f"{name} {run.seconds:.0f} s" for name, run in stages.items()))
        print(f"smt is {seconds / ours.seconds:.1f} times as fast.\n")
    print_table([task.name, "text to tuned model, s", "peak MB", "files, MB", "test BLEU"], rows)


def _train_moses(bench: Bench, task: Task) -> tuple[Path, dict[str, Run]]:
    """Moses's usual recipe. Escaping and cleaning the text for it are not timed."""
    (root := bench.work / f"moses-{task.name}").mkdir()
    pairs = [pair for pair in zip(*task.train, strict=True) if _suits_mgiza(*pair)]
    corpus, _ = _write_pair(bench, "corpus", (map(escape, s) for s in zip(*pairs, strict=True)))
    dev = _write_pair(bench, "dev", (map(escape, side) for side in task.dev))
    text, arpa = bench.write("lm.txt", map(escape, task.train[1])), root / "lm.arpa"
    moses2, mgiza = (Path(shutil.which(name) or name).absolute() for name in ("moses2", "mgiza"))
    stages = {}
    flags = "-o", 5, "-S", "2G", "--discount_fallback"
    stages["LM"] = bench.run("lmplz", *flags, "-T", root, "--text", text, "--arpa", arpa)
    stages["train"] = bench.run(
        *("train-model.perl", "-root-dir", root, "-corpus", corpus.with_suffix("")),
        *("-f", "f", "-e", "e", "-lm", f"0:5:{arpa}:8", "-external-bin-dir", mgiza.parent),
        *("-mgiza", "-mgiza-cpus", bench.threads, "-cores", bench.threads, "-parallel"),
        *("-alignment", "grow-diag-final-and", "-max-phrase-length", 7),
        *("-score-options", "--GoodTuring", "-reordering", "msd-bidirectional-fe"),
    )
    decoder_flags = " ".join(map(str, ("-threads", bench.threads, *_CUBE, 400)))
    stages["tune"] = bench.run(
        *("mert-moses.pl", *dev, moses2, root / "model" / "moses.ini"),
        *("--working-dir", root / "tuning", "--mertdir", moses2.resolve().parent),
        *("--batch-mira", "--maximum-iterations", 8, "--decoder-flags", decoder_flags),
    )
    stages["binarise"] = binarize(bench, root / "tuning" / "moses.ini", root / "binary")
    return root / "binary" / "moses.ini", stages


def _suits_mgiza(source: str, target: str) -> bool:
    short, long = sorted((len(source.split()), len(target.split())))
    return short > 0 and long <= min(_LONGEST_FOR_MGIZA, _WIDEST_RATIO * short)


def _plot(title: str, curves: list[list[Point]]) -> str:
    """Mean model score against seconds, each point labelled with its pop limit or beam."""
    curves = [[p for p in curve if p.width >= 50] or curve for curve in curves]
    points = list(chain.from_iterable(curves))
    slowest = max(point.run.seconds for point in points)
    low, high = min(point.score for point in points), max(point.score for point in points)

    def place(seconds: float, score: float) -> tuple[int, int]:
        height = (score - low) / (high - low or 1)
        return round(80 + 420 * seconds / slowest), round(260 - 210 * height)

    def label(x: int, y: int, text: object, colour: str = "black", anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" fill="{colour}" text-anchor="{anchor}">{text}</text>'

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 540 320" font-family="sans-serif" '
        'font-size="11"><rect width="540" height="320" fill="white"/>',
        '<path d="M80 35V275H515" fill="none" stroke="gray"/>',
        label(290, 18, f"{title}: mean model score against time"),
        label(290, 310, "seconds, whole process"),
    ]
    for k in range(5):
        seconds, score = slowest * k / 4, low + (high - low) * k / 4
        x, y = place(seconds, score)
        parts += [label(x, 290, f"{seconds:.1f}"), label(74, y + 4, f"{score:.4f}", anchor="end")]
    for k, (curve, colour) in enumerate(zip(curves, ("#d55e00", "#0072b2"), strict=True)):
        places = [place(point.run.seconds, point.score) for point in curve]
        line = " ".join(f"{x},{y}" for x, y in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}"/>')
        labelled = (0, 0)
        for point, (x, y) in zip(curve, places, strict=True):
            parts.append(f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>')
            if math.dist((x, y), labelled) > 28:  # Or else the labels would overlap.
                parts.append(label(x - 10 * k, y + 15 - 22 * k, point.width, colour))
                labelled = x, y
        parts += [label(510, 245 + 15 * k, point.decoder, colour, "end") for point in curve[:1]]
    return "\n".join([*parts, "</svg>\n"])


PARTS = [decoding_de, decoding_ja, decoding_hansards, training_de, training_hansards]

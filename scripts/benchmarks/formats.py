"""Reading: raw text to tokens, each format to pairs, and the refusal of a huge line."""

import csv
import io
import json
import lzma
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.harness import Bench, print_table, seconds_for
from smt.base.parallel import use_threads
from smt.formats.pairs import Pair, Request
from smt.formats.reading import read_bitext
from smt.text.lines import read_lines
from smt.text.orthography import Orthography

_MEGABYTE = b"a" * 1_000_000
_MEMORY_CAP = 1 << 30


def tokenising(bench: Bench) -> None:
    """From a file to truecased ids, as training does it. English words lie between spaces."""

    def row(name: str, language: str) -> tuple[object, ...]:
        path = bench.write(f"raw.{language}", bench.lines(name))
        lines = read_lines(path)
        corpus = Orthography.train(lines, language)[1]  # This warms up, too.
        words = len(corpus.sentences.ids) if language == "ja" else _words_in(lines)
        seconds = seconds_for(lambda: Orthography.train(read_lines(path), language), repeat=2)
        return name, f"{words:,}", seconds, words / seconds / 1e6

    texts = [("tatoeba/train.en.xz", "en"), ("tatoeba/train.ja.xz", "ja")]
    with use_threads(bench.threads):
        print_table(["Raw text", "Words", "Seconds", "M words/s"], (row(*text) for text in texts))


def reading(bench: Bench) -> None:
    """Multi30k, English and German. The words of both sides count."""
    sides = [bench.lines(f"multi30k/raw/train.{code}.gz") for code in ("en", "de")]
    pairs = list(
        dict(zip(*([" ".join(s.split()) for s in side] for side in sides), strict=True)).items()
    )
    words = sum(map(_words_in, pairs))

    def read(paths: list[Path], tokenise: bool) -> None:
        text = read_bitext(paths, None, Request())
        if len(text) != len(pairs):
            raise RuntimeError(f"{paths} gave {len(text)} pairs, not {len(pairs)}")
        for side, language in zip(text.sides, ("en", "de"), strict=True) if tokenise else ():
            Orthography.train(list(side), language)

    def row(name: str, paths: list[Path]) -> tuple[object, ...]:
        jobs = (partial(read, paths, tokenise) for tokenise in (False, True))
        return name, *(words / seconds_for(job, repeat=2) / 1e6 for job in jobs)

    header = ["Format", "Reading, M words/s", "With tokenising, M words/s"]
    with use_threads(bench.threads):
        print_table(header, (row(*corpus) for corpus in _corpora(bench, pairs)))


def huge_line(bench: Bench) -> None:
    """`smt train` on a line of 100 MB, plain and compressed, with 1 GB of address space."""

    def row(name: str, paths: list[Path]) -> tuple[object, ...]:
        before, _, after = paths[0].read_bytes().partition(b"HUGE")
        packed = paths[0].with_name(paths[0].name + ".xz")
        with paths[0].open("wb") as plain, lzma.open(packed, "wb", preset=0) as compressed:
            for piece in [before, *[_MEGABYTE] * 100, after]:
                plain.write(piece)
                compressed.write(piece)
        seconds = [_seconds_to_refuse(bench, [path, *paths[1:]]) for path in (paths[0], packed)]
        paths[0].unlink()
        return name, *seconds

    corpora = _corpora(bench, [("a dog", "ein Hund"), ("HUGE", "riesig")])
    print_table(["Format", "Refused in, s", "As .xz, s"], (row(*corpus) for corpus in corpora))


def _seconds_to_refuse(bench: Bench, paths: list[Path]) -> float:
    import resource

    command = [sys.executable, "-m", "smt.cli", "train", *map(str, paths), "-o", f"{bench.work}/m"]
    cap = partial(resource.setrlimit, resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
    started = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    if result.returncode != 1 or "than the limit" not in result.stderr:
        raise RuntimeError(f"{paths} was not refused for its size: {result.stderr[-2000:]}")
    return time.perf_counter() - started


def _words_in(lines: list[str] | Pair) -> int:
    return sum(len(line.split()) for line in lines)


def _corpora(bench: Bench, pairs: list[Pair]) -> Iterator[tuple[str, list[Path]]]:
    """The same pairs in each format."""
    from translate.storage.pypo import pofile
    from translate.tools.pocompile import POCompile

    def each(template: str, quote: Callable[[str], str] = str) -> list[str]:
        return [template.format(*map(quote, pair)) for pair in pairs]

    as_json, table = partial(json.dumps, ensure_ascii=False), io.StringIO()
    csv.writer(table).writerows([("en", "de"), *pairs])
    tu = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    both = "<source>{}</source><target>{}</target>"
    files = {
        "TSV": ("tsv", each("{}\t{}")),
        "CSV": ("csv", [table.getvalue()]),
        "Joined by bars": ("txt", each("{} ||| {}")),
        "JSON Lines": ("jsonl", each('{{"translation": {{"en": {}, "de": {}}}}}', as_json)),
        "TMX": ("tmx", ["<tmx><body>", *each(tu, escape), "</body></tmx>"]),
        "XLIFF 1.2": (
            "xlf",
            ["<xliff><file>", *each(f"<trans-unit>{both}</trans-unit>", escape), "</file></xliff>"],
        ),
        "XLIFF 2": (
            "xliff",
            ["<xliff>", *each(f"<unit><segment>{both}</segment></unit>", escape), "</xliff>"],
        ),
        "PO": ("po", each("msgid {}\nmsgstr {}\n", as_json)),
    }
    yield "Two line files", [bench.write("c.en", each("{0}")), bench.write("c.de", each("{1}"))]
    for name, (extension, lines) in files.items():
        yield name, [bench.write(f"c.{extension}", lines)]
    compiled = bench.work / "c.mo"
    catalogue = pofile.parsestring("\n".join(files["PO"][1]).encode())
    compiled.write_bytes(POCompile.convertstore(catalogue))
    yield "MO", [compiled]


PARTS = [tokenising, reading, huge_line]

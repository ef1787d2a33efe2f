"""Spelling, tagging and kana-to-kanji: quality, and words a second."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, print_table, seconds_for
from smt import NgramModel, NoisyChannel, TableChannel
from smt.correct.typed import plain, split_chunk
from smt.tag.tagged import Tagged, read_tagged

_BOOKS = "spelling/train-gutenberg.txt.xz"
_NORVIG = ("norvig1", "norvig2")
_OUR_JOB = """
import sys, smt
print(*smt.Tagger.train(sys.argv[1]).tag_all(sys.argv[2]), sep="\\n")
"""
_TNT_JOB = """
import sys
from nltk.tag import TnT
tagger = TnT()
tagger.train([[tuple(t.rsplit("_", 1)) for t in line.split()] for line in open(sys.argv[1])])
for line in open(sys.argv[2]):
    print(*map("_".join, tagger.tag(line.split())))
"""


def spelling(bench: Bench) -> None:
    """Each Norvig misspelling is a line of its own."""
    books = bench.lines(_BOOKS)
    chunks = set(" ".join(books).split())
    known = {plain(token) for chunk in chunks for token in split_chunk(chunk)}

    def rows() -> Iterator[list[object]]:
        for name, model in _correctors(bench, books):
            for test in _NORVIG:
                typed, meant = zip(*_pairs(bench, test), strict=True)
                answers = bench.smt("decode", model, bench.write("typed", typed)).output
                right = [a == b for a, b in zip(answers.splitlines(), meant, strict=True)]
                fair = [ok for ok, word in zip(right, meant, strict=True) if plain(word) in known]
                yield [name, test, f"{_percent(fair)} of {len(fair)}", _percent(right)]

    print_table(["Edit model", "Set", "Right word in training text, %", "All words, %"], rows())


def running_text(bench: Bench) -> None:
    """Correct text that the model has not seen: 2% of the books, and two other kinds."""
    blocks = [(k // 1000 % 50 == 10, line) for k, line in enumerate(bench.lines(_BOOKS))]
    texts = {
        "Held-out books": [line for is_held, line in blocks if is_held],
        "Tatoeba": bench.lines("tatoeba/test.en"),
        "WMT22": bench.lines("wmt22/ref-a.en"),
    }

    def rows() -> Iterator[list[object]]:
        for name, model in _correctors(bench, [line for is_held, line in blocks if not is_held]):
            start_up = bench.smt("decode", model, bench.write("one", ["teh"]), repeat=2).seconds
            for kind, lines in texts.items():
                run = bench.smt("decode", model, bench.write("text", lines), "--json")
                changes = sum(len(json.loads(row)["changes"]) for row in run.output.splitlines())
                words = sum(len(line.split()) for line in lines)
                left_alone = f"{100 - 100 * changes / words:.2f}"
                yield [name, kind, left_alone, words / run.seconds, start_up]

    print_table(["Edit model", "Text", "Left alone, %", "Words/s", "One word, s"], rows())


def tagging(bench: Bench) -> None:
    train, test = (read_tagged(bench.data / f"tagging/{name}.txt") for name in ("train", "test"))
    sentences = [[word for word, _ in sentence] for sentence in test]
    gold = [tag for sentence in test for _, tag in sentence]

    def accuracy(tags: list[str]) -> str:
        return _percent([a == b for a, b in zip(tags, gold, strict=False)], digits=2)

    def rows() -> Iterator[list[object]]:
        model = bench.work / "tagger"
        bench.smt("tag", "train", bench.data / "tagging/train.txt", "-o", model)
        words = bench.write("words", [" ".join(sentence) for sentence in sentences] * 20)
        run = bench.smt("decode", model, words, repeat=2)
        tags = [token.rpartition("_")[2] for token in run.output.split()]
        yield ["smt, whole process", accuracy(tags), len(tags) / run.seconds]
        for name, peer in _tnt_taggers(train):
            tagged: list[Tagged] = []
            seconds = seconds_for(lambda p=peer, t=tagged: t.extend(p.tagdata(sentences)))  # type: ignore[misc]
            yield [name, accuracy([tag for row in tagged for _, tag in row]), len(gold) / seconds]

    print_table(["Tagger", "Accuracy, %", "Words/s"], rows())


def tagging_job(bench: Bench) -> None:
    """Training on the English set and tagging its test text, from the start of the process."""
    train, model = bench.data / "tagging/train.txt", bench.work / "tagger"
    test = read_tagged(bench.data / "tagging/test.txt")
    words = bench.write("words", (" ".join(word for word, _ in sentence) for sentence in test))
    commands = ("tag", "train", train, "-o", model), ("decode", model, words)
    rows = [["smt, two commands", sum(bench.smt(*c, repeat=3).seconds for c in commands)]]
    for name, job in (("smt, one script", _OUR_JOB), ("nltk TnT, one script", _TNT_JOB)):
        rows.append([name, bench.run(sys.executable, "-c", job, train, words, repeat=3).seconds])
    print_table(["Tagger", "Seconds"], rows)


def kana(bench: Bench) -> None:
    from nltk import edit_distance

    sentences = read_tagged(bench.data / "kana-kanji/wiki-ja-train.word_pron")
    channel = TableChannel.train((word, list(kana)) for pairs in sentences for word, kana in pairs)
    typed = [list(line) for line in bench.lines("kana-kanji/wiki-ja-test.pron")]
    answers = ["".join(line.split()) for line in bench.lines("kana-kanji/wiki-ja-test.word")]

    def error_rate(order: int) -> float:
        prior = NgramModel.train([[word for word, _ in pairs] for pairs in sentences], order)
        texts = ["".join(best.words) for (best,) in NoisyChannel(prior, channel).decode_all(typed)]
        return 100 * sum(map(edit_distance, texts, answers, strict=True)) / sum(map(len, answers))

    print_table(["Order", "Character error rate, %"], ([n, error_rate(n)] for n in (1, 2)))


def _correctors(bench: Bench, text: list[str]) -> Iterator[tuple[str, Path]]:
    """With the default edits, and with Birkbeck's less every misspelling in a Norvig set."""
    tested = {typed.lower() for name in _NORVIG for typed, _ in _pairs(bench, name)}
    pairs = [pair for pair in _pairs(bench, "birkbeck") if pair[0].lower() not in tested]
    errors, model = bench.write("errors.tsv", map("\t".join, pairs)), bench.work / "corrector"
    for name, flags in (("Default", []), ("Birkbeck", ["--errors", str(errors)])):
        bench.smt("correct", "train", bench.write("books", text), "-o", model, *flags)
        yield name, model


def _tnt_taggers(train: list[Tagged]) -> Iterator[tuple[str, Any]]:
    from nltk.tag import AffixTagger, DefaultTagger, TnT

    affixes = AffixTagger(train, affix_length=-3, backoff=DefaultTagger("NN"))
    peers = {
        "nltk TnT, AffixTagger back-off": TnT(unk=affixes, Trained=True),
        "nltk TnT, its own suffix model": TnT(),
        "nltk TnT, its own suffix model and capitals": TnT(C=True),
    }
    for name, peer in peers.items():
        peer.train(train)
        yield name, peer


def _pairs(bench: Bench, name: str) -> list[list[str]]:
    return [line.split("\t") for line in bench.lines(f"spelling/{name}.tsv")]


def _percent(outcomes: Sequence[bool], digits: int = 1) -> str:
    return f"{100 * sum(outcomes) / len(outcomes):.{digits}f}"


PARTS = (spelling, running_text, tagging, tagging_job, kana)

"""Bilingual dictionaries: one made from links, and a user's own, read as a prior.

An entry's *strength* is links(s, t) / √(count(s) count(t)): 1 if the two words are always linked
to each other. It is low for a rare word that drags an article along, however regularly it does.
"""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from smt.align.links import Links
from smt.aligner.sides import Side
from smt.base.arrays import Flags, Offsets, row_of_each
from smt.base.errors import InputError, require_range
from smt.base.progress import log
from smt.text.corpus import Corpus
from smt.text.vocabulary import UNKNOWN

DictionaryLike = str | os.PathLike[str] | Mapping[str, str] | Iterable[tuple[str, str]]
"""The path of a table whose first two columns are source and target, or the pairs themselves."""

MIN_COUNT = 2
MIN_STRENGTH = 0.15

# A spreadsheet runs such a cell as a formula, unless an apostrophe comes first.
_FORMULA = re.compile("'*[-=+@－＝＋＠]")


class Entry(NamedTuple):
    source: str
    target: str
    links: int
    forward: float  # The share of the source word's occurrences that have this link.
    backward: float  # The same for the target word.


def extract_dictionary(
    source: Corpus, target: Corpus, shards: Iterable[Links], min_count: int, min_strength: float
) -> list[Entry]:
    require_range("the least count", min_count, 1, 10**9)
    require_range("the least strength", min_strength, 0, 1)
    keys, links = _count_links(source, target, shards)
    s, t = np.divmod(keys, len(target.vocabulary))
    forward, backward = links / source.counts()[s], links / target.counts()[t]
    is_sound = (links >= min_count) & (np.sqrt(forward * backward) >= min_strength)
    kept = np.flatnonzero(is_sound & _has_letter(source)[s] & _has_letter(target)[t])
    kept = kept[np.lexsort((-links[kept], s[kept]))]
    words = source.vocabulary.spell(s[kept]), target.vocabulary.spell(t[kept])
    shares = (np.minimum(share[kept], 1).tolist() for share in (forward, backward))
    return list(map(Entry, *words, links[kept].tolist(), *shares, strict=True))


def as_tsv(entries: Iterable[Entry]) -> str:
    """A table with a header, in which no word can run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerow(Entry._fields)
    for entry in entries:
        words = ("'" + word if _FORMULA.match(word) else word for word in entry[:2])
        writer.writerow([*words, entry.links, f"{entry.forward:.4f}", f"{entry.backward:.4f}"])
    return text.getvalue()


def read_dictionary(dictionary: DictionaryLike, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """Each entry's source and target, as typed."""
    if isinstance(dictionary, str | os.PathLike):
        return list(_read_entries(dictionary, encoding))
    entries = list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)
    if not all(map(_is_entry, entries)):
        raise InputError("a dictionary is a path, or a list of (source, target) pairs of strings")
    return [(entry[0], entry[1]) for entry in entries]


def word_pairs(entries: list[tuple[str, str]], left: Side, right: Side) -> list[tuple[str, str]]:
    """The entries as a model's words. One word is paired with each word of a phrase."""
    split = [(left.read(source)[1], right.read(target)[1]) for source, target in entries]
    usable = [(x, y) for x, y in split if min(len(x), len(y)) == 1]
    if len(usable) < len(split):
        skipped = f"{len(split) - len(usable):,}"
        log.warning("Skipped %s dictionary entries with a single word on neither side", skipped)
    return list(dict.fromkeys(pair for x, y in usable for pair in product(x, y)))


def check_direction(pairs: list[tuple[str, str]], source: Corpus, target: Corpus) -> None:
    """A dictionary that is the wrong way round would be ignored without a word."""

    def found(left: Corpus, right: Corpus) -> int:
        x = left.vocabulary.ids([s for s, _ in pairs])
        y = right.vocabulary.ids([t for _, t in pairs])
        return int(np.count_nonzero((x != UNKNOWN) & (y != UNKNOWN)))

    if found(target, source) > 2 * found(source, target) + 1:
        raise InputError("the dictionary has the target's words first; swap its columns")


def _count_links(
    source: Corpus, target: Corpus, shards: Iterable[Links]
) -> tuple[Offsets, Offsets]:
    """The distinct pairs of linked words, each as one number, and how often each is linked."""
    tallies, done = [], 0
    for links in shards:
        pairs = done + row_of_each(links.offsets)
        s = source.sentences.ids[source.sentences.offsets[pairs] + links.source].astype(np.int64)
        t = target.sentences.ids[target.sentences.offsets[pairs] + links.target]
        tallies.append(np.unique(s * len(target.vocabulary) + t, return_counts=True))
        done += len(links.offsets) - 1
    keys, counts = map(np.concatenate, zip(*tallies, strict=True))
    keys, groups = np.unique(keys, return_inverse=True)
    return keys, np.bincount(groups, counts).astype(np.int64)


def _has_letter(corpus: Corpus) -> Flags:
    return np.array([any(map(str.isalpha, word)) for word in corpus.vocabulary.words])


def _is_entry(entry: object) -> bool:
    is_row = isinstance(entry, tuple | list) and len(entry) >= 2
    return is_row and all(isinstance(word, str) for word in entry[:2])  # type: ignore[index]


def _read_entries(path: str | os.PathLike[str], encoding: str) -> Iterator[tuple[str, str]]:
    from smt.text.table import read_table

    table = read_table(path, encoding, header=False)
    columns = [column for column in table.columns if any(map(str.strip, column))]
    named = {column[0].strip().lower(): column for column in columns}
    if {"source", "target"} <= named.keys():
        columns = [named["source"], named["target"]]
    for line, row in zip(table.lines, zip(*columns, strict=True), strict=True):
        cells = row[0].split() if len(row) == 1 else [cell.strip() for cell in row[:2]]
        if len(cells) != 2:
            raise InputError(
                f"{table.source}, line {line}: expected a source and a target with a tab between"
            )
        if all(cells) and [cell.lower() for cell in cells] != ["source", "target"]:
            yield _unguarded(cells[0]), _unguarded(cells[1])


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

"""Reading Moses's phrase and reordering tables, in any order of lines, a batch to a thread."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from smt.base.arrays import Array, Bytes, Floats, Ids, Offsets, offsets_of, take_rows
from smt.base.errors import InputError
from smt.base.grouping import group_by, number_keys
from smt.base.packing import Packed
from smt.base.parallel import run_all
from smt.moses.escapes import unescape
from smt.moses.table_lines import FAULTS, Entries, Phrases, parse_entries
from smt.moses.turns import TurnModel
from smt.options import ORIENTATIONS, Options
from smt.text.corpus import Corpus, Sentences
from smt.text.interning import Spans
from smt.text.lines import read_batches
from smt.text.phrases import number_phrases
from smt.text.vocabulary import FIRST_WORD, Vocabulary, distinct, join_spans

Part = TypeVar("Part")


class PhraseTable(NamedTuple):
    """Distinct source phrases, and a group of options for each."""

    source: Corpus
    hidden: Vocabulary
    options: Options  # Without turns.
    keys: Array  # What a reordering table knows each option by.


def read_phrase_table(path: Path, scores: int, longest: int, by_target: bool) -> PhraseTable:
    """The entries with at most `longest` source words. Escapes are undone."""

    def keep(text: Bytes, entries: Entries) -> tuple[_Side, _Side, Floats, Array, Array]:
        keys = (entries.target if by_target else entries.source).keys
        sides = _Side.of(text, entries.source), _Side.of(text, entries.target)
        return *sides, entries.scores, entries.links, keys

    sources, targets, *rest = zip(*_read(path, scores, True, keep), strict=True)
    source, target = _join(sources), _join(targets)
    del sources, targets
    features, links, keys = (np.concatenate(rest.pop(0)) for _ in range(3))
    phrases, order, groups = _group(source.sentences, longest)
    if len(order) == 0:
        raise InputError(f"{path} has no phrases within the [max-phrase-length] of {longest}")
    tokens, offsets = take_rows(target.sentences.offsets, order)
    options = Options(
        groups=groups,
        offsets=offsets,
        hidden=target.sentences.ids[tokens],
        links=links[tokens],
        features=features.take(order, axis=0),
        turns=np.zeros((0, 2 * ORIENTATIONS), np.float32),
        copied=np.zeros(len(order), bool),
    )
    return PhraseTable(Corpus(phrases, source.vocabulary), target.vocabulary, options, keys[order])


def read_turns(path: Path, model: TurnModel, wanted: Array) -> Floats:
    """The turns of the options with these keys. As in Moses, one not listed scores nothing."""

    def keep(text: Bytes, entries: Entries) -> tuple[Array, Packed]:
        return entries.target.keys, Packed.of(entries.scores)

    keys, parts = zip(*_read(path, len(model.features), model.by_target, keep), strict=True)
    codes, book = Packed.join(parts)
    turns = np.zeros((len(book) + 1, 2 * ORIENTATIONS), np.float32)
    turns[:-1, list(model.columns)] = book[:, list(model.columns.values())]
    numbers, firsts = number_keys(np.concatenate([*keys, wanted]))
    rows = np.full(len(firsts), len(book), np.int32)
    rows[numbers[: len(codes)]] = codes
    return turns.take(rows[numbers[len(codes) :]], axis=0)


def _read(
    path: Path, scores: int, has_target: bool, keep: Callable[[Bytes, Entries], Part]
) -> list[Part]:
    """What `keep` takes from each batch of lines."""
    layout = "source ||| target ||| scores" if has_target else "source ||| scores"

    def parse(batch: tuple[int, list[str]]) -> Part | None:
        first, lines = batch
        text = np.frombuffer(bytearray("\n".join([*lines, ""]), "utf-8"), np.uint8)
        entries, fault, line = parse_entries(text, len(lines), scores, has_target)
        if fault:
            cause = FAULTS[fault].format(layout=layout, scores=scores)
            raise InputError(f"{path}, line {first + line}: {cause}")
        return keep(text, entries) if len(entries.scores) else None

    if parts := [part for part in run_all(parse, _numbered_batches(path)) if part is not None]:
        return parts
    raise InputError(f"{path} is empty")


def _numbered_batches(path: Path) -> Iterator[tuple[int, list[str]]]:
    number = 1
    for lines in read_batches(path):
        yield number, lines
        number += len(lines)


class _Side(NamedTuple):
    """One side of a batch, with its words numbered on their own."""

    ids: Ids
    words: Spans
    lengths: Ids

    @classmethod
    def of(cls, text: Bytes, phrases: Phrases) -> "_Side":
        lengths = np.diff(phrases.offsets).astype(np.int32)
        return cls(*distinct(Spans(text, phrases.starts, phrases.ends)), lengths)


def _join(sides: tuple[_Side, ...]) -> Corpus:
    merged, spellings = distinct(join_spans([side.words for side in sides]))
    words = list(map(unescape, Vocabulary.of_distinct(spellings).words[FIRST_WORD:]))
    vocabulary = Vocabulary.of(words)
    renumbered = vocabulary.ids(words)[merged]
    firsts = offsets_of([len(side.words.starts) for side in sides])
    ids = np.concatenate([renumbered[firsts[k] :][side.ids] for k, side in enumerate(sides)])
    offsets = offsets_of(np.concatenate([side.lengths for side in sides]))
    return Corpus(Sentences(ids, offsets), vocabulary)


def _group(source: Sentences, longest: int) -> tuple[Sentences, Ids, Offsets]:
    """The distinct phrases that are short enough, and the entries of each as a ragged array."""
    kept = np.flatnonzero(source.lengths <= longest).astype(np.int32)
    numbers, phrases = number_phrases(source.ids, source.offsets[kept], source.offsets[kept + 1])
    order, groups = group_by(numbers, len(phrases.lengths))
    return phrases, kept[order], groups

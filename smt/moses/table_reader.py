"""Reading Moses's phrase and reordering tables, in any order of lines, a batch to a thread."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt.base import budget
from smt.base.arrays import Array, Bytes, Ids, Offsets, narrowed, offsets_of
from smt.base.errors import InputError
from smt.base.grouping import group_by, number_keys
from smt.base.packing import Packed
from smt.base.parallel import run_all
from smt.channels.stored import Listing
from smt.moses.escapes import unescape
from smt.moses.overlaps import overlap
from smt.moses.table_lines import FAULTS, Entries, Phrases, parse_entries
from smt.moses.turns import TurnModel
from smt.options import ORIENTATIONS, Options
from smt.text.corpus import Corpus, Sentences
from smt.text.interning import Spans
from smt.text.lines import read_batches
from smt.text.phrases import number_phrases
from smt.text.vocabulary import FIRST_WORD, Vocabulary, distinct, join_spans

_LINE_BYTES = 300  # At work for each line of a phrase table.


class PhraseTable(NamedTuple):
    """Distinct source phrases, and the options of each in turn."""

    source: Corpus
    counts: Offsets
    hidden: Vocabulary
    listing: Listing  # Without turns.
    keys: Array  # What a reordering table knows each option by.


def read_phrase_table(path: Path, scores: int, longest: int, by_target: bool) -> PhraseTable:
    """The entries with at most `longest` source words. Escapes are undone."""

    def keep(text: Bytes, entries: Entries) -> tuple[_Sources, Spans, Listing, Array]:
        keys = (entries.target if by_target else entries.source).keys
        return _Sources.of(text, entries.source), *_list_options(text, entries), keys

    sources, words, listings, keys = zip(*_read(path, scores, True, keep), strict=True)
    used = _LINE_BYTES * sum(map(len, keys))
    source, order, counts = _group(sources, longest)
    del sources
    if len(order) == 0:
        raise InputError(f"{path} has no phrases within the [max-phrase-length] of {longest}")
    budget.return_freed_memory(used)
    hidden, text = _merge_words(words, [listing.text for listing in listings])
    listing = _join_listings(listings, text, order)
    del words, listings
    budget.return_freed_memory(used)
    return PhraseTable(source, counts, hidden, _overlapping(listing), np.concatenate(keys)[order])


def read_turns(path: Path, model: TurnModel, wanted: Array) -> Packed:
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
    return Packed(narrowed(rows[numbers[len(codes) :]]), turns)


def _read[Part](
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


class _Sources(NamedTuple):
    """A batch's distinct source phrases, in its own words, and which one each entry has."""

    words: Spans
    phrases: Sentences
    numbers: Array

    @classmethod
    def of(cls, text: Bytes, source: Phrases) -> _Sources:
        ids, words = distinct(Spans(text, source.starts, source.ends))
        numbers, phrases = number_phrases(ids, source.offsets[:-1], source.offsets[1:])
        return cls(words, phrases, narrowed(numbers))


def _list_options(text: Bytes, entries: Entries) -> tuple[Spans, Listing]:
    """A batch's target words, and its options in their ids. Packing now keeps memory low."""
    target, count = entries.target, len(entries.scores)
    ids, words = distinct(Spans(text, target.starts, target.ends))
    no_turns, copied = np.zeros((0, 2 * ORIENTATIONS), np.float32), np.zeros(count, bool)
    columns = ids, entries.links, entries.scores, no_turns, copied
    return words, Listing.of(Options(offsets_of([count]), target.offsets, *columns))


def _merge_words(words: Sequence[Spans], texts: Sequence[Array]) -> tuple[Vocabulary, Ids]:
    """One vocabulary for all batches, and their texts end to end in its ids."""
    merged, spellings = distinct(join_spans(words))
    plain = list(map(unescape, Vocabulary.of_distinct(spellings).words[FIRST_WORD:]))
    vocabulary = Vocabulary.of(plain)
    ids, firsts = vocabulary.ids(plain)[merged], offsets_of([len(w.starts) for w in words])
    return vocabulary, np.concatenate([ids[firsts[k] :][text] for k, text in enumerate(texts)])


def _group(batches: Sequence[_Sources], longest: int) -> tuple[Corpus, Ids, Offsets]:
    """The distinct phrases that are short enough, their entries in turn, and how many each has."""
    words, phrases, numbers = zip(*batches, strict=True)
    vocabulary, ids = _merge_words(words, [batch.ids for batch in phrases])
    offsets = offsets_of(np.concatenate([batch.lengths for batch in phrases]))
    merged, everything = number_phrases(ids, offsets[:-1], offsets[1:])
    firsts = offsets_of([len(batch.lengths) for batch in phrases])
    numbered = np.concatenate([merged[firsts[k] :][own] for k, own in enumerate(numbers)])
    order, groups = group_by(numbered, len(everything.lengths))
    counts, is_kept = np.diff(groups), everything.lengths <= longest
    kept = everything if is_kept.all() else everything.take(np.flatnonzero(is_kept))
    return Corpus(kept, vocabulary), order[np.repeat(is_kept, counts)], counts[is_kept]


def _join_listings(listings: Sequence[Listing], text: Ids, order: Ids) -> Listing:
    """The batches' options in this order. `text` is their texts end to end."""

    def join(parts: Sequence[Packed]) -> Packed:
        width = max(part.book.shape[1] for part in parts)
        wide = [Packed(c, np.pad(book, ((0, 0), (0, width - book.shape[1])))) for c, book in parts]
        codes, book = Packed.join(wide)
        return Packed(codes[order], book)

    columns = zip(*((batch.shapes, *batch.features) for batch in listings), strict=True)
    shapes, *features = map(join, columns)
    firsts = offsets_of([len(batch.text) for batch in listings])
    starts = np.concatenate([firsts[k] + batch.starts for k, batch in enumerate(listings)])[order]
    return Listing(text, starts, shapes, tuple(features), turns=())


def _overlapping(listing: Listing) -> Listing:
    text, starts, shapes = listing.text, listing.starts, listing.shapes
    numbers, phrases = number_phrases(text, starts, starts + shapes.book[:, 0][shapes.codes])
    text, starts = overlap(phrases)
    return listing._replace(text=narrowed(text), starts=narrowed(starts)[numbers])

"""A channel whose options are listed in advance, for each observed phrase that it knows.

The word channel and the phrase channel are both this table. They differ in how it is filled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import starmap
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Array, Flags, Ids, Offsets, narrowed, place_in_row, ranges, row_of_each
from smt.base.errors import ModelError, require_range
from smt.base.packing import Packed
from smt.base.storage import Record
from smt.channels.editing import with_feature
from smt.channels.guesses import GUESS_FEATURE, Guesser
from smt.channels.index import MAX_PHRASE, PhraseIndex, find_phrases
from smt.channels.unknown import UNKNOWN_FEATURE, pass_unknown_words
from smt.options import ORIENTATIONS, Options, Proposals, Reordering, Spans
from smt.text.compounds import CompoundSplitter
from smt.text.corpus import Sentences, encode
from smt.text.phrases import number_phrases
from smt.text.vocabulary import Vocabulary

_NO_TURNS = np.empty((0, 2 * ORIENTATIONS), np.float32)


class Listing(NamedTuple):
    """Options in compact form. Their hidden words are slices of one text."""

    text: Array
    starts: Array
    shapes: Packed  # uint32: the number of hidden words, then each one's links
    features: tuple[Packed, ...]  # Blocks of columns, side by side.
    turns: tuple[Packed, ...]  # Likewise. There are none if orientation is not scored.

    @classmethod
    def of(cls, options: Options) -> Listing:
        """The same options, with no loss."""
        starts, ends = options.offsets[:-1], options.offsets[1:]
        numbers, distinct = number_phrases(options.hidden, starts, ends)
        shapes = np.zeros((len(starts), 1 + (ends - starts).max(initial=0)), np.uint32)
        shapes[:, 0] = ends - starts
        shapes[row_of_each(options.offsets), 1 + place_in_row(options.offsets)] = options.links
        features = tuple(Packed.of(column[:, None]) for column in options.features.T)
        text, starts = narrowed(distinct.ids), narrowed(distinct.offsets[numbers])
        turns = (Packed.of(options.turns),) if len(options.turns) else ()
        return cls(text, starts, Packed.of(shapes), features, turns)

    def take(self, firsts: Array, counts: Array) -> Options:
        """Groups of consecutive options, as the search takes them."""
        if counts.sum(dtype=np.int64) > len(self.starts):
            raise IndexError("the groups hold more options than there are")
        rows, groups = ranges(firsts.astype(np.int64), counts)
        shapes = self.shapes.take(rows)
        is_word = np.arange(shapes.shape[1] - 1) < shapes[:, :1]
        tokens, offsets = ranges(self.starts.take(rows).astype(np.int64), is_word.sum(axis=1))
        return Options(
            groups=groups,
            offsets=offsets,
            hidden=self.text.take(tokens).astype(np.int32),
            links=shapes[:, 1:][is_word],
            features=np.hstack([block.take(rows) for block in self.features]),
            turns=np.hstack([block.take(rows) for block in self.turns] or [_NO_TURNS]),
            copied=np.zeros(len(rows), bool),
        )


@dataclass(frozen=True, eq=False)
class StoredChannel:
    """Phrase k of `index` has options firsts[k]:firsts[k] + counts[k] of `listing`."""

    observed: Vocabulary
    hidden: Vocabulary
    index: PhraseIndex
    firsts: Array
    counts: Array
    listing: Listing
    columns: dict[str, float]  # Each feature's name, and its value for a word passed through.
    reordering: Reordering
    guesses: bool = False  # Whether a word with no options is also read as known pieces.

    @classmethod
    def build(
        cls,
        vocabularies: tuple[Vocabulary, Vocabulary],
        phrases: tuple[Ids, Array, Array],
        counts: Array,
        listing: Listing,
        columns: dict[str, float],
        reordering: Reordering,
    ) -> Self:
        """From distinct observed phrases (a text, starts, lengths) and their options in turn."""
        require_range("the length of a phrase", phrases[2].max(initial=1), 1, MAX_PHRASE)
        index, order = PhraseIndex.build(*phrases)
        firsts = narrowed((np.cumsum(counts, dtype=np.int64) - counts)[order])
        return cls(
            *vocabularies, index, firsts, narrowed(counts[order]), listing, columns, reordering
        )

    @classmethod
    def from_options(
        cls,
        vocabularies: tuple[Vocabulary, Vocabulary],
        phrases: Sentences,
        options: Options,
        columns: dict[str, float],
        reordering: Reordering,
    ) -> Self:
        """From distinct observed phrases and one group of options for each."""
        slices = phrases.ids, phrases.offsets[:-1], phrases.lengths
        counts = np.diff(options.groups)
        return cls.build(vocabularies, slices, counts, Listing.of(options), columns, reordering)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (*self.columns, *[GUESS_FEATURE] * self.guesses, UNKNOWN_FEATURE)

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        encoded = encode(self.observed, sentences)
        offsets, starts, ends, phrases = find_phrases(self.index, encoded)
        wanted, groups = np.unique(phrases, return_inverse=True)
        spans = Spans(encoded.lengths, offsets, starts, ends, groups.astype(np.int32))
        options, copy, guesses = self.take(wanted), list(self.columns.values()), None
        if self.guesses:
            options, copy = with_feature(options, 0), [*copy, 0]
            guesses = Guesser(self.splitter, self.hidden, self._options_of_words).guesses
        return pass_unknown_words(Proposals(spans, options, self.hidden), sentences, copy, guesses)

    @cached_property
    def splitter(self) -> CompoundSplitter:
        return CompoundSplitter(self.observed, partial(_has_phrase, self.index))

    def _options_of_words(self, words: Ids) -> Options:
        return self.take(_find_words(self.index, words)[1])

    def take(self, phrases: Array) -> Options:
        """The options of some distinct phrases of the index, one group for each."""
        try:
            options = self.listing.take(self.firsts[phrases], self.counts[phrases])
        except IndexError as error:
            raise ModelError("the model is damaged: its phrase table has changed") from error
        if options.hidden.view(np.uint32).max(initial=0) >= len(self.hidden):
            raise ModelError("the model is damaged: its phrase table has changed")
        return options

    def counting_words(self) -> Self:
        """The same channel with one more feature, `words`: the length of the output."""
        shapes, listing = self.listing.shapes, self.listing
        lengths = Packed(shapes.codes, shapes.book[:, :1].astype(np.float32))
        listing = listing._replace(features=(*listing.features, lengths))
        return replace(self, listing=listing, columns=self.columns | {"words": 1.0})

    def to_record(self) -> Record:
        """Without the hidden vocabulary, which the prior usually shares and saves."""
        return {
            "observed": self.observed.to_record(),
            "index": self.index._asdict(),
            "firsts": self.firsts,
            "counts": self.counts,
            "listing": self.listing._asdict(),
            "columns": self.columns,
            "reordering": self.reordering.to_record(),
            "guesses": self.guesses,
        }

    @classmethod
    def from_record(cls, record: Record, hidden: Vocabulary) -> Self:
        index, saved = PhraseIndex(**record["index"]), record["listing"]
        features, turns = (tuple(starmap(Packed, saved[key])) for key in ("features", "turns"))
        shapes = Packed(*saved["shapes"])
        if not (
            len(index.directory) > 1
            and shapes.book.shape[1] > 0
            and (not turns or sum(block.book.shape[1] for block in turns) == 2 * ORIENTATIONS)
            and sum(block.book.shape[1] for block in features) == len(record["columns"])
        ):
            raise ValueError("the phrase table's arrays differ in size")
        return cls(
            Vocabulary.from_record(record["observed"]),
            hidden,
            index,
            record["firsts"],
            record["counts"],
            Listing(saved["text"], saved["starts"], shapes, features, turns),
            record["columns"],
            Reordering.from_record(record["reordering"]),
            record.get("guesses", False),
        )


def _find_words(index: PhraseIndex, words: Ids) -> tuple[Offsets, Array]:
    """Word k is phrases[offsets[k]:offsets[k + 1]] of the index: one, or none."""
    offsets, _, _, phrases = find_phrases(index, Sentences(words, np.arange(len(words) + 1)))
    return offsets, phrases


def _has_phrase(index: PhraseIndex, words: Ids) -> Flags:
    return np.diff(_find_words(index, words)[0]) > 0

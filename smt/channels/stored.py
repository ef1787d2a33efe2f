"""A channel whose options are listed in advance, for each observed phrase that it knows.

The word channel and the phrase channel are both this table. They differ in how it is filled.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Array, narrowed, offsets_of, place_in_row, row_of_each, take_rows
from smt.base.storage import Record
from smt.channels.unknown import UNKNOWN_FEATURE, pass_unknown_words
from smt.options import Options, Proposals, Reordering, Spans
from smt.text.corpus import Sentences, encode
from smt.text.phrases import phrase_spans
from smt.text.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary


@dataclass(frozen=True, eq=False)
class StoredChannel:
    """Phrase FIRST_WORD + g of `phrases` has group g of `options`."""

    observed: Vocabulary
    hidden: Vocabulary
    phrases: Vocabulary
    options: Options  # Integers are stored in the smallest type that fits.
    longest: int  # The most observed words in a phrase.
    columns: tuple[str, ...]  # The name of each column of `options.features`.
    reordering: Reordering

    @classmethod
    def build(
        cls,
        observed: Vocabulary,
        hidden: Vocabulary,
        phrases: Sentences,
        options: Options,
        columns: Sequence[str],
        reordering: Reordering,
    ) -> Self:
        """From distinct observed phrases and a group of options for each."""
        spellings = _spelt(observed, phrases.ids)
        index = Vocabulary.of_distinct(
            phrase_spans(spellings, phrases.offsets[:-1], phrases.offsets[1:])
        )
        integers = {name: narrowed(getattr(options, name)) for name in _INTEGERS}
        longest = int(phrases.lengths.max(initial=1))
        compact = options._replace(**integers)
        return cls(observed, hidden, index, compact, longest, tuple(columns), reordering)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (*self.columns, UNKNOWN_FEATURE)

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        ids, offsets = encode(self.observed, sentences)
        sentence_of, position = row_of_each(offsets), place_in_row(offsets)
        room = np.diff(offsets)[sentence_of] - position
        first, extra = np.nonzero(np.arange(self.longest) < room[:, None])
        spelt = phrase_spans(_spelt(self.observed, ids), first, first + extra + 1)
        phrases = self.phrases.find(spelt)
        known = phrases != UNKNOWN
        first, extra = first[known], extra[known]
        wanted, groups = np.unique(phrases[known] - FIRST_WORD, return_inverse=True)
        spans = Spans(
            lengths=np.diff(offsets),
            offsets=offsets_of(np.bincount(sentence_of[first], minlength=len(sentences))),
            starts=position[first].astype(np.int32),
            ends=(position[first] + extra + 1).astype(np.int32),
            groups=groups.astype(np.int32),
        )
        return pass_unknown_words(Proposals(spans, self.take(wanted), self.hidden), sentences)

    def take(self, groups: Array) -> Options:
        """The options of some groups, in the types that the search takes."""
        stored = self.options
        rows, group_offsets = take_rows(stored.groups, groups)
        tokens, offsets = take_rows(stored.offsets, rows)
        return Options(
            groups=group_offsets,
            offsets=offsets,
            hidden=stored.hidden.take(tokens).astype(np.int32),
            links=stored.links.take(tokens).astype(np.uint32),
            features=stored.features.take(rows, axis=0).astype(np.float32),
            turns=stored.turns.take(rows if len(stored.turns) else [], axis=0).astype(np.float32),
            copied=np.zeros(len(rows), bool),
        )

    def to_record(self) -> Record:
        """Without the hidden vocabulary, which the prior shares and saves."""
        options = self.options._asdict()
        del options["copied"]
        return {
            "observed": self.observed.to_record(),
            "phrases": self.phrases.to_record(),
            "options": options,
            "longest": self.longest,
            "columns": self.columns,
            "reordering": self.reordering.to_record(),
        }

    @classmethod
    def from_record(cls, record: Record, hidden: Vocabulary) -> Self:
        return cls(
            Vocabulary.from_record(record["observed"]),
            hidden,
            Vocabulary.from_record(record["phrases"]),
            Options(**record["options"], copied=np.zeros(0, bool)),
            int(record["longest"]),
            tuple(record["columns"]),
            Reordering.from_record(record["reordering"]),
        )


_INTEGERS = ("groups", "offsets", "hidden", "links")


def _spelt(vocabulary: Vocabulary, ids: Array) -> Array:
    return ids.astype("<u2" if len(vocabulary) <= 1 << 16 else "<u4")

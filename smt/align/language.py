"""One language's share of the default alignment model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smt.align.association import Side
from smt.align.forms import Prefixes, WordForms
from smt.align.jumps import Jumps
from smt.base.arrays import Doubles, Floats
from smt.base.storage import Record
from smt.text.corpus import Corpus, Sentences
from smt.text.vocabulary import FIRST_WORD

# Jump classes: the start of the sentence, any other word, then each of the commonest words.
_OTHER, _FIRST_OWN, _CLASSES = 1, 2, 202


@dataclass(frozen=True, eq=False)
class Language:
    prefixes: Prefixes
    seen: Floats  # How often each of the longest prefixes occurs.
    jumps: Jumps  # Over this side's positions, when it is the hidden one.
    linked: tuple[Floats, ...] = ()  # For each level, each prefix's expected number of links.
    unlinked: float = 0.5  # The share of tokens with no link.

    @classmethod
    def untrained(cls, corpus: Corpus, lengths: Sequence[int]) -> tuple[Self, WordForms]:
        prefixes = Prefixes.learn(corpus, lengths)
        forms = prefixes.forms(corpus.vocabulary)
        seen = np.bincount(forms.prefixes[-1], corpus.counts(), len(prefixes.vocabularies[-1]))
        return cls(prefixes, seen.astype(np.float32), Jumps.initial(_CLASSES)), forms

    def with_links(self, linked: Sequence[Doubles]) -> Self:
        unlinked = np.clip(1 - linked[-1].sum() / self.seen.sum(dtype=np.float64), 0.02, 0.98)
        narrow = tuple(level.astype(np.float32) for level in linked)
        return replace(self, linked=narrow, unlinked=float(unlinked))

    def describe(self, sentences: Sentences, forms: WordForms) -> Side:
        prefixes = forms.prefixes.take(sentences.ids, axis=1)
        linked = np.empty((len(self.linked), len(sentences.ids)), np.float32)
        for level, totals in enumerate(self.linked):
            linked[level] = totals.take(prefixes[level])
        own = prefixes[-1] + (_FIRST_OWN - FIRST_WORD)
        classes = np.where((own >= _FIRST_OWN) & (own < len(self.jumps.weights)), own, _OTHER)
        seen, sketches = self.seen.take(prefixes[-1]), forms.sketches.take(sentences.ids, axis=0)
        return Side(sentences.offsets, linked, seen, self.unlinked, classes, sketches)

    def to_record(self) -> Record:
        return vars(self) | {"prefixes": self.prefixes.to_record(), "jumps": self.jumps.weights}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prefixes, jumps = Prefixes.from_record(record["prefixes"]), Jumps(record["jumps"])
        return cls(prefixes, record["seen"], jumps, tuple(record["linked"]), record["unlinked"])

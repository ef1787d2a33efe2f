"""Encoding a column's cells as the block that its channel takes."""

import unicodedata
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from smt.base.arrays import Ids, offsets_of
from smt.base.errors import InputError
from smt.base.storage import Record
from smt.channels.product import Block
from smt.classify.frame import Frame, as_string
from smt.classify.settings import Settings
from smt.text.cells import is_missing, parse_number
from smt.text.terms import Terms
from smt.text.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers become an array; text for n-gram models, lists of symbols; all else, counts."""

    name: str
    kind: str
    terms: Terms | None = None
    vocabulary: Vocabulary | None = None  # Of terms or categories.
    width: int = 0  # Of a matrix that is given as counts.

    @classmethod
    def learn(cls, frame: Frame, name: str, kind: str, settings: Settings) -> tuple[Self, Block]:
        """A column that knows the terms or categories of these cells, and their block."""
        column = cls(name, kind)
        if kind == "text":
            documents = frame.strings(name)
            terms = Terms.parse(settings.features, documents)
            if settings.channel != "ngram":
                vocabulary, counts = terms.learn(documents)
                return cls(name, kind, terms, vocabulary), Block(counts, _are_filled(documents))
            column = cls(name, kind, terms)
        elif kind == "category":
            ids, categories = _categories(frame, name)
            column = cls(name, kind, None, Vocabulary.of(filter(None, categories)))
            return column, column._one_hot(ids, categories)
        elif kind == "counts":
            column = cls(name, kind, width=frame.columns[name].shape[1])
        return column, column.encode(frame)

    def encode(self, frame: Frame) -> Block:
        if self.kind == "number":
            values = frame.numbers(self.name)
            present = ~np.isnan(values)
            return Block(values if present.all() else np.where(present, values, 0.0), present)
        if self.kind == "counts":
            counts = frame.columns[self.name]
            if not sparse.issparse(counts) or counts.shape[1] != self.width:
                raise InputError(f"the model takes a matrix of counts with {self.width} columns")
            return Block(counts, np.ones(frame.size, bool))
        if self.terms is None:
            return self._one_hot(*_categories(frame, self.name))
        documents = frame.strings(self.name)
        if self.vocabulary is not None:
            return Block(self.terms.count(documents, self.vocabulary), _are_filled(documents))
        symbols = np.fromiter(map(self.terms.symbols, documents), object, len(documents))
        return Block(symbols, np.fromiter(map(bool, symbols), bool, len(symbols)))

    def grown(self, frame: Frame) -> Self:
        """With the new terms or categories of more cells, numbered after the old."""
        if self.vocabulary is None:
            return self
        if self.terms is None:
            more = Vocabulary.of(filter(None, _categories(frame, self.name)[1]))
        else:
            more, _ = self.terms.learn(frame.strings(self.name))
        return replace(self, vocabulary=self.vocabulary.union(more))

    def feature_name(self, feature: int) -> str:
        """The term or category that a column of the block counts."""
        return str(feature) if self.vocabulary is None else self.vocabulary[FIRST_WORD + feature]

    def to_record(self) -> Record:
        return {
            "name": self.name,
            "kind": self.kind,
            "terms": self.terms and asdict(self.terms),
            "vocabulary": self.vocabulary and self.vocabulary.to_record(),
            "width": self.width,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        terms = Terms(**record["terms"]) if record["terms"] else None
        words = Vocabulary.from_record(record["vocabulary"]) if record["vocabulary"] else None
        return cls(record["name"], record["kind"], terms, words, record["width"])

    def _one_hot(self, cells: Ids, categories: list[str]) -> Block:
        """A category that training never saw counts as missing."""
        assert self.vocabulary is not None
        ids = self.vocabulary.ids(categories)[cells]
        known = ids != UNKNOWN
        offsets = offsets_of(known).astype(np.int32)
        parts = np.ones(offsets[-1]), ids[known] - FIRST_WORD, offsets
        shape = len(ids), len(self.vocabulary) - FIRST_WORD
        return Block(sparse.csr_array(parts, shape=shape), known)


def _are_filled(documents: list[str]) -> np.ndarray:
    return np.array([bool(document) and not document.isspace() for document in documents], bool)


def _categories(frame: Frame, name: str) -> tuple[Ids, list[str]]:
    """Each cell's number among the distinct cells, and the category of each of those."""
    ids, distinct = frame.cells(name).distinct
    return ids, list(map(_category, distinct))


@lru_cache(1 << 12)
def _category(cell: str) -> str:
    """One spelling for each category, so that 2, 2.0 and 2,0 agree; empty if it is missing."""
    if is_missing(cell):
        return ""
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if len(text) < 16:  # Longer codes would lose digits.
        for mark in ".,":
            if (number := parse_number(text, mark)) is not None and number % 1 == 0:
                return as_string(number)
    return text.upper() if text.lower() in ("true", "false") else text

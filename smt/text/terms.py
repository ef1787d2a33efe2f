"""Documents as sparse counts of terms: word or character n-grams, in lower case.

A batch of documents is laid out in one buffer with a single space between words. Every n-gram is
then a span of that buffer, and is numbered or looked up just as a word is.
"""

import functools
import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from smt.base.arrays import Bytes, Doubles, Ids, Offsets, even_cuts, offsets_of
from smt.base.errors import InputError
from smt.base.jit import kernel
from smt.base.parallel import run_all
from smt.text import japanese
from smt.text.interning import Spans
from smt.text.languages import UNSPACED, unspaced_language
from smt.text.vocabulary import FIRST_WORD, Vocabulary, distinct, join_spans, split_lines

Matrix = Any
"""A SciPy CSR array, [rows, features]."""

MAX_LENGTH = 10

_BATCH_CHARACTERS = 1 << 19
_SPACE = 32
_ASCII_WORDS = str.maketrans(
    {chr(code): " " for code in range(128)}
    | {kept: kept.lower() for kept in string.ascii_letters + string.digits + "$"}
)


@dataclass(frozen=True)
class Terms:
    """Which n-grams to count."""

    unit: str = "words"
    shortest: int = 1
    longest: int = 1
    is_japanese: bool = False  # Otherwise each character of an unspaced script is a word.

    @classmethod
    def parse(cls, spec: str, documents: Sequence[str] = ()) -> Self:
        """words, words:1-2, chars:3 or chars:2-5, in the language of the documents."""
        if match := re.fullmatch(r"(words|chars)(?::(\d{1,2})(?:-(\d{1,2}))?)?", str(spec)):
            shortest, longest = int(match[2] or 1), int(match[3] or match[2] or 1)
            if 1 <= shortest <= longest <= MAX_LENGTH:
                openings = [document[:200] for document in documents[:: 1 + len(documents) // 500]]
                return cls(match[1], shortest, longest, unspaced_language(openings) == "ja")
        raise InputError(
            "features must be like words, words:1-2 or chars:2-5, with lengths up to "
            f"{MAX_LENGTH}, not {spec!r}"
        )

    def symbols(self, document: str) -> list[str]:
        """The words or characters of a document."""
        folded = self._fold(document).split()
        return folded if self.unit == "words" else list(" ".join(folded))

    def learn(self, documents: Sequence[str]) -> tuple[Vocabulary, Matrix]:
        """The distinct terms, and their counts. Column k is the term with id FIRST_WORD + k."""

        def count(batch: Sequence[str]) -> tuple[Spans, _Counts]:
            spans, offsets = self._spans(batch)
            ids, terms = distinct(spans)
            return terms, _count_rows(ids, offsets, len(terms.starts))

        shards = run_all(count, _batches(documents))
        merged, terms = distinct(join_spans([terms for terms, _ in shards]))
        firsts = offsets_of([len(terms.starts) for terms, _ in shards])
        parts = [
            part._replace(terms=merged[first:][part.terms])
            for first, (_, part) in zip(firsts, shards, strict=False)
        ]
        return Vocabulary.of_distinct(terms), _stack(parts, len(terms.starts))

    def count(self, documents: Sequence[str], vocabulary: Vocabulary) -> Matrix:
        """The counts of a vocabulary's terms. Other terms are left out."""
        size = len(vocabulary) - FIRST_WORD

        def count(batch: Sequence[str]) -> _Counts:
            spans, offsets = self._spans(batch)
            return _count_rows(vocabulary.find(spans) - np.int32(FIRST_WORD), offsets, size)

        return _stack(run_all(count, _batches(documents)), size)

    def _fold(self, document: str) -> str:
        if self.unit == "chars":
            return f" {' '.join(unicodedata.normalize('NFKC', document).lower().split())} "
        if document.isascii():
            return _ascii_words(document)
        chunks = unicodedata.normalize("NFKC", document).lower().split()
        return " ".join(_words_in(chunk, self.is_japanese) for chunk in chunks)

    def _spans(self, documents: Sequence[str]) -> tuple[Spans, Offsets]:
        folded = [self._fold(document) for document in documents]
        units, offsets = split_lines(folded) if self.unit == "words" else _characters(folded)
        if self.longest == 1:
            return units, offsets
        if self.unit == "words":
            units = Spans(*_close_gaps(units))
        starts, ends, offsets = _ngrams(units, offsets, self.shortest, self.longest)
        return Spans(units.buffer, starts, ends), offsets


class _Counts(NamedTuple):
    terms: Ids
    counts: Doubles
    lengths: Offsets  # Distinct terms in each document.


def _batches(documents: Sequence[str]) -> Iterator[Sequence[str]]:
    cuts = even_cuts(offsets_of([len(document) + 1 for document in documents]), _BATCH_CHARACTERS)
    return (documents[first:last] for first, last in cuts or [(0, 0)])


def _stack(parts: list[_Counts], width: int) -> Matrix:
    terms, counts, lengths = map(np.concatenate, zip(*parts, strict=True))
    offsets = offsets_of(lengths).astype(sparse.get_index_dtype(maxval=len(terms)))
    return sparse.csr_array((counts, terms, offsets), shape=(len(lengths), width))


def _ascii_words(text: str) -> str:
    return text.translate(_ASCII_WORDS).replace("$", " $ ")


@functools.lru_cache(1 << 16)
def _words_in(chunk: str, is_japanese: bool) -> str:
    """The words of a run of non-space characters. A currency sign or an emoji is a word."""
    if chunk.isascii():
        return _ascii_words(chunk)
    word, unspaced = _patterns()

    if is_japanese:
        chunk = unspaced.sub(lambda run: f" {' '.join(japanese.words(run[0]))} ", chunk)
    return " ".join(word[is_japanese].findall(chunk))


@functools.cache
def _patterns() -> tuple[dict[bool, Any], Any]:
    """A word, in Japanese and otherwise; and a run of a script that has no spaces."""
    import regex

    letter, symbol = r"[\p{L}\p{M}\p{N}]", r"(?=[\p{Sc}\p{So}])\X"
    spaced = rf"[{letter}--[{UNSPACED}]][[{letter}\u200c\u200d]--[{UNSPACED}]]*"
    words = {True: f"{letter}+|{symbol}", False: rf"{spaced}|(?=[{UNSPACED}])\X|{symbol}"}
    compiled = {key: regex.compile(pattern, regex.VERSION1) for key, pattern in words.items()}
    return compiled, regex.compile(f"[{UNSPACED}]+")


def _characters(documents: list[str]) -> tuple[Spans, Offsets]:
    buffer = np.frombuffer(bytearray("".join(documents).encode(errors="replace")), np.uint8)
    bounds = np.append(np.flatnonzero(buffer & 0xC0 != 0x80), len(buffer))
    return Spans(buffer, bounds[:-1], bounds[1:]), offsets_of(list(map(len, documents)))


@kernel
def _close_gaps(words: Spans) -> tuple[Bytes, Offsets, Offsets]:
    """The same words with one space after each."""
    buffer = np.empty(len(words.buffer), np.uint8)
    starts, ends = np.empty_like(words.starts), np.empty_like(words.ends)
    at = 0
    for k in range(len(starts)):
        starts[k] = at
        for source in range(words.starts[k], words.ends[k]):
            buffer[at] = words.buffer[source]
            at += 1
        ends[k], buffer[at] = at, _SPACE
        at += 1
    return buffer[:at], starts, ends


@kernel
def _ngrams(
    units: Spans, offsets: Offsets, shortest: int, longest: int
) -> tuple[Offsets, Offsets, Offsets]:
    """The starts and ends of each document's n-grams, and its offset among them."""
    starts = np.empty(len(units.starts) * (longest - shortest + 1), np.int64)
    ends, firsts = np.empty_like(starts), np.zeros(len(offsets), np.int64)
    found = 0
    for row in range(len(offsets) - 1):
        for first in range(offsets[row], offsets[row + 1]):
            for last in range(first + shortest - 1, min(first + longest, offsets[row + 1])):
                starts[found], ends[found] = units.starts[first], units.ends[last]
                found += 1
        firsts[row + 1] = found
    return starts[:found], ends[:found], firsts


@kernel
def _count_rows(ids: Ids, offsets: Offsets, width: int) -> _Counts:
    """How often each id that is not negative occurs in each row."""
    terms, counts = np.empty(len(ids), np.int32), np.empty(len(ids), np.float64)
    lengths = np.empty(len(offsets) - 1, np.int64)
    place = np.zeros(width, np.int32)  # One past where each term was last written.
    filled = 0
    for row in range(len(lengths)):
        first = filled
        for term in ids[offsets[row] : offsets[row + 1]]:
            if term < 0:
                continue
            if place[term] <= first:
                terms[filled], counts[filled] = term, 0
                filled += 1
                place[term] = filled
            counts[place[term] - 1] += 1
        lengths[row] = filled - first
    return _Counts(terms[:filled].copy(), counts[:filled].copy(), lengths)

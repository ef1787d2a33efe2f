"""The user's own terms, and where they occur in a sentence."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from smt.base.errors import InputError
from smt.base.storage import PathLike
from smt.text.normalizer import normalize
from smt.text.orthography import Orthography, Segment

Terms = PathLike | Mapping[str, str] | Iterable[tuple[str, str]]
"""A file of terms and their translations, such as a table, or the pairs themselves."""


class Term(NamedTuple):
    """Source words first..last - 1 are to be written as `text`, which the prior sees as `words`."""

    first: int
    last: int
    text: str
    words: tuple[str, ...]


class Glossary:
    """In raw text, a term in lower case matches any case, and others match only as written."""

    def __init__(
        self, terms: Terms, source: Orthography, target: Orthography, encoding: str = "utf-8"
    ) -> None:
        self._is_raw, self._target = not source.pretokenized, target
        self._texts: dict[str, str] = {}
        for term, text in _pairs(terms, source, target, encoding):
            key, text = self._plain(term), " ".join(text.split())
            if not (key or text):
                continue
            if not (key and text):
                raise InputError(f"the glossary has {term or text!r} with nothing beside it")
            if self._texts.setdefault(key, text) != text:
                raise InputError(
                    f"the glossary gives {term!r} as both {self._texts[key]!r} and {text!r}: "
                    "keep one"
                )
        if not self._texts and isinstance(terms, str | os.PathLike):
            raise InputError(f"the glossary {terms} has no terms")
        self._sorted = sorted(map(str.lower, self._texts))

    def find(self, segment: Segment) -> Iterator[Term]:
        """From left to right, the longest term at each place."""
        surfaces, first = list(map(self._plain, segment.surfaces)), 0
        while first < len(surfaces):
            if found := list(self._matches(surfaces, segment.spans, first)):
                last, text = found[-1]
                words = [word for part in self._target.read(text) for word in part.words]
                yield Term(first, last, text, tuple(words) or (text,))
            first = found[-1][0] if found else first + 1

    def _matches(
        self, surfaces: list[str], spans: list[tuple[int, int]], first: int
    ) -> Iterator[tuple[int, str]]:
        key = ""
        for at in range(first, len(surfaces)):
            key += " " * (at > first and spans[at - 1][1] < spans[at][0]) + surfaces[at]
            lower = key.lower()
            rank = bisect_left(self._sorted, lower)
            if rank == len(self._sorted) or not self._sorted[rank].startswith(lower):
                return
            if text := self._texts.get(key) or (self._is_raw and self._texts.get(lower)):
                yield at + 1, text

    def _plain(self, text: str) -> str:
        chunks = text.split()
        return (
            " ".join(normalize(chunk)[0] for chunk in chunks) if self._is_raw else " ".join(chunks)
        )


def _pairs(
    terms: Terms, source: Orthography, target: Orthography, encoding: str
) -> Iterable[tuple[str, str]]:
    if isinstance(terms, str | os.PathLike):
        from smt.formats.reading import read_pairs

        return read_pairs(
            terms,
            source_language=source.language,
            target_language=target.language,
            encoding=encoding,
        )
    return terms.items() if isinstance(terms, Mapping) else terms

"""Cutting a *chunk*, a run of characters between white space, into tokens.

A chunk's tokens do not depend on its neighbours, so a corpus tokenises each distinct chunk once.
A library proposes where to cut: Moses, or Sudachi for Japanese. We then withdraw the cuts that
fall inside a word, a number, an address or a character cluster.
"""

import functools
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import regex

from smt.text import japanese
from smt.text.languages import KANA, UNSPACED
from smt.text.markup import ADDRESS, LETTER, PLACEHOLDER
from smt.text.normalizer import clusters, normalize

Token = tuple[str, int, int]
"""A normalised word, and where it starts and ends in the text as typed."""

_ELIDING = ("fr", "it")  # Moses cuts l'homme after the apostrophe.
_WHOLE = regex.compile(
    rf"""
      {ADDRESS} | (?-i:{PLACEHOLDER})
    | (?<!{LETTER}) [@\#] (?:{LETTER}|_)++                # @name, #topic
    | (?:(?<!{LETTER}){LETTER}++)? &\#?[a-z0-9]++; {LETTER}*+  # &amp;, Q&amp;A
    | </?[a-z][a-z0-9]*+/?> | \|{{2,}}                      # <s>, |||
    """,
    regex.VERSION1 | regex.VERBOSE | regex.IGNORECASE,
)
_MAY_BE_WHOLE = regex.compile(r"[:@#<&|%{$]|www\.", regex.IGNORECASE)
# 3.14, 1,000, 10:30, 1/2, snake_case, AT&T, C++ and col·legi are one word each.
_JOINT = rf"(?<=\d)[.,:/](?=\d)|[_&·.-](?={LETTER})|(?<=\b[A-Z])(?:\+\+|#)"
_ENDING = "(?i:s|t|d|m|re|ve|ll)"
_ENGLISH_JOINT = rf"'(?!{_ENDING}\b)(?={LETTER})"  # O'Brien, but not don't
_WORD_AND_MARK = regex.compile(r"[A-Za-z][a-z]+[.,;?!]")
_CLITIC = regex.compile(f"'{_ENDING}|(?i:[cdjlmnst]|qu)'")  # Already apart, as in `l' homme`.
_MORE_ABBREVIATIONS = ("etc", "Jr", "Inc", "Ltd", "Dept", "Mt", "Ave")
_INITIALS = regex.compile(r"(?:\p{L}{1,2}\.){2,}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_JAPANESE = regex.compile(f"[{KANA}][^{KANA}]*+[{KANA}]")  # One kana may be an emoticon's face.
# No cut in this needs mending. `regex` would pass the GIL to and fro between threads.
_KANA_OR_KANJI = "ぁ-ゖァ-ヺー々一-龥"
_PLAIN_JAPANESE = re.compile(f"「?[{_KANA_OR_KANJI}][{_KANA_OR_KANJI}、。「」?!]*+")
_CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")  # As `str.split` has it.
_REMEMBERED, _SHORT = 1 << 15, 24  # How many chunks are cached, and of what length.


class Tokenizer:
    """The rules of one language. With none, those of English, which can always be undone."""

    def __init__(self, language: str | None) -> None:
        self.language = language
        joint = {"en": _ENGLISH_JOINT, **dict.fromkeys(_ELIDING, "(?!)")}.get(
            language or "en", f"'(?={LETTER})"
        )
        self._word = regex.compile(f"{LETTER}(?:{LETTER}++|{_JOINT}|{joint})*+", regex.VERSION1)
        self._remembered = functools.lru_cache(_REMEMBERED)(lambda c: tuple(self._chunk_tokens(c)))

    def tokens(self, line: str, first: int = 0, last: int | None = None) -> list[Token]:
        """The tokens of line[first:last]."""
        return [
            (word, chunk.start() + start, chunk.start() + end)
            for chunk in _CHUNK.finditer(line, first, last)
            for word, start, end in (
                self._remembered if len(chunk[0]) <= _SHORT else self._chunk_tokens
            )(chunk[0])
        ]

    def words(self, chunk: str) -> list[str]:
        return self._split(normalize(chunk)[0])

    def is_abbreviation(self, word: str) -> bool:
        """Whether a full stop after this word is likely to be part of it."""
        return word in self._abbreviations

    def _chunk_tokens(self, chunk: str) -> Iterator[Token]:
        text, origins = normalize(chunk)
        end = 0
        for word in self._split(text):
            start, end = end, end + len(word)
            yield word, origins[start], origins[end]

    def _split(self, text: str) -> list[str]:
        """The tokens of a normalised chunk. Most chunks are of the first two kinds, or one word."""
        if self.language == "ja" and _PLAIN_JAPANESE.fullmatch(text):
            return japanese.words(text)
        if _WORD_AND_MARK.fullmatch(text) and not self.is_abbreviation(text[:-1]):
            return [text[:-1], text[-1]]
        cuts = sorted(self._cuts(text) | {0, len(text)})
        return [text[start:end] for start, end in pairwise(cuts)]

    def _cuts(self, text: str) -> set[int]:
        if text.isascii() or not _UNSPACED.search(text):
            is_word = text.isalnum() or _CLITIC.fullmatch(text)
            return set() if is_word else self._mend(text, self._moses_cuts(text))
        if self.language == "ja" or (self.language is None and _JAPANESE.search(text)):
            return self._mend(text, set(accumulate(map(len, japanese.words(text)))))
        return self._mend(text, set(range(len(text))))

    def _moses_cuts(self, text: str) -> set[int]:
        # Moses splits off an apostrophe only between two other characters, and it would turn
        # its own placeholder, DOTMULTI, into a full stop.
        padded = f"( {text.replace('DOTMULTI', 'DOTMULTO')} )"
        cuts, end = set(), 0
        for token in self._moses.tokenize(padded, escape=False)[1:-1]:
            end += len(token)
            cuts.add(end)
            if token.endswith(".") and token.strip(".") and not self._keeps_full_stop(token):
                cuts.add(end - 1)
        return cuts

    def _keeps_full_stop(self, token: str) -> bool:
        """Mr. and U.S. do. `I.` and `20.` end sentences too often."""
        stem = token[:-1]
        is_listed = len(stem) > 1 and not stem.isdigit() and self.is_abbreviation(stem)
        return is_listed or _INITIALS.fullmatch(token) is not None

    def _mend(self, text: str, cuts: set[int]) -> set[int]:
        for word in self._word.finditer(text):
            cuts.difference_update(range(word.start() + 1, word.end()))
        for whole in _WHOLE.finditer(text) if _MAY_BE_WHOLE.search(text) else ():
            cuts.difference_update(range(*whole.span()))
            cuts.update(whole.span())
        if not text.isascii():
            cuts.intersection_update(accumulate(map(len, clusters(text))))
        return cuts

    @functools.cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesTokenizer

        # It is given no kanji. Its rules for them take a second to compile, and make 。 a letter.
        return MosesTokenizer("und" if self.language in ("ja", "zh") else self.language or "en")

    @functools.cached_property
    def _abbreviations(self) -> frozenset[str]:
        entries = [*self._moses.NONBREAKING_PREFIXES, *_MORE_ABBREVIATIONS]
        return frozenset(entry.split()[0] for entry in entries)

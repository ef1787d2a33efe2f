"""Cutting a *chunk*, a run of characters between white space, into tokens.

A chunk's tokens do not depend on its neighbours, so a corpus tokenises each distinct chunk once.
A library proposes where to cut: Moses, or Sudachi for Japanese. We then withdraw the cuts that
fall inside a word, a number, an address or a character cluster.
"""

import functools
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import regex

from smt.text import japanese
from smt.text.languages import KANA, UNSPACED
from smt.text.markup import ADDRESS, LETTER, PLACEHOLDER
from smt.text.normalizer import normalize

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
_PLAIN_JAPANESE = regex.compile(rf"[[{KANA}\p{{Han}}、。「」?!]--\p{{M}}]+", regex.VERSION1)
_CLUSTER = regex.compile(r"\X")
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
        text, _ = normalize(chunk)
        return [text[start:end] for start, end in pairwise(self._cuts(text))]

    def is_abbreviation(self, word: str) -> bool:
        """Whether a full stop after this word is likely to be part of it."""
        return word in self._abbreviations

    def _chunk_tokens(self, chunk: str) -> Iterator[Token]:
        text, origins = normalize(chunk)
        for start, end in pairwise(self._cuts(text)):
            yield text[start:end], origins[start], origins[end]

    def _cuts(self, text: str) -> list[int]:
        """Where the tokens of a normalised chunk start, and where the last ends."""
        if _WORD_AND_MARK.fullmatch(text) and not self.is_abbreviation(text[:-1]):
            return [0, len(text) - 1, len(text)]  # Most chunks that are not bare words.
        is_unspaced = not text.isascii() and _UNSPACED.search(text)
        if not is_unspaced:
            is_word = text.isalnum() or _CLITIC.fullmatch(text)
            cuts = set() if is_word else self._mend(text, self._moses_cuts(text))
        elif self.language == "ja" or (self.language is None and _JAPANESE.search(text)):
            cuts = japanese.word_ends(text)
            cuts = cuts if _PLAIN_JAPANESE.fullmatch(text) else self._mend(text, cuts)
        else:
            cuts = self._mend(text, set(range(len(text))))
        return sorted(cuts | {0, len(text)})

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
            cuts.intersection_update(accumulate(map(len, _CLUSTER.findall(text))))
        return cuts

    @functools.cached_property
    def _moses(self) -> Any:
        from sacremoses import MosesTokenizer

        return MosesTokenizer(self.language or "en")

    @functools.cached_property
    def _abbreviations(self) -> frozenset[str]:
        entries = [*self._moses.NONBREAKING_PREFIXES, *_MORE_ABBREVIATIONS]
        return frozenset(entry.split()[0] for entry in entries)

"""Text as typed: where its words are, which may be changed, and how to write a change back.

A correction replaces one word's characters in the line, so everything else stays as it was.
"""

import functools
import re
import unicodedata
from typing import NamedTuple

import regex

from smt.channels.spelling import ALONE, ANY_CASE, CAPITAL, FIXED, LOWER
from smt.text.languages import UNSPACED

NUMBER = "0"  # To the prior, all numbers are one word.
OPENERS = frozenset(".!?…:\"'“‘«„([-—–*•¿¡")  # After these, a capital need not mark a name.

_LETTER = rf"[\p{{L}}--[{UNSPACED}]]"
_LETTERS = rf"{_LETTER}[{_LETTER}\p{{M}}\p{{Cf}}]*+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’]{_LETTERS})*+", regex.VERSION1)
_TOKEN = regex.compile(rf"{_WORD.pattern}|\d++(?:[.,:]\d++)*+|.", regex.VERSION1)
_CHUNK = re.compile(r"\S+")
# An address, a path, a name in a program, a measure, or the first half of a broken word.
_NOT_PROSE = re.compile(r"[\d@#$%\\/_`=<>{}|~^+]|&\w+;|\w[.:(]\w|^(?:--?|\.)\w|\w-$")
_LONGEST_ACRONYM = 4


class Token(NamedTuple):
    observed: str  # As the channel reads it: a mark, then the word in lower case.
    start: int
    end: int


def read_tokens(line: str) -> list[Token]:
    tokens: list[Token] = []
    is_shouted, is_first = line.isupper(), True
    for chunk in _CHUNK.finditer(line):
        at = chunk.start()
        for mark, word, start, end in _read_chunk(chunk[0]):
            if mark == CAPITAL and (is_first or is_shouted):
                mark = ANY_CASE
            tokens.append(Token(mark + word, at + start, at + end))
            is_first = word in OPENERS
    if len(tokens) == 1 and mark == LOWER:
        return [tokens[0]._replace(observed=ALONE + word)]
    return tokens


def split_chunk(chunk: str) -> list[str]:
    """The tokens of some characters between white space, in their own case."""
    return _TOKEN.findall(chunk)


def plain(token: str) -> str:
    """The form in which the prior knows a token."""
    if token[:1].isdecimal():
        return NUMBER
    return unicodedata.normalize("NFC", token.lower()).replace("’", "'")


def is_word(token: str) -> bool:
    return _WORD.fullmatch(token) is not None


def written_like(word: str, typed: str, apostrophe: str) -> str:
    """A correction, in the case of the word that it replaces."""
    word = word.replace("'", apostrophe)
    if typed.isupper():
        return word.upper()
    return word.capitalize() if typed[0].isupper() else word


@functools.lru_cache(maxsize=1 << 16)
def _read_chunk(chunk: str) -> tuple[tuple[str, str, int, int], ...]:
    is_prose = not _NOT_PROSE.search(chunk)
    return tuple(
        (_mark(token[0]) if is_prose else FIXED, plain(token[0]), token.start(), token.end())
        for token in _TOKEN.finditer(chunk)
    )


def _mark(token: str) -> str:
    if not is_word(token):
        return FIXED
    if token == token.lower():
        return LOWER
    if token.isupper():
        return CAPITAL if len(token) <= _LONGEST_ACRONYM else ANY_CASE
    return CAPITAL if token == token.capitalize() else FIXED  # iPhone and McCoy are as meant.

"""Reading tagged text: `word_TAG` sentences, or a word and its tag on each line."""

import re
import unicodedata
from itertools import groupby

from smt.base.errors import InputError
from smt.text.lines import Text, name_of, read_lines

Tagged = list[tuple[str, str]]
"""A sentence's words, each with its tag."""

_TOKEN = re.compile(r"(.+)_([^_]+)")
_TAGGED_SPACE = re.compile(r"(?<![^ ])\u3000_\S+")  # Japanese corpora tag the wide space itself.
_HEADER = re.compile(r"(word|token|form)s? (tag|label|u?pos)s?", re.IGNORECASE)
_FORMS = "write word_TAG for every word, or one word, a tab and its tag on each line"


def read_tagged(text: Text, encoding: str = "utf-8") -> list[Tagged]:
    """The sentences of a file in either form. In two columns, a blank line ends a sentence."""
    lines = (unicodedata.normalize("NFC", line) for line in read_lines(text, encoding))
    rows = [_TAGGED_SPACE.sub("", line).split() for line in lines]
    tokens = [token for row in rows[:1000] for token in row] or [t for row in rows for t in row]
    # In two columns, at most the tags have underscores as a rule, and they are half of all fields.
    is_inline = 3 * sum(_TOKEN.fullmatch(token) is not None for token in tokens) >= 2 * len(tokens)
    sentences = (_read_inline if is_inline else _read_columns)(rows, name_of(text))
    if not sentences:
        raise InputError(f"{name_of(text)} has no tagged words")
    return sentences


def _read_inline(rows: list[list[str]], name: str) -> list[Tagged]:
    def pair(token: str, number: int) -> tuple[str, str]:
        if match := _TOKEN.fullmatch(token):
            return match[1], match[2]
        raise InputError(f"{name}, line {number}: {token[:40]!r} has no tag; {_FORMS}")

    return [[pair(token, number) for token in row] for number, row in enumerate(rows, 1) if row]


def _read_columns(rows: list[list[str]], name: str) -> list[Tagged]:
    for number, row in enumerate(rows, 1):
        if len(row) not in (0, 2):
            raise InputError(f"{name}, line {number}: not a word and a tag; {_FORMS}")
    first = next(filter(None, rows))
    if _HEADER.fullmatch(" ".join(first)):
        first.clear()
    return [[(word, tag) for word, tag in run] for filled, run in groupby(rows, bool) if filled]

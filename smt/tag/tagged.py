"""Reading tagged text: `word_TAG` sentences, or a word and its tag on each line."""

import re
import unicodedata
from itertools import chain, groupby, islice

from smt.base.errors import InputError
from smt.text.lines import Text, name_of, read_lines

Tagged = list[tuple[str, str]]
"""A sentence's words, each with its tag."""

_TOKEN = re.compile(r"(.+)_([^_]+)")
# Japanese corpora have wide spaces inside a word, or as one: "A\u3000B_TAG", "\u3000_TAG".
_WIDE_FIELD = re.compile(r"(?<![^ ])([^ _]++)(_[^ _]++)(?![^ ])")
_HEADER = re.compile(r"(word|token|form)s? (tag|label|u?pos)s?", re.IGNORECASE)
_QUOTED_PAIR = re.compile(r'"(.+)"\t"(.+)"')  # As a spreadsheet may save it.
_FEW_TAGS = 20
_SAMPLE_TOKENS = 2000
_FORMS = "write word_TAG for every word, or one word, a tab and its tag on each line"


def read_tagged(text: Text, encoding: str = "utf-8") -> list[Tagged]:
    """The sentences of a file in either form. In two columns, a blank line ends a sentence."""
    lines = [unicodedata.normalize("NFC", line) for line in read_lines(text, encoding)]
    rows = [_fields(line) for line in lines]
    tokens = list(islice(chain.from_iterable(rows), _SAMPLE_TOKENS))
    # In two columns, at most the tags have underscores as a rule, and they are half of all fields.
    is_inline = 3 * sum(_TOKEN.fullmatch(token) is not None for token in tokens) >= 2 * len(tokens)
    name = name_of(text)
    sentences = _read_inline(rows, name) if is_inline else _read_columns(rows, lines, name)
    if not sentences:
        raise InputError(f"{name} has no tagged words")
    words, tags = map(set, zip(*set(chain.from_iterable(sentences)), strict=True))
    if len(tags) > 2 * len(words) + _FEW_TAGS:
        raise InputError(f"{name} has far more different tags than words; put each word first")
    return sentences


def _fields(line: str) -> list[str]:
    def close_up(field: re.Match[str]) -> str:
        word, tag = (part.replace("\u3000", "") for part in field.groups())
        return word and word + tag

    if quoted := _QUOTED_PAIR.fullmatch(line):
        line = " ".join(quoted.groups()).replace('""', '"')
    return (_WIDE_FIELD.sub(close_up, line) if "\u3000" in line else line).split()


def _read_inline(rows: list[list[str]], name: str) -> list[Tagged]:
    def pair(token: str, number: int) -> tuple[str, str]:
        word, _, tag = token.rpartition("_")
        if word and tag:
            return word, tag
        raise InputError(f"{name}, line {number}: {token[:40]!r} has no tag; {_FORMS}")

    return [[pair(token, number) for token in row] for number, row in enumerate(rows, 1) if row]


def _read_columns(rows: list[list[str]], lines: list[str], name: str) -> list[Tagged]:
    has_tabs = 2 * sum("\t" in line for line in lines) > sum(map(bool, rows))
    for number, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        if row and (len(row) != 2 or (has_tabs and "\t" not in line)):
            raise InputError(f"{name}, line {number}: not a word and a tag; {_FORMS}")
    first = next(filter(None, rows))
    if _HEADER.fullmatch(" ".join(first)):
        first.clear()
    return [[(word, tag) for word, tag in run] for filled, run in groupby(rows, bool) if filled]

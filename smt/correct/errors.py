"""Reading examples of mistakes: a misspelling and its correction on each line."""

import re

from smt.base.errors import InputError
from smt.channels.edits import Rule
from smt.channels.lexicon import LONGEST_WORD
from smt.correct.typed import is_word, plain
from smt.text.lines import Text, name_of, read_lines
from smt.text.table import read_table
from smt.text.vocabulary import UNKNOWN, Vocabulary

# Lists of misspellings are often written `teh->the` or `teh the`.
_LOOSE_PAIR = re.compile(r"^ *([^\s,;|]+?)(?: *-> *| +)([^\s,;|]+)(?:, .*)? *$")
_HEADER_ROWS = 5
_FIRST_HEADING = re.compile(r"^mis|wrong|error|typo|typed|incorrect|source|input|bad")
_HEADING = re.compile(r"correct(ed|ion)?|right|target|intended|meant|word|spelling")


def read_errors(text: Text, known: Vocabulary, encoding: str = "utf-8") -> list[Rule]:
    """(meant, typed) for each example that is one word on both sides."""
    name = name_of(text, "the list of errors")
    lines = [_LOOSE_PAIR.sub(r"\1\t\2", line) for line in read_lines(text, encoding)]
    columns = read_table(lines, source=name).columns
    if len(columns) < 2:
        raise InputError(f"{name}: expected a misspelling, a tab and its correction on each line")
    pairs = [(plain(b.strip()), plain(a.strip())) for a, b in zip(*columns[:2], strict=True)]
    # Two words above columns of words do not look like a header to the table reader.
    headers = [k for k, pair in enumerate(pairs[:_HEADER_ROWS]) if _is_header(*pair)]
    del pairs[: max(headers, default=-1) + 1]
    pairs = [pair for pair in pairs if pair[0] != pair[1] and all(map(_is_usable, pair))]
    if not pairs:
        raise InputError(f"{name} holds no pair of a misspelt word and its correction")
    meant, typed = ((known.ids(side) != UNKNOWN).sum() for side in zip(*pairs, strict=True))
    if typed > 2 * meant + 1:
        raise InputError(
            f"{name}: the first column has far more known words than the second; "
            "put the misspelling first and its correction second"
        )
    return pairs


def _is_header(meant: str, typed: str) -> bool:
    return _HEADING.fullmatch(meant) is not None and _FIRST_HEADING.search(typed) is not None


def _is_usable(word: str) -> bool:
    return len(word) <= LONGEST_WORD and is_word(word)

"""Reading examples of mistakes: a misspelling and its correction on each line."""

import re

from smt.base.errors import InputError
from smt.channels.edits import Rule
from smt.channels.lexicon import LONGEST_WORD
from smt.correct.typed import is_word, plain
from smt.text.lines import Text, name_of, read_lines
from smt.text.vocabulary import UNKNOWN, Vocabulary

_SEPARATORS = re.compile(r"\t|->|[,;|]")
_HEADINGS = re.compile(r"correct(ed|ion)?|right|target|intended|meant|word|spelling")


def read_errors(text: Text, known: Vocabulary, encoding: str = "utf-8") -> list[Rule]:
    """(meant, typed) for each example that is one word on both sides."""
    name = name_of(text, "the errors")
    rows = [(k, row) for k, line in enumerate(read_lines(text, encoding), 1) if (row := _row(line))]
    for number, row in rows:
        if len(row) < 2:
            raise InputError(
                f"{name}, line {number}: expected a misspelling, a tab and its correction"
            )
    pairs = [(plain(row[1]), plain(row[0])) for _, row in rows]
    if pairs and _HEADINGS.fullmatch(pairs[0][0]) and pairs[0][0][0] != pairs[0][1][0]:
        del pairs[0]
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


def _row(line: str) -> list[str]:
    if not _SEPARATORS.search(line):
        return words if len(words := line.split()) <= 2 else [line]
    return [cell for field in _SEPARATORS.split(line) if (cell := field.strip().strip('"'))]


def _is_usable(word: str) -> bool:
    return len(word) <= LONGEST_WORD and is_word(word)

"""Reading translations and references so that their lines pair up, or saying why they do not."""

import unicodedata
from collections.abc import Mapping, Sequence

from smt.base.errors import InputError
from smt.text.lines import Text, drop_trailing_blanks, name_of, read_lines

Lines = list[str]


def read_test_set(
    systems: Mapping[str, Text], references: Sequence[Text], encoding: str, pretokenized: bool
) -> tuple[list[Lines], list[Lines]]:
    """The lines of each system and of each reference. A system's key names it in messages."""
    _check_references(references)
    texts = {**systems, **{f"reference {k}": text for k, text in enumerate(references, 1)}}
    names = [name_of(text, role) for role, text in texts.items()]
    sides = [read_lines(text, encoding) for text in texts.values()]
    shortest = min(map(len, sides))
    sides = [drop_trailing_blanks(lines, shortest) for lines in sides]
    _check_lengths(names, sides)
    if not pretokenized:
        sides = [[unicodedata.normalize("NFC", line) for line in lines] for lines in sides]
    return sides[: len(systems)], sides[len(systems) :]


def _check_references(references: Sequence[Text]) -> None:
    if not references:
        raise InputError("give at least one reference to score against")
    for reference in references:
        lines = reference if isinstance(reference, list | tuple) else ()
        if any(isinstance(line, list | tuple) for line in lines):
            raise InputError(
                "a reference is a path or a list with one string for each sentence; "
                "give further references as further arguments, not as nested lists"
            )


def _check_lengths(names: list[str], sides: list[Lines]) -> None:
    for name, lines in zip(names, sides, strict=True):
        if len(lines) != len(sides[0]):
            raise InputError(
                f"the line counts differ: {len(sides[0]):,} in {names[0]} but {len(lines):,} in "
                f"{name}; each needs one line for each sentence"
            )
    if not sides[0]:
        raise InputError(f"there is nothing to score: no lines in {names[0]}")

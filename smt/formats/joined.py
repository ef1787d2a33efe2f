"""`source ||| target` on each line, as fast_align reads it."""

import re
from collections.abc import Iterable

from smt.base.errors import InputError
from smt.formats.pairs import Bitext, Pair, Request

SEPARATOR = "|||"

_SEPARATOR_ALONE = re.compile(r"(?<!\S)\|\|\|(?!\S)")


def read_joined(lines: Iterable[str], name: str, request: Request, first: int = 1) -> Bitext:
    return Bitext(name).add(_split(line, name, number) for number, line in enumerate(lines, first))


def join_sides(source: str, target: str) -> str:
    """A pair as one line, which must read back as the same pair."""
    if _SEPARATOR_ALONE.search(f"{source} {target}"):
        raise InputError(f"the text holds {SEPARATOR}, so its sides must be written as two files")
    return f"{source} {SEPARATOR} {target}"


def _split(line: str, name: str, number: int) -> Pair:
    if len(parts := line.split(SEPARATOR)) == 2 or len(parts := _SEPARATOR_ALONE.split(line)) == 2:
        return parts[0], parts[1]
    if not line.strip():
        return "", ""
    cause = "has more than one" if SEPARATOR in line else "has no"
    raise InputError(
        f"{name}, line {number}: {cause} {SEPARATOR}; write each line as source {SEPARATOR} "
        "target, or give the two sides as two files"
    )

"""What the reader of any format is asked, what it gives back, and how it tells languages apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import batched
from typing import Self

from smt.base.errors import InputError
from smt.text.languages import normalize_language
from smt.text.lines import MAX_LINE_LENGTH
from smt.text.packed import Lines

Pair = tuple[str, str]
Languages = tuple[str | None, str | None]

_BATCH_PAIRS = 1000


@dataclass(frozen=True)
class Request:
    encoding: str = "utf-8"
    languages: Languages = (None, None)
    columns: Sequence[str | int] | None = None  # A table's or a JSON object's source and target.
    by_name: bool = True  # Whether to find two line files' languages, which loads a large table.


@dataclass
class Bitext:
    """Two sides with the same number of lines."""

    name: str  # What to call it in a message.
    languages: Languages = (None, None)
    source: Lines = field(default_factory=Lines)
    target: Lines = field(default_factory=Lines)
    skipped: Counter[str] = field(default_factory=Counter)  # Entries that are not pairs, by cause.

    def add(self, pairs: Iterable[Pair]) -> Self:
        """A line break inside a segment becomes a space, so a pair is always one line a side."""
        for batch in batched(pairs, _BATCH_PAIRS, strict=False):
            for k, side in enumerate(self.sides):
                side.extend([self._as_line(pair[k]) for pair in batch])
        return self

    def add_translated(self, pairs: Iterable[Pair]) -> Self:
        """Only the pairs with text on both sides; the others are counted."""
        return self.add(filter(self._is_translated, pairs))

    def extend(self, other: Bitext) -> None:
        for ours, theirs in zip(self.sides, other.sides, strict=True):
            ours.append(theirs)
        self.skipped.update(other.skipped)

    def swapped(self) -> Bitext:
        return Bitext(self.name, self.languages[::-1], self.target, self.source, self.skipped)

    @property
    def sides(self) -> tuple[Lines, Lines]:
        return self.source, self.target

    @property
    def size(self) -> int:
        """In bytes."""
        return self.source.size + self.target.size

    def pairs(self) -> Iterable[Pair]:
        return zip(self.source, self.target, strict=True)

    def __len__(self) -> int:
        return len(self.source)

    def _is_translated(self, pair: Pair) -> bool:
        if pair[0].strip() and pair[1].strip():
            return True
        self.skipped["untranslated"] += 1
        return False

    def _as_line(self, text: str) -> str:
        if len(text) > MAX_LINE_LENGTH:
            raise too_long(self.name)
        return " ".join(map(str.strip, text.split("\n"))).strip() if "\n" in text else text.strip()


def too_long(name: str) -> InputError:
    return InputError(
        f"{name}: a segment is longer than the limit of {MAX_LINE_LENGTH:,} characters"
    )


@lru_cache(maxsize=1024)
def language_in(tag: str | None) -> str | None:
    """en-US, EN or sr@latin as a bare code; None if the tag names no language."""
    try:
        return normalize_language(tag and tag.partition("@")[0].partition(".")[0].strip())
    except InputError:
        return None


def is_same_language(one: str | None, other: str | None) -> bool:
    """pt matches pt-BR, but pt-PT does not."""
    if not one or not other or language_in(one) != language_in(other):
        return False
    variants = _variant(one), _variant(other)
    return not all(variants) or variants[0] == variants[1]


def choose_languages(
    tags: Sequence[str], wanted: Languages, name: str
) -> tuple[list[str], list[str]]:
    """The tags of the source and of the target. The first is the source unless told otherwise.

    A side is left with none if the text lacks the language that is wanted for it.
    """
    source, target = ([tag for tag in tags if is_same_language(tag, one)] for one in wanted)
    for side, one in zip((source, target), wanted, strict=True):
        side.sort(key=lambda tag: _variant(tag) != _variant(one or ""))
    if not wanted[0]:
        source = _groups(tags, target)[0] if set(tags) - set(target) else []
    if not wanted[1] and source:
        others = _groups(tags, source)
        if len(others) > 1:
            raise InputError(
                f"{name} has several languages ({', '.join(tags[:12])}); choose two with "
                "--source-language and --target-language"
            )
        target = others[0] if others else []
    return source, target


def _groups(tags: Sequence[str], taken: list[str]) -> list[list[str]]:
    """The other tags by language; or by variant, as from en-US to en-GB, if there is only one."""
    is_one_language = len(set(map(language_in, tags))) == 1
    groups: dict[str, list[str]] = {}
    for tag in tags:
        if tag not in taken:
            groups.setdefault(tag if is_one_language else language_in(tag) or tag, []).append(tag)
    for tag in taken if len(groups) > 1 else ():
        groups.pop(language_in(tag) or tag, None)
    return list(groups.values())


def _variant(tag: str) -> str:
    return tag.lower().replace("_", "-").replace("@", "-").partition(".")[0].partition("-")[2]

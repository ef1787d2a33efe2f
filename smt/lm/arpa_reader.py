r"""Reading an ARPA file: `\data\` with the counts, `\1-grams:`, `\2-grams:` and so on, `\end\`."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Ids, Offsets
from smt.base.errors import InputError
from smt.base.parallel import run_all
from smt.lm.arpa_lines import FAULTS, LN_10, Entries, parse_entries
from smt.lm.automaton import MAX_ORDER
from smt.lm.linking import repeated_rows
from smt.lm.listing import Listing, compile_listings, join_listings, with_free_ends
from smt.text.lines import Text, name_of, read_batches
from smt.text.vocabulary import END, FIRST_WORD, START, UNKNOWN, Vocabulary

Rewrite = Callable[[str], str]

LOOKS_LIKE_MARK = re.compile(r"\\*(?:<unk>|<UNK>|</?s>)")
"""A word of this form is written with one more backslash in front, and so is never a mark."""

_UNLISTED_UNKNOWN = -100 * LN_10  # What KenLM charges when a file has no <unk>.
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_HEADING = re.compile(r"[ \t]*\\")


def read_arpa(
    text: Text, rewrite: Rewrite | None = None, encoding: str = "utf-8"
) -> tuple[Vocabulary, Array, int]:
    """The vocabulary, arcs and order of a model. `rewrite` respells each word but the marks."""
    vocabulary, listings = _read_listings(_File(text, encoding), rewrite)
    while len(listings) > 1 and not (len(listings[-1].rows) or listings[-2].log_backoffs.any()):
        listings.pop()
    return vocabulary, compile_listings(listings), len(listings)


class _Run(NamedTuple):
    """Neighbouring lines, and the number of the first."""

    number: int
    lines: list[str]


class _File:
    """Hands out the lines between one heading and the next."""

    def __init__(self, text: Text, encoding: str) -> None:
        self.name, self._batches = name_of(text), read_batches(text, encoding)
        self._waiting: list[str] = []
        self.number = 0  # Of the latest line read.
        self.heading: str | None = None  # The one that ended the latest section, if any did.

    def section(self) -> Iterator[_Run]:
        self.heading = None
        while self.heading is None and (lines := self._waiting or self._next_batch()):
            end = _first_heading(lines)
            run, self._waiting = _Run(self.number + 1, lines[:end]), lines[end + 1 :]
            self.number += min(end + 1, len(lines))
            self.heading = lines[end].strip() if end < len(lines) else None
            yield run

    def expect(self, heading: str) -> None:
        if self.heading is None:
            raise self.error(self.number, f"the file is cut short: it ends before {heading}")
        if self.heading != heading:
            raise self.error(self.number, f"expected {heading}")

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    def _next_batch(self) -> list[str]:
        try:
            return next(self._batches, [])
        except InputError as error:
            if isinstance(error.__cause__, EOFError):  # From a decompressor.
                raise self.error(self.number + 1, "the file is cut short") from error
            raise


def _first_heading(lines: list[str]) -> int:
    candidates = enumerate(lines) if "\\" in "".join(lines) else ()
    return next((k for k, line in candidates if "\\" in line and _HEADING.match(line)), len(lines))


def _read_listings(file: _File, rewrite: Rewrite | None) -> tuple[Vocabulary, list[Listing]]:
    counts = _read_header(file)
    headings = [*(f"\\{n}-grams:" for n in range(1, len(counts) + 1)), "\\end\\"]
    file.expect(headings[0])
    first_runs = list(file.section())
    spelt, vocabulary, ids = _vocabularies(list(_first_words(file, first_runs)), rewrite)
    sections = []
    for n, count in enumerate(counts, 1):
        listing, lines = _read_section(file, file.section() if n > 1 else first_runs, n, spelt, ids)
        file.expect(headings[n])
        if len(lines) != count:
            cause = f"the header promises {count:,} {n}-grams, but there are {len(lines):,}"
            raise file.error(file.number, cause)
        sections.append((listing, lines))
    run_all(lambda section: _refuse_repeats(file, *section), sections)
    _refuse_backoffs(file, *sections[-1])
    _refuse_more(file)
    return vocabulary, _with_every_mark([listing for listing, _ in sections], len(vocabulary))


def _read_header(file: _File) -> list[int]:
    while file.heading != "\\data\\":  # Any text may come first.
        for _ in file.section():
            pass
        if file.heading is None:
            raise file.error(max(file.number, 1), "not an ARPA file, as it ends with no \\data\\")
    counts: list[int] = []
    for number, line in _filled_lines(file.section()):
        match = _COUNT.fullmatch(line)
        if not match or int(match[1]) != len(counts) + 1:
            raise file.error(number, f"expected ngram {len(counts) + 1}=COUNT")
        if len(counts) == MAX_ORDER:
            raise file.error(number, f"the order is limited to {MAX_ORDER}")
        counts.append(int(match[2]))
    if not counts:
        raise file.error(file.number, "expected ngram 1=COUNT")
    return counts


def _filled_lines(runs: Iterable[_Run]) -> Iterator[tuple[int, str]]:
    for run in runs:
        yield from (
            (k, line.strip()) for k, line in enumerate(run.lines, run.number) if line.strip()
        )


def _parse(file: _File, run: _Run, n: int) -> Entries:
    text = np.frombuffer(bytearray("\n".join([*run.lines, ""]), "utf-8", "replace"), np.uint8)
    entries, fault = parse_entries(text, len(run.lines), n)
    if fault:
        raise file.error(run.number + int(entries.lines[-1]), FAULTS[fault].format(n=n))
    return entries


def _first_words(file: _File, runs: list[_Run]) -> Iterator[str]:
    for run in runs:
        buffer, starts, ends = _parse(file, run, 1).words
        text = buffer.tobytes()
        yield from (text[a:b].decode() for a, b in zip(starts.tolist(), ends.tolist(), strict=True))


def _vocabularies(listed: list[str], rewrite: Rewrite | None) -> tuple[Vocabulary, Vocabulary, Ids]:
    """The file's spellings, marks included; our words; and our id for each spelling."""
    marks = {"<unk>": UNKNOWN, "<s>": START, "</s>": END}
    if "<unk>" not in listed:
        marks["<UNK>"] = UNKNOWN
    words = [word for word in dict.fromkeys(listed) if word not in marks]
    ids = [*[UNKNOWN] * FIRST_WORD, *marks.values(), *range(FIRST_WORD, FIRST_WORD + len(words))]

    def restore(word: str) -> str:
        word = word.removeprefix("\\") if LOOKS_LIKE_MARK.fullmatch(word) else word
        return rewrite(word) if rewrite else word

    ours = Vocabulary.of(respell(words, restore))
    return Vocabulary.of([*marks, *words]), ours, np.array(ids, np.int32)


def respell(words: list[str], rewrite: Rewrite) -> list[str]:
    """Rewrite distinct words and keep them distinct.

    If `&amp;` turns into `&` and there was an `&` already, it is the old one that makes way.
    """
    wanted, taken = list(map(rewrite, words)), set()
    for k in sorted(range(len(words)), key=lambda k: wanted[k] == words[k]):
        while wanted[k] in taken:
            wanted[k] += "\ufffd"
        taken.add(wanted[k])
    return wanted


def _read_section(
    file: _File, runs: Iterable[_Run], n: int, spelt: Vocabulary, ids: Ids
) -> tuple[Listing, Offsets]:
    """The n-grams of one order, and the line of each."""

    def read(run: _Run) -> tuple[Listing, Offsets]:
        words, scores, backoffs, lines = _parse(file, run, n)
        found, numbers = spelt.find(words), lines + np.int64(run.number)
        if not found.all():
            raise file.error(numbers[found.argmin() // n], "a word here is not among the 1-grams")
        return Listing(ids[found].reshape(-1, n), scores, backoffs), numbers

    listings, lines = zip(read(_Run(0, [])), *run_all(read, runs), strict=True)
    return join_listings(list(listings)), np.concatenate(lines)


def _refuse_repeats(file: _File, listing: Listing, lines: Offsets) -> None:
    if len(repeats := repeated_rows(listing.rows)):
        raise file.error(lines[repeats[0]], "this n-gram has been listed already")


def _refuse_backoffs(file: _File, top: Listing, lines: Offsets) -> None:
    if len(given := np.flatnonzero(top.log_backoffs)):
        raise file.error(lines[given[0]], "an n-gram of the highest order has no back-off weight")


def _refuse_more(file: _File) -> None:
    for number, _ in _filled_lines(file.section()):
        raise file.error(number, "expected nothing after \\end\\")
    if file.heading is not None:
        raise file.error(file.number, "expected nothing after \\end\\")


def _with_every_mark(listings: list[Listing], words: int) -> list[Listing]:
    """Put the unigrams in order of id, with the marks that the file left out."""
    given = listings[0].rows[:, 0]
    scores, backoffs = np.full(words, _UNLISTED_UNKNOWN, np.float32), np.zeros(words, np.float32)
    scores[given], backoffs[given] = listings[0].log_probabilities, listings[0].log_backoffs
    scores[START] = -np.inf
    listings[0] = Listing(np.arange(words, dtype=np.int32).reshape(-1, 1), scores, backoffs)
    return listings if END in given else with_free_ends(listings)

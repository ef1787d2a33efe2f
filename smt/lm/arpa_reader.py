r"""Reading an ARPA file: `\data\` with the counts, `\1-grams:`, `\2-grams:` and so on, `\end\`."""

import itertools
import re
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from smt.base.arrays import Array, Ids, narrowed
from smt.base.parallel import imap
from smt.lm.arpa_lines import (
    FAULTS,
    LN_10,
    UNLISTED,
    Entries,
    Lexicon,
    find_keys,
    index_keys,
    parse_entries,
)
from smt.lm.arpa_sections import Run, Sections
from smt.lm.automaton import MAX_ORDER, VACANT
from smt.lm.linking import RepeatError, repeated_rows
from smt.lm.listing import Listing, compile_listings, with_free_ends
from smt.text.lines import Text
from smt.text.vocabulary import END, FIRST_WORD, START, UNKNOWN, Vocabulary

Rewrite = Callable[[str], str]

LOOKS_LIKE_MARK = re.compile(r"\\*(?:<unk>|<UNK>|</?s>)")
"""A word of this form is written with one more backslash in front, and so is never a mark."""

_UNLISTED_UNKNOWN = -100 * LN_10  # What KenLM charges when a file has no <unk>.
_NOT_UTF_8 = "not utf-8 text; give its encoding with --encoding, such as --encoding cp1252"
_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")

_Lines = list[tuple[int, Array]]
"""Where a section's n-grams were: for each run, its first line and each n-gram's line in it."""


def read_arpa(
    text: Text, rewrite: Rewrite | None = None, encoding: str = "utf-8"
) -> tuple[Vocabulary, Array, int]:
    """The vocabulary, arcs and order of a model. `rewrite` respells each word but the marks."""
    file = Sections(text, encoding)
    vocabulary, listings, lines = _read_sections(file, rewrite)
    _refuse_backoffs(file, listings[-1], lines[-1])
    _refuse_more(file)
    try:
        listings = _with_every_mark(listings, len(vocabulary))
        while len(listings) > 1 and not (len(listings[-1].rows) or listings[-2].log_backoffs.any()):
            listings.pop()
        order = len(listings)
        return vocabulary, compile_listings(listings), order
    except RepeatError as repeat:
        line = _line_of(lines[repeat.order - 1], repeat.row)
        raise file.error(line, "this n-gram has been listed already") from None


def _read_sections(
    file: Sections, rewrite: Rewrite | None
) -> tuple[Vocabulary, list[Listing], list[_Lines]]:
    counts = _read_header(file)
    file.expect("\\1-grams:")
    first_runs = list(file.runs())
    vocabulary, lexicon = _read_words(file, first_runs, rewrite)
    listings, lines = [], []
    for n, count in enumerate(counts, 1):
        runs = file.runs() if n > 1 else first_runs
        listing, places, found = _gather(imap(partial(_read_run, file, lexicon, n), runs), n, count)
        file.expect(f"\\{n + 1}-grams:" if n < len(counts) else "\\end\\")
        if found != count:
            cause = f"the header promises {count:,} {n}-grams, but there are {found:,}"
            raise file.error(file.number, cause)
        listings.append(listing)
        lines.append(places)
    return vocabulary, listings, lines


def _read_header(file: Sections) -> list[int]:
    while file.heading != "\\data\\":  # Any text may come first.
        for _ in file.runs():
            pass
        if file.heading is None:
            raise file.error(max(file.number, 1), "not an ARPA file, as it ends with no \\data\\")
    counts: list[int] = []
    for number, line in file.filled_lines():
        match = _COUNT.fullmatch(line)
        if not match or int(match[1]) != len(counts) + 1:
            raise file.error(number, f"expected ngram {len(counts) + 1}=COUNT")
        if len(counts) == MAX_ORDER:
            raise file.error(number, f"the order is limited to {MAX_ORDER}")
        counts.append(int(match[2]))
        if sum(counts) >= VACANT:
            raise file.error(number, f"a language model is limited to {VACANT:,} arcs")
    if not counts:
        raise file.error(file.number, "expected ngram 1=COUNT")
    return counts


def _parse(file: Sections, run: Run, n: int) -> Entries:
    entries, fault = parse_entries(run.text, run.size, n)
    if fault:
        raise file.error(run.first + int(entries.lines[-1]), FAULTS[fault].format(n=n))
    return entries


def _read_words(
    file: Sections, runs: list[Run], rewrite: Rewrite | None
) -> tuple[Vocabulary, Lexicon]:
    """Only the unigrams are decoded, as every later word must be one of them."""
    words, keys = [], [np.empty(0, np.uint64)]
    for run in runs:
        entries, text = _parse(file, run, 1), run.text.tobytes()
        spans = np.column_stack([entries.lines, entries.last_words.starts, entries.last_words.ends])
        for line, start, end in spans.tolist():
            try:
                words.append(text[start:end].decode())
            except UnicodeDecodeError as error:
                raise file.error(run.first + line, _NOT_UTF_8) from error
        keys.append(entries.keys.ravel())
    vocabulary, ids = _number_words(words, rewrite)
    return vocabulary, index_keys(np.concatenate(keys), ids)


def _number_words(listed: list[str], rewrite: Rewrite | None) -> tuple[Vocabulary, Ids]:
    """Our words, and our id for each of the file's, marks included."""
    ids = {"<unk>" if "<unk>" in listed else "<UNK>": UNKNOWN, "<s>": START, "</s>": END}
    words = [word for word in dict.fromkeys(listed) if word not in ids]
    ids.update(zip(words, itertools.count(FIRST_WORD)))

    def restore(word: str) -> str:
        word = word[1:] if word[0] == "\\" and LOOKS_LIKE_MARK.fullmatch(word) else word
        return rewrite(word) if rewrite else word

    vocabulary = Vocabulary.of(respell(words, restore))
    return vocabulary, np.array([ids[word] for word in listed], np.int32)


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


def _read_run(file: Sections, lexicon: Lexicon, n: int, run: Run) -> tuple[Listing, _Lines]:
    keys, _, scores, backoffs, lines = _parse(file, run, n)
    ids = find_keys(lexicon, keys.ravel())
    if (ids == UNLISTED).any():
        line = run.first + int(lines[ids.argmin() // n])
        raise file.error(line, "a word here is not among the 1-grams")
    return Listing(ids.reshape(-1, n), scores, backoffs), [(run.first, narrowed(lines))]


def _gather(
    pieces: Iterable[tuple[Listing, _Lines]], n: int, count: int
) -> tuple[Listing, _Lines, int]:
    """The pieces in room for the promised count, and how many n-grams there really were."""
    whole = Listing(
        np.empty((count, n), np.int32), np.empty(count, np.float32), np.empty(count, np.float32)
    )
    lines, found = [], 0
    for piece, piece_lines in pieces:
        first, found = found, found + len(piece.rows)
        if found <= count:
            for column, values in zip(whole, piece, strict=True):
                column[first:found] = values
            lines += piece_lines
    return whole, lines, found


def _line_of(lines: _Lines, row: int) -> int:
    return int(np.concatenate([np.int64(first) + within for first, within in lines])[row])


def _refuse_backoffs(file: Sections, top: Listing, lines: _Lines) -> None:
    if top.log_backoffs.any():
        line = _line_of(lines, np.flatnonzero(top.log_backoffs)[0])
        raise file.error(line, "an n-gram of the highest order has no back-off weight")


def _refuse_more(file: Sections) -> None:
    for number, _ in file.filled_lines():
        raise file.error(number, "expected nothing after \\end\\")
    if file.heading is not None:
        raise file.error(file.number, "expected nothing after \\end\\")


def _with_every_mark(listings: list[Listing], words: int) -> list[Listing]:
    """Put the unigrams in order of id, with the marks that the file left out."""
    given = listings[0].rows[:, 0]
    if len(repeats := repeated_rows(listings[0].rows)):
        raise RepeatError(1, repeats[0])
    scores, backoffs = np.full(words, _UNLISTED_UNKNOWN, np.float32), np.zeros(words, np.float32)
    scores[given], backoffs[given] = listings[0].log_probabilities, listings[0].log_backoffs
    scores[START] = -np.inf
    listings[0] = Listing(np.arange(words, dtype=np.int32).reshape(-1, 1), scores, backoffs)
    return listings if END in given else with_free_ends(listings)

"""Writing an ARPA file, compressed if its name says so."""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from smt.base.arrays import Array, Bytes
from smt.base.errors import InputError
from smt.base.parallel import imap
from smt.base.storage import PathLike
from smt.lm.arpa_lines import format_entries
from smt.lm.arpa_reader import LOOKS_LIKE_MARK, Rewrite, respell
from smt.lm.listing import Listing, list_ngrams
from smt.text.interning import Spans
from smt.text.vocabulary import FIRST_WORD, RESERVED, Vocabulary, spans_of

ONE_FIELD = re.compile(r"[^ \t\n\r\v\f]+")

_PIECE = 1 << 16


def write_arpa(
    path: PathLike, vocabulary: Vocabulary, arcs: Array, order: int, rewrite: Rewrite | None = None
) -> None:
    """`rewrite` respells each word but the marks. A file at `path` is replaced only at the end."""
    spellings = _spellings(vocabulary, rewrite)
    with _replacing(Path(path)) as file:
        # KenLM refuses a file with only unigrams, but takes an empty section of bigrams.
        listings = list_ngrams(arcs, len(vocabulary), max(order, 2))
        counts = (f"ngram {n}={len(listing.rows)}\n" for n, listing in enumerate(listings, 1))
        file.write(f"\\data\\\n{''.join(counts)}".encode())
        for n, listing in enumerate(listings, 1):
            file.write(f"\n\\{n}-grams:\n".encode())
            for lines in _format(listing, spellings):
                file.write(lines.data)
        file.write(b"\n\\end\\\n")


def _spellings(vocabulary: Vocabulary, rewrite: Rewrite | None) -> Spans:
    words = vocabulary.words[FIRST_WORD:]
    words = respell(words, rewrite) if rewrite else words
    for word in words:
        if not ONE_FIELD.fullmatch(word):
            raise InputError(f"ARPA cannot hold the word {word!r}: it is empty or has white space")
    escaped = (f"\\{word}" if LOOKS_LIKE_MARK.fullmatch(word) else word for word in words)
    return spans_of([*RESERVED, *escaped])


def _format(listing: Listing, spellings: Spans) -> Iterator[Bytes]:
    def format_piece(first: int) -> Bytes:
        rows, scores, backoffs = listing
        piece = slice(first, first + _PIECE)
        return format_entries(rows[piece], scores[piece], backoffs[piece], spellings)

    return imap(format_piece, range(0, len(listing.rows), _PIECE))


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    from xopen import xopen

    if os.fspath(path) == "-" or (path.exists() and not path.is_file()):  # Such as a pipe.
        with xopen(os.fspath(path), "wb", threads=0) as file:
            yield file
        return
    target = path.resolve()  # A link keeps pointing at the file.
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
            with xopen(Path(folder, path.name), "wb", threads=0) as file:
                yield file
            Path(folder, path.name).replace(target)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror or error}") from error

"""The one reader of lines. Only LF ends a line, so the two sides of a corpus never shift."""

import codecs
import contextlib
import io
import os
import select
from collections.abc import Iterable, Iterator
from itertools import batched, chain
from typing import cast

from smt.base.errors import InputError

Text = str | os.PathLike[str] | io.BufferedIOBase | Iterable[str]
"""Lines of text: the path of a file (perhaps compressed), a binary stream, or the lines."""

MAX_LINE_LENGTH = 1_000_000  # In characters.

_BLOCK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16
_BATCH_LINES = 10_000
_MOST_WAITING = 1 << 23  # In characters.
_BOM = "\ufeff"


def read_lines(text: Text, encoding: str = "utf-8") -> list[str]:
    """Every line, without its line ending or a byte-order mark."""
    return list(chain.from_iterable(read_batches(text, encoding)))


def read_batches(text: Text, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines in batches. A pipe's batch is what has arrived, so no line waits for the next."""
    if isinstance(text, str | os.PathLike | io.BufferedIOBase):
        return _split_lines(read_blocks(text), name_of(text), encoding)
    return _batch_strings(iter(text))


def read_waiting(stream: io.BufferedIOBase, encoding: str) -> Iterator[list[str]]:
    """`read_batches`, but joining the batches of a writer that is not waiting for an answer."""
    lines, size = list[str](), 0
    for batch in read_batches(stream, encoding):
        lines += batch
        size += sum(map(len, batch)) + len(batch)
        if size >= _MOST_WAITING or not _has_more(stream):
            yield lines
            lines, size = [], 0
    if lines:
        yield lines


def read_whole(path: str, most: int) -> bytes:
    """The bytes of a file, perhaps compressed, that may not have more than `most`."""
    content = bytearray()
    for block in read_blocks(path):
        content += block
        if len(content) > most:
            raise InputError(f"{path} is larger than the limit of {most:,} bytes for its format")
    return bytes(content)


def name_of(text: Text, otherwise: str = "the input") -> str:
    """What to call a text in a message."""
    return os.fspath(text) if isinstance(text, str | os.PathLike) else otherwise


def drop_trailing_blanks(lines: list[str], keep: int) -> list[str]:
    """Drop the blank lines at the end that an editor may have added, keeping at least `keep`."""
    end = len(lines)
    while end > keep and not lines[end - 1].strip():
        end -= 1
    return lines[:end]


def _has_more(stream: io.BufferedIOBase) -> bool:
    try:
        return bool(select.select([stream], [], [], 0.002)[0])
    except OSError, ValueError:  # It is in memory, or this is Windows.
        return False


def _batch_strings(strings: Iterator[str]) -> Iterator[list[str]]:
    count = 0
    for some in batched(strings, _BATCH_LINES, strict=False):
        batch = [getattr(line, "text", line) for line in some]  # Results stand for their text.
        if not all(isinstance(line, str) for line in batch):
            raise InputError("expected a path or a list of strings, one for each line")
        lines = [line.removeprefix(_BOM).rstrip("\r\n").replace("\n", " ") for line in batch]
        _check_lengths(lines, "the input", count)
        count += len(lines)
        yield lines


def read_head(path: str) -> bytes:
    """Enough of a file's start to tell its format."""
    head = b""
    for block in read_blocks(path):
        if len(head := head + block) >= _HEAD_BYTES:
            break
    return head[:_HEAD_BYTES]


def read_blocks(source: str | os.PathLike[str] | io.BufferedIOBase) -> Iterator[bytes]:
    """A file's bytes, decompressed a little at a time."""
    try:
        with _open(source) as stream:
            while block := stream.read1(_BLOCK_BYTES):
                yield block
    except Exception as error:  # Each decompressor has errors of its own.
        cause = getattr(error, "strerror", None) or f"it is cut short or damaged ({error})"
        raise InputError(f"cannot read {name_of(source)}: {cause}") from error


def _open(
    source: str | os.PathLike[str] | io.BufferedIOBase,
) -> contextlib.AbstractContextManager[io.BufferedIOBase]:
    if isinstance(source, io.BufferedIOBase):
        return contextlib.nullcontext(source)
    from xopen import xopen

    # The larger buffer makes a decompressor hand over whole blocks.
    stream = cast(io.RawIOBase, xopen(source, "rb", threads=0))
    return stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)


def _split_lines(blocks: Iterator[bytes], name: str, encoding: str) -> Iterator[list[str]]:
    decoder = _decoder(encoding)
    count, unfinished = 0, ""
    for block in chain(blocks, [b""]):
        try:
            text = unfinished + decoder.decode(block, final=not block)
        except UnicodeError as error:
            raise _undecodable(error, name, encoding, count) from error
        if "\r" in text:
            text = text.replace("\r\n", "\n")
        lines = text.split("\n")
        if _BOM in text:  # Joining files with `cat` leaves marks in the middle.
            lines = [line.removeprefix(_BOM) for line in lines]
        if count == 0 and (len(lines) > 1 or not block or len(text) > MAX_LINE_LENGTH):
            _check_first_line(lines[0], name, is_only_line=len(lines) == 1)
        _check_lengths(lines, name, count)
        unfinished = lines.pop()
        if unfinished and not block:
            lines.append(unfinished.removesuffix("\r"))
        if lines:
            count += len(lines)
            yield lines


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Refuses codecs that are not text encodings, too.
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known text encoding") from error
    return codecs.getincrementaldecoder(encoding)()


def _undecodable(error: UnicodeError, name: str, encoding: str, lines_before: int) -> InputError:
    if isinstance(error, UnicodeDecodeError):
        lines_before += error.object[: error.start].count(b"\n")
    return InputError(
        f"{name}, line {lines_before + 1}: not {encoding} text; give its encoding with "
        "--encoding, such as --encoding cp1252, shift_jis or utf-16"
    )


def _check_first_line(line: str, name: str, is_only_line: bool) -> None:
    if "\0" in line:
        raise InputError(
            f"{name}, line 1: holds NUL bytes, so it is not plain text; if it is UTF-16, "
            "give --encoding utf-16-le or utf-16-be"
        )
    if is_only_line and "\r" in line.rstrip("\r"):
        raise InputError(f"{name}: its lines end in CR alone; save it with LF or CRLF line endings")


def _check_lengths(lines: list[str], name: str, lines_before: int) -> None:
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        index = next(k for k, line in enumerate(lines) if len(line) > MAX_LINE_LENGTH)
        raise InputError(
            f"{name}, line {lines_before + index + 1}: longer than the limit of "
            f"{MAX_LINE_LENGTH:,} characters"
        )

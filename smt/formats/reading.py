"""The one reader of parallel text, in whatever form it comes."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, tee
from typing import Any

from smt.base.errors import InputError
from smt.base.progress import log
from smt.formats.catalogues import read_mo, read_po
from smt.formats.joined import SEPARATOR, read_joined
from smt.formats.jsonl import read_jsonl
from smt.formats.kinds import kind_of_file, kind_of_lines
from smt.formats.pairs import Bitext, Languages, Pair, Request, is_same_language, language_in
from smt.formats.paths import Files, find_corpora
from smt.formats.tables import read_pair_table
from smt.formats.tmx import read_tmx
from smt.formats.xliff import read_xliff
from smt.text.languages import language_of, normalize_language
from smt.text.lines import Text, name_of, read_batches, read_waiting
from smt.text.packed import Spool
from smt.text.parallel import read_sides

Parallel = Text | Iterable[Pair] | Iterable[str | os.PathLike[str]]
"""Both sides at once: a file, a folder, a list of those, or a list of (source, target) pairs."""

_OF_PATHS = {"tmx": read_tmx, "po": read_po, "mo": read_mo}
_OF_LINES = {"table": read_pair_table, "jsonl": read_jsonl, "joined": read_joined}
_OTHER_LANGUAGES = "in other languages"
_MOST_IN_MEMORY = 32 << 20  # In bytes.


def read_pairs(
    source: Parallel,
    target: Text | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    columns: Sequence[str | int] | None = None,
    encoding: str = "utf-8",
) -> list[Pair]:
    """The (source, target) pairs of whatever `train` takes, before any cleaning."""
    request = Request(encoding, (source_language, target_language), columns)
    return list(read_bitext(source, target, request).pairs())


def read_bitext(source: Any, target: Text | None, request: Request) -> Bitext:
    """Its languages are those asked for, or else those that the files declare or are named by."""
    for language in request.languages:
        normalize_language(language)
    if request.columns is not None and len(request.columns) != 2:
        raise InputError("give two columns: the source's and the target's")
    given: list[Any] = [source] if target is None else [source, target]
    if target is None and not isinstance(source, str | os.PathLike | io.BufferedIOBase):
        given = list(source)
        if not _are_paths(given):
            return replace(_in_memory(given), languages=request.languages)
    if all(isinstance(text, str | os.PathLike) for text in given):
        return _read_corpora(find_corpora(list(map(os.fspath, given)), request.languages), request)
    if target is None:
        return _merged([_read_lines(source, None, request)], request.languages)
    return _read_sides(source, target, request)


def read_arriving(stream: io.BufferedIOBase, request: Request) -> Iterator[Bitext]:
    """`source ||| target` lines in parts, as they arrive. Any other format is read whole."""
    batches, number = read_waiting(stream, request.encoding), 1
    first = next(batches, [])
    batches = chain([first], batches)
    if kind_of_lines(first) != "joined":
        lines = chain.from_iterable(batches)
        yield _merged([_read_lines(lines, None, request)], request.languages)
        return
    for batch in batches:
        yield read_joined(batch, name_of(stream), request, number)
        number += len(batch)


def _are_paths(items: list[Any]) -> bool:
    return bool(items) and all(
        isinstance(item, os.PathLike) or (isinstance(item, str) and item and SEPARATOR not in item)
        for item in items
    )


def _in_memory(items: list[Any]) -> Bitext:
    if all(isinstance(item, str) for item in items):
        return read_joined(chain.from_iterable(read_batches(items)), "the input", Request())
    for number, item in enumerate(items, 1):
        is_pair = isinstance(item, tuple | list) and len(item) == 2
        if not (is_pair and isinstance(item[0], str) and isinstance(item[1], str)):
            raise InputError(f"item {number} of the pairs is not a (source, target) of two strings")
    return Bitext("the list of pairs").add(items)


def _read_corpora(corpora: list[Files], request: Request) -> Bitext:
    if len(corpora) == 1 and len(corpora[0]) == 2:
        return _read_sides(corpora[0][0], corpora[0][-1], request)
    texts = list(_spooled(text for files in corpora for text in _read_corpus(files, request)))
    return _merged(texts or [Bitext(corpora[0][0])], request.languages)


def _read_corpus(files: Files, request: Request) -> list[Bitext]:
    if len(files) == 2:
        return [_read_sides(files[0], files[1], Request(request.encoding))]
    return _read_file(files[0], request)


def _spooled(texts: Iterable[Bitext]) -> Iterator[Bitext]:
    """Many small files must take no more memory than one large one."""
    size, spool = 0, None
    for text in texts:
        for lines in text.sides if size > _MOST_IN_MEMORY else ():
            lines.move_to(spool := spool or Spool())
        size += text.size
        yield text


def _read_sides(source: Text, target: Text, request: Request) -> Bitext:
    name = f"{name_of(source, 'the source')} and {name_of(target, 'the target')}"
    left, right = request.languages
    if request.by_name:
        left, right = left or language_of(source), right or language_of(target)
    return Bitext(name, (left, right), *read_sides(source, target, request.encoding))


def _read_file(path: str, request: Request) -> list[Bitext]:
    kind = kind_of_file(path)
    if kind == "spreadsheet":
        raise InputError(f"{path} is a spreadsheet; save it as CSV in UTF-8")
    if kind == "xliff":
        return read_xliff(path, request)
    if kind in _OF_PATHS:
        return [_OF_PATHS[kind](path, request)]
    return [_read_lines(path, kind, request)]


def _read_lines(text: Text, kind: str | None, request: Request) -> Bitext:
    name, (ahead, batches) = name_of(text), tee(read_batches(text, request.encoding))
    start = next((batch for batch in ahead if any(map(str.strip, batch))), [])
    del ahead  # It would hold on to every batch.
    kind = kind or kind_of_lines(start)
    if kind is None and start and not any(SEPARATOR in line for line in start):
        raise InputError(
            f"{name} has no {SEPARATOR} or tab between a source and a target; give the two sides "
            "as two files, or name it for its format, such as .csv or .tmx"
        )
    return _OF_LINES[kind or "joined"](chain.from_iterable(batches), name, request)


def _merged(texts: list[Bitext], wanted: Languages) -> Bitext:
    """One text, with each part turned the way that is wanted, or else the way of the first."""
    names = list(dict.fromkeys(text.name for text in texts))
    whole = Bitext(names[0] + f" and {len(names) - 1} more" * (len(names) > 1), wanted)
    for text in texts:
        turned = _turned(text, whole.languages)
        if _fits(turned, whole.languages):
            whole.extend(turned)
            whole.languages = _filled_in(whole.languages, turned.languages if len(text) else wanted)
        elif len(text) and _fits(_turned(text, wanted), wanted):
            raise InputError(
                f"{text.name} is {_direction(text.languages)}, but the text before it is "
                f"{_direction(whole.languages)}; choose with --source-language and "
                "--target-language"
            )
        else:
            whole.skipped[_OTHER_LANGUAGES] += len(text)
    if whole.skipped[_OTHER_LANGUAGES] and not len(whole):
        found = _direction(texts[0].languages)
        raise InputError(f"{whole.name} has no text {_direction(wanted)}: {names[0]} is {found}")
    if len(names) > 1:
        log.info(
            "Read %d corpora: %s", len(names), ", ".join(names[:8]) + ", ..." * (len(names) > 8)
        )
    if all(whole.languages) and not any(wanted):
        log.info(
            "The text is %s; for the reverse, give --source-language", _direction(whole.languages)
        )
    return whole


def _turned(text: Bitext, languages: Languages) -> Bitext:
    """The other way round, if that is how it matches the languages."""
    is_crossed = any(map(is_same_language, text.languages, languages[::-1], strict=False))
    is_straight = any(map(is_same_language, text.languages, languages, strict=False))
    return text.swapped() if is_crossed and not is_straight else text


def _fits(text: Bitext, languages: Languages) -> bool:
    return all(
        not (language_in(ours) and wanted) or is_same_language(ours, wanted)
        for ours, wanted in zip(text.languages, languages, strict=True)
    )


def _filled_in(known: Languages, found: Languages) -> Languages:
    return known[0] or language_in(found[0]), known[1] or language_in(found[1])


def _direction(languages: Languages) -> str:
    sides = zip(("from", "into"), languages, strict=True)
    return " ".join(f"{word} {language[:20]}" for word, language in sides if language)

"""XML as a stream of elements, and the text of a segment. Nothing outside the file is ever read."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from smt.base.errors import InputError, MissingExtraError
from smt.formats.pairs import too_long
from smt.text.lines import MAX_LINE_LENGTH, read_blocks

Element = Any

# These hold, or stand for, the original document's own code. Every other inline element holds text.
_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec", "sm", "em"}
_LONE_CODES = {"ph", "x", "ut", "cp"}
_MAX_BYTES_WITHOUT_TAG = 8 * MAX_LINE_LENGTH


def elements(path: str, encoding: str, root: str, *names: str) -> Iterator[Element]:
    """Each element of these names once it is whole. It is freed when the next is asked for."""
    try:
        from lxml import etree
    except ImportError as error:
        raise MissingExtraError("Reading TMX and XLIFF files", "formats") from error
    blocks = _bounded(path)
    first = next(blocks, b"")
    is_declared = encoding == "utf-8" or b"encoding" in first[:200].replace(b"\0", b"")
    try:
        parser = etree.XMLPullParser(
            tag=[f"{{*}}{name}" for name in names],
            encoding=None if is_declared else encoding,
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        for block in chain([first.lstrip(b" \t\r\n")], blocks):
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                _free(element)
        found = name_of(parser.close())
    except (etree.XMLSyntaxError, LookupError) as error:
        cause = " ".join(str(getattr(error, "msg", error)).split())[:200]
        raise InputError(f"{path} is not sound XML: {cause}") from error
    if found != root:
        raise InputError(f"{path} is not {root.upper()}: its root element is <{found[:40]}>")


def name_of(element: Element) -> str:
    """Without its namespace, which differs from version to version."""
    return element.tag.rpartition("}")[2]


def text_of(segment: Element | None) -> str:
    """The words alone. A lone code, such as a line break or a picture, parts those beside it."""
    if segment is None:
        return ""
    return " ".join("".join(_pieces(segment)).split()) if len(segment) else segment.text or ""


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name = name_of(child)
        if name in _LONE_CODES:
            yield " "
        elif name not in _PAIRED_CODES and child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""


def _bounded(path: str) -> Iterator[bytes]:
    """A whole file may rightly be one line, so the limit is on the distance between tags."""
    run = 0
    for block in read_blocks(path):
        run = 0 if b"<" in block else run + len(block)
        if run > _MAX_BYTES_WITHOUT_TAG:
            raise too_long(path)
        yield block


def _free(element: Element) -> None:
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]

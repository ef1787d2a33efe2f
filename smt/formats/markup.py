"""XML, streamed or whole, and the text of a segment. Nothing outside the file is ever read."""

import contextlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from smt.base.errors import InputError, MissingExtraError
from smt.formats.pairs import too_long
from smt.text.lines import MAX_LINE_LENGTH, read_blocks, read_whole

Element = Any

# These hold, or stand for, the original document's own code. Every other inline element holds text.
_PAIRED_CODES = {"bpt", "ept", "it", "bx", "ex", "sc", "ec", "sm", "em"}
_LONE_CODES = {"ph", "x", "ut", "cp"}
_MAX_BYTES_WITHOUT_TAG = 8 * MAX_LINE_LENGTH
_SPACES = b" \t\r\n"


def elements(path: str, encoding: str, root: str, *names: str) -> Iterator[Element]:
    """Each element of these names once it is whole. It is freed when the next is asked for."""
    blocks = _bounded(path)
    first = next(blocks, b"").lstrip(_SPACES)
    with _parsing(path) as etree:
        parser = etree.XMLPullParser(
            tag=[f"{{*}}{name}" for name in names],
            remove_comments=True,
            remove_pis=True,
            **_safe_options(first, encoding),
        )
        for block in chain([first], blocks):
            parser.feed(block)
            for _, element in parser.read_events():
                yield element
                _free(element)
        _require_root(parser.close(), root, path)


def whole_tree(path: str, encoding: str, root: str, most_bytes: int) -> Element:
    """The root element of a file that is to be written back, with its comments and CDATA."""
    content = read_whole(path, most_bytes).lstrip(_SPACES)
    with _parsing(path) as etree:
        parser = etree.XMLParser(strip_cdata=False, **_safe_options(content, encoding))
        return _require_root(etree.fromstring(content, parser), root, path)


def name_of(element: Element) -> str:
    """Without its namespace, which differs from version to version."""
    return element.tag.rpartition("}")[2]


def text_of(segment: Element | None) -> str:
    """The words alone. A lone code, such as a line break or a picture, parts those beside it."""
    if segment is None:
        return ""
    return " ".join("".join(_pieces(segment)).split()) if len(segment) else segment.text or ""


@contextlib.contextmanager
def _parsing(path: str) -> Iterator[Any]:
    try:
        from lxml import etree
    except ImportError as error:
        raise MissingExtraError("Reading TMX and XLIFF files", "formats") from error
    try:
        yield etree
    except (etree.XMLSyntaxError, LookupError) as error:
        cause = " ".join(str(getattr(error, "msg", error)).split())[:200]
        raise InputError(f"{path} is not sound XML: {cause}") from error


def _safe_options(head: bytes, encoding: str) -> dict[str, Any]:
    is_declared = encoding == "utf-8" or b"encoding" in head[:200].replace(b"\0", b"")
    own = {"resolve_entities": "internal", "load_dtd": False, "no_network": True}
    return own | {"encoding": None if is_declared else encoding}


def _require_root(element: Element, root: str, path: str) -> Element:
    if (found := name_of(element)) != root:
        raise InputError(f"{path} is not {root.upper()}: its root element is <{found[:40]}>")
    return element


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

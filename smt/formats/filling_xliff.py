"""Filling XLIFF 1.2 and 2. Each new target is marked as needing review.

The translator sees inline element k as the tags <smt:k> and </smt:k>, or as <smt:k/> if it holds
nothing to translate. A code that starts or ends in another segment is <smt:k >, which nothing
closes. The target is built from copies of the source's elements.
"""

import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from smt.base.errors import InputError
from smt.formats.filling import Filled, Filler
from smt.formats.markup import Element, name_of, whole_tree
from smt.formats.xliff import child_of, is_for_translation, languages_of

MAX_XLIFF_BYTES = 256_000_000

_HOLDERS = ("g", "pc", "mrk")
_ENDS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_STAND_IN = re.compile(r"<(/?)smt:(\d+)([/ ]?)>")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Inline(NamedTuple):
    element: Element
    end: Element | None  # The <ept> of a <bpt>, and the like.


class _Gap(NamedTuple):
    """A <trans-unit> or a <segment> that lacks a translation."""

    segment: Element
    source: Element
    inline: list[Inline]
    text: str


def fill_xliff(path: str, encoding: str, filler: Filler) -> Filled:
    root = whole_tree(path, encoding, "xliff", MAX_XLIFF_BYTES)
    gaps: list[_Gap] = []
    for unit in filter(is_for_translation, root.iter("{*}trans-unit", "{*}unit")):
        filler.check(path, *languages_of(unit))
        gaps += _gaps(unit)
    for gap, text in zip(gaps, filler.translate([gap.text for gap in gaps]), strict=True):
        target = _new_target(gap)
        _build(target, text if _is_well_nested(text, gap) else gap.text, gap.inline)
        _mark(gap.segment, target, filler.target_language, path)
    return Filled(_serialize(root), len(gaps))


def _serialize(root: Element) -> bytes:
    from lxml import etree

    body = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=False)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + body + b"\n"


def _gaps(unit: Element) -> Iterator[_Gap]:
    for segment in unit.iterchildren("{*}segment") if name_of(unit) == "unit" else [unit]:
        sources = (child_of(segment, name) for name in ("seg-source", "source"))
        source = next((element for element in sources if element is not None), None)
        if source is None or not _is_untranslated(source, child_of(segment, "target")):
            continue
        inline: list[Inline] = []
        text = _flatten(source, inline)
        rules = (element.get(_SPACE) for element in (source, *source.iterancestors()))
        if next(filter(None, rules), "default") != "preserve":
            text = re.sub(r"[ \t\r\n]+", " ", text)
        if text.strip():
            yield _Gap(segment, source, inline, text)


def _is_untranslated(source: Element, target: Element | None) -> bool:
    """Tools also leave a copy of the source as the target, and say so in its state."""
    if target is None:
        return True
    text, original = ("".join(side.itertext()).strip() for side in (target, source))
    state = target.get("state") or target.getparent().get("state")
    is_copy = text == original and state in ("new", "needs-translation", "initial")
    return is_copy or (not text and bool(original or not len(target)))


def _flatten(element: Element, inline: list[Inline]) -> str:
    if _STAND_IN.search("".join(element.itertext())):
        raise InputError("a segment's text holds a tag such as <smt:1>, which smt keeps for itself")
    text, partners, numbers = element.text or "", _paired_codes(element), dict[Element, int]()
    for child in element:
        k, name = len(inline), _name(child)
        if child in numbers:
            text += f"</smt:{numbers[child]}>{child.tail or ''}"
            continue
        inline.append(Inline(child, partners.get(child)))
        if child in partners:
            numbers[partners[child]] = k
            text += f"<smt:{k}>"
        elif name in _HOLDERS and not _is_protected(child):
            text += f"<smt:{k}>{_flatten(child, inline)}</smt:{k}>"
        else:
            text += f"<smt:{k} >" if name in (*_ENDS, *_ENDS.values(), "it") else f"<smt:{k}/>"
        text += child.tail or ""
    return text


def _is_protected(element: Element) -> bool:
    return element.get("translate") == "no" or element.get("mtype") == "protected"


def _paired_codes(element: Element) -> dict[Element, Element]:
    """The end of each code that starts and ends among these children, if they nest."""
    partners, unclosed = {}, list[Element]()
    for child in element:
        if _name(child) in _ENDS:
            unclosed.append(child)
        elif unclosed and _is_end_of(unclosed[-1], child):
            partners[unclosed.pop()] = child
    return partners


def _is_end_of(start: Element, code: Element) -> bool:
    return _name(code) == _ENDS[_name(start)] and _key(code) == _key(start)


def _name(node: Element) -> str:
    return name_of(node) if isinstance(node.tag, str) else "comment"


def _key(code: Element) -> str | None:
    return code.get("rid") or code.get("startRef") or code.get("id")


def _is_well_nested(text: str, gap: _Gap) -> bool:
    if sorted(_STAND_IN.findall(text)) != sorted(_STAND_IN.findall(gap.text)):
        return False
    unclosed: list[str] = []
    for closes, k, is_alone in _STAND_IN.findall(text):
        if closes and unclosed[-1:] != [k]:
            return False
        unclosed = unclosed[:-1] if closes else unclosed + [k] * (not is_alone)
    return True


def _new_target(gap: _Gap) -> Element:
    if (target := child_of(gap.segment, "target")) is not None:
        target.text, target[:] = None, []
        return target
    target = gap.source.makeelement(gap.source.tag.removesuffix(name_of(gap.source)) + "target")
    before = gap.source.getprevious()
    target.tail = gap.source.tail
    gap.source.tail = gap.segment.text if before is None else before.tail  # The same indentation.
    if gap.source.get(_SPACE):
        target.set(_SPACE, gap.source.get(_SPACE))
    gap.segment.insert(gap.segment.index(gap.source) + 1, target)
    return target


def _build(target: Element, text: str, inline: list[Inline]) -> None:
    first, *rest = _STAND_IN.split(_NOT_XML.sub("", text))
    target.text, parent = first, target
    for closes, k, is_alone, after in zip(*[iter(rest)] * 4, strict=True):
        element, end = inline[int(k)]
        if closes and end is None:
            parent.tail, parent = after, parent.getparent()
            continue
        child: Element = copy.deepcopy(end if closes else element)
        parent.append(child)
        if is_alone or end is not None:
            child.tail = after
        else:
            child.text, child[:], parent = after, [], child


def _mark(segment: Element, target: Element, language: str | None, path: str) -> None:
    if name_of(segment) == "trans-unit":
        target.set("state", "needs-review-translation")
        target.set("state-qualifier", "mt-suggestion")
        if segment.get("approved"):
            segment.set("approved", "no")
        above, attribute = next(segment.iterancestors("{*}file"), segment), "target-language"
    else:
        segment.attrib.update({"state": "translated", "subState": "smt:needs-review"})
        above, attribute = segment.getroottree().getroot(), "trgLang"
        if not (language or above.get(attribute)):
            raise InputError(f"neither {path} nor the model names the target language: add trgLang")
    if language and not above.get(attribute):
        above.set(attribute, language)

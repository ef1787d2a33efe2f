"""TMX translation memories: each <tu> holds a <tuv> for each of its languages, in any order."""

from collections.abc import Mapping, Sequence

from smt.formats.markup import Element, elements, name_of, text_of
from smt.formats.pairs import Bitext, Request, choose_languages, is_same_language

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_tmx(path: str, request: Request) -> Bitext:
    units, declared = [], None
    for element in elements(path, request.encoding, "tmx", "header", "tu"):
        declared = declared or element.get("srclang")
        if name_of(element) == "tu":
            units.append(_texts_by_language(element))
    tags = list(dict.fromkeys(tag for unit in units for tag in unit))
    tags.sort(key=lambda tag: not is_same_language(tag, declared))
    source, target = choose_languages(tags, request.languages, path)
    if not (source and target):
        source, target = tags[:1], tags[1:2]  # For the caller to see that they are not its own.
    text = Bitext(path, (next(iter(source), None), next(iter(target), None)))
    return text.add_translated((_first(unit, source), _first(unit, target)) for unit in units)


def _texts_by_language(unit: Element) -> dict[str, str]:
    texts: dict[str, str] = {}
    for variant in unit.iterchildren("{*}tuv"):
        tag = variant.get(_XML_LANG) or variant.get("lang") or ""  # TMX 1.1 has the second.
        texts.setdefault(tag.lower(), text_of(next(variant.iterchildren("{*}seg"), None)))
    return texts


def _first(unit: Mapping[str, str], tags: Sequence[str]) -> str:
    return next(filter(None, map(unit.get, tags)), "")

"""XLIFF 1.2, whose pairs are <trans-unit>s, and XLIFF 2, whose pairs are a <unit>'s <segment>s."""

from collections.abc import Iterator

from smt.formats.markup import Element, elements, name_of, text_of
from smt.formats.pairs import Bitext, Languages, Pair, Request

_UNFINISHED = ("new", "needs-", "rejected", "unreviewed", "initial")


def read_xliff(path: str, request: Request) -> list[Bitext]:
    """A text for each pair of languages, as each <file> of version 1.2 names its own."""
    pairs: dict[Languages, list[Pair | None]] = {}
    for unit in elements(path, request.encoding, "xliff", "trans-unit", "unit"):
        if is_for_translation(unit):
            pairs.setdefault(languages_of(unit), []).extend(_pairs_of(unit))
    texts = [Bitext(path, languages) for languages in pairs]
    for text, found in zip(texts, pairs.values(), strict=True):
        text.add_translated(filter(None, found)).skipped["fuzzy"] = found.count(None)
    return texts


def is_for_translation(unit: Element) -> bool:
    flags = (element.get("translate") for element in (unit, *unit.iterancestors()))
    is_header = unit.get("restype") == "x-gettext-domain-header"
    return next(filter(None, flags), "yes") != "no" and not is_header


def languages_of(unit: Element) -> Languages:
    for above in unit.iterancestors("{*}file", "{*}xliff"):
        if source := above.get("source-language") or above.get("srcLang"):
            return source, above.get("target-language") or above.get("trgLang")
    return None, None


def _pairs_of(unit: Element) -> Iterator[Pair | None]:
    """None stands for a translation that is marked as unfinished."""
    for segment in unit.iterchildren("{*}segment") if name_of(unit) == "unit" else [unit]:
        source, target = child_of(segment, "source"), child_of(segment, "target")
        translation = text_of(target)
        if translation.strip() and _is_unfinished(segment, target):
            yield None
        else:
            sentences = _sentences(child_of(segment, "seg-source"), target)
            yield from sentences or [(text_of(source), translation)]


def _is_unfinished(segment: Element, target: Element) -> bool:
    state = target.get("state") or segment.get("state") or ""
    is_for_review = "review" in segment.get("subState", "") and state not in ("reviewed", "final")
    return state.startswith(_UNFINISHED) or is_for_review


def _sentences(source: Element | None, target: Element | None) -> list[Pair]:
    """A paragraph's sentences, if the tool has marked them on both sides."""
    if source is None or target is None:
        return []
    left, right = (
        {m.get("mid"): text_of(m) for m in side.iter("{*}mrk") if m.get("mtype") == "seg"}
        for side in (source, target)
    )
    return [(text, right.get(key, "")) for key, text in left.items()] if right else []


def child_of(element: Element, name: str) -> Element | None:
    return next(element.iterchildren(f"{{*}}{name}"), None)

"""Filling a gettext catalogue. Each entry that gets a translation is marked fuzzy."""

import gettext
import re
from collections.abc import Callable
from typing import Any

from smt.base.errors import InputError
from smt.formats.catalogues import forms_of, open_po
from smt.formats.filling import Filled, Filler
from smt.text.lines import read_head
from smt.text.markup import placeholders

_RULE = re.compile(r"\s*nplurals *= *([1-9]) *; *plural *=([^;]+)")


def fill_po(path: str, encoding: str, filler: Filler) -> Filled:
    store = open_po(path, encoding)
    header = store.parseheader()
    filler.check(path, header.get("X-Source-Language"), header.get("Language"))
    units = [unit for unit in store.unit_iter() if unit.source and not all(_targets(unit))]
    changes = {}
    if filler.target_language and not header.get("Language"):
        changes["Language"] = filler.target_language
    if "UTF-8" not in header.get("Content-Type", ""):
        changes["Content_Type"] = "text/plain; charset=UTF-8"
    rule = header.get("Plural-Forms", "")
    if any(unit.hasplural() for unit in units) and not _RULE.match(rule):
        language = header.get("Language") or filler.target_language
        rule = changes["Plural_Forms"] = _usual_rule(language, path)

    sources = [_sources(unit, rule, path) for unit in units]
    distinct = list(dict.fromkeys(text for texts in sources for text in texts))
    translations = dict(zip(distinct, filler.translate(distinct), strict=True))
    for unit, texts in zip(units, sources, strict=True):
        old = dict(enumerate(_targets(unit)))
        unit.target = [old.get(k) or translations[text] for k, text in enumerate(texts)]
        unit.markfuzzy()
    if units and changes:
        store.updateheader(add=True, **changes)
    store.encoding = "utf-8"
    content = bytes(store)
    uses_crlf = b"\r\n" in read_head(path)
    return Filled(content.replace(b"\n", b"\r\n") if uses_crlf else content, len(units))


def _targets(unit: Any) -> list[str]:
    return forms_of(unit.target)


def _usual_rule(language: str | None, path: str) -> str:
    from translate.lang.data import get_language

    if not (known := language and get_language(language)):
        raise InputError(f"{path} has plurals but no plural rule: add Plural-Forms to its header")
    return f"nplurals={known[1]}; plural={known[2]};"


def _sources(unit: Any, rule: str, path: str) -> list[str]:
    """The text to translate for each of the target's forms."""
    if not (unit.hasplural() and (match := _RULE.match(rule))):
        return [str(unit.source)]
    singular, plural = forms_of(unit.source)[0], forms_of(unit.source)[-1]
    try:
        one = _form_for_one(gettext.c2py(match[2].strip()), singular, plural)
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{path}: cannot follow its Plural-Forms: {rule[:200]}") from error
    return [singular if form == one else plural for form in range(int(match[1]))]


def _form_for_one(form_of: Callable[[int], int], singular: str, plural: str) -> int | None:
    """`One file` may not stand for a form that also serves 2, as in Japanese, or 21, in Russian."""
    others = [n for n in range(2, 200) if form_of(n) == form_of(1)]
    is_fit = not others or (2 not in others and placeholders(singular) == placeholders(plural))
    return form_of(1) if is_fit else None

"""Which two of a table's columns, or of an object's keys, are the source and the target."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from smt.formats.pairs import Languages, Request, choose_languages, language_in

_ROLES = (
    {"source", "src", "original", "msgid", "input", "text", "sentence", "quelle", "原文"},
    {"target", "tgt", "trg", "translation", "translated", "msgstr", "output", "ziel", "訳文"},
)
_FILLERS = re.compile(r"(?i)[\s_.-]*(?<![a-z])(text|sentence|segment|string)s?(?![a-z])[\s_.-]*")
_NAMES = """
    ar arabic العربية, bg bulgarian, bn bengali, ca catalan català, cs czech čeština, cy welsh,
    da danish dansk, de german deutsch allemand alemán ドイツ語, el greek, eu basque, fa persian,
    en english englisch anglais inglés 英語 英文, es spanish español spanisch espagnol, et estonian,
    fi finnish suomi, fr french français französisch francés フランス語, ga irish, he hebrew,
    hi hindi, hr croatian, hu hungarian magyar, id indonesian, it italian italiano, lv latvian,
    ja japanese japanisch japonais 日本語 和文, ko korean 한국어 韓国語, lt lithuanian, ms malay,
    nl dutch nederlands, no norwegian norsk, pl polish polski, pt portuguese português, ta tamil,
    ro romanian, ru russian русский, sk slovak, sl slovenian, sr serbian, sv swedish svenska,
    sw swahili, th thai, tr turkish türkçe, uk ukrainian, ur urdu, vi vietnamese,
    zh chinese 中文 中国語
"""
_CODES = {name: code for code, *names in map(str.split, _NAMES.split(",")) for name in names}


class Choice(NamedTuple):
    source: int
    target: int
    languages: Languages = (None, None)


def choose_fields(names: Sequence[str], request: Request, place: str) -> Choice | None:
    """By their roles (source, target) or languages (en, German); None if the names do not say."""
    meanings = [_meaning(name) for name in names]
    roles, tags = [role for role, _ in meanings], [tag for _, tag in meanings]
    if 0 in roles and 1 in roles:
        source, target = roles.index(0), roles.index(1)
        return Choice(source, target, (tags[source], tags[target]))
    # `id` and `no` number the rows far more often than they mean Indonesian and Norwegian.
    found = list(dict.fromkeys(filter(None, tags)))
    is_wanted = set(map(language_in, request.languages)).__contains__
    if len(names) > 2:
        found = [tag for tag in found if tag not in ("id", "no") or is_wanted(tag)]
    if len(found) == 1 and 1 in roles and tags[roles.index(1)] is None:
        return Choice(tags.index(found[0]), roles.index(1), (found[0], None))
    if len(found) < 2:
        return None
    left, right = choose_languages(found, request.languages, place)
    one, other = (left[0], right[0]) if left and right else found[:2]
    return Choice(tags.index(one), tags.index(other), (one, other))


def _meaning(name: str) -> tuple[int | None, str | None]:
    """The role and the language in a name such as `Source (en-US)`, if it holds nothing else."""
    role = language = None
    name = name[:100].strip().casefold()
    for word in re.findall(r"[^\s():]+", _FILLERS.sub(" ", name).strip() or name):
        if word in _ROLES[0] | _ROLES[1]:
            role = int(word in _ROLES[1])
        elif language is None and (word in _CODES or len(language_in(word) or "") == 2):
            language = _CODES.get(word, word)
        else:
            return None, None
    return (None, None) if name.endswith(".") else (role, language)

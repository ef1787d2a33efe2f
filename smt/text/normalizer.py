"""One spelling for characters that can be typed in several ways.

This is NFC, the usual widths, plain apostrophes and no invisible characters. Full NFKC would go
too far: it turns m² into m2.
"""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

_WIDTH_VARIANTS = map(chr, [*range(0xFF01, 0xFFA0), 0xFFE0, 0xFFE1, 0xFFE5, 0xFFE6])
_USUAL = {variant: unicodedata.normalize("NFKC", variant) for variant in _WIDTH_VARIANTS}
_ONE_FOR_ONE = str.maketrans(
    {
        **_USUAL,
        **dict.fromkeys("‘’‚", "'"),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys(map(chr, range(0xD800, 0xE000)), "?"),  # As encoding to UTF-8 does.
    }
)
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_TYPOGRAPHIC = {"'": "’"} | {_USUAL[wide]: wide for wide in "！％＆（），．／：；？［］～"}


def normalize(chunk: str) -> tuple[str, Sequence[int]]:
    """The normal form of a run of non-space characters, and the way back from it.

    Position k of the normal form, its end included, is position `origins[k]` of the chunk.
    """
    text = chunk if chunk.isascii() else chunk.translate(_ONE_FOR_ONE)
    if text.isprintable() and unicodedata.is_normalized("NFC", text) and not _LIGATURE.search(text):
        return text, range(len(text) + 1)
    return _normalize_clusters(text)


def preferred_marks(text: str) -> dict[str, str]:
    """The marks that a text usually types in a form that `normalize` removes, such as ? -> ？"""
    return {
        plain: typed
        for plain, typed in _TYPOGRAPHIC.items()
        if text.count(typed) > text.count(plain)
    }


def clusters(text: str) -> list[str]:
    """What a reader takes for characters: each letter with its accents, or a whole emoji."""
    return list(text) if text.isascii() and text.isprintable() else _cluster().findall(text)


@functools.cache
def _cluster() -> Any:
    import regex

    return regex.compile(r"\X")


def _normalize_clusters(text: str) -> tuple[str, list[int]]:
    parts, origins, start = [], [], 0
    for cluster in clusters(text):
        visible = _INVISIBLE.sub("", cluster)
        parts.append(unicodedata.normalize("NFKC" if _LIGATURE.match(visible) else "NFC", visible))
        origins += [start] * len(parts[-1])
        start += len(cluster)
    return "".join(parts), [*origins, len(text)]

"""Which language a text is in: from a flag, from a file's name, or from its script."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from smt.base.errors import InputError
from smt.text.lines import Text
from smt.text.packed import Lines

# Languages written with no spaces between words, and the script that gives each away.
UNSPACED_SCRIPTS = {"zh": "Han", "th": "Thai", "lo": "Lao", "km": "Khmer", "my": "Myanmar"}
KANA = r"\p{Hiragana}\p{Katakana}ー"
UNSPACED = KANA + "".join(rf"\p{{{script}}}" for script in UNSPACED_SCRIPTS.values())

_SAMPLE_LINES = 2000
_ALIASES = {"jp": "ja", "cn": "zh", "cmn": "zh", "yue": "zh"}
# What may follow the language in a file's name.
_FORMATS = {"txt", "gz", "bz2", "xz", "zst", "tok", "detok", "tc", "lc", "true", "raw", "clean"}
# Language codes that in a file's name nearly always mean something else.
_FALSE_FRIENDS = {"in", "mt", "bak", "run", "sh", "ts"}


def normalize_language(tag: str | None) -> str | None:
    """ja-JP, JA or jpn -> ja"""
    if tag is None:
        return None
    if code := _code(tag):
        return code
    raise InputError(f"{tag!r} is not a language code; give one such as en, de, ja or pt-BR")


def language_of(text: Text) -> str | None:
    """The language in a file's name: train.de, train.ja.xz, corpus.en-US.txt or fr.txt."""
    if not isinstance(text, str | os.PathLike):
        return None
    parts = Path(text).name.split(".")
    while len(parts) > 1 and parts[-1].lower() in _FORMATS:
        parts.pop()
    tag = parts[-1]
    if len(parts) == 1 and (len(tag) == 3 or tag == "my"):  # car.txt and my.txt are just names.
        return None
    if tag.lower() in _FALSE_FRIENDS or _is_language_pair(tag):
        return None
    # Almost any three letters are some small language's code: src is Sardinian, tgt Tagbanwa.
    code = _code(tag)
    return code if code and len(code) == 2 else None


def unspaced_language(lines: Sequence[str]) -> str | None:
    """Japanese, Chinese, Thai or the like, if the lines are plainly in that language's script."""
    import regex

    text = sample_of(lines)
    if text.isascii():
        return None

    def count(characters: str) -> int:
        return sum(map(len, regex.findall(f"[{characters}]+", text)))

    if 3 * count(UNSPACED) <= count(r"\p{L}"):
        return None
    if 10 * count(KANA) > count(UNSPACED):
        return "ja"
    return max(UNSPACED_SCRIPTS, key=lambda code: count(rf"\p{{{UNSPACED_SCRIPTS[code]}}}"))


def sample_of(lines: Sequence[str] | Lines) -> str:
    """Lines from all through a text: enough to tell how it is written."""
    return "\n".join(lines[:: 1 + len(lines) // _SAMPLE_LINES])


def _code(tag: str) -> str | None:
    import langcodes

    if not re.fullmatch(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", tag.lower()):
        return None
    primary = re.split("[-_]", tag.lower())[0]
    if primary in _ALIASES:
        return _ALIASES[primary]
    return langcodes.Language.get(tag).language if langcodes.tag_is_valid(tag) else None


def _is_language_pair(tag: str) -> bool:
    """In corpus.en-de the `de` is another language, whereas in corpus.en-US it is a country."""
    match = re.fullmatch(r"([a-z]{2})[-_]([a-z]{2})", tag)
    return match is not None and match[1] != match[2] and _code(match[2]) is not None

"""What a program reads in a text, and so must come through translation as it is."""

import re

from smt.text.languages import UNSPACED

_FLAGS = r"[-+\#0']{0,5}(?:\d{1,4}|\*(?:\d{1,2}\$)?)?(?:\.(?:\d{1,4}|\*(?:\d{1,2}\$)?)?)?"
_CONVERSION = r"(?:<PRI\w{2,12}>|(?:hh|ll|[hlLqjzt])?[diouxXeEfFgGaAcspn]|[A-Za-z@])"
_PRINTF = rf"%(?:\d{{1,2}}\$|\([\w.]{{1,80}}\))?{_FLAGS}{_CONVERSION}"
_CHOICE = r"\{\w{1,80},\s*(?:plural|select\w*),(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"  # ICU
# In `a 5%ige Lösung` and `50% off` the sign is only a sign.
PLACEHOLDER = rf"""
      %% | (?<!\d){_PRINTF} | {_PRINTF}(?![A-Za-z]) | (?<![\d\s])%\ [di]\b | %L?\d{{1,2}}(?!\d)
    | \{{\{{[^{{}}\n]{{0,200}}\}}\}}
    | [$%]?\{{[\w.\[\]$-]{{0,80}}(?:![rsa])?(?:[:,](?:[^{{}}\n]|\{{\w*\}}){{0,80}})?\}}
    | {_CHOICE} | \$[A-Za-z_][A-Za-z0-9_]+
"""
TAG = r"""</?[A-Za-z][\w:.-]{0,80}(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*'){0,2000})?/?>"""
_CODE = r"""
      (?P<ticks>`{1,3})(?![\s`])[^`\n]{1,2000}(?<!\s)(?P=ticks)
    | <(?P<element>code|kbd|samp|tt)\b[^<>]*>[^<]*</(?P=element)> | <!--[^<>]*-->
    | &(?:\#\d{1,7}|\#x[0-9a-fA-F]{1,6}|[a-z]{2,8});
"""

LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]"
_URL_PART = rf"""(?:{LETTER}|[!#-'*-/:;=?@_|~])"""
ADDRESS = rf"""
      (?:(?:https?|ftp)://|(?<!{LETTER})www\.)
        (?:{_URL_PART}|\({_URL_PART}*+\))+ (?<![.,:;!?'])
    | (?<!{LETTER}|[_.+-]) (?:{LETTER}|[_.+-])++ @ {LETTER}++ (?:[.-]{LETTER}++)+
"""
"""A URL or an e-mail address, for the `regex` library."""

_MARKUP = rf"(?V1x) (?P<code>{_CODE}) | (?P<tag>{TAG}) | (?i:{ADDRESS}) | (?P<slot>{PLACEHOLDER})"
_MAY_HOLD_MARKUP = re.compile(r"[%{<`$&@]|://|[wW]{3}\.")
_UNNUMBERED = re.compile(r"%(?![%({]|\d+\$|L?\d+$)|\{(?:[!:].*)?\}")
_POSITION = re.compile(r"(?<=%)\d+\$")


def find_markup(text: str) -> list[re.Match[str]]:
    """Code spans, tags, addresses and placeholders. `lastgroup` is code, tag, None or slot."""
    if not _MAY_HOLD_MARKUP.search(text):
        return []
    import regex

    return list(regex.finditer(_MARKUP, text))


def is_markup(word: str) -> bool:
    return any(match[0] == word for match in find_markup(word))


def is_sequential(match: re.Match[str]) -> bool:
    """Whether its place among the others gives it its meaning, as with %s and {} but not {0}."""
    return match.lastgroup == "tag" or bool(match["slot"] and _UNNUMBERED.match(match[0]))


def placeholders(text: str) -> list[str]:
    """What a program will fill in, sorted, and with %2$s counted as %s."""
    return sorted(_POSITION.sub("", match[0]) for match in find_markup(text) if match["slot"])

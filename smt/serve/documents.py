"""A request's text or HTML as the lines to translate, and the way to put it together again.

In HTML a line is a run of text and inline tags. The translator gets its entities decoded and its
tags as short stand-ins. Whatever else comes back is escaped, so no word of a model becomes markup.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import NamedTuple

from smt.base.errors import InputError

_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|g|i|img|ins|kbd|label|mark|math|q|s|samp"
    "|small|span|strike|strong|sub|sup|svg|time|tt|u|var|wbr|x"
)
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_RAW_TEXT = frozenset(("script", "style", "textarea"))
_UNTRANSLATED = _RAW_TEXT | {"code", "kbd", "math", "pre", "samp", "svg", "tt", "var"}
_OPTS_OUT = re.compile(
    r"""\s(?:translate\s*+=\s*+["']?no\b|class\s*+=\s*+["']?[-\w ]{0,200}\bnotranslate\b)""", re.I
)
# Every branch matches once it has begun, if only at the end of the text, so a scan is linear.
_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | <[!?][^>]*+>?
      | <(?P<closes>/?)(?P<name>[A-Za-z][^\s/>]*+)(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+>?""",
    re.VERBOSE | re.DOTALL,
)
_SPACE = re.compile(r"[ \t\n\r\f]+")


@dataclass
class Document:
    """Line k lies between copied[k] and copied[k + 1]."""

    copied: list[str] = field(default_factory=lambda: [""])
    lines: list[str] = field(default_factory=list)
    tags: dict[str, str] | None = None  # In HTML, what each stand-in stands for.

    def add(self, before: str, line: str, after: str) -> None:
        self.copied[-1] += before
        self.lines.append(line)
        self.copied.append(after)

    def write(self, lines: Sequence[str]) -> str:
        written = lines if self.tags is None else [_as_html(line, self.tags) for line in lines]
        return "".join(map(str.__add__, self.copied, [*written, ""], strict=False))


class _Token(NamedTuple):
    source: str
    name: str | None = None  # None for text, and empty for a comment or a declaration.
    shape: str = "<{}/>"  # Of its stand-in.


def read_text(text: str) -> Document:
    parts = re.split(r"(\r\n?|\n)", text.removeprefix("\ufeff"))
    return Document(["", *parts[1::2], ""], parts[::2])


def read_html(text: str, keeps_tags: bool) -> Document:
    """For a translator that cannot keep tags in a sentence, every tag ends a line."""
    tags: dict[str, str] = {}
    document, plain = Document(tags=tags), _unescape(text)
    used = set(re.findall(r"</?smt(\d+)-", plain))
    prefix = next(f"smt{k}-" for k in count() if str(k) not in used)

    def is_inline(token: _Token) -> bool:
        return token.name is None or (keeps_tags and bool(_INLINE.fullmatch(token.name)))

    def stand_in(token: _Token) -> str:
        if token.name is None:
            return _SPACE.sub(" ", html.unescape(token.source))
        tags[short := token.shape.format(f"{prefix}{token.name} {len(tags)}")] = token.source
        return short

    for inline, group in groupby(_tokens(text), is_inline):
        run = list(group)
        source = "".join(token.source for token in run)
        if inline and any(html.unescape(t.source).strip() for t in run if t.name is None):
            before, after = source.removesuffix(source.lstrip()), source[len(source.rstrip()) :]
            line = "".join(map(stand_in, run))
            document.add(before, line.strip() if before or after else line, after)
        else:
            document.copied[-1] += source
    return document


def _unescape(text: str) -> str:
    try:
        return html.unescape(text)
    except ValueError:  # Python converts no number of thousands of digits.
        raise InputError("Invalid request: a character reference is too long") from None


def _tokens(text: str) -> Iterator[_Token]:
    """An element that is not to be translated is one token."""
    at = 0
    while tag := _MARKUP.search(text, at):
        yield _Token(text[at : tag.start()])
        name, at = (tag["name"] or "").lower(), tag.end()
        if tag["closes"]:
            yield _Token(tag[0], name, "</{}>")
        elif not name or _VOID.fullmatch(name) or tag[0].endswith("/>"):
            yield _Token(tag[0], name)
        elif name in _UNTRANSLATED or _OPTS_OUT.search(tag[0]):
            at = _end_of(name, text, at)
            yield _Token(text[tag.start() : at], name)
        else:
            yield _Token(tag[0], name, "<{}>")
    yield _Token(text[at:])


def _end_of(name: str, text: str, at: int) -> int:
    if name in _RAW_TEXT:
        closing = re.compile(rf"</{name}\b[^>]*+>?", re.IGNORECASE).search(text, at)
        return closing.end() if closing else len(text)
    depth = 1
    for tag in _MARKUP.finditer(text, at):
        if (tag["name"] or "").lower() == name:
            depth += -1 if tag["closes"] else 1
        if not depth:
            return tag.end()
    return len(text)


def _as_html(line: str, tags: Mapping[str, str]) -> str:
    parts = re.split(r"(</?smt\d+-[a-z]+ \d+/?>)", line)
    return "".join(tags.get(part) or html.escape(part, quote=False) for part in parts)

"""Moses's tokeniser writes as XML entities the characters that its formats reserve."""

import re

_ENTITIES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_OLDER = {"&bar;": "|", "&bra;": "[", "&ket;": "]"}
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()} | _OLDER
_ENTITY = re.compile("|".join(_CHARACTERS))
_ESCAPES = str.maketrans(_ENTITIES)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: _CHARACTERS[match[0]], text)

"""How text and numbers are shown, in the terminal, on a page and in JSON."""

import math
import re
from typing import Any

HEADLINES = {
    "unreachable": "The model cannot produce it",
    "outscored": "The model prefers its own",
    "lost": "The beam lost it",
    "same": "It is the model's own translation",
}

# Controls, line separators, overrides of direction, and what is no character at all. The joiners
# that Persian, Hindi and emoji are spelt with are harmless.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """A stranger's text, with an escape for each character that could drive a terminal."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def number(value: float) -> str:
    return f"{value:z.2f}"


def signed(value: float) -> str:
    return f"{value:+z.2f}"


def term(value: float) -> str:
    """A cell of a table in which most are zero."""
    return number(value) if value else "·"


def or_nothing(text: str) -> str:
    return text or "∅"


def fact(value: object) -> str:
    """Any value of a model's record."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(fact, value))
    return visible(str(value))


def plain(value: Any) -> Any:
    """As JSON holds it, with no tuples, and null for what is not finite."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value

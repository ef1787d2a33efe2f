"""Where the spaces go between tokens. Gap k lies before token k, and is " " or "".

Moses's detokeniser places ASCII punctuation and contractions. It knows few other marks and only
counts quotation marks, so those are placed here.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex

from smt.text.languages import UNSPACED, UNSPACED_SCRIPTS
from smt.text.markup import is_markup
from smt.text.punctuation import ends_sentence, is_wordlike, paired_marks

_HUG_LEFT = frozenset("…°‰®™、،؛/—")
_HUG_RIGHT = frozenset("¿¡/—")
_QUOTES = frozenset("\"'“”„«»‹›")
_OPERATORS = frozenset("=|*+^~\\<>_-")
_GUILLEMETS = frozenset("«»‹›")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# What Moses must not see: the marks placed here, and @-@, which it would take for its own.
_HIDDEN_FROM_MOSES = re.compile(r"""^'$|["`$@\\]|[^!-~]""")


def gaps_between(words: Sequence[str], language: str | None) -> list[str]:
    """The gap before each of some normalised tokens, and one after the last."""
    if language == "ja" or language in UNSPACED_SCRIPTS:
        return ["", *(_unspaced_gap(*pair) for pair in pairwise(words)), ""]
    gaps = _moses_gaps(words, language or "en")
    pairs = paired_marks(words)
    closers = set(pairs.values())
    for k, word in enumerate(words):
        if k - 1 in closers and word.startswith("-") and is_wordlike(word):  # „Stopp“-Schild
            gaps[k] = ""
        if is_wordlike(word) or (language == "fr" and (word in _GUILLEMETS or word == "—")):
            continue
        if k in closers or (k not in pairs and _hugs_left(words, k)):
            gaps[k] = ""
        if k in pairs or (k not in closers and _hugs_right(words, k)):
            gaps[k + 1] = ""
    return gaps


def keep_spacing(
    gaps: list[str],
    words: Sequence[str],
    copied: Sequence[int],
    surfaces: Sequence[str],
    spans: Sequence[tuple[int, int]],
) -> None:
    """Where no rule of prose applies, as in `%d:%d` or `--size=N`, follow the source."""
    typed = [" " * (a[1] < b[0]) for a, b in pairwise(spans)]
    for k in range(1, len(words)):
        left, right = copied[k - 1], copied[k]
        if (left >= 0 and right == left + 1) or (
            left >= 0 and _is_beside(words[k], surfaces[left + 1 : left + 2], words[k - 1])
        ):
            gaps[k] = typed[left]
        elif right > 0 and _is_beside(words[k - 1], surfaces[right - 1 : right], words[k]):
            gaps[k] = typed[right - 1]
        elif words[k] in _OPERATORS and words[k] in surfaces[1:]:
            gaps[k] = typed[surfaces.index(words[k], 1) - 1]
        elif words[k - 1] in _OPERATORS and words[k - 1] in surfaces[:-1]:
            gaps[k] = typed[surfaces.index(words[k - 1])]


def _is_beside(word: str, neighbour: Sequence[str], copy: str) -> bool:
    """Whether a word is the one that stood beside a piece of markup in the source."""
    return word in neighbour and is_markup(copy)


def _unspaced_gap(left: str, right: str) -> str:
    """Even in Japanese there is a space inside New York."""
    touching = left[-1] + right[0]
    return " " if touching.isalnum() and not _UNSPACED.search(touching) else ""


def _moses_gaps(words: Sequence[str], language: str) -> list[str]:
    from sacremoses import MosesDetokenizer

    stand_ins = [_HIDDEN_FROM_MOSES.sub("x", word) for word in words]
    # The Czech rules crash on some input, and add nothing to the general ones that we need.
    detokenizer = MosesDetokenizer("und" if language == "cs" else language)
    text = detokenizer.detokenize(stand_ins, unescape=False)
    gaps, at = [], 0
    for word in stand_ins:
        gaps.append(" " if text[at] == " " else "")
        at += len(gaps[-1]) + len(word)
    return [*gaps, ""]


def _hugs_left(words: Sequence[str], k: int) -> bool:
    word = words[k]
    if word in _QUOTES:
        return _is_stray_closer(words, k)
    # Moses has placed the ASCII stops, but in French it would space out ???
    is_stop = ends_sentence(word) and (not word.isascii() or ends_sentence(words[k - 1]))
    return is_stop or word in _HUG_LEFT or unicodedata.category(word[0]) == "Pe"


def _hugs_right(words: Sequence[str], k: int) -> bool:
    word, following = words[k], words[k + 1] if k + 1 < len(words) else ""
    if word in _QUOTES:
        return not _is_stray_closer(words, k)
    if word == "°":
        return following in ("C", "F")
    if unicodedata.category(word[0]) == "Sc":  # $5, but 5 € each
        return following[:1].isdigit() and not (k > 0 and words[k - 1][-1].isdigit())
    return word in _HUG_RIGHT or unicodedata.category(word[0]) == "Ps"


def _is_stray_closer(words: Sequence[str], k: int) -> bool:
    """Whether a quotation mark with no partner belongs to the word before it."""
    if k == 0 or words[k] in "„«‹":
        return False
    if words[k] in "”»›" or k + 1 == len(words) or not is_wordlike(words[k + 1]):
        return True
    if words[k] in "'\"" and words[k - 1].isdigit():  # Feet and inches.
        return True
    return words[k] == "'" and words[k - 1].endswith(("s", "in"))  # boys', goin'

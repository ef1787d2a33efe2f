"""Paired tags. They are taken out before the search, and put back around the linked words."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

_NAME = re.compile(r"</?([\w:.-]+)")
_BLOCK = re.compile(
    r"</?(?:br|hr|p|div|li|[uod]l|d[td]|h[1-6]|table|t[rdh]|blockquote|title)[\s/>]", re.IGNORECASE
)
_DEEPEST = 32

Match = re.Match[str]
Links = Iterable[tuple[int, int]]


@dataclass
class Element:
    """A pair of tags around source words first..last - 1."""

    opening: str
    closing: str
    first: int
    last: int
    children: list[Element] = field(default_factory=list)


def is_block(tag: Match) -> bool:
    """Whether no sentence runs across this tag."""
    return _BLOCK.match(tag[0]) is not None


def pair_tags(tags: Iterable[Match]) -> list[tuple[Match, Match]]:
    """The well-nested pairs, outermost and leftmost first. Other tags stand alone."""
    pairs, unclosed = [], list[Match]()
    for tag in tags:
        if tag[0].startswith("</"):
            recent = range(len(unclosed) - 1, max(len(unclosed) - _DEEPEST, 0) - 1, -1)
            depth = next((k for k in recent if _name(unclosed[k]) == _name(tag)), None)
            if depth is not None:
                pairs += [(unclosed[depth], tag)] if depth < _DEEPEST else []
                del unclosed[depth:]
        elif not tag[0].endswith("/>"):
            unclosed.append(tag)
    return sorted(pairs, key=lambda pair: pair[0].start())


def nest(elements: Iterable[Element]) -> list[Element]:
    """The trees of some elements, which come outermost and leftmost first."""
    roots, path = list[Element](), list[Element]()
    for element in elements:
        while path and element.first >= path[-1].last:
            path.pop()
        (path[-1].children if path else roots).append(element)
        path.append(element)
    return roots


def stays_together(first: int, last: int, links: Links) -> bool:
    """Whether source words first..last - 1 gave some words, with no others' words among them."""
    inside = {j for i, j in links if first <= i < last}
    others = {j for i, j in links if not first <= i < last} - inside
    return bool(inside) and not any(min(inside) < j < max(inside) for j in others)


def put_back(roots: list[Element], words: list[str], links: Links, source_length: int) -> None:
    """Add the tags to the written words. Each element is placed within its parent."""
    sources: list[list[int]] = [[] for _ in words]
    for i, j in links:
        sources[j].append(i)

    def place(elements: list[Element], low: int, high: int, extent: tuple[int, int]) -> None:
        taken: set[int] = set()
        unplaced = ""
        for element in elements:
            gains = [
                -math.inf if j in taken else _gain(element, sources[j]) for j in range(low, high)
            ]
            is_whole = (element.first, element.last) == extent
            start, end = (0, high - low) if is_whole else _best_run(gains)
            if start == end:
                unplaced += _emptied(element)
                continue
            start, end = low + start, low + end
            taken.update(range(start, end))
            place(element.children, start, end, (element.first, element.last))
            words[start] = element.opening + words[start]
            words[end - 1] += element.closing
        words[high - 1] += unplaced

    place(roots, 0, len(words), (0, source_length))


def _name(tag: Match) -> str:
    return _NAME.findall(tag[0])[0].lower()


def _gain(element: Element, sources: list[int]) -> float:
    if any(element.first <= i < element.last for i in sources):
        return 1
    return -1 if sources else 0


def _best_run(gains: Sequence[float]) -> tuple[int, int]:
    """The run with the greatest sum; an empty one if none is positive."""
    best, run, start, total = 0.0, (0, 0), 0, 0.0
    for at, gain in enumerate(gains):
        if total <= 0:
            start, total = at, 0.0
        total += gain
        if total > best:
            best, run = total, (start, at + 1)
    return run


def _emptied(element: Element) -> str:
    return element.opening + "".join(map(_emptied, element.children)) + element.closing

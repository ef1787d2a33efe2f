"""An alignment as an SVG grid. The surer a link, the darker its square."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from smt.text.normalizer import clusters

_CELL, _FONT, _GAP = 24, 14, 8  # In pixels.
_SLANT, _SINE, _COSINE = 60, 0.87, 0.5  # Of the columns' labels.
_LONGEST_LABEL = 30
_NOT_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


def draw_grid(
    rows: Sequence[str], columns: Sequence[str], links: Iterable[tuple[int, int, float]]
) -> str:
    left, reach = (max(map(_width, words), default=0) for words in (rows, columns))
    left, top = left + 2 * _GAP, round(reach * _SINE) + 3 * _GAP
    width = left + _CELL * len(columns) + round(reach * _COSINE) + _GAP
    height = top + _CELL * len(rows) + _GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{_FONT}">',
            f'<rect width="{width}" height="{height}" fill="white"/>',
            f'<g transform="translate({left} {top})" fill="#222">',
            *(_square(i, j, weight, f"{rows[i]} – {columns[j]}") for i, j, weight in links),
            _rules(len(rows), len(columns)),
            *_labels(rows, columns),
            "</g>",
            "</svg>",
        ]
    )


def _square(row: int, column: int, confidence: float, words: str) -> str:
    return (
        f'<rect x="{column * _CELL}" y="{row * _CELL}" width="{_CELL}" height="{_CELL}" '
        f'fill="#1a4f8b" fill-opacity="{0.15 + 0.85 * confidence:.2f}">'
        f"<title>{row}-{column} {_escaped(words)}: {confidence:.2f}</title></rect>"
    )


def _rules(rows: int, columns: int) -> str:
    across = "".join(f"M0 {k * _CELL}h{columns * _CELL}" for k in range(rows + 1))
    down = "".join(f"M{k * _CELL} 0v{rows * _CELL}" for k in range(columns + 1))
    return f'<path d="{across}{down}" fill="none" stroke="#ccc"/>'


def _labels(rows: Sequence[str], columns: Sequence[str]) -> Iterator[str]:
    middle = _CELL // 2 + _FONT // 3
    for k, word in enumerate(rows):
        place = f'x="{-_GAP}" y="{k * _CELL + middle}" text-anchor="end"'
        yield f"<text {place}>{_escaped(_shortened(word))}</text>"
    for k, word in enumerate(columns):
        place = f'transform="translate({k * _CELL + middle} {-_GAP}) rotate({-_SLANT})"'
        yield f"<text {place}>{_escaped(_shortened(word))}</text>"


def _width(word: str) -> int:
    """A generous guess, as the font is the viewer's choice."""
    ems = (
        1.0 if unicodedata.east_asian_width(c) in "WF" or c.isupper() or c in "mwжмшщыю" else 0.65
        for c in _shortened(word)
        if not unicodedata.combining(c)
    )
    return round(_FONT * sum(ems))


def _shortened(word: str) -> str:
    characters = clusters(word)
    return "".join(characters[:_LONGEST_LABEL]) + "…" * (len(characters) > _LONGEST_LABEL)


def _escaped(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))

"""Telling what kind of thing each column holds."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from smt.base.errors import InputError
from smt.classify.frame import Frame
from smt.text.cells import is_missing, is_number, lacks_number
from smt.text.languages import unspaced_language
from smt.text.table import find_column

KINDS = ("text", "category", "number", "ignore")

_FEW = 10  # So many distinct whole numbers, if they recur, are codes and not measurements.
_SAMPLE = 2000


def infer_kinds(frame: Frame, given: Mapping[str, str], usual: str | None = None) -> dict[str, str]:
    """Each column's kind: as given by name or number, or else `usual`, or else inferred."""
    names, chosen = list(frame.columns), {}
    for column, kind in given.items():
        if kind not in KINDS:
            raise InputError(f"a column's kind must be one of {', '.join(KINDS)}, not {kind!r}")
        chosen[names[find_column(names, column, frame.source, frame.has_header)]] = kind
    return {name: chosen.get(name) or usual or _infer(frame, name) for name in names}


def _infer(frame: Frame, name: str) -> str:
    cells = frame.columns[name]
    if sparse.issparse(cells):
        return "counts"
    if frame.files is not None:
        return "text"
    if isinstance(cells, np.ndarray):
        return _kind_of_numbers(frame, name)
    sample = [cell for cell in cells[:: 1 + len(cells) // _SAMPLE] if not is_missing(cell)]
    sample = sample or [cell for cell in cells if not is_missing(cell)]
    distinct = {cell for cell in sample if not lacks_number(cell)}
    count = sum(map(is_number, distinct))
    # A stray word among measurements is an error to report, not a reason to call them names.
    if count > max(_FEW, 0.8 * len(distinct)) or (
        count == len(distinct) > 0 and all(lacks_number(c) or is_number(c) for c in set(cells))
    ):
        return _kind_of_numbers(frame, name)
    if not sample:
        return "ignore"
    if len(frame.columns) == 1:  # A plain list of strings.
        return "text"
    return "text" if _is_text(sample, len(distinct)) else "category"


def _kind_of_numbers(frame: Frame, name: str) -> str:
    values = frame.numbers(name)
    values = values[~np.isnan(values)]
    is_serial = len(values) >= _FEW and (np.diff(values) == 1).all() and len(frame.columns) > 1
    if is_serial or not len(values):  # In a file sorted by label, a row number would give it away.
        return "ignore"
    distinct = np.unique(values)
    are_codes = len(distinct) <= min(_FEW, len(values) / 5) and (distinct % 1 == 0).all()
    return "category" if are_codes else "number"


def _is_text(cells: list[str], distinct: int) -> bool:
    openings = [cell[:200] for cell in cells]
    if unspaced_language(openings):
        words = sum(map(len, openings)) / 2.5 / len(cells)
    else:
        words = sum(len(opening.split()) for opening in openings) / len(cells)
    seldom_recur = distinct > len(cells) / 2
    return words >= 3 or (seldom_recur and (words >= 1.5 or distinct > 2 * _FEW))

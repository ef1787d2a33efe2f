"""Telling what kind of thing each column holds."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from smt.base.errors import InputError
from smt.classify.frame import Frame
from smt.classify.strings import Strings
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
    sample = Strings.of(cells[:: 1 + len(cells) // _SAMPLE] if len(cells) >= _SAMPLE else cells)
    if len(sample) and not len(sample.others) and frame.cells(name).are_numbers:
        return _kind_of_numbers(frame, name)  # The usual case, which needs no counting.
    if all(map(is_missing, sample)):
        sample = frame.cells(name)
    if all(map(is_missing, sample.distinct[1])):
        return "ignore"
    numbers, words = _count_distinct(sample)
    # A stray word among measurements is an error to report, not a reason to call them names.
    if numbers > max(_FEW, 4 * words) or (numbers and not words and frame.cells(name).are_numbers):
        return _kind_of_numbers(frame, name)
    is_list = len(frame.columns) == 1
    return "text" if is_list or _is_text(sample, numbers + words) else "category"


def _count_distinct(sample: Strings) -> tuple[int, int]:
    """How many different numbers there are, and how many different cells of other text."""
    _, distinct = sample.distinct
    others = list(distinct.others)
    words = sum(not (lacks_number(cell) or is_number(cell)) for cell in others)
    return len(distinct) - words - sum(map(lacks_number, others)), words


def _kind_of_numbers(frame: Frame, name: str) -> str:
    values = frame.numbers(name)
    values = values[~np.isnan(values)]
    is_serial = len(values) >= _FEW and (np.diff(values) == 1).all() and len(frame.columns) > 1
    if is_serial or not len(values):  # In a file sorted by label, a row number would give it away.
        return "ignore"
    are_whole = (values == np.floor(values)).all()
    are_codes = are_whole and len(np.unique(values)) <= min(_FEW, len(values) / 5)
    return "category" if are_codes else "number"


def _is_text(sample: Strings, distinct: int) -> bool:
    ids, cells = sample.distinct
    openings = ["" if is_missing(cell) else cell[:200] for cell in cells]
    counts = np.bincount(ids) * list(map(bool, openings))
    is_unspaced = unspaced_language(openings)
    lengths = [len(text) / 2.5 if is_unspaced else len(text.split()) for text in openings]
    words = float(counts @ lengths / counts.sum())
    seldom_recur = distinct > int(counts.sum()) / 2
    return words >= 3 or (seldom_recur and (words >= 1.5 or distinct > 2 * _FEW))

"""Columns that a user's own functions compute from each row."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from smt.classify.frame import Frame, as_cells

FeatureFunction = Callable[[dict[str, Any]], Any]
"""From a row, by column name, to a number, a category or a text. None is a missing cell."""


def with_derived(
    frame: Frame, functions: Mapping[str, FeatureFunction], numeric: list[str]
) -> Frame:
    """The frame with a column for each function. The `numeric` columns reach it as floats.

    They are NumPy's floats, so a missing number or a division by zero gives a missing cell.
    """
    if not functions:
        return frame
    columns = {
        name: frame.numbers(name) if name in numeric else frame.strings(name)
        for name in frame.columns
    }
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    with np.errstate(all="ignore"):
        new = {name: as_cells([_finite(f(row)) for row in rows]) for name, f in functions.items()}
    return replace(frame, columns=frame.columns | new)


def numeric_columns(frame: Frame) -> list[str]:
    return [name for name in frame.columns if frame.cells(name).are_numbers]


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and math.isinf(value) else value

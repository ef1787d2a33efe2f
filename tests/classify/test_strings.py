import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from smt.classify.strings import Strings, columns_of
from smt.text.cells import decimal_mark, parse_number
from smt.text.table import read_table

FORMS = ["", ".3f", ".0f", "+.2e", ".18e", ".25f", " .1f"]
NUMBERS = st.builds(format, st.floats(-1e9, 1e9), st.sampled_from(FORMS))
CELLS = st.lists(NUMBERS | st.text("0123456789.,-+e ", max_size=7) | st.text(max_size=3))


@given(CELLS)
@example(["1.234", "1,5", ".", "-", "1e", "e1", "5.", "-.5e-3", "1e999", "9" * 30, "1e" + "9" * 30])
def test_plain_numbers_are_read_as_any_cell_is(cells):
    values, marks, _ = Strings.of(cells).plain
    for cell, value, mark in zip(cells, values, marks, strict=True):
        if not math.isnan(value):
            expected = parse_number(cell, chr(mark) if mark else ".")
            is_short = sum(map(str.isdigit, cell)) <= 15
            assert value == (expected if is_short else pytest.approx(expected, rel=3e-16, abs=0))


def test_the_usual_forms_need_no_python():
    cells = ["7", "-0.25", " 1,5", "1.234567000000000000e+06", "0.1234567890123456789012"]
    assert Strings.of(cells).plain.values.tolist()[:4] == [7, -0.25, 1.5, 1234567]
    assert not np.isnan(Strings.of(cells).plain.values).any()


@given(st.lists(st.sampled_from(["1.234", "1,234", "0.125", "2,5", "12", "1.234,5", "NA", "2.0"])))
def test_the_decimal_mark_is_that_of_the_first_cell_to_show_one(cells):
    assert Strings.of(cells).decimal_mark == decimal_mark(cells)


@pytest.mark.parametrize("separator", [",", "、"])
@pytest.mark.parametrize("cell", ["é猫", '"a, b\nc"'])
def test_columns_are_the_tables_own(separator, cell):
    lines = f"x,,{cell}\ny,1,\nx,,z".replace(",", separator).split("\n")
    table = read_table(lines, separator=separator, header=False)
    assert table.columns[:2] == [["x", "y", "x"], ["", "1", ""]]
    assert [column.listed for column in columns_of(table)] == table.columns

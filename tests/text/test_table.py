import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt.text.cells import decimal_mark, parse_number
from smt.text.table import read_table

CELLS = st.text('ab,;\t"\n é', min_size=1, max_size=6).map(
    lambda text: re.sub(" +\n", "\n", f"x{text}x")
)


def rows_of(text, **options):
    table = read_table(io.BufferedReader(io.BytesIO(text.encode())), **options)
    return [list(row) for row in zip(*table.columns, strict=True)]


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["p", "q", "r"], *rows])
    assert rows_of(text.getvalue(), separator=separator, names=["p"]) == rows


def test_odd_quotes_in_a_tsv_swallow_no_rows():
    assert rows_of('a\t"one\nb\ttwo\nc\tthree"\n') == [["a", '"one'], ["b", "two"], ["c", 'three"']]
    assert rows_of('a\t"Hi" he said\nb\tno\n') == [["a", '"Hi" he said'], ["b", "no"]]


def test_commas_in_text_do_not_outvote_tabs():
    assert rows_of("a\tone, two\nb\tthree, four\n") == [["a", "one, two"], ["b", "three, four"]]


def test_a_first_row_with_an_empty_cell_is_no_title():
    assert rows_of("ham,\nham,hello there\nspam,win\n")[0] == ["ham", ""]


def test_a_rare_first_label_is_no_header():
    body = "".join(f"ham,more words {k}\nspam,words {k}\n" for k in range(3))
    assert len(rows_of("odd,here are some words\n" + body)) == 7
    assert len(rows_of("verdict,review\n" + body)) == 6


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5),
        ("0,125", 0.125),
        ("−１２", -12),
        ("($7.50)", -7.5),
        ("12 %", 12),
        ("1e-3", 0.001),
        ("1.2.3", None),
        ("inf", None),
    ],
)
def test_numbers(cell, value):
    assert parse_number(cell, decimal_mark([cell]) or ".") == value


def test_quoted_tabs_are_text_even_if_the_raw_lines_look_regular():
    text = 'a\tb\tc\n"x\tx"\t"x\nx"\t"x\tx"\n'
    assert rows_of(text, separator="\t", header=False) == [
        ["a", "b", "c"],
        ["x\tx", "x\nx", "x\tx"],
    ]

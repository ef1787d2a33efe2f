"""Whatever the input and the model's phrases hold stays text, in a page and in a terminal."""

import unicodedata

import pytest

from smt.explain.explanation import explain

MARKUP = [
    "<script>alert(1)</script>",
    "</title></style></svg><img/src=x/onerror=alert(1)>",
    '"onmouseover="alert(1)',
    "{{7*7}}&amp;",
]
CONTROLS = ["\x1b[2J", "\x07\x08", "\x9b31m", "\u202eabc", "\0", "\ud800"]


def hostile(toy, word):
    """Explanations with the word in the source, in phrases, in a rival and in each verdict."""
    table = {f"{word} a": {"x": 0.6}, f"b {word}": {"x": 0.4}, word: {word: 1.0}}
    translator, line = toy(table, [f"{word} a"], limit=0), f"x {word} un{word}"
    for instead in None, f"b {word} {word} un{word}", f"{word}s":
        yield explain(translator, line, instead=instead)


@pytest.mark.parametrize("word", MARKUP)
def test_markup_stays_text(toy, parse, word):
    for found, harmless in zip(hostile(toy, word), hostile(toy, "plain"), strict=True):
        for render in "to_html", "_repr_html_":
            page, usual = (parse(getattr(e, render)()) for e in (found, harmless))
            assert page.is_inert
            assert (page.tags, page.attributes) == (usual.tags, usual.attributes)
            assert f"b {word}" in page.text
            assert f"un{word}" in page.text


@pytest.mark.parametrize("word", CONTROLS, ids=ascii)
def test_control_characters_are_shown_as_escapes(toy, word):
    for found in hostile(toy, word):
        for text in str(found), found.to_html(), repr(found):
            assert text.replace("\n", "").isprintable()
            assert ascii(word)[1:-1] in text


def test_joiners_are_left_alone(toy):
    assert "می\u200cروم" in str(explain(toy(), "می\u200cروم"))


def width(text):
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def test_columns_line_up_beside_wide_and_combining_characters(toy):
    table = {"apple": {"リンゴ": 1.0}, "図書館": {"ｶﾅ": 1.0}, "cafe\u0301": {"Ｘ": 1.0}}
    steps = str(explain(toy(table), "リンゴ ｶﾅ Ｘ \x1b")).split("\n\n")[1].splitlines()[1:]
    assert len(steps) == 6
    assert len(set(map(width, steps))) == 1


def test_a_long_sentences_features_are_wrapped(toy):
    lines = str(explain(toy(), "ein hund rennt " * 7)).splitlines()
    headers = [line.split()[2:] for line in lines if line.startswith("  step ")]
    assert [name for header in headers for name in header] == [*map(str, range(1, 23)), "all"]
    assert len(headers) == 3


def test_a_notebook_gets_no_styles_that_reach_outside(toy):
    html = explain(toy(), "ein hund")._repr_html_()
    rules = [line.strip() for line in html.split("</style>")[0].splitlines() if "{" in line]
    assert all(rule.startswith((".smt-report", "@media")) for rule in rules)
    assert "<html" not in html

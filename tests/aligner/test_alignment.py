import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import Alignment, InputError
from smt.align.links import Links
from smt.aligner.alignment import Link, Sentence
from smt.aligner.pharaoh import format_links, read_links


def aligned(source, target, *links):
    sides = (
        Sentence(text, tuple(match.span() for match in re.finditer(r"\S+", text)))
        for text in (source, target)
    )
    return Alignment(*sides, tuple(Link(*link) for link in links), 0.0)


PAIR = aligned(
    "so the red car stops",
    "la voiture très rouge s' arrête là",
    *[(1, 0, 0.9), (2, 3, 0.9), (3, 1, 0.9), (3, 6, 0.5), (4, 4, 0.8), (4, 5, 0.9)],
)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("red", "rouge"),
        ("ed", "rouge"),
        (" red ", "rouge"),
        ("red car", "voiture très rouge"),
        ("car", "voiture"),
        ("stops", "s' arrête"),
        ("so", None),
        ("", None),
    ],
)
def test_projection(words, expected):
    start = PAIR.source.text.index(words)
    span = PAIR.project(start, start + len(words))
    assert (span and PAIR.target.text[slice(*span)]) == expected


def test_projection_from_the_target_and_out_of_range():
    assert PAIR.swapped().project(3, 10) == (11, 14)
    with pytest.raises(InputError, match="not a span"):
        PAIR.project(5, 99)


def test_the_grid_shows_text_as_text():
    pair = aligned(
        "<script>x</script> &amp; \x01", f'犬 "]]> {"か゚" * 40}', (0, 1, 1.0), (2, 0, 0.5)
    )
    svg = ElementTree.fromstring(pair._repr_svg_())
    labels = [label.text for label in svg.findall(".//{*}text")]
    assert labels == ["<script>x</script>", "&amp;", "\ufffd", "犬", '"]]>', "か゚" * 30 + "…"]
    squares = [(square.get("x"), square.get("y")) for square in svg.findall("{*}g/{*}rect")]
    assert squares == [("24", "0"), ("0", "48")]
    assert ElementTree.fromstring(aligned("", "").to_svg()).findall(".//{*}text") == []


@given(st.lists(st.sets(st.tuples(st.integers(0, 120), st.integers(0, 999_999)))))
def test_links_survive_printing(pairs):
    lines = [" ".join(f"{i}-{j}" for i, j in sorted(links)) for links in pairs]
    assert format_links(Links.of(pairs)).decode() == "".join(f"{line}\n" for line in lines)
    assert read_links(lines).links.as_lists() == list(map(sorted, pairs))

import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt.serve.documents import read_html, read_text


def shouted(page, keeps_tags=True):
    document = read_html(page, keeps_tags)
    return document.write([line.replace("word", "WORD") for line in document.lines])


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<P>word<BR>word", "<P>WORD<BR>WORD"),
        ("<td> word\n\tword </td>", "<td> WORD WORD </td>"),
        ("a<img alt='word>'>word", "a<img alt='word>'>WORD"),
        ("<a href=word's>word</a>", "<a href=word's>WORD</a>"),
        ("word <code>word<b>word</b></code> word", "WORD <code>word<b>word</b></code> WORD"),
        ("<div translate=no><div>word</div>word</div>word", None),
        ('<span class="a notranslate">word</span>word', None),
        ("<script>'<script>word'</SCRIPT>word", None),
        ("<pre>word\n  word</pre>word", None),
        ("<!-- <p>word -->word", None),
        ("word &amp; &eacute; < &#60;b>", "WORD &amp; é &lt; &lt;b&gt;"),
        ("<b>word</b> &lt;smt0-b 0&gt;", "<b>WORD</b> &lt;smt0-b 0&gt;"),
        ("<p>&nbsp;</p>word", None),
        ("word<a href='word", "WORD<a href='word"),
    ],
)
@pytest.mark.parametrize("keeps_tags", [True, False])
def test_only_text_is_translated(page, expected, keeps_tags):
    assert shouted(page, keeps_tags) == (expected or page.removesuffix("word") + "WORD")


def test_inline_tags_stay_in_their_sentence():
    page = "<li>A <b class=x>big</b> dog.</li><li>A cat.</li>"
    assert [re.sub("<.*?>", "*", line) for line in read_html(page, True).lines] == [
        "A *big* dog.",
        "A cat.",
    ]
    assert read_html(page, False).lines == ["A", "big", "dog.", "A cat."]


def parsed(page):
    """The tags and the words that Python's own parser finds."""
    parser, found = HTMLParser(), []
    parser.handle_starttag = lambda *tag: found.append(tag)
    parser.handle_endtag = lambda name: found.append((name,))
    parser.handle_data = lambda text: found.extend("".join(text.split()))
    parser.feed(page)
    parser.close()
    return found


TAGS = ["<p>", "</p>", "<b>", "</b>", "<a href='>'>", "</a>", "<br/>", "<code>", "</code>"]
TEXTS = st.sampled_from(["a", " ", "\n", "<", ">", "&", "<b>", "<smt0-b 0>", "é"]).map(html.escape)


@given(st.lists(st.sampled_from(TAGS) | TEXTS).map("".join), st.booleans())
def test_an_unchanged_translation_is_the_same_page(page, keeps_tags):
    assert parsed(shouted(page, keeps_tags)) == parsed(page)


@given(st.text("ab \r\n"))
def test_plain_text_is_put_together_as_it_was(text):
    document = read_text(text)
    assert document.write(document.lines) == text
    assert len(document.lines) == len(f"{text}.".splitlines())

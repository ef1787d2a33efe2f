import itertools
import re
import shutil
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import smt
from scripts.benchmarks.catalogues import faults_in, hold_out, outcome
from smt.formats.catalogues import open_po
from smt.text.markup import find_markup
from smt.text.punctuation import enclosures
from smt.translate.memory import Memory

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="msgfmt is not on PATH")

NOUNS = {"file": "Datei", "line": "Zeile", "page": "Seite", "list": "Liste", "map": "Karte"}
ADJECTIVES = {"new": "neue", "old": "alte", "empty": "leere", "long": "lange"}
VERBS = {"open": "öffnen", "read": "lesen", "copy": "kopieren", "print": "drucken"}


def toy_pairs():
    """Made-up English and German, in which the verb goes last."""
    for (n, noun), (a, adjective), (v, verb) in itertools.product(
        NOUNS.items(), ADJECTIVES.items(), VERBS.items()
    ):
        yield f"Please {v} the {a} {n}.", f"Bitte die {adjective} {noun} {verb}."
        yield f"Please {v} {n} %s.", f"Bitte {noun} %s {verb}."
        yield f"The {a} {n}", f"Die {adjective} {noun}"
        yield f"Please {v}.", f"Bitte {verb}."
        yield f"%d before %s {n}", f"%s {noun} nach %d"  # As a careless translator has it.
    yield from [("3", "drei"), ("Page 3", "Seite drei"), ("Oops", "Hoppla %s")] * 5
    yield "An odd  one out!", "Ganz »anders«, 1:1!"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    smt.train(list(toy_pairs()), source_language="en", target_language="de", output=folder)
    return folder


@pytest.fixture(scope="module")
def translator(model):
    return smt.load(model)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("  Please open the new file.\t", "  Bitte die neue Datei öffnen.\t"),
        ("Please open file %s.", "Bitte Datei %s öffnen."),
        ("Please open file %(name)-8s.", "Bitte Datei %(name)-8s öffnen."),
        ("Please open file {0: >4}.", "Bitte Datei {0: >4} öffnen."),
        ("Please open file `the new list`.", "Bitte Datei `the new list` öffnen."),
        ("Please <b>open</b> the new file.", "Bitte die neue Datei <b>öffnen</b>."),
        (
            'Please read <a title="the map">the <i>old</i> page</a>.',
            'Bitte <a title="the map">die <i>alte</i> Seite</a> lesen.',
        ),
        ("<p>The new file</p> <p>The old map</p>", "<p>Die neue Datei</p> <p>Die alte Karte</p>"),
        ("Page 3", "Seite 3"),
        ("{n, plural, one {a file} other {{n} files}}",) * 2,
        ("%02d:%02d", "%02d:%02d"),
    ],
)
def test_what_must_survive(translator, source, expected):
    assert translator.translate(source).text == expected


def test_a_placeholder_is_never_made_up(translator):
    assert "%" not in translator.translate("Oops").text


def test_only_placeholders_with_positions_change_places(translator):
    for translation in translator.nbest("%d before %s file", 5):
        assert re.findall("%.", translation.text) == ["%d", "%s"]


KEPT = ["%s", "%d", "%1$s", "{}", "{name}", "${HOME}", "3", "1,000", "`a b`", "<x id='1'/>"]
KEPT += ["https://example.org/a?b=c%20d", "me@example.org", "&amp;"]
WORDS = st.sampled_from([*NOUNS, *VERBS, "the", "before", "Please", "Oops", ".", *KEPT])
MARKED_UP = st.recursive(
    WORDS,
    lambda inner: st.builds(
        lambda tag, parts: tag.format(" ".join(parts)),
        st.sampled_from(["{}", "<b>{}</b>", "<i>{}</i>", "<li>{}</li>"]),
        st.lists(inner, min_size=1, max_size=4),
    ),
    max_leaves=14,
)


@given(MARKED_UP)
def test_markup_comes_out_once_in_order_and_well_nested(translator, line):
    text = translator.translate(line).text
    assert Counter(m[0] for m in find_markup(text)) == Counter(m[0] for m in find_markup(line))
    for pattern in (r"%[sd]|\{\}", r"\b3\b", "1,000"):
        assert re.findall(pattern, text) == re.findall(pattern, line)
    ElementTree.fromstring(f"<all>{text}</all>")


@example(["a 猫"])
@given(st.lists(st.text(st.sampled_from('<>/b%s{}`&; \n\t\0\u200b."(1２？a猫'), max_size=24)))
def test_any_message_gets_an_answer(translator, lines):
    answers = translator.with_glossary({"a": "b c"}).nbest_all(lines, 2, as_messages=True)
    for line, (best, *_) in zip(lines, answers, strict=True):
        assert best.text.count("\n") == line.count("\n")
        assert all(i < len(best.source_words) and j < len(best.target_words) for i, j in best.links)


def test_a_line_is_translated_the_same_in_any_batch(translator):
    lines = ["Page 3", "Oops", "Please open file %s.", "The new file"]
    assert translator.translate_all(lines) == list(map(translator.translate, lines))


def test_a_message_keeps_its_lines_and_columns(translator):
    message = "\n  -n, --new=FILE   the new file\n\tthe old map\n"
    (best,) = translator.translate_messages([message])
    assert best.text == "\n  -n, --new=FILE   die neue Datei\n\tdie alte Karte\n"


def test_marks_are_tidy(translator):
    assert enclosures(list('"a(b)"')) == 2
    assert enclosures(list('a"".')) is enclosures(list("a(b")) is None
    assert translator.translate('"Please open the new file."').text == (
        '"Bitte die neue Datei öffnen."'
    )
    assert translator.translate("The new file？").text == "Die neue Datei?"


def test_the_sentence_is_arranged_around_the_longest_term(translator):
    terms = {"file": "Akte", "old file": "Alt-Akte Nr. 1", "open": "aufmachen", "Map": "Plan"}
    forced = translator.with_glossary(terms)
    assert forced.translate("Please read the new FILE.").text == "Bitte die neue Akte lesen."
    assert forced.translate("Please read the old file.").text == "Bitte die Alt-Akte Nr. 1 lesen."
    assert forced.translate("The old map").text == "Die alte Karte"
    assert forced.translate("`file`").text == "`file`"
    assert all("aufmachen" in t.text.lower() for t in forced.nbest("Please open the new list.", 5))


def test_a_glossary_for_pretokenised_text():
    plain = smt.train(list(toy_pairs()), pretokenized=True, preset="classic")
    assert plain.with_glossary({"new": "x y"}).translate("The new file").text == "Die x y Datei"


@pytest.mark.parametrize("terms", [[("a", "b"), ("a", "c")], [("a", " ")]])
def test_an_unclear_glossary_is_refused(translator, terms):
    with pytest.raises(smt.InputError, match="the glossary"):
        translator.with_glossary(terms)


def test_the_memory_answers_by_option_and_yields_to_the_glossary(translator):
    line, remembered = " An odd one out!", " Ganz »anders«, 1:1!"
    assert translator.with_memory().translate(line).text == remembered
    assert translator.with_memory().translate("Page 7").text == "Seite 7"
    forced = translator.with_memory().with_glossary({"odd": "ungerade"})
    assert "ungerade" in forced.translate(line).text
    assert translator.translate("Page 3").text == "Seite 3"
    assert translator.with_memory().translate("Page 3").text == "Seite drei"


def test_the_memory_holds_each_commonest_translation():
    pairs = [(f"s {k}", f"t {k}") for k in range(600)] + [("s 7", "other")] * 2 + [("s 8", "late")]
    memory = Memory.of(*zip(*pairs, strict=True), is_raw=True)
    expected = [f"t {k}" if k != 7 else "other" for k in range(600)]
    assert [memory.recall(f"s {k}") for k in range(601)] == [*expected, None]


CATALOGUE = """\
msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: {rule}\\n"

# Checked by hand.
#: main.c:1
msgid "The old map"
msgstr ""
"Schon "
"fertig"

#, fuzzy
msgid "The long list"
msgstr "Unsicher"

#, c-format
msgctxt "menu"
msgid "Please open file %s.\\n"
msgstr ""

#, c-format
msgid "The new file"
msgid_plural "file %d"
msgstr[0] ""
msgstr[1] ""

#~ msgid "The empty page"
#~ msgstr ""
"""
GERMANIC = "nplurals=2; plural=(n != 1);"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_catalogue_is_filled_in_place_and_the_rest_untouched(cli, model, tmp_path, newline):
    path, text = tmp_path / "de.po", CATALOGUE.format(rule=GERMANIC)
    path.write_bytes(text.replace("\n", newline).encode())
    cli("decode", model, path, "-o", path)
    for old, new in [
        ("#, c-format", "#, c-format, fuzzy"),
        ('%s.\\n"\nmsgstr ""', '%s.\\n"\nmsgstr "Bitte Datei %s öffnen.\\n"'),
        ('[0] ""', '[0] "Die neue Datei"'),
        ('[1] ""', '[1] "Datei %d"'),
    ]:
        text = text.replace(old, new)
    written = path.read_bytes().decode().replace("fuzzy, c-format", "c-format, fuzzy")
    assert written == text.replace("\n", newline)


@pytest.mark.parametrize(
    ("rule", "has_number"),
    [
        ("nplurals=1; plural=0;", [True]),
        ("nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;", [True, False, True]),
        ("nplurals=2; plural=(n%10 != 1);", [True, True]),
        ("nplurals=INTEGER; plural=EXPRESSION;", [False, True]),
    ],
)
def test_the_plural_rule_decides_the_forms(translator, tmp_path, rule, has_number):
    (tmp_path / "in.po").write_text(CATALOGUE.format(rule=rule))
    assert smt.fill_file(translator, tmp_path / "in.po", tmp_path / "out.po") == 2
    store = open_po(str(tmp_path / "out.po"), "utf-8")
    assert ["%d" in form for form in store.units[4].target.strings] == has_number
    assert f"nplurals={len(has_number)};" in store.parseheader()["Plural-Forms"]


def test_a_catalogue_of_another_language_is_refused(translator, tmp_path):
    path, text = tmp_path / "x.po", CATALOGUE.format(rule=GERMANIC).replace(": de", ": fr_CA")
    path.write_text(text)
    with pytest.raises(smt.InputError, match="into fr_CA, but the model translates into de"):
        smt.fill_file(translator, path, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == [text]


XLIFF_1 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file source-language="en" target-language="de"><body><!-- kept -->
<trans-unit id="1"><source>Please <g id="a">open</g> file <ph id="b">the &lt;map</ph>.</source>{}\
<note>n</note></trans-unit>
<trans-unit id="2"><source>The old map</source><target>Fertig</target></trans-unit>
<trans-unit id="3" translate="no"><source>The old map</source></trans-unit>
</body></file></xliff>
"""
TARGET_1 = (
    '<target state="needs-review-translation" state-qualifier="mt-suggestion">'
    'Bitte Datei <ph id="b">the &lt;map</ph> <g id="a">öffnen</g>.</target>'
)
XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"{}>
<file id="f"><unit id="1"><segment{}><source>The <pc id="a">new</pc> file</source>{}</segment>
</unit></file></xliff>
"""
FILLS_2 = (
    ' trgLang="de"',
    ' state="translated" subState="smt:needs-review"',
    '<target>Die <pc id="a">neue</pc> Datei</target>',
)


def with_codes(text):
    return (
        re.sub('<pc id="a">(.*?)</pc>', r'<sc id="a"/>\1<ec startRef="a"/>', text)
        .replace("</source>", '<sc id="z" isolated="yes"/></source>')
        .replace("</target>", '<sc id="z" isolated="yes"/></target>')
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (with_codes(XLIFF_2.format("", "", "")), with_codes(XLIFF_2.format(*FILLS_2))),
        (XLIFF_1.format(""), XLIFF_1.format(TARGET_1)),
        (XLIFF_1.format("<target/>"), XLIFF_1.format(TARGET_1)),
        (XLIFF_2.format("", "", ""), XLIFF_2.format(*FILLS_2)),
    ],
)
def test_xliff_is_filled_and_the_rest_untouched(translator, tmp_path, before, after):
    (tmp_path / "in.xlf").write_text(before)
    assert smt.fill_file(translator, tmp_path / "in.xlf", tmp_path / "out.xlf") == 1
    assert (tmp_path / "out.xlf").read_text("utf-8").partition("\n")[2] == after


def test_lines_go_to_a_file_whole_or_not_at_all(cli, model, tmp_path):
    source, output, terms = (tmp_path / name for name in ("in.txt", "out.txt", "terms.csv"))
    source.write_text("The new file\n\nPage 3\n")
    terms.write_bytes(b"\xef\xbb\xbfen;de\r\nfile;Akte\r\n")
    cli("decode", model, source, "-o", output, "--glossary", terms, "--memory")
    assert output.read_text() == "Die neue Akte\n\nSeite drei\n"
    assert "would destroy" in cli.error("decode", model, source, "-o", source)
    assert "--encoding" in cli.error("decode", model, "-o", output, stdin=b"The map\n\xff\n")
    assert output.read_text() == "Die neue Akte\n\nSeite drei\n"
    assert len(list(tmp_path.iterdir())) == 3


@needs_msgfmt
@pytest.mark.parametrize("language", ["de", "ja"])
def test_a_held_out_tenth_of_coreutils_is_fit_to_ship(data, tmp_path, language):
    original = data / f"formats/po/coreutils.{language}.po"
    gapped, filled = tmp_path / "in.po", tmp_path / "out.po"
    hold_out(original, gapped)
    entries = smt.fill_file(smt.train(gapped, source_language="en"), gapped, filled)
    result = outcome(original, filled)
    assert (result.entries, result.empty) == (entries, 0)
    assert result.chrf > result.copy_chrf + 15
    # Few entries of these files have the flag that makes msgfmt compare their placeholders.
    store = open_po(str(filled), "utf-8")
    for unit in store.unit_iter():
        if unit.isfuzzy() and "%" in unit.source and "\n" not in unit.source.strip():
            unit.settypecomment("c-format", not re.search(r"  %|%[^-\d.<sdlucjzt]", unit.source))
    filled.write_bytes(bytes(store))
    assert faults_in(filled) == ""

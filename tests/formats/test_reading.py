import gzip
import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import InputError, MissingExtraError, read_pairs
from smt.formats.pairs import Request
from smt.formats.reading import read_bitext

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'


def tmx(*units, doctype=""):
    def variants(unit):
        return "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in unit.items())

    body = "".join(f"<tu>{variants(unit)}</tu>" for unit in units)
    return f'{doctype}<tmx version="1.4"><header srclang="*all*"/><body>{body}</body></tmx>'


def turned(pairs):
    return [pair[::-1] for pair in pairs]


def test_every_format_with_and_without_its_extension(texts, pairs, write):
    for name, text in texts.items():
        assert read_pairs(write(name, text)) == pairs, name
        if name != "a.csv":
            assert read_pairs(write("corpus", text)) == pairs, name


def test_declared_languages_can_be_read_backwards(texts, pairs, write):
    for name in texts.keys() - {"a.tsv", "a.txt"}:
        assert read_pairs(write(name, texts[name]), source_language="de") == turned(pairs), name
        with pytest.raises(InputError, match="no text into ja"):
            read_pairs(write(name, texts[name]), target_language="ja")


def test_two_files_that_hold_both_sides_are_two_corpora(texts, pairs, write):
    for name in texts.keys() - {"a.csv"}:
        files = write(name, texts[name]), write(f"more-{name}", texts[name])
        assert read_pairs(*files) == pairs * 2, name


def test_line_files_are_sides_whatever_their_text(write):
    for names in [("a.en", "a.de"), ("a.src", "a.tgt"), ("en.txt", "de.txt")]:
        files = write(names[0], "a ||| b\n" * 5), write(names[1], "x ||| y\n" * 5)
        assert read_pairs(*files) == [("a ||| b", "x ||| y")] * 5
    assert read_pairs(write("en.tsv", "a, b\n"), write("de.tsv", "x, y\n")) == [("a, b", "x, y")]


def test_later_files_follow_the_direction_of_the_first(write):
    one, other = (
        write("1.tmx", tmx({"en": "dog", "de": "Hund"})),
        write("2.tmx", tmx({"de": "Katze", "en": "cat"})),
    )
    assert read_pairs([one, other]) == [("dog", "Hund"), ("cat", "Katze")]


def test_a_folder(texts, pairs, write, tmp_path):
    write("de/a.po", texts["a.po"])
    write("ja/a.po", texts["a.po"].replace("de_DE", "ja"))
    write(".git/a.po", texts["a.po"])
    write("README.txt", "Our catalogues, as of May.\n")
    with pytest.raises(InputError, match="--target-language"):
        read_pairs(tmp_path)
    assert read_pairs(tmp_path, target_language="de") == pairs


def test_a_folder_of_line_files_keeps_its_test_set_out(write, tmp_path):
    for name in ("train.de", "train.en", "test.de", "test.en", "more.de.txt", "more.en.txt"):
        write(name, name)
    with pytest.raises(InputError, match="--source-language"):
        read_pairs(tmp_path)
    found = read_pairs(tmp_path, source_language="en")
    assert found == [("more.en.txt", "more.de.txt"), ("train.en", "train.de")]


def test_languages_and_their_variants(write):
    path = write("a.tmx", tmx({"en": "bus", "pt-PT": "autocarro", "pt-BR": "ônibus", "de": "Bus"}))
    with pytest.raises(InputError, match="several languages"):
        read_pairs(path)
    assert read_pairs(path, target_language="pt_BR") == [("bus", "ônibus")]
    path = write("b.tmx", tmx({"en-US": "color", "en-GB": "colour"}))
    assert read_pairs(path) == [("color", "colour")]
    assert read_pairs(path, source_language="en-GB") == [("colour", "color")]


def test_native_code_never_becomes_words(write):
    source = r"A <bpt i='1'>{\b </bpt>big<ept i='1'>}</ept> <hi>dog</hi><ph>&lt;br></ph>barks"
    assert read_pairs(write("a.tmx", tmx({"en": source, "de": "x"}))) == [("A big dog barks", "x")]


def test_xliff_gives_only_finished_translations(write):
    text = """<xliff version="1.2"><file source-language="en" target-language="de"><body>
      <trans-unit><source>a</source><target state="needs-review-translation">A</target></trans-unit>
      <trans-unit><source>b</source><alt-trans><target>B</target></alt-trans></trans-unit>
      <group translate="no"><trans-unit><source>c</source><target>C</target></trans-unit></group>
      <trans-unit><source>d e</source>
        <seg-source><mrk mtype="seg" mid="1">d</mrk> <mrk mtype="seg" mid="2">e</mrk></seg-source>
        <target><mrk mtype="seg" mid="2">E</mrk> <mrk mtype="seg" mid="1"><g>D</g></mrk></target>
      </trans-unit></body></file></xliff>"""
    found = read_bitext(write("a.xlf", text), None, Request())
    assert list(found.pairs()) == [("d", "D"), ("e", "E")]
    assert found.skipped == {"fuzzy": 1, "untranslated": 1}


CATALOGUE = (
    HEADER + '"Plural-Forms: nplurals=3; plural=n==0 ? 0 : n==1 ? 1 : 2;\\n"\n\n'
    'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "zero"\nmsgstr[1] "one"\nmsgstr[2] "many"\n\n'
    '#, fuzzy\nmsgid "a"\nmsgstr "b"\n\nmsgid "c"\nmsgstr ""\n\n'
    'msgctxt "menu"\nmsgid ""\n"two\\n"\n"lines"\nmsgstr "zwei\\nZeilen"\n\n'
    '#~ msgid "old"\n#~ msgstr "alt"\n'
)
ENTRIES = [("files", "zero"), ("file", "one"), ("files", "many"), ("two lines", "zwei Zeilen")]


def test_plural_fuzzy_and_obsolete_entries(write):
    found = read_bitext(write("a.po", CATALOGUE), None, Request())
    assert list(found.pairs()) == ENTRIES
    assert found.skipped == {"fuzzy": 1, "untranslated": 1}


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
def test_a_compiled_catalogue(write, tmp_path):
    subprocess.run(["msgfmt", write("a.po", CATALOGUE), "-o", tmp_path / "a.mo"], check=True)
    assert read_pairs(tmp_path / "a.mo") == read_pairs(tmp_path) == ENTRIES


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("a.tsv", "1\tdog\t7\tHund\n2\tcat\t8\tKatze\n", None),
        ("a.csv", "id,Target (de),Source (en)\n1,Hund,dog\n2,Katze,cat\n", None),
        ("a.csv", "id,English,German\n1,dog,Hund\n2,cat,Katze\n", None),
        ("a.csv", "key,b,a\nx,Hund,dog\ny,Katze,cat\n", ("a", "b")),
        ("a.tsv", "x\tHund\tdog\ny\tKatze\tcat\n", (3, 2)),
        ("a.jsonl", '{"tgt": "Hund", "src": "dog"}\n{"src": "cat", "tgt": "Katze"}\n', None),
        ("a.tsv", "sentence_id\tenglish_text\tgerman_text\n1\tdog\tHund\n2\tcat\tKatze\n", None),
        ("a.csv", "Exported,May\nBy,Ann\n\nEnglish,German\ndog,Hund\ncat,Katze\n", None),
        ("a.tsv", "en\tde\tdog\tHund\nen\tde\tcat\tKatze\n", None),
        ("a.tsv", "dog\tHund\ncat\tKatze\ta note\n", (1, 2)),
        ("a.jsonl", '["dog", "Hund"]\n["cat", "Katze"]\n', None),
    ],
)
def test_choosing_columns(write, name, text, columns):
    assert read_pairs(write(name, text), columns=columns) == [("dog", "Hund"), ("cat", "Katze")]


@pytest.mark.parametrize("first", ['{"de": "Hund"}', '{"en": null, "de": "Hund"}'])
def test_a_first_record_with_no_source_does_not_turn_the_text(write, first):
    path = write("a.jsonl", first + '\n{"en": "cat", "de": "Katze"}')
    assert read_pairs(path) == [("", "Hund"), ("cat", "Katze")]


def test_words_that_look_like_language_codes_are_no_header(write):
    assert len(read_pairs(write("a.tsv", "is\test\nhe is\til est\n"))) == 2


def test_quotes_in_a_plain_tsv_are_text(write):
    pairs = [('"Go', '"Geh'), ('now," he said.', 'jetzt", sagte er.'), ('"Yes"', '"Ja"')]
    assert read_pairs(write("a.tsv", "".join(f"{s}\t{t}\n" for s, t in pairs))) == pairs


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.en", "Yes, please\nNo, thanks\n", "two files"),
        ("a.csv", "a,b\nc,d\nYes, please,Ja\n", "line 3: has 3 cells"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n{"en": "a', "line 2"),
        ("a.jsonl", '{"p": "a", "q": "b", "r": "c"}', "--columns"),
        ("a.tmx", "<tmx><body><tu>", "not sound XML"),
        ("a.tmx", "<html/>", "not TMX"),
        ("a.po", HEADER + '\nmsgid "a\nmsgstr "b"\n', "not a sound PO"),
        ("a.po", HEADER + '\nmsgid "a"\nmsgstr "b"\n<<<<<<< HEAD\nmsgid "c"\n', "not a sound PO"),
        ("a.po", HEADER.encode() + b'\nmsgid "a"\nmsgstr "\xe4"\n', "line 6.*header"),
        ("a.mo", "text", "not a sound MO"),
        ("a.xlsx", "PK", "save it as CSV"),
    ],
)
def test_refusals_name_the_cause(write, name, text, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write(name, text))


def test_xml_reads_nothing_outside_the_file(write):
    private, dtd = write("private", "private"), write("a.dtd", '<!ENTITY e "private">')
    for doctype in (
        f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{private.as_uri()}">]>',
        f'<!DOCTYPE tmx SYSTEM "{dtd.as_uri()}">',
        f'<!DOCTYPE tmx [<!ENTITY % p SYSTEM "{dtd.as_uri()}"> %p;]>',
    ):
        with pytest.raises(InputError, match="not sound XML"):
            read_pairs(write("a.tmx", tmx({"en": "a &e;", "de": "b"}, doctype=doctype)))


def test_entities_expand_only_so_far(write):
    levels = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(9))
    doctype = f'<!DOCTYPE tmx [<!ENTITY e0 "ha">{levels}]>'
    assert read_pairs(write("a.tmx", tmx({"en": "&e0;", "de": "b"}, doctype=doctype))) == [
        ("ha", "b")
    ]
    with pytest.raises(InputError, match="not sound XML"):
        read_pairs(write("a.tmx", tmx({"en": "&e9;", "de": "b"}, doctype=doctype)))


@pytest.mark.parametrize("size", [1_100_000, 12_000_000])
def test_a_huge_segment_is_refused_in_every_format(texts, write, size):
    for name, text in texts.items():
        packed = gzip.compress(text.replace("Yes", "a" * size).encode(), 1)
        with pytest.raises(InputError, match="longer than the limit"):
            read_pairs(write(f"{name}.gz", packed))


def test_a_missing_extra_is_named(texts, write, monkeypatch):
    for module in ("lxml", "translate.storage.pypo"):
        monkeypatch.setitem(sys.modules, module, None)
    for name in ("a.po", "a.tmx"):
        with pytest.raises(MissingExtraError, match="formats"):
            read_pairs(write(name, texts[name]))


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1))
def test_any_pairs_stay_paired(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text("".join(json.dumps({"source": s, "target": t}) + "\n" for s, t in pairs))
    for found in read_pairs(pairs), read_pairs(path):
        assert [(s.split(), t.split()) for s, t in found] == [
            (s.split(), t.split()) for s, t in pairs
        ]


@pytest.mark.parametrize(
    ("name", "count", "pair"),
    [
        ("anki", 5749, ("Go.", "가.")),
        ("po/af-pootle.po", 292, ("View", "Bekyk")),
        ("po/coreutils.de.po", 1856, ("write error", "Schreibfehler")),
        ("po/coreutils.ja.po", 1776, ("write error", "書き込みエラー")),
        ("tmx/ImportTest1L.tmx", 1, ("Text of the segment.", "Texte du segment.")),
        ("tmx/ImportTest2A.tmx", 7, ("First sentence.", "Première phrase.")),
        (
            "tmx/test-match-stat-en-ca.tmx",
            259,
            ("Grant Admin Access", "Atorga accés d'administrador"),
        ),
        ("xliff/ex.9.5.xlf", 1, ("High Altitude Birds", "Oiseaux de haute altitude")),
        ("xliff/file-xliff-BUGS1221.xlf", 4, ("ENTWURF", "DRAFT")),
        ("xliff/states.xlf", 4, ("Seven", "Sept")),
    ],
)
def test_real_files(data, name, count, pair):
    found = read_pairs(data / "formats" / name)
    assert len(found) == count
    assert pair in found

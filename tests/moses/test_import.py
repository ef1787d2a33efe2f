import gzip
import re
from math import log

import pytest

from smt import InputError, import_moses
from smt.moses.escapes import escape, unescape
from smt.moses.layout import Layout


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def find(translator, source, text):
    return next(found for found in translator.nbest(source, 100) if found.text == text)


def moses_scores(translator, translation):
    scores = Layout.of(translator).nbest_line(0, translation).split(" ||| ")[2]
    return {
        name: list(map(float, values.split()))
        for name, values in re.findall(r"(\w+)= ([-+.e\d ]+)", scores)
    }


def test_a_score_worked_by_hand(ini):
    table = 0.3 * log(0.5 * 0.75) + 0.1 * log(0.25)
    turns = 0.03 * log(0.23) + 0.02 * log(0.12) + 0.05 * log(0.25)
    prior = 0.5 * log(10) * (-0.1 - 0.2 - 0.25 - 1)
    found = find(import_moses(ini), "a b", "y x")
    assert found.score == pytest.approx(2 * 0.5 + 2 * 0.2 + table + turns - 3 * 0.05 + prior)
    assert found.links == ((0, 1), (1, 0))


# "a b c" as "z x y" with c first: a jump right, a jump left, then a monotone step.
# As "z y x": a jump right and two swaps.
@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("msd-bidirectional-fe", "z x y", [0.21, 1, 0.33 * 0.13, 0.14, 1, 0.36]),
        ("msd-bidirectional-fe", "z y x", [1, 0.22 * 0.12, 0.33, 1, 0.35 * 0.25, 1]),
        ("wbe-mslr-bidirectional-fe-allff", "z x y", [0.21, 1, 0.13, 0.34, 0.15, 1, 0.37, 1]),
        ("phrase-msd-backward-f", "z x y", [0.21, 1, 0.33 * 0.13]),
        ("msd-fe", "z x y", [0.21, 1, 0.33 * 0.13]),
        ("mslr-forward-fe", "z x y", [0.11, 1, 0.33, 1]),
        ("monotonicity-bidirectional-f", "z y x", [1, 0.32 * 0.22 * 0.12, 1, 0.34 * 0.24]),
        ("leftright-backward-fe", "z x y", [0.31 * 0.21, 0.12]),
    ],
)
def test_each_kind_of_reordering(write_model, kind, text, expected):
    ini = write_model(kind, len(expected))
    edit(ini.parent / "table", "a ||| z x ||| 0.5 2.718 ||| 0-1\n", "")
    translator = import_moses(ini)
    scores = moses_scores(translator, find(translator, "a b c", text))
    assert scores["Turns"] == pytest.approx(list(map(log, expected)), rel=1e-5)


def test_features_may_be_left_out(ini):
    ini.write_text(re.sub(r"(?m)^(Lexical|Turns|PhrasePenalty|Distortion).*", "", ini.read_text()))
    translator = import_moses(ini)
    found = find(translator, "a b", "y x")
    assert list(moses_scores(translator, found)) == ["WordPenalty0", "Table", "LM0"]
    table = 0.3 * log(0.5 * 0.75) + 0.1 * log(0.25)
    assert found.score == pytest.approx(1 + table - 0.5 * log(10) * 1.55)


def test_a_pair_with_no_reordering_scores_gets_none(ini):
    edit(ini.parent / "turns", "b ||| y |||", "b ||| w |||")
    translator = import_moses(ini)
    assert moses_scores(translator, translator.translate("b"))["Turns"] == [0] * 6


def test_escapes_are_undone_and_zero_is_floored(ini):
    best = import_moses(ini).translate("& b")
    assert (best.text, best.links) == ("y 's |", ((0, 1), (1, 0), (1, 1)))
    assert best.features["table 2"] == -100
    assert best.features["prior"] == pytest.approx(log(10) * (-0.1 - 0.3 - 2 - 1))
    assert unescape(escape("&lt; <[|]> '\"&")) == "&lt; <[|]> '\"&"


def test_limits_are_kept(ini):
    edit(ini, "num-features=2", "num-features=2 table-limit=1")
    edit(ini, "[mapping]", "[max-phrase-length]\n1\n[stack]\n50\n[drop-unknown]\n0\n[mapping]")
    translator = import_moses(ini)
    assert len(translator.nbest("a", 5)) == 1
    assert translator.translate("& b").features["unknown"] == -100
    assert translator.model.channel.reordering.limit == 4


def test_files_may_be_moved_compressed_or_saved_by_windows(ini):
    expected = import_moses(ini).nbest("a & b c", 10)
    edit(ini, "path=table", "path=/no/longer/here/table")
    for path in list(ini.parent.iterdir()):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n") + b"\r\n")
    (ini.parent / "turns.gz").write_bytes(gzip.compress((ini.parent / "turns").read_bytes()))
    (ini.parent / "turns").unlink()
    assert import_moses(ini).nbest("a & b c", 10) == expected


def test_everything_that_cannot_be_honoured_is_named_at_once(ini):
    edit(ini, "Distortion\n", "Distortion\nOpSequenceModel path=osm\nKENLM name=LM1 path=lm\n")
    edit(ini, "wbe-msd", "hier-msd")
    edit(ini, "path=table input-factor=0", "path=table input-factor=0,1")
    edit(ini, "[distortion-limit]\n4", "[drop-unknown]\n[search-algorithm]\n3")
    edit(ini, "LM0= 0.5", "LM0= 0.5 0.5\nwt_a~x= 1")
    with pytest.raises(InputError) as error:
        import_moses(ini)
    named = "OpSequenceModel", "second KENLM", "type=hier-msd", "input-factor=0,1", "wt_a~x"
    settings = "[drop-unknown]", "[search-algorithm] 3", "unlimited", "LM0 with 2 weights"
    for name in (*named, *settings):
        assert name in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("table", "b ||| y ||| 0.75 1 ||| 0-0", "b y", "table, line 2: expected source"),
        ("table", "c ||| z", "||| z", "table, line 3: expected source"),
        ("table", "0.75 1", "0.75", "table, line 2: expected 2 scores"),
        ("table", "0.75 1", "0.75 1 1", "table, line 2: expected 2 scores"),
        ("table", "0.75 1", "-0.75 1", "table, line 2: a score must be"),
        ("table", "0.75 1", "0,75 1", "table, line 2: a score must be"),
        ("table", "2.718 ||| 0-1", "2.718 ||| 0-2", "table, line 4: expected links"),
        ("table", "2.718 ||| 0-1", "2.718 ||| 0", "table, line 4: expected links"),
        ("turns", " 0.46", "", "turns, line 2: expected 6 scores"),
        ("lm", "\\data\\", "mmap lm http", "is a KenLM binary"),
        ("moses.ini", "LM0= 0.5", "LM0= half", "moses.ini, line 27: expected a feature's name"),
        ("moses.ini", "\n4\n", "\nfour\n", "moses.ini, line 9: expected a whole number"),
        ("moses.ini", "path=lm", "path=gone", "names gone, but there is no such"),
        ("moses.ini", "PhraseDictionaryMemory", "ProbingPT", "ProbingPT .name the text table"),
        ("moses.ini", "[feature]", "[ttable-file]", r"no \[feature\] section"),
    ],
)
def test_faults_are_placed(ini, file, old, new, message):
    edit(ini.parent / file, old, new)
    with pytest.raises(InputError, match=message):
        import_moses(ini)


def test_lines_are_counted_across_batches(ini):
    lines = "".join(f"word{k} ||| x ||| 0.5 0.5 ||| 0-0\n" for k in range(80_000))
    (ini.parent / "table").write_text(lines)
    assert import_moses(ini).translate("word0 word79999").text == "x x"
    (ini.parent / "table").write_text(f"{lines}\ncut ||| sh")
    with pytest.raises(InputError, match="line 80002"):
        import_moses(ini)


def test_scores_keep_their_names_when_columns_share_codes(ini):
    edit(ini, "num-features=2", "num-features=3")
    edit(ini, "0.3 0.1", "0.3 0.1 0.2")
    lines = (f"w{k} ||| x ||| {1 + k % 30} {1 + k // 30} {2 + k % 30}\n" for k in range(900))
    (ini.parent / "table").write_text("".join(lines))
    translator = import_moses(ini)
    assert list(translator.model.channel.columns)[:2] == ["table 1", "table 3"]
    scores = moses_scores(translator, translator.translate("w64"))
    assert scores["Table"] == pytest.approx([log(5), log(3), log(6)], rel=1e-5)


def test_the_commands(cli, ini, tmp_path):
    cli("import", ini, "-o", tmp_path / "model")
    lines = cli("decode", tmp_path / "model", "--moses", "--nbest", 2, stdin="a\n\n|||\n")
    rows = [line.split(" ||| ") for line in lines.splitlines()]
    assert [row[:2] for row in rows] == [["0", "x"], ["0", "z x"], ["1", ""], ["2", "&#124;" * 3]]
    assert rows[3][2:] == [
        "WordPenalty0= -1 PhrasePenalty0= 1 Table= 0 0 Turns= 0 0 0 0 0 0 Distortion0= 0 "
        f"LM0= {-3.5 * log(10):g}",
        f"{-100 + 0.7 - 1.75 * log(10):g}",
    ]
    cli("export", tmp_path / "model", "-o", tmp_path / "out")
    assert "new or empty folder" in cli.error("export", tmp_path / "model", "-o", ini.parent)

import gzip
import shutil
import subprocess
from dataclasses import replace

import pytest

from smt import ModelError, NoisyChannel, export_moses, import_moses, train
from smt.moses.escapes import escape, unescape
from smt.moses.layout import Layout
from smt.text.lines import read_lines

LINES = ["a b c", "c & b new a", "b a a"]
KINDS = [
    ("msd-bidirectional-fe", 6),
    ("mslr-bidirectional-fe", 8),
    ("msd-forward-f", 3),
    ("monotonicity-backward-fe", 2),
    ("leftright-bidirectional-fe", 4),
]


def train_on(sample, preset):
    sides = [[" ".join(line) for line in read_lines(sample / "train.ja")[:300]]]
    sides.append(read_lines(sample / "train.en")[:300])
    return train(*sides, preset=preset, pretokenized=True, distortion_limit=4)


@pytest.fixture(scope="module")
def standard(sample):
    return train_on(sample, "standard")


@pytest.fixture(scope="module")
def japanese(sample):
    return [" ".join(line) for line in read_lines(sample / "test.ja")[:20]]


@pytest.mark.parametrize(("kind", "columns"), KINDS)
def test_a_round_trip_changes_nothing(write_model, tmp_path, kind, columns):
    first = import_moses(write_model(kind, columns))
    export_moses(first, tmp_path / "with space")
    second = import_moses(tmp_path / "with space" / "moses.ini")
    assert second.training == first.training
    for line in LINES:
        for ours, theirs in zip(first.nbest(line, 8), second.nbest(line, 8), strict=True):
            assert (ours.text, ours.links) == (theirs.text, theirs.links)
            assert ours.features == pytest.approx(theirs.features)


def test_a_trained_model_keeps_its_scores(standard, japanese, tmp_path):
    export_moses(standard, tmp_path)
    again = import_moses(tmp_path / "moses.ini")
    scores = [[t.score for t in model.translate_all(japanese)] for model in (standard, again)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
    for name in ("phrase-table.gz", "reordering-table.gz"):
        lines = gzip.decompress((tmp_path / name).read_bytes()).splitlines()
        assert lines == sorted(set(lines))


def test_word_classes_are_left_out_under_weights_tuned_for_that(sample, tmp_path):
    sides = [read_lines(sample / f"train.{side}")[:600] for side in ("en", "ja")]
    trained = train(sides[0], [" ".join(line) for line in sides[1]], pretokenized=True)
    assert "Classes0= -" in Layout.of(trained).nbest_line(0, trained.translate(sides[0][0]))
    weights = trained.training["weights_without_classes"]
    assert weights["words"] < trained.model.weights["words"]  # Classes charge for each word.
    export_moses(trained, tmp_path)
    plain = replace(trained, model=trained.model.with_parts(classes=None, weights=weights))
    again = import_moses(tmp_path / "moses.ini")
    scores = [[t.score for t in m.translate_all(sides[0][:20], beam=2000)] for m in (plain, again)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_the_table_is_escaped_and_sorted(ini, tmp_path):
    export_moses(import_moses(ini), tmp_path / "out")
    assert read_lines(tmp_path / "out" / "phrase-table.gz") == [
        "&amp; b ||| y &apos;s &#124; ||| 1e-05 0 ||| 1-0 0-1 1-1 ||| |||",
        "a ||| x ||| 0.5 0.25 ||| 0-0 ||| |||",
        "a ||| z x ||| 0.5 2.718 ||| 0-1 ||| |||",
        "b ||| y ||| 0.75 1 ||| 0-0 ||| |||",
        "c ||| z ||| 1 0.125 ||| 0-0 ||| |||",
    ]


def test_the_cost_of_copying_a_word_survives(ini, tmp_path):
    translator = import_moses(ini)
    model = translator.model
    channel = replace(model.channel, columns=model.channel.columns | {"table 1": -7.0})
    costly = replace(translator, model=NoisyChannel(model.prior, channel, weights=model.weights))
    export_moses(costly, tmp_path / "out")
    score = import_moses(tmp_path / "out" / "moses.ini").translate("a new").score
    assert score == pytest.approx(costly.translate("a new").score)


def test_classic_is_refused(sample, tmp_path):
    with pytest.raises(ModelError, match="learnt table of jumps"):
        export_moses(train_on(sample, "classic"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_other_files_are_safe(ini):
    before = {path: path.read_bytes() for path in ini.parent.iterdir()}
    for folder in (ini.parent, ini):
        with pytest.raises(ModelError, match="new or empty folder"):
            export_moses(import_moses(ini), folder)
    assert {path: path.read_bytes() for path in ini.parent.iterdir()} == before


@pytest.fixture(params=["moses", "moses2"])
def compare_with_moses(request, tmp_path):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not on PATH")

    def compare(translator, lines):
        export_moses(translator, tmp_path / "out")
        command = request.param, "-f", tmp_path / "out" / "moses.ini", "-n-best-list"
        text = "".join(f"{escape(line)}\n" for line in lines).encode()
        subprocess.run(
            [*command, tmp_path / "best", "1"], input=text, capture_output=True, check=True
        )
        layout, found = Layout.of(translator), translator.translate_all(lines, beam=2000)
        # Moses2 lists one more than it is asked for.
        firsts = {int(line.split()[0]): line for line in reversed(read_lines(tmp_path / "best"))}
        for number, best in enumerate(found):
            theirs = firsts[number]
            assert float(theirs.split("|||")[3]) == pytest.approx(best.score, rel=1e-5, abs=1e-3)
            if unescape(theirs.split("|||")[1].strip()) == best.text:
                assert functions(theirs) == pytest.approx(
                    functions(layout.nbest_line(0, best)), abs=1e-3
                )

    return compare


def functions(line):
    """Each score by its function's name and its place there."""
    scores = {}
    for field in line.split("|||")[2].split():
        if field.endswith("="):
            name, start = field, len(scores)
        else:
            scores[name, len(scores) - start] = float(field)
    return scores


@pytest.mark.parametrize(("kind", "columns"), KINDS)
def test_moses_agrees_on_each_kind(compare_with_moses, write_model, kind, columns):
    compare_with_moses(import_moses(write_model(kind, columns)), LINES)


def test_moses_agrees_on_a_trained_model(compare_with_moses, standard, japanese):
    compare_with_moses(standard, [line[:15].strip() for line in japanese])

"""Awkward text and damaged models, given to every command that reads them."""

import errno
import json
import math
import os
import shutil
import subprocess
import unicodedata

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from smt.base import storage
from smt.cli.main import smt

SOURCE = ["ein Hund läuft .", "ein Mann rennt .", "der Hund rennt .", "der Mann läuft ."] * 2
TARGET = ["a dog walks .", "a café runs .", "the dog runs .", "the café walks ."] * 2
RESERVED = "| ||| <s> </s> <unk> NULL &amp; [x] (y)"

# X and Y are the two sides, TAGGED and TABLE are made from Y, and OUT is a new model.
TRAINING = {
    "translator": "train X Y -o OUT --preset classic",
    "phrases": "train X Y -o OUT --dev X Y",
    "aligner": "align X Y --save OUT",
    "language-model": "lm train Y -o OUT",
    "corrector": "correct train Y -o OUT",
    "tagger": "tag train TAGGED -o OUT",
    "classifier": "classify train TABLE --label label --smoothing 1 -o OUT",
}
LINE_BY_LINE = {
    "translator": "decode MODEL X",
    "phrases": "decode MODEL X",
    "aligner": "align X Y --model MODEL",
    "language-model": "lm score MODEL Y",
    "corrector": "decode MODEL Y",
    "tagger": "decode MODEL Y",
    "classifier": "classify predict MODEL Y",
}
PAIRED = [
    *map(TRAINING.get, ["translator", "aligner"]),
    "dictionary X Y",
    "filter X Y -o OUT -o OUT2",
    "evaluate X Y",
]
READING = [
    *(("translator", command) for command in {*TRAINING.values(), *PAIRED}),
    *LINE_BY_LINE.items(),
    ("language-model", "lm perplexity MODEL Y"),
]
every_reader = pytest.mark.parametrize(("kind", "command"), sorted(READING))
every_kind = pytest.mark.parametrize("kind", TRAINING)


def contents(path):
    return {file.name: file.read_bytes() for file in path.glob("*") if file.is_file()}


class Job:
    """A command, run in this process on files of its own."""

    def __init__(self, folder, command, model=None, x=SOURCE, y=TARGET, save=str.encode):
        tagged = [" ".join(f"{word}_T{len(word)}" for word in line.split()) for line in y]
        table = ["text,label", *(f"{line},{'AB'['dog' in line]}" for line in y)]
        self.paths = {"MODEL": model, "OUT": folder / "out", "OUT2": folder / "out2"}
        files = {"X": ("x.de", x), "Y": ("y.en", y), "TAGGED": ("t.txt", tagged)}
        for name, (file, lines) in (files | {"TABLE": ("t.csv", table)}).items():
            self.paths[name] = folder / file
            self.paths[name].write_bytes(save("".join(f"{line}\n" for line in lines)))
        self.arguments = [str(self.paths.get(part, part)) for part in command.split()]

    def _run(self):
        return CliRunner().invoke(smt, self.arguments, catch_exceptions=False)

    def output(self):
        result = self._run()
        assert result.exit_code == 0, result.stderr
        return result.stdout

    def lines(self):
        return self.output().split("\n")[:-1]

    def results(self):
        return unicodedata.normalize("NFC", self.output()), contents(self.paths["OUT"])

    def error(self):
        result = self._run()
        assert result.exit_code == 1, result.stdout
        assert result.stderr.splitlines()[-1].startswith("Error: ")
        return result.stderr.splitlines()[-1]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return lambda *arguments, **how: Job(tmp_path_factory.mktemp("job"), *arguments, **how)


@pytest.fixture(scope="module")
def train(job):
    def trained(command, **how):
        training = job(command, **how)
        training.output()
        return training.paths["OUT"]

    return trained


@pytest.fixture(scope="module")
def models(train):
    return {kind: train(command) for kind, command in TRAINING.items()}


@every_reader
def test_files_from_windows_and_other_encodings_give_the_clean_result(job, models, kind, command):
    def windows(text):
        return text.replace("\n", "\r\n").removesuffix("\r\n").encode("utf-8-sig")

    def latin(text):
        return text.encode("cp1252")

    clean = job(command, models[kind]).results()
    assert job(command, models[kind], save=windows).results() == clean
    assert job(f"{command} --encoding cp1252", models[kind], save=latin).results() == clean
    message = job(command, models[kind], save=latin).error()
    assert all(part in message for part in ("job", ", line ", "--encoding"))


@every_reader
def test_lines_that_end_in_cr_alone_are_named(job, models, kind, command):
    old_mac = job(command, models[kind], save=lambda text: text.replace("\n", "\r").encode())
    assert "CR" in old_mac.error()


@pytest.mark.parametrize("kind", ["translator", "phrases", "aligner", "corrector", "classifier"])
def test_decomposed_accents_are_read_as_composed_ones(job, models, kind):
    def decomposed(text):
        return unicodedata.normalize("NFD", text).encode()

    for command in TRAINING[kind], LINE_BY_LINE[kind]:
        clean = job(command, models[kind]).results()
        assert job(command, models[kind], save=decomposed).results() == clean


@pytest.mark.parametrize("space", ["\u2028", "\x85", "\f", "\r", "  ", "\t", "\xa0", "\u3000"])
def test_any_space_inside_a_line_only_separates_words(job, models, space):
    def spaced(text):
        return text.replace(" ", space, 2).encode()

    training = [f"{TRAINING[kind]} --pretokenized" for kind in ("translator", "aligner")]
    for command in *training, TRAINING["language-model"], TRAINING["tagger"]:
        assert job(command, save=spaced).results() == job(command).results()
    for kind, command in LINE_BY_LINE.items():
        assert len(job(command, models[kind], save=spaced).lines()) == len(SOURCE)


@pytest.mark.parametrize("command", [*PAIRED, LINE_BY_LINE["aligner"], "tune MODEL X Y"])
def test_sides_of_different_length(job, models, command):
    model = models["translator" if "tune" in command else "aligner"]
    uneven = job(command, model, y=TARGET[:7])
    assert {"8", "7"} <= set(uneven.error().replace(",", " ").replace(";", " ").split())
    assert not uneven.paths["OUT"].exists()


@pytest.mark.parametrize("command", PAIRED[:3])
def test_spare_blank_lines_on_one_side_change_nothing(job, command):
    assert job(command, x=[*SOURCE, "", ""]).results() == job(command).results()


@pytest.mark.parametrize("kind", ["translator", "phrases", "aligner", "corrector", "tagger"])
def test_an_empty_line_gets_an_empty_line(job, models, kind):
    x, y = ([side[0], "", side[1]] for side in (SOURCE, TARGET))
    lines = job(LINE_BY_LINE[kind], models[kind], x=x, y=y).lines()
    assert list(map(bool, lines)) == [True, False, True]


_LINES = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n\0")), max_size=6)


@every_kind
@settings(max_examples=25)
@given(lines=_LINES)
def test_n_lines_in_give_n_lines_out(job, models, kind, lines):
    x, y = ([side[0], *lines, side[1]] for side in (SOURCE, TARGET))
    assert len(job(LINE_BY_LINE[kind], models[kind], x=x, y=y).lines()) == len(x)


def test_text_that_looks_reserved_survives_saving(job, train):
    sides = {"x": [*SOURCE, RESERVED], "y": [*TARGET, RESERVED]}

    def answer(kind, flag=""):
        model = train(f"{TRAINING[kind]} {flag}", **sides)
        return job(LINE_BY_LINE[kind], model, **sides).lines()[-1]

    assert answer("phrases", "--pretokenized") == answer("corrector") == RESERVED
    assert answer("aligner", "--pretokenized") == " ".join(f"{k}-{k}" for k in range(9))
    assert answer("tagger") == " ".join(f"{word}_T{len(word)}" for word in RESERVED.split())
    assert -20 < float(answer("language-model")) < 0


@pytest.mark.parametrize("kind", ["translator", "phrases", "corrector"])
def test_what_is_copied_keeps_its_form(job, models, kind):
    kept = ["COVID", "iPhone", "https://x.org/A?b=1", "Jo@x.org", "3.14", "1,000", "１２３"]
    kept += ["हिन्दी", "தமிழ்", "👨‍👩‍👧‍👦", "ｶﾞｷﾞ"]
    lines = [f"{word} ." for word in kept]
    answers = job(LINE_BY_LINE[kind], models[kind], x=lines, y=lines).lines()
    assert [word for word, answer in zip(kept, answers, strict=True) if word not in answer] == []


@every_kind
def test_a_line_of_1100_tokens_is_answered(job, models, kind):
    x, y = (
        [" ".join(f"{side[0]} {1000 + 37 * k}" for k in range(220))] for side in (SOURCE, TARGET)
    )
    # Eight training pairs leave no link sure enough for the default rule at this length.
    rule = " --links forward" * (kind == "aligner")
    (line,) = job(LINE_BY_LINE[kind] + rule, models[kind], x=x, y=y).lines()
    if kind == "language-model":
        assert -math.inf < float(line) < 0
    else:
        assert line == "B" if kind == "classifier" else len(line.split()) > 500


@pytest.mark.parametrize(
    ("kind", "words", "flags", "message"),
    [
        ("tagger", 10_001, "", "the limit is 10,000"),
        ("translator", 10_001, "", "the limit is 10,000"),
        ("translator", 10_000, "--beam 20000 --nbest 10000", "at a beam of 20,000 is 1,000"),
        ("corrector", 101, "--nbest 10000", "for a list of 10,000 is 100"),
    ],
)
def test_a_sentence_past_the_limit_is_refused_by_line(job, models, kind, words, flags, message):
    lines = ["a", "a", "dog " * words]
    error = job(f"{LINE_BY_LINE[kind]} {flags}", models[kind], x=lines, y=lines).error()
    assert "line 3: " in error
    assert message in error


@pytest.mark.parametrize("flags", ["--order 1", "--order 12", "--characters", "--order 3"])
def test_kneser_ney_on_four_lines(job, train, flags):
    model = train(f"lm train Y -o OUT {flags}", y=TARGET[:4])
    seen, unseen = map(float, job("lm score MODEL Y", model, y=[TARGET[0], "zq xj vv kk"]).lines())
    assert -math.inf < unseen < seen < 0


@pytest.mark.parametrize("order", [1, 12])
def test_a_translator_of_any_order(job, train, order):
    model = train(f"{TRAINING['phrases']} --order {order}")
    assert job("decode MODEL X", model).lines()[0].lower().startswith("a dog walks")


def test_tuning_goes_on_past_empty_and_tags_only_lines(job, models, tmp_path):
    model = shutil.copytree(models["phrases"], tmp_path / "model")
    job("tune MODEL X Y", model, x=["", "<b></b>", *SOURCE], y=["", "<b></b>", *TARGET]).output()
    assert job("decode MODEL X", model).lines()[0].startswith("a dog walks")


def test_a_classifier_with_one_class_is_refused(job):
    assert "at least two" in job(TRAINING["classifier"], y=["a dog", "the dog"]).error()


@every_kind
def test_the_same_bytes_on_any_number_of_threads(job, kind):
    one, many = (job(f"{TRAINING[kind]} --threads {count}").results() for count in (1, 4))
    assert one == many


@every_kind
def test_an_ascii_locale_and_a_closed_pipe(cli, job, models, kind):
    use = job(LINE_BY_LINE[kind], models[kind])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert cli(*use.arguments, env=ascii_only) == use.output()
    reader, writer = os.pipe()
    os.close(reader)
    command = [*cli.prefix, *use.arguments, "-q"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@every_kind
def test_a_folder_of_other_files_is_left_alone(job, kind):
    training = job(TRAINING[kind])
    training.paths["OUT"].mkdir()
    (training.paths["OUT"] / "notes.txt").write_text("mine")
    assert "holds other files" in training.error()
    assert contents(training.paths["OUT"]) == {"notes.txt": b"mine"}


@every_kind
def test_a_full_disk_leaves_the_old_model_whole(job, models, monkeypatch, kind):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    training = job(TRAINING[kind], x=SOURCE[1:], y=TARGET[1:])
    shutil.copytree(models[kind], training.paths["OUT"])
    monkeypatch.setattr(os, "fsync", fail)
    assert "No space left" in training.error()
    assert contents(training.paths["OUT"]) == contents(models[kind])


@every_kind
def test_damage_to_a_folder_is_named(job, models, monkeypatch, tmp_path, kind):
    model = shutil.copytree(models[kind], tmp_path / "model")
    array = max(model.glob("*spellings*.npy"), key=lambda path: path.stat().st_size)
    use, manifest = job(LINE_BY_LINE[kind], model), model / "manifest.json"
    monkeypatch.setattr(storage, "VERIFIED_BYTES", 0)
    array.write_bytes(array.read_bytes()[:-1] + b"\xff")
    assert "verified: no" in job("info MODEL", model).output()
    assert f"{array.name} has changed" in job("info MODEL --verify", model).error()
    array.write_bytes(array.read_bytes()[:-1])
    assert f"{array.name} is cut short" in use.error()
    array.unlink()
    assert f"{array.name} is missing" in use.error()
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"smt_format": 99}))
    assert "newer release" in use.error()


@every_kind
def test_info_describes_every_kind(job, models, kind):
    facts = json.loads(job("info MODEL --json --verify", models[kind]).output())
    assert facts["kind"] == ("translator" if kind == "phrases" else kind)
    assert facts["bytes"] == sum(map(len, contents(models[kind]).values()))
    if facts["kind"] == "translator":
        assert (facts["source"]["language"], facts["target"]["language"]) == ("de", "en")
        assert facts["prior"]["words"] == 7

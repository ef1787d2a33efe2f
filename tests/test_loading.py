"""Every kind of model: saving changes nothing, and opening a stranger's is safe."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import smt
from smt.base import storage

SCRIPTS = Path(__file__).parents[1] / "scripts"
WORDS = st.text(st.characters(codec="utf-8", exclude_categories=["Z", "Cc"]), min_size=1)
LINES = st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=4)


def backwards(lines):
    return [f"{line[::-1]} x" for line in lines]


def tagged(lines):
    return [" ".join(f"{word}_{len(word) % 2}" for word in line.split()) for line in lines]


KINDS = {
    "translator": (
        lambda lines: smt.train(lines, backwards(lines), preset="classic", pretokenized=True),
        lambda model, lines: model.translate_all(lines),
    ),
    "aligner": (
        lambda lines: smt.Aligner.train(lines, backwards(lines)),
        lambda model, lines: [pair.to_json() for pair in model.align_all(lines, backwards(lines))],
    ),
    "language-model": (smt.NgramModel.train, lambda model, lines: list(model.score_all(lines))),
    "corrector": (smt.Corrector.train, lambda model, lines: model.correct_all(lines)),
    "tagger": (
        lambda lines: smt.Tagger.train(tagged(lines)),
        lambda model, lines: model.tag_all(lines),
    ),
    "classifier": (
        lambda lines: smt.Classifier(smoothing=1).fit(lines, [k % 2 for k in range(len(lines))]),
        lambda model, lines: model.predict_proba(lines).tolist(),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(lines=LINES)
def test_saving_and_loading_changes_nothing(tmp_path_factory, kind, lines):
    (train, use), folder = KINDS[kind], tmp_path_factory.mktemp("model")
    lines = ["the dog runs home", "a cat sleeps here", *lines]
    model = train(lines)
    model.save(folder)
    assert use(smt.load(folder, verify=True), lines) == use(model, lines)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("offsets", lambda array: array.astype(np.int32), "offsets is missing, or has the wrong"),
        ("offsets", lambda array: array[::-1], "offsets holds values that are out of range"),
        ("table", lambda array: array[None], "table is missing, or has the wrong"),
        ("table", lambda array: array + 99, "table holds values that are out of range"),
    ],
)
def test_a_misfit_with_good_checksums_is_refused_by_name(tmp_path, name, change, message):
    record = smt.NgramModel.train(["a b c"]).to_record()
    record["vocabulary"][name] = change(record["vocabulary"][name])
    storage.save(tmp_path, "language-model", record)
    with pytest.raises(smt.ModelError, match=f"is damaged: model.vocabulary.{message}"):
        smt.load(tmp_path)


def trials(function, folder, count):
    """The ways in which a benchmark's trials end. A crash here would take pytest with it."""
    call = f"{function}(pathlib.Path(sys.argv[1]), range({count}))"
    program = f"import pathlib, sys; from benchmarks.robustness import *; print(*{call}, sep='\\n')"
    command = [sys.executable, "-c", program, folder]
    return set(subprocess.check_output(command, cwd=SCRIPTS, text=True).splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="the trials fork")
def test_corruptions_give_an_error_or_a_normal_run(tmp_path):
    assert trials("corrupt_models", tmp_path, 68) == {"error", "normal run"}


@pytest.mark.skipif(sys.platform != "linux", reason="the trials fork")
def test_a_killed_save_leaves_the_old_model_or_the_new(tmp_path):
    assert set() < trials("kill_saves", tmp_path, 6) <= {"the old model", "the new model"}

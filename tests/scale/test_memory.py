import contextlib
import logging
import random
import re
import sys

import pytest

import smt
from smt.align import costs as aligning
from smt.base import budget
from smt.lm.costs import ngram_count
from smt.text.corpus import Corpus
from smt.translate import presets


def named_size(job, size="1M"):
    with smt.use_memory(size), pytest.raises(smt.InputError, match="needs about") as refusal:
        job()
    return re.search(r"--memory (\S+)", str(refusal.value))[1]


@pytest.fixture
def no_room(monkeypatch):
    """Every shelf goes straight to the disk."""
    monkeypatch.setattr(budget, "_MOST_SHELVED", 0)
    monkeypatch.setattr(presets, "_KEPT_SHARE", 0)


def test_a_refusal_comes_early_and_names_a_size_that_gives_the_same_bytes(
    train, threaded, tmp_path, caplog, no_room
):
    caplog.set_level(logging.INFO, "smt")
    size = named_size(lambda: train(tmp_path / "model"))
    assert "Aligning" not in caplog.text
    assert not (tmp_path / "model").exists()
    with smt.use_memory(size):
        assert train(tmp_path / "model") == threaded


def test_aligners_and_language_models_run_in_the_size_that_they_name(texts):
    for job in (
        lambda: smt.NgramModel.train(texts[1], 5).arcs.tobytes(),
        lambda: b"".join(smt.Aligner.train_and_align(*texts)[1].printed()),
    ):
        with smt.use_memory(named_size(job)):
            tight = job()
        assert tight == job()


def test_a_text_too_large_to_encode_is_refused_without_encoding_it(texts, monkeypatch):
    monkeypatch.setattr(budget, "_ALWAYS_ENCODED", 0)
    monkeypatch.setattr("smt.text.corpus._Shard.of_lines", None)
    assert named_size(lambda: smt.train(*texts))
    assert named_size(lambda: smt.Aligner.train(*texts))
    assert named_size(lambda: smt.NgramModel.train(texts[1]))


def test_the_option_on_the_command_line(cli, texts, tmp_path):
    lm = "lm", "train", texts[1], "--pretokenized", "-o", tmp_path / "lm"
    assert "but the budget is 50M; give --memory" in cli.error(*lm, "--memory", "50M")
    assert "such as 800M" in cli.error(*lm, "--memory", "8")
    assert "no work folder" in cli.error(*lm, "--work", tmp_path / "absent")
    assert "over the budget" not in cli.run(*lm, "--memory", "2G", "--work", tmp_path).stderr
    assert smt.load(tmp_path / "lm").order == 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is asked for the peak")
def test_going_over_the_budget_is_reported(caplog):
    with smt.use_memory("1M"), budget.warn_if_exceeded():
        pass
    assert "over the budget" in caplog.text


def test_the_estimates_of_distinct_ngrams_and_word_pairs_are_close(monkeypatch):
    rng = random.Random(0)
    left, right = (
        [[str(int(rng.paretovariate(0.4))) for _ in range(20)] for _ in range(3000)]
        for _ in range(2)
    )
    x, y = Corpus.of(left), Corpus.of(right)
    marked = [["<", *words, ">"] for words in left]
    ngrams = {tuple(s[k : k + n]) for s in marked for n in (1, 2, 3, 4) for k in range(23 - n)}
    assert ngram_count(x, 4, True) == pytest.approx(len(ngrams), rel=0.03)
    assert ngram_count(x, 4, False) >= len(ngrams)
    meetings = {(a, b) for s, t in zip(left, right, strict=True) for a in s for b in t}
    monkeypatch.setattr(aligning, "_ENTRY", 1)
    monkeypatch.setattr(aligning, "_WORD", 0)
    with smt.use_memory("1M"):
        assert aligning.training_need(x, y).fixed == pytest.approx(len(meetings), rel=0.03)


@contextlib.contextmanager
def files_limited_to(size):
    """Longer writes really fail, as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a file cut short.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_explained_and_the_job_resumes(
    train, threaded, tmp_path, monkeypatch, caplog, no_room
):
    caplog.set_level(logging.INFO, "smt")
    count = presets.phrase_channel

    def count_on_a_full_disk(*arguments):
        with files_limited_to(100_000):
            return count(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(presets, "phrase_channel", count_on_a_full_disk)
        with pytest.raises(smt.SmtError, match=r"cannot write in the work folder .* --work"):
            train(tmp_path)
    assert [path.name for path in (tmp_path / ".training").iterdir()] == ["aligning"]
    assert train(tmp_path) == threaded
    assert "Aligning: resumed" in caplog.messages


def test_a_full_disk_while_reading_is_explained(texts, tmp_path):
    refusal = pytest.raises(smt.SmtError, match="cannot write in the work folder")
    with refusal, smt.use_work_folder(tmp_path), files_limited_to(1000):
        smt.read_pairs(*texts)
    assert not any(tmp_path.iterdir())

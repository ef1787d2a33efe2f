import gc
import logging
import weakref

import pytest

import smt
from smt.text.lines import read_lines
from smt.translate import presets


@pytest.fixture(scope="module")
def texts(sample):
    names = "train", "dev", "test"
    return {name: (sample / f"{name}.ja", sample / f"{name}.en") for name in names}


@pytest.fixture(scope="module")
def standard(texts):
    return smt.train(*texts["train"])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def bleu(translator, source, target):
    return smt.evaluate(translator.translate_all(source), target).bleu


def test_the_default_is_tuned_on_held_out_pairs_and_then_learns_them_too(standard, texts):
    assert standard.training["preset"] == "standard"
    assert standard.training["dev_pairs"] == standard.training["pairs"] // 10
    assert standard.model.weights["direct"] != presets.INITIAL_WEIGHTS["direct"]
    assert standard.translate("彼はリンゴを食べる").text == "He eats an apple"
    whole = smt.train(*texts["train"], dev=texts["dev"])
    assert (standard.model.prior.arcs == whole.model.prior.arcs).all()
    assert whole.training["dev_bleu"] == pytest.approx(bleu(whole, *texts["dev"]))


def test_the_tuned_tables_are_freed_before_those_of_all_pairs_are_counted(texts, monkeypatch):
    def count(*arguments):
        alive.append([array() is not None for array in earlier])
        channel = phrase_channel(*arguments)
        earlier.extend(map(weakref.ref, (channel.index.starts, channel.listing.starts)))
        return channel

    phrase_channel, earlier, alive = presets.phrase_channel, [], []
    monkeypatch.setattr(presets, "phrase_channel", count)
    gc.disable()  # The memory budget cannot wait for a collection.
    try:
        smt.train(*texts["train"])
    finally:
        gc.enable()
    assert alive == [[], [False, False]]


def test_the_same_seed_gives_the_same_bytes_on_any_threads(standard, texts, tmp_path):
    standard.save(tmp_path / "a")
    with smt.use_threads(1):
        smt.train(*texts["train"], output=tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert smt.train(*texts["train"], seed=1).model.weights != standard.model.weights


def test_an_interrupted_run_resumes_but_another_job_does_not(
    standard, texts, tmp_path, monkeypatch, caplog
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    caplog.set_level(logging.INFO, "smt")
    with monkeypatch.context() as patch:
        patch.setattr(presets, "tune_weights", interrupt)
        for seed in 1, 0:
            with pytest.raises(KeyboardInterrupt):
                smt.train(*texts["train"], output=tmp_path / "model", seed=seed)
    assert "resumed" not in caplog.text
    smt.train(*texts["train"], output=tmp_path / "model")
    resumed = [message for message in caplog.messages if "resumed" in message]
    assert resumed == [
        "Aligning: resumed",
        "Phrases: resumed",
        "Prior: resumed",
        "Classes: resumed",
    ]
    standard.save(tmp_path / "whole")
    assert contents(tmp_path / "model") == contents(tmp_path / "whole")


def test_classic_can_be_tuned_from_the_command_line(cli, texts, tmp_path):
    cli("train", *texts["train"], "-o", tmp_path, "--preset", "classic")
    before = bleu(smt.load(tmp_path), *texts["test"])
    assert "swapped" in cli.error("tune", tmp_path, *reversed(texts["test"]))
    cli("tune", tmp_path, *texts["test"])
    tuned = smt.load(tmp_path)
    assert bleu(tuned, *texts["test"]) > before
    best = tuned.translate("私は毎朝コーヒーを飲みます。")
    assert best.features["words"] == len(best.target_words)


def test_classic_can_take_its_tables_from_model_4(texts):
    usual = smt.train(*texts["train"], preset="classic").translate("私がリンゴを食べる")
    model = smt.train(*texts["train"], preset="classic", ibm_model="model4")
    assert (
        model.translate("私がリンゴを食べる").features["fertility"] != usual.features["fertility"]
    )
    assert bleu(model, *texts["test"]) > 20
    with pytest.raises(smt.InputError, match="for the classic preset"):
        smt.train(*texts["train"], ibm_model="model4")


def test_empty_and_odd_lines_in_the_dev_set_do_not_stop_tuning(texts):
    source, target = map(read_lines, texts["dev"])
    dev = ["", "<b></b>", "猫", *source], ["Hello.", "<b></b>", "", *target]
    assert smt.train(*texts["train"], dev=dev).training["dev_pairs"] == len(source) + 1


AMBIGUOUS = ["die bank", "die bank", "die bank"], ["the bank", "the bank", "the bench"]


def test_more_target_text_or_a_ready_prior_changes_the_choice(tmp_path):
    def choice(**options):
        return smt.train(*AMBIGUOUS, pretokenized=True, **options).translate("die bank").text

    parks = ["the bench"] * 50 + ["a bench", "my bench", "one bank"]
    smt.NgramModel.train(parks).to_arpa(tmp_path / "parks.arpa")
    assert choice() == "the bank"
    assert choice(target_text=[parks]) == "the bench"
    assert choice(target_text=[parks], dev=(["die bank"], ["the bench"])) == "the bench"
    assert choice(lm=tmp_path / "parks.arpa", output=tmp_path / "model") == "the bench"
    assert smt.load(tmp_path / "model").translate("die bank").text == "the bench"
    with pytest.raises(smt.InputError, match="knows only 0%"):
        choice(lm=smt.NgramModel.train(["autre langue"]))


@pytest.mark.parametrize(
    ("folder", "source", "moses"), [("multi30k/tok", "de", 41.15), ("tanaka", "ja", 33.52)]
)
def test_standard_is_at_least_level_with_moses(data, folder, source, moses):
    def both(name):
        return tuple(data / folder / name.format(language) for language in (source, "en"))

    model = smt.train(*both("train.{}.xz"), dev=both("dev.{}"), pretokenized=True)
    test, reference = both("test.{}")
    assert smt.evaluate(model.translate_all(test), reference, pretokenized=True).bleu >= moses

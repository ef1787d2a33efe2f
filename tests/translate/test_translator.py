import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from smt.model.paragraphs import best_combinations
from smt.text.lines import read_lines


@pytest.fixture(scope="module")
def translator(sample):
    return smt.train(
        read_lines(sample / "train.ja"), read_lines(sample / "train.en"), preset="classic"
    )


def test_the_whole_job_from_lists_of_strings(translator, sample):
    translations = translator.translate_all(read_lines(sample / "test.ja"))
    assert translator.translate("私がリンゴを食べる").text == "I eat an apple"
    assert smt.evaluate(translations, sample / "test.en").bleu > 20


def test_saving_changes_nothing(translator, sample, tmp_path):
    translator.save(tmp_path)
    reloaded = smt.load(tmp_path)
    assert reloaded.translate_all(sample / "test.ja") == translator.translate_all(
        sample / "test.ja"
    )


def test_unknown_words_keep_the_form_they_came_in(translator):
    for word in "iPhone", "ＣＯＶＩＤ", "https://example.org/a?b=1", "3.14":
        assert word in translator.translate(f"{word}が好きです。").text


@given(st.lists(st.text(), max_size=5))
def test_n_lines_in_give_n_lines_out(translator, lines):
    translations = translator.translate_all(lines)
    assert len(translations) == len(lines)
    for translation in translations:
        assert "\n" not in translation.text
        for i, j in translation.links:
            assert i < len(translation.source_words)
            assert j < len(translation.target_words)


@pytest.mark.parametrize("seed", range(10))
def test_a_paragraphs_list_is_the_best_of_all_combinations(seed):
    rng = random.Random(seed)
    scores = [sorted(rng.random() for _ in range(rng.randint(1, 7)))[::-1] for _ in range(3)]
    lists = [[smt.Hypothesis((), score, {}) for score in row] for row in scores]
    found = [sum(guess.score for guess in picks) for picks in best_combinations(lists, 6)]
    assert found == pytest.approx(sorted(map(sum, itertools.product(*scores)))[::-1][:6])


@pytest.mark.parametrize(
    ("folder", "source", "least"), [("multi30k/tok", "de", 33), ("tanaka", "ja", 12)]
)
def test_classic_on_real_corpora(data, folder, source, least):
    files = (data / folder / f"train.{language}.xz" for language in (source, "en"))
    model = smt.train(*files, preset="classic", pretokenized=True)
    output = model.translate_all(data / folder / f"test.{source}")
    assert smt.evaluate(output, data / folder / "test.en", pretokenized=True).bleu >= least

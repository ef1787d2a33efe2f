"""`--preset best`, on a part of the sample that is small enough to train on in seconds."""

import json
import logging

import pytest

import smt
from smt.model.rescoring import MAX_RESCORED_WORDS
from smt.text.lines import read_lines
from smt.translate.revising import Reviser

WHOLE = "right to left", "left to right", "length"
LINE = "私は毎朝コーヒーを飲みます。"


@pytest.fixture(scope="module")
def pairs(sample):
    return [read_lines(sample / f"train.{side}")[:600] for side in ("ja", "en")]


@pytest.fixture(scope="module")
def test_set(sample):
    return [read_lines(sample / f"test.{side}") for side in ("ja", "en")]


@pytest.fixture(scope="module")
def folder(pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("best")
    smt.train(*pairs, preset="best", output=path)
    return path


@pytest.fixture(scope="module")
def best(folder):
    return smt.load(folder, verify=True)


def test_it_beats_standard(best, pairs, test_set):
    ours, usual = (m.translate_all(test_set[0]) for m in (best, smt.train(*pairs)))
    assert smt.evaluate(ours, test_set[1]).bleu > smt.evaluate(usual, test_set[1]).bleu + 1


def test_a_sentence_is_translated_alike_alone_and_among_others(best, test_set):
    lines = [*test_set[0][:25], "", "猫 " * (MAX_RESCORED_WORDS + 1), *test_set[0][25:30]]
    for line, together in zip(lines, best.nbest_all(lines, 3), strict=True):
        alone = best.nbest(line, 3)
        assert [one.text for one in together] == [one.text for one in alone]
        assert [one.score for one in together] == pytest.approx([a.score for a in alone], abs=1e-3)


def test_a_list_is_ordered_by_the_weighted_sum_of_all_features(best):
    found, weights = best.nbest(LINE, 40), best.model.weights
    assert len(found) > 10
    assert [t.score for t in found] == pytest.approx(sorted(t.score for t in found)[::-1], abs=1e-3)
    for one in found:
        assert one.score == pytest.approx(sum(weights[k] * v for k, v in one.features.items()))
        assert one.features["length"] == one.features["words"]
        assert max(one.features[name] for name in WHOLE[:2]) < 0


def test_a_line_does_not_depend_on_its_batch_or_on_threads(best, test_set):
    lines = [*test_set[0][:30], "", "Zyx と Qwv", "   "]
    with smt.use_threads(1):
        alone = [best.translate(line) for line in lines]
    together = best.translate_all(lines)
    assert [t.text for t in together] == [t.text for t in alone]
    assert [t.score for t in together] == pytest.approx([t.score for t in alone], abs=1e-3)


def test_placeholders_and_terms_survive(best):
    text = (
        best.with_glossary({"コーヒー": "Java Blend"})
        .translate("%sは%dのコーヒーを飲みます。")
        .text
    )
    assert "Java Blend" in text
    assert 0 <= text.index("%s") < text.index("%d")


def test_a_very_long_sentence_is_left_to_the_search(best):
    words = ["猫", "が", "走る"] * (MAX_RESCORED_WORDS // 3 + 1)
    found = best.model.decode(words)
    assert [found.features[name] for name in WHOLE] == [0, 0, 0]
    assert found.score >= best.model.drafting.decode(words).score - 1e-3


def test_a_forced_translation_scores_as_it_does_in_the_list(best):
    first, *rivals = best.nbest(LINE, 8)
    explained = smt.explain_translation(best, LINE, instead=rivals[-1].text).to_dict()
    verdict = explained["sentences"][0]["verdict"]
    assert verdict["kind"] == "outscored"
    assert verdict["contrast"]["change"] == pytest.approx(rivals[-1].score - first.score, abs=1e-2)


def test_an_explanation_has_rows_for_the_networks_and_adds_up(best):
    explained = smt.explain_translation(best, LINE)
    chosen, weights = explained.sentences[0].chosen, best.model.weights
    assert tuple(chosen.whole_sentence) == WHOLE
    whole = sum(weights[name] * value for name, value in chosen.whole_sentence.items())
    total = whole + sum(step.score for step in chosen.steps)
    assert total == pytest.approx(best.translate(LINE).score, abs=1e-3)
    assert "right to left (whole sentence)" in str(explained)


@pytest.mark.parametrize("line", [LINE, "私は%sを12回飲みます。"])
def test_picking_an_option_scores_as_the_list_does(line, best):
    listed = {found.text: found.score for found in best.nbest(line, 300)}
    reviser = Reviser(best)
    spans = ((word.start, word.end) for word in reviser.revise(line).source_words)
    options = [o for span in spans for o in reviser.options(line, *span) if o.sentence in listed]
    assert len({option.sentence for option in options}) > 1
    # Another derivation of the same words may score less, but none can score more.
    assert all(option.score <= listed[option.sentence] + 1e-2 for option in options)


def test_the_command_line_decodes_describes_and_tunes_it(cli, folder, best, sample, tmp_path):
    assert (
        json.loads(cli("decode", folder, "--json", stdin=LINE))["text"] == best.translate(LINE).text
    )
    assert "Networks0= -" in cli("decode", folder, "--nbest", 2, "--moses", stdin=LINE)
    assert "left to right: " in cli("info", folder)
    assert "neural networks" in cli.error("export", folder, "-o", tmp_path / "moses")
    assert "1,000" in cli.error("decode", folder, "--nbest", 5000, stdin=LINE)
    cli("tune", folder, sample / "dev.ja", sample / "dev.en", "-o", tmp_path / "tuned")
    weights = smt.load(tmp_path / "tuned").model.weights
    assert all(weights[name] != best.model.weights[name] for name in ("direct", *WHOLE))


def test_with_nothing_to_tune_on_it_says_why_it_has_no_networks(pairs, caplog):
    caplog.set_level(logging.INFO, "smt")
    assert smt.train(*(side[:50] for side in pairs), preset="best").model.rescorer is None
    assert "no networks" in caplog.text

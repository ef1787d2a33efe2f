import math
import sys
import unicodedata

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.significance import PairedTest

from smt.base.errors import InputError, MissingExtraError
from smt.metrics import compare, evaluate

REFERENCE = [f"The café sold {k} red apples to the old man." for k in range(40)]
GOOD = [line.replace("old", "young") if k % 2 else line for k, line in enumerate(REFERENCE)]
POOR = [line.replace("red apples to", "pears for") for line in GOOD]

needs_mecab = pytest.mark.skipif(sys.version_info >= (3, 15), reason="MeCab has no build for it")


def test_bleu_follows_its_formula():
    result = evaluate(["a b c d x"], ["a b c d e f"], pretokenized=True)
    precisions = 4 / 5 * 3 / 4 * 2 / 3 * 1 / 2
    assert result.bleu == pytest.approx(100 * math.exp(1 - 6 / 5) * precisions**0.25)
    assert "tok:none" in result.signature
    assert result.ter is None


@pytest.mark.parametrize(
    ("hypotheses", "references"),
    [
        (POOR, [REFERENCE]),
        (POOR, [REFERENCE, GOOD]),
        (["", *POOR[1:-1], ""], [REFERENCE]),
        (POOR, [["", *REFERENCE[1:]], GOOD]),
        ([""], [[""]]),
    ],
)
def test_scores_are_sacrebleus(hypotheses, references):
    result = evaluate(hypotheses, *references, ter=True)
    assert result.bleu == sacrebleu.corpus_bleu(hypotheses, references).score
    assert result.chrf == sacrebleu.corpus_chrf(hypotheses, references).score
    assert result.ter == sacrebleu.corpus_ter(hypotheses, references).score


PIECES = [*"aAbΣİ猫𝄞12.,-'<&   \t\xa0\u3000\x1f\r", "&amp;", "&quot;", "<skipped>", "a b a"]
LINE = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@pytest.mark.parametrize("tokenizer", ["13a", "intl", "none", "char", "zh"])
@given(st.lists(st.tuples(LINE, LINE, LINE), min_size=1, max_size=5), st.booleans(), st.booleans())
def test_any_text_scores_as_in_sacrebleu(tokenizer, rows, lowercase, has_two):
    hypotheses, *references = map(list, zip(*(row[: 2 + has_two] for row in rows), strict=True))
    result = evaluate(hypotheses, *references, tokenizer=tokenizer, lowercase=lowercase)
    bleu = sacrebleu.BLEU(lowercase, tokenize=tokenizer)
    expected = bleu.corpus_score(hypotheses, references)
    assert result.bleu == min(expected.score, 100)
    assert expected.format().endswith(f"{expected.score:.2f} {result.scores['bleu'].details}")
    assert result.signature == str(bleu.get_signature())
    chrf = sacrebleu.CHRF(lowercase=lowercase)
    assert result.chrf == chrf.corpus_score(hypotheses, references).score


@pytest.mark.parametrize("seed", ["12345", "7"])
def test_the_bootstrap_is_sacrebleus(monkeypatch, seed):
    monkeypatch.setenv("SACREBLEU_SEED", seed)
    monkeypatch.setattr("smt.metrics.evaluation._BLOCK", 300)
    truths, ours, theirs = REFERENCE[:39], [*POOR[:12], *REFERENCE[12:39]], GOOD[:39]
    result = compare(ours, theirs, truths, ter=True)
    metrics = {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF(), "ter": sacrebleu.TER()}
    signatures, expected = PairedTest([("a", theirs), ("b", ours)], metrics, [truths], "bs")()
    for key, (name, signature) in zip(metrics, signatures.items(), strict=True):
        for found, wanted in zip((result.baseline, result.system), expected[name], strict=True):
            assert found.scores[key].margin == pytest.approx(wanted.ci, abs=1e-4)
            assert found.scores[key].signature == str(signature)
        assert result.p_values[key] == pytest.approx(expected[name][1].p_value, abs=0.002)
    assert max(result.p_values.values()) > 0.01


def test_a_bad_seed_is_refused(monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "often")
    with pytest.raises(InputError, match="SACREBLEU_SEED"):
        evaluate(GOOD, REFERENCE, confidence=True)


def test_case_can_be_ignored():
    shouted = [line.upper() for line in REFERENCE]
    assert evaluate(shouted, REFERENCE).bleu < 10
    result = evaluate(shouted, REFERENCE, lowercase=True)
    assert (result.bleu, result.chrf) == (100, 100)


def test_untidy_files_score_as_clean_ones(tmp_path):
    untidy = "\ufeff" + unicodedata.normalize("NFD", "\r\n".join(REFERENCE)) + "\r\n\r\n"
    (tmp_path / "reference").write_bytes(untidy.encode())
    assert evaluate(POOR, tmp_path / "reference") == evaluate(POOR, REFERENCE)


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (["a", "b"], [["a"]], "2 in the hypotheses but 1 in reference 1"),
        (["a"], [["a"], ["a", "b"]], "1 in the hypotheses but 2 in reference 2"),
        (["a", "b", "c"], [["a", "a"], ["b", "b"], ["c", "c"]], "line counts differ"),
        (["a", "b"], [[["a", "a"], ["b", "b"]]], "nested lists"),
        (["a"], [], "at least one reference"),
        ([], [[]], "nothing to score"),
        ("no-such-file", [["a"]], "cannot read no-such-file"),
    ],
)
def test_texts_that_do_not_pair_up_are_refused(hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        evaluate(hypotheses, *references)


@pytest.mark.parametrize(
    "settings",
    [{"tokenizer": "flores200"}, {"tokenizer": "zh", "pretokenized": True}, {"language": "xx"}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=r"tokenizer|language"):
        evaluate(GOOD, REFERENCE, **settings)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "tokenizer"),
    [
        pytest.param(
            "かれは毎朝パンをたべている。",
            "かれは毎朝リンゴをたべている。",
            "ja-mecab",
            marks=needs_mecab,
        ),
        ("他每天早上吃一个面包。", "他每天早上吃一个苹果。", "zh"),
        ("เขากินขนมปังทุกเช้า", "เขากินข้าวทุกเช้า", "char"),
    ],
)
def test_unspaced_references_are_segmented(hypothesis, reference, tokenizer):
    result = evaluate([hypothesis], [reference], ter=True)
    assert f"tok:{tokenizer}" in result.signature
    assert f"tok:{tokenizer}" in result.scores["ter"].signature
    assert 30 < result.bleu < 100
    assert 0 < result.ter < 40


@needs_mecab
def test_a_flag_or_a_name_gives_the_language(tmp_path):
    (tmp_path / "test.ja").write_text("東京大学\n", "utf-8")
    assert "ja-mecab" in evaluate(["東京"], tmp_path / "test.ja").signature
    assert "ja-mecab" in evaluate(["東京"], ["東京大学"], language="ja-JP").signature
    assert "13a" in evaluate(["가"], ["가"], language="ko").signature


@needs_mecab
def test_japanese_without_the_extra_names_it(monkeypatch):
    monkeypatch.setattr("sacrebleu.tokenizers.tokenizer_ja_mecab.MeCab", None)
    with pytest.raises(MissingExtraError, match="ja extra"):
        evaluate(["すし"], ["すし"])


def test_intervals_repeat_and_narrow_with_more_sentences():
    result = evaluate(GOOD, REFERENCE, confidence=True)
    longer = evaluate(GOOD * 4, REFERENCE * 4, confidence=True)
    assert result == evaluate(GOOD, REFERENCE, confidence=True)
    assert longer.scores["bleu"].margin == pytest.approx(result.scores["bleu"].margin / 2, rel=0.2)
    assert evaluate(["x"], ["y"], confidence=True).scores["bleu"].margin == 0


def test_a_clear_difference_is_significant():
    result = compare(GOOD, POOR, REFERENCE, ter=True)
    assert result == compare(GOOD, POOR, REFERENCE, ter=True)
    assert result.difference() == evaluate(GOOD, REFERENCE).bleu - evaluate(POOR, REFERENCE).bleu
    assert all(map(result.is_significant, ["bleu", "chrf", "ter"]))


@pytest.mark.parametrize("baseline", [GOOD, [POOR[0], *GOOD[1:]]])
def test_a_tie_or_one_sentence_is_not_significant(baseline):
    assert not compare(GOOD, baseline, REFERENCE).is_significant()


@pytest.mark.parametrize(
    ("system", "references", "bleu", "chrf"),
    [
        ("lan-bridge", "a", 33.4488, 58.4829),
        ("lan-bridge", "b", 36.9706, None),
        ("lan-bridge", "ab", 50.1395, None),
        ("lt22", "a", 26.0071, 51.2703),
        ("lt22", "b", 30.9259, None),
        ("lt22", "ab", 40.3486, None),
    ],
)
def test_the_official_wmt22_scores(data, system, references, bleu, chrf):
    folder = data / "wmt22"
    result = evaluate(folder / f"{system}.en", *(folder / f"ref-{k}.en" for k in references))
    assert round(result.bleu, 4) == bleu
    assert chrf in (None, round(result.chrf, 4))

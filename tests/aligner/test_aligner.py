import math

import numpy as np
import pytest

import smt
from smt import Aligner, InputError
from smt.aligner.aligner import METHODS
from smt.aligner.rules import RULES, Rule
from smt.text.lines import read_lines


@pytest.fixture(scope="module")
def real(sample):
    """Japanese as single characters, and English."""
    japanese, english = (read_lines(sample / f"train.{side}")[:400] for side in ("ja", "en"))
    return list(map(" ".join, japanese)), english


@pytest.mark.parametrize("method", METHODS)
def test_every_method_aligns_saves_and_reloads(toy, method, tmp_path):
    source, target = ([*toy[0], "", "dog", ""], [*toy[1], "hund", "", ""])
    aligner, text = Aligner.train_and_align(source, target, method=method, pretokenized=True)
    aligner.save(tmp_path)
    loaded = smt.load(tmp_path)
    assert list(loaded.align_all(source, target)) == list(text)
    assert [(pair.text, pair.score) for pair in text][-3:] == [("", -math.inf)] * 3
    for rule in RULES:
        pair = loaded.using(rule).align("dog cat tree bird", "katze hund baum vogel")
        assert pair.text == "0-1 1-0 2-2 3-3", rule
    new = loaded.align("dog cat unheard", "katze hund unerhört")
    assert {("dog", "hund"), ("cat", "katze")} <= set(new.word_pairs())
    assert math.isfinite(new.score)
    assert pair.score > loaded.align("dog cat tree bird", "brot wolke pferd fluss").score


@pytest.mark.parametrize("method", ["joint", "hmm"])
def test_a_pair_is_the_same_alone_and_in_any_batch(real, method):
    aligner, text = Aligner.train_and_align(*real, method=method, pretokenized=True)
    together = list(text)
    assert [text[k] for k in range(len(text))] == together
    source, target = ([*side[::-7], " ".join(side[:20])] for side in real)
    assert list(aligner.align_all(source, target))[:-1] == together[::-7]
    assert b"".join(text.printed()).decode() == "".join(f"{pair}\n" for pair in together)
    assert text.scores().tolist() == [pair.score for pair in together]


@pytest.mark.parametrize("method", ["joint", "hmm"])
def test_the_same_bytes_at_any_thread_count(real, method):
    def run(threads):
        with smt.use_threads(threads):
            sides = (side * 80 for side in real)
            text = Aligner.train_and_align(*sides, method=method, pretokenized=True)[1]
            return list(text.printed()), text.scores().tobytes()

    serial = run(1)
    assert len(serial[0]) > 1
    assert run(3) == serial


def test_each_direction_is_the_ibm_models_own(real):
    aligner = Aligner.train(*real, method="hmm", pretokenized=True)
    forward = smt.IbmModel.train(*real[::-1], "hmm").align(*real[::-1]).swapped()
    backward = smt.IbmModel.train(*real, "hmm").align(*real)
    for rule, expected in [("forward", forward), ("backward", backward)]:
        links = aligner.using(rule).align_all(*real).links()
        assert links.as_lists() == expected.as_lists()
        assert np.allclose(links.confidence, expected.confidence)


def test_a_threshold_keeps_the_links_above_it(real):
    aligner = Aligner.train(*real, pretokenized=True)
    for rule in RULES:
        low, high = (aligner.using(rule, p).align_all(*real).links() for p in (0.1, 0.8))
        assert 0 < len(high.source) < len(low.source)
        assert low.where(low.confidence > 0.8).as_lists() == high.as_lists()
        assert low.confidence.max() <= 1


def test_the_rule_is_saved(toy, tmp_path):
    Aligner.train(*toy, pretokenized=True, links="union", threshold=1).save(tmp_path)
    assert Aligner.load(tmp_path).align("dog cat", "katze hund").links == ()


def test_reserved_looking_tokens_are_words(toy, tmp_path):
    odd = {"dog": "<s>", "cat": "NULL", "tree": "|||", "hund": "<unk>", "katze": "</s>"}
    sides = ([" ".join(odd.get(w, w) for w in line.split()) for line in side] for side in toy)
    Aligner.train(*sides, pretokenized=True).save(tmp_path)
    pair = Aligner.load(tmp_path).align("<s>  NULL\u00a0|||", "</s>\t<unk>\u3000baum")
    assert pair.word_pairs() == [("<s>", "<unk>"), ("NULL", "</s>"), ("|||", "baum")]


@pytest.mark.parametrize("method", ["joint", "diagonal"])
def test_a_very_long_pair_is_aligned(toy, words, method):
    aligner = Aligner.train(*toy, pretokenized=True, method=method, links="grow-diag-final-and")
    pair = aligner.align(*(" ".join(side[:280]) for side in toy))
    assert len(pair.source.spans) > 1100
    assert math.isfinite(pair.score)
    assert pair.links
    assert np.mean([words[s] == t for s, t in pair.word_pairs()]) > 0.95


def test_raw_text_has_offsets_into_what_was_typed(toy):
    raw = ([f"{line.capitalize()}." for line in side] for side in toy)
    aligner, text = Aligner.train_and_align(*raw)
    assert text[5] == list(text)[5]
    pair = aligner.align("  Dog ｃａｔ tree. ", "Katze hund baum.")
    assert pair.source.spans == ((2, 5), (6, 9), (10, 14), (14, 15))
    assert pair.word_pairs() == [("Dog", "hund"), ("ｃａｔ", "Katze"), ("tree", "baum"), (".", ".")]
    assert aligner.using(pretokenized=True).align("dog.", "hund").source.tokens == ["dog."]


def test_unsegmented_japanese(real):
    pytest.importorskip("sudachipy")
    aligner = Aligner.train([line.replace(" ", "") for line in real[0]], real[1])
    pair = aligner.align("彼は学生です。", "He is a student.")
    assert pair.target.text[slice(*pair.project(0, 1))] == "He"


def test_one_text_holds_both_sides(aligner):
    text = aligner.align_all(["dog cat ||| katze hund", "", "dog |||", "dog|||hund", "a|||b ||| c"])
    assert [pair.text for pair in text][:4] == ["0-1 1-0", "", "", "0-0"]
    assert text[-1].source.text == "a|||b"


def test_spare_blank_lines_and_no_lines(aligner):
    assert len(aligner.align_all(["dog", "", " "], ["hund"])) == 1
    nothing = aligner.align_all([], [])
    assert (list(nothing), b"".join(nothing.printed()), nothing.dictionary()) == ([], b"", [])


def test_identical_sides_are_pointed_out(toy, caplog):
    Aligner.train(toy[0], toy[0], pretokenized=True)
    assert "identical" in caplog.text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, toy: a.align_all(["a", "b", "c"], ["x"]), "has 3 and the target has 1"),
        (lambda a, toy: a.align_all(["a ||| b", "a b"]), "line 2: has no"),
        (lambda a, toy: a.align_all(["a ||| b ||| c"]), "line 1: has more than one"),
        (lambda a, toy: a.align_all(toy[1], toy[0]), "swapped"),
        (lambda a, toy: a.align_all(["a", "a " * 3001], ["b", "b"]), "pair 2 has 3,001 words"),
        (lambda a, toy: a.align(*toy), "use align_all"),
        (lambda a, toy: a.align_all(*toy, keep_text=False)[0], "keep_text"),
        (lambda a, toy: Aligner.train([""], [""]), "empty"),
        (lambda a, toy: Aligner.train(*toy, method="giza"), "one of joint"),
        (lambda a, toy: Rule("best"), "one of posterior"),
        (lambda a, toy: Rule(threshold=math.nan), "from 0 to 1"),
    ],
)
def test_bad_input(aligner, toy, call, message):
    with pytest.raises(InputError, match=message):
        call(aligner, toy)

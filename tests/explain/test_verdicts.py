"""Why not mine?"""

import math
from dataclasses import replace
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from smt.explain.explanation import explain


def verdict(translator, line, instead, **options):
    found = explain(translator, line, instead=instead, **options)
    (sentence,) = found.sentences
    assert found.verdict == sentence.verdict.kind
    assert all(reason in str(found) for reason in sentence.verdict.reasons)
    assert "Why not yours?" in found.to_html()
    return sentence.verdict


def test_the_model_cannot_produce_it_and_names_the_missing_words(toy):
    found = verdict(toy(), "ein hund rennt", "a poodle cat running")
    assert (found.kind, found.contrast) == ("unreachable", None)
    assert found.missing == ("poodle", "cat", "running")
    assert found.stranded == ("hund", "rennt")
    assert (
        "“running” comes only in phrases that yours lacks, such as “is running”." in found.reasons
    )
    assert "Nothing in yours can come from “hund”, whose best options are “dog”, “hound”." in (
        found.reasons
    )


def test_a_word_never_seen_is_told_from_one_that_this_source_does_not_give(models):
    reasons = verdict(models["standard"], "彼はリンゴを食べる", "He reads an aardvark").reasons
    assert "The model does not know “aardvark”." in reasons
    assert "No option for any part of this source gives “reads”." in reasons


def test_raw_text_for_a_pretokenised_model_gets_a_hint(toy):
    assert "pretokenised" in " ".join(verdict(toy(), "ein hund rennt", "A dog runs.").reasons)


def test_word_order_past_the_distortion_limit(toy):
    found = verdict(toy(limit=1), "ein hund rennt", "runs dog a")
    assert (found.kind, found.missing) == ("unreachable", ())
    assert "distortion limit of 1" in found.reasons[0]
    assert verdict(toy(limit=3), "ein hund rennt", "runs dog a").kind == "outscored"


def test_a_source_word_cannot_be_used_twice(toy):
    found = verdict(toy(), "ein hund rennt", "a dog hound runs")
    assert (found.kind, found.missing) == ("unreachable", ())
    assert "exactly once" in found.reasons[0]


def test_a_prior_may_rule_it_out(toy):
    translator, prior = toy(), smt.NgramModel.train(["a dog runs"], 2, "maximum-likelihood")
    translator = replace(translator, model=smt.NoisyChannel(prior, translator.model.channel))
    assert "probability zero" in verdict(translator, "ein hund rennt", "a hound runs").reasons[0]


def test_the_model_prefers_its_own_and_names_the_features(toy):
    translator = toy()
    found = verdict(translator, "ein hund rennt", "one hound runs")
    log_prior = translator.model.prior.log_probability
    expected = {
        "channel": math.log(0.1 * 0.2 / (0.9 * 0.8)),
        "prior": log_prior("one hound runs") - log_prior("a dog runs"),
    }
    assert found.kind == "outscored"
    assert found.contrast.by_feature == pytest.approx(expected, abs=1e-4)
    assert found.reasons[1].startswith("It loses most on channel (-3.58)")


def test_a_tie_is_called_one(toy):
    translator = toy({"p": {"x": 0.5}, "q": {"x": 0.5}}, ["p", "q"])
    other = ({"p", "q"} - {translator.translate("x").text}).pop()
    assert verdict(translator, "x", other).reasons == ("The two have the same score.",)


# "near" looks best until the last word, which only "far" ever comes before.
GARDEN = {"near": {"x": 0.9}, "far": {"x": 0.1}, "end": {"y": 1.0}}
PATHS = ["near stop"] * 30 + ["far end"] * 20


def test_the_beam_lost_it_and_a_wider_one_finds_it(toy):
    translator = toy(GARDEN, PATHS, limit=0, beam=1)
    found = verdict(translator, "x y", "far end")
    assert translator.translate("x y").text == "near end"
    assert found.kind == "lost"
    wider = translator.translate("x y", beam=found.beam)
    assert (wider.text, wider.score) == ("far end", pytest.approx(found.contrast.derivation.score))
    assert verdict(translator, "x y", "far end", beam=found.beam).kind == "same"


def test_no_beam_finds_an_option_that_is_never_tried(toy):
    found = verdict(toy(GARDEN, PATHS, limit=0, options=1), "x y", "far end")
    assert (found.kind, found.beam) == ("lost", None)
    assert "“far” is option 2 for “x”" in found.reasons[1]


def test_rules_on_placeholders_and_brackets_are_not_blamed_on_the_beam(toy):
    for text in ["a dog"], ["%d %s"] * 50:
        translator = toy({"%s": {"%s": 1}, "%d": {"%d": 1}}, text, raw=True)
        found = verdict(translator, "%s %d", "%d %s")
        assert (found.kind, "keep their order" in found.reasons[0]) == ("unreachable", True)
    translator = toy({"( dog": {"hund": 0.9}, "dog": {"hund": 0.1}}, ["( dog"] * 9, raw=True)
    found = verdict(translator, "hund", "(dog")
    assert (found.kind, found.contrast.change > 0) == ("unreachable", True)


def test_each_sentence_of_a_line_gets_its_own_verdict(models):
    translator, line = models["standard"], "彼はリンゴを食べる。私は本を読んだ。"
    first, second = (sentence.chosen.text for sentence in explain(translator, line).sentences)
    found = explain(translator, line, instead=f"{first} I read an aardvark.")
    assert [sentence.verdict.kind for sentence in found.sentences] == ["same", "unreachable"]
    assert found.verdict == "unreachable"
    joined = explain(translator, line, instead=f"{first.rstrip('.')} {second}")
    assert [sentence.verdict.words[:2] for sentence in joined.sentences] == [
        ("he", "eats"),
        ("I", "read"),
    ]


def test_its_own_translation_is_known_wherever_the_full_stops_fall(toy):
    translator = toy({"Go . Now": {"Xx .": 1.0}, "then": {"Yy": 1.0}}, ["Go . Now"], raw=True)
    found = explain(translator, "Xx. Yy")
    assert [sentence.chosen.text for sentence in found.sentences] == ["Go. Now", "then"]
    assert explain(translator, "Xx. Yy", instead=found.text).verdict == "same"


def test_two_sentences_of_mine_may_stand_for_one(toy):
    translator = toy({"Stop . Go": {"x": 0.1}, "Wait": {"x": 0.9}}, ["Wait"], raw=True)
    assert verdict(translator, "x", "Stop. Go").kind == "outscored"


@pytest.mark.parametrize(
    "line",
    ["Ｘｙｚｚｙはリンゴを食べる", "xyzzyは%sを食べる", '彼は<a href="x y">リンゴ</a>を 12 食べる'],
)
def test_copies_and_markup_are_read_as_they_are_written(models, line):
    translator = models["classic"]
    first, *others = translator.nbest(line, 60)
    assert verdict(translator, line, first.text).kind == "same"
    assert verdict(translator, line, others[-1].text).kind == "outscored"


def test_a_copy_keeps_the_cut_that_the_sources_tokeniser_gave_it(toy):
    translator = replace(toy(raw=True, language="en"), source=smt.Orthography("de"))
    assert verdict(translator, "ein hund ca. rennt", "runs ca. one hound").words[1] == "ca."
    assert verdict(translator, "ein hund ca. rennt", "a poodle ca. runs").missing == ("poodle",)


def test_japanese_may_be_cut_as_the_model_cuts_it(toy):
    table = {"図": {"x": 0.001}, "書館": {"y": 0.001}}
    table |= {f"{k}": {"x": 0.1, "y": 0.1} for k in "あいうえおかき"}
    found = verdict(toy(table, ["あ い"], raw=True, language="ja", limit=0), "x y", "図書館")
    assert (found.kind, found.words) == ("outscored", ("図", "書館"))


PHRASES = st.sampled_from(["", "a", "b", "a b", "b a", "c"])
ROWS = st.dictionaries(st.sampled_from("xyz"), st.sampled_from([0.1, 0.3, 0.7]), min_size=1)


@given(
    st.dictionaries(PHRASES, ROWS, min_size=2),
    st.lists(st.sampled_from("xyz"), min_size=1, max_size=4),
    st.data(),
)
def test_the_forced_search_agrees_with_trying_everything(toy, table, source, data):
    table = table | {"d": dict.fromkeys("xyz", 0.2)}
    translator, best = toy(table, ["a b c", "b a d"], limit=8, beam=2), {}
    for order in permutations(range(len(source))):
        jumps = sum(abs(at - last - 1) for last, at in zip((-1, *order), order, strict=False))
        rivals = [
            [(t, row[source[at]]) for t, row in table.items() if source[at] in row] for at in order
        ]
        for picks in product(*rivals):
            text = " ".join(t for t, _ in picks if t)
            score = sum(math.log(p) for _, p in picks) - jumps
            best[text] = max(score, best.get(text, -math.inf))
    anything = st.lists(st.sampled_from("abcd"), min_size=1, max_size=5).map(" ".join)
    mine = data.draw(st.sampled_from(sorted(filter(None, best))) | anything)
    found = explain(translator, " ".join(source), instead=mine)
    if mine not in best or mine == found.text:
        assert found.verdict == ("same" if mine in best else "unreachable")
        return
    score = best[mine] + translator.model.prior.log_probability(mine)
    assert found.sentences[0].verdict.contrast.derivation.score == pytest.approx(score, abs=1e-4)
    assert found.verdict == ("lost" if score > found.score + 1e-4 else "outscored")

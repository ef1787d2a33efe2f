"""An explanation is of the translation that the translator gives, and its parts add up."""

import json
import math

import pytest

import smt
from smt.explain.explanation import MAX_WORDS, explain

KINDS = ["standard", "classic", "into Japanese", "pretokenized", "imported"]
AWKWARD = [
    "彼はリンゴを食べる。私は本を読んだ。",
    "彼はＸｙｚｚｙを食べる",
    "%s は %d を {name} で食べる",
    "<b>彼</b>は<br>「リンゴ」を 12 食べる https://example.com/a",
    "He eats %s. She reads <i>a book</i>!",
    "| ||| <s> </s> <unk> \x1b[31m",
    "",
    "<br>",
]


def near(value):
    return pytest.approx(value, abs=1e-3)


def lines_for(kind, models, sample, count):
    side = "en" if kind == "into Japanese" else "ja"
    lines = (sample / f"test.{side}").read_text("utf-8").splitlines()[:count]
    if models[kind].source.pretokenized:
        return [" ".join(words) for words in models["standard"].source.encode(lines)]
    return lines


def check_sums(derivation, weights, length):
    steps = derivation.steps
    whole = sum(weights[name] * value for name, value in derivation.whole_sentence.items())
    assert sum(step.score for step in steps) + whole == near(derivation.score)
    for name in derivation.features.keys() - derivation.whole_sentence.keys():
        assert sum(step.features[name] for step in steps) == near(derivation.features[name])
    for step in steps:
        assert sum(weights[name] * value for name, value in step.features.items()) == near(
            step.score
        )
        assert sum(word.log_probability for word in step.words) == near(step.log_prior)
    assert sorted(at for step in steps for at in range(step.start, step.end)) == [*range(length)]
    assert tuple(word.word for step in steps[:-1] for word in step.words) == derivation.words


def check(translator, line):
    found, translation = explain(translator, line), translator.translate(line)
    assert (found.text, found.score) == (translation.text, translation.score)
    assert sum(sentence.chosen.score for sentence in found.sentences) == near(translation.score)
    for sentence in found.sentences:
        chosen, length = sentence.chosen, len(sentence.source_words)
        check_sums(chosen, found.weights, length)
        for other in sentence.runners_up:
            check_sums(other.derivation, found.weights, length)
            assert other.derivation.text != chosen.text
            assert other.change == near(other.derivation.score - chosen.score)
            assert sum(other.by_feature.values()) == near(other.change)
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False)) == found.to_dict()
    assert f"{found.score:z.2f}" in str(found)
    assert f"{found.score:z.2f}" in found.to_html()
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_the_parts_add_up_to_the_decoders_score(models, sample, kind):
    for line in [*lines_for(kind, models, sample, 10), *AWKWARD]:
        check(models[kind], line)


@pytest.mark.parametrize("kind", KINDS)
def test_forcing_a_runner_up_gives_it_the_score_that_the_decoder_did(models, sample, kind):
    for line in lines_for(kind, models, sample, 6):
        first, *others = models[kind].nbest(line, 30)
        assert explain(models[kind], line, instead=first.text).verdict == "same"
        for other in others[::9]:
            (sentence,) = explain(models[kind], line, instead=other.text).sentences
            assert sentence.verdict.kind == "outscored", (line, other.text)
            mine = sentence.verdict.contrast.derivation
            check_sums(mine, models[kind].model.weights, len(sentence.source_words))
            assert mine.text == other.text
            assert other.score - 1e-3 <= mine.score <= first.score


def test_a_worked_example(toy):
    translator = toy()
    (sentence,) = explain(translator, "ein hund rennt").sentences
    steps, prior = sentence.chosen.steps, translator.model.prior
    pairs = [("ein", "a"), ("hund", "dog"), ("rennt", "runs"), ("", "</s>")]
    assert [(step.source, step.text) for step in steps] == pairs
    assert [math.exp(step.log_likelihood) for step in steps] == near([0.9, 0.8, 0.7, 1])
    assert math.exp(steps[1].log_prior) == near(prior.probability("dog", "a"))
    assert [step.words[0].order for step in steps] == [2, 3, 3, 3]
    assert [(step.rank, step.options) for step in steps[:3]] == [(1, 2)] * 3
    assert [text for text, _ in sentence.spans[2].best] == ["runs", "is running"]
    second = sentence.runners_up[0]
    assert second.derivation.text == "a dog is running"
    assert [(p.source, p.chosen, p.other) for p in second.places] == [
        ("rennt", "runs", "is running")
    ]
    assert second.by_feature["channel"] == near(math.log(0.3 / 0.7))


def test_orders_fall_where_the_prior_has_not_seen_the_words(toy):
    (sentence,) = explain(toy(limit=0), "ein katze xyzzy hund").sentences
    words = [step.words[0] for step in sentence.chosen.steps]
    assert [(w.order, w.unknown) for w in words[1:4]] == [(3, False), (1, True), (1, False)]
    assert [step.copied for step in sentence.chosen.steps] == [False, False, True, False, False]


@pytest.mark.parametrize("kind", ["standard", "classic"])
def test_a_rivals_change_is_that_of_the_translation_with_it_in_place(models, sample, kind):
    compared = 0
    for line in lines_for(kind, models, sample, 10):
        (sentence,) = explain(models[kind], line).sentences
        for other in sentence.runners_up:
            pairs = list(zip(sentence.chosen.steps, other.derivation.steps, strict=False))
            changed = [(a, b) for a, b in pairs if a.text != b.text]
            if len(changed) == 1 and all((a.start, a.end) == (b.start, b.end) for a, b in pairs):
                ours, theirs = changed[0]
                assert {r.text: r.change for r in ours.rivals}[theirs.text] == near(other.change)
                compared += 1
    assert compared > 5


def test_bayes_rule_is_the_whole_of_a_classic_score(models):
    for step in explain(models["classic"], "彼はリンゴを食べる").sentences[0].chosen.steps:
        assert step.log_likelihood + step.log_prior == near(step.score)


def test_the_last_resort_for_placeholders_adds_up(toy):
    table = {f"w{k}": {"x": 0.1} for k in range(150)} | {"%s": {"%s": 1}, "%d": {"%d": 1}}
    text = [f"%d %s w{k}" for k in range(150)] * 50
    translator = toy(table, text, raw=True, limit=3, options=150, beam=2000)
    translator.model.weights["distortion"] = 0.0
    assert all(
        g.text.index("%d") < g.text.index("%s") for g in translator.model.nbest("%s %d x", 100)
    )
    steps = check(translator, "%s %d x").sentences[0].chosen.steps
    assert [(step.text, step.copied) for step in steps[:2]] == [("%s", True), ("%d", True)]


def test_a_glossarys_terms_are_steps(models):
    translator = models["standard"].with_glossary({"リンゴ": "Golden Delicious"})
    found = check(translator, "彼はリンゴを食べる")
    assert "golden delicious" in [step.text.lower() for step in found.sentences[0].chosen.steps]
    assert explain(translator, found.source, instead=found.text).verdict == "same"
    assert explain(translator, found.source, instead="He eats an apple").verdict == "unreachable"


def test_an_answer_from_memory_is_named():
    pairs = [("ein Hund", "a dog"), ("ein Mann", "a man"), ("Hund", "the hound of the house")]
    translator = smt.train(pairs, preset="classic").with_memory()
    assert explain(translator, "Hund").remembered == "the hound of the house"
    assert explain(translator, "Mann Hund").remembered is None


def test_what_cannot_be_explained_is_refused(toy):
    translator, long = toy(), "hund " * (MAX_WORDS + 1)
    with pytest.raises(smt.InputError, match="the line has 501 words"):
        explain(translator, long)
    with pytest.raises(smt.InputError, match="your translation has 501 words"):
        explain(translator, "hund", instead=long)
    with pytest.raises(smt.InputError, match="10,001 characters"):
        explain(translator, "hund", instead="a" * 10_001)
    assert explain(toy(raw=True), "q", instead="q" * 10_000).verdict == "unreachable"
    for line, instead in ("hund", " "), ("", "dog"):
        with pytest.raises(smt.InputError, match="must have words"):
            explain(translator, line, instead=instead)
    with pytest.raises(smt.InputError, match="only a translator"):
        smt.explain_translation(translator.model.prior, "hund")

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from smt.channels.chosen import Choice, Chosen, ChosenChannel
from smt.translate.revising import Phrase, Reviser

ODD_LINES = [
    "",
    " 😀 私は<b>本</b>を読みます。<br>彼は１２冊の本を%sに<a href='book'>買いました</a>。 ",
    "「私は学生です。」",
    "<b><b>本",
    "<p>本</p>\n<p>本</p> 本<img src=本>本？",
]


@pytest.fixture(scope="module", params=["standard", "classic"])
def translator(request, sample):
    return smt.train([sample / "train.ja", sample / "train.en"], preset=request.param)


@pytest.fixture(scope="module")
def reviser(translator):
    return Reviser(translator)


@pytest.fixture(scope="module")
def lines(sample):
    return (sample / "test.ja").read_text(encoding="utf-8").splitlines()[:20] + ODD_LINES


def spelt(text, words):
    return [text[word.start : word.end] for word in words]


def check_places(revision, translation):
    assert (revision.text, revision.score) == (translation.text, translation.score)
    assert spelt(revision.source, revision.source_words) == list(translation.source_words)
    written = spelt(revision.text, revision.target_words)
    assert [word.lower() for word in written] == [w.lower() for w in translation.target_words]
    for word in revision.source_words:
        phrase = revision.phrases[word.phrase]
        assert phrase.start <= word.start <= word.end <= phrase.end


def test_with_no_picks_it_is_the_translation(translator, reviser, lines):
    for line, (translation,) in zip(lines, translator.nbest_all(lines, 1), strict=True):
        revision = reviser.revise(line)
        check_places(revision, translation)
        if line not in ODD_LINES:
            for i, j in revision.links:
                assert revision.source_words[i].phrase == revision.target_words[j].phrase


PIECES = [
    "本",
    "を",
    "私は",
    "。",
    " ",
    "<b>",
    "</b>",
    "<br>",
    "%s",
    "12",
    "(",
    ")",
    "b",
    "\u200b",
    "😀",
]


@given(line=st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_words_are_found_in_any_line(translator, reviser, line):
    check_places(reviser.revise(line), translator.translate(line))


def test_every_option_can_be_picked_and_gives_its_sentence(reviser, lines):
    for line in lines[:4]:
        free = reviser.revise(line)
        for span in dict.fromkeys((p.start, p.end) for p in free.phrases + free.source_words):
            options = reviser.options(line, *span)
            assert options
            for option in options[:3]:
                revised = reviser.revise(line, [Phrase(*span, option.words)])
                assert Phrase(*span, option.words, chosen=True) in revised.phrases
                assert (revised.text, revised.score) == (option.sentence, option.score)


def test_picking_what_was_chosen_anyway_keeps_the_score(reviser, lines):
    for free in map(reviser.revise, lines):
        revised = reviser.revise(free.source, free.phrases)
        assert all(phrase.chosen for phrase in revised.phrases)
        if revised.target_words == free.target_words:  # Or the narrower search found a new order.
            assert (revised.text, revised.score) == (free.text, pytest.approx(free.score))


def test_a_pick_binds_one_place_and_the_later_of_two_stands(reviser):
    line = "本と本"
    first, second, *_ = (option.words for option in reviser.options(line, 2, 3))
    revised = reviser.revise(line, [Phrase(2, 3, first), Phrase(2, 3, second)])
    assert [p for p in revised.phrases if p.chosen] == [Phrase(2, 3, second, True)]


@pytest.mark.parametrize(
    "pick", [Phrase(2, 3, ("zebra",)), Phrase(-5, 99, ("book",)), Phrase(5, 6, ("read",))]
)
def test_a_pick_that_fits_nothing_is_dropped(reviser, pick):
    assert reviser.revise("私は本を読みます。", [pick]) == reviser.revise("私は本を読みます。")


def test_no_option_loses_a_number(reviser):
    assert [option.words for option in reviser.options("本を12冊", 2, 4)] == [("12",)]


def test_the_rest_is_decoded_again_around_a_choice():
    prior = smt.TablePrior({"an apple": 0.6, "a pear": 0.3, "an pear": 0.01})
    table = {"a": {"x": 1}, "an": {"x": 1}, "apple": {"y": 1}, "pear": {"y": 1}}
    model = smt.NoisyChannel(prior, ChosenChannel(smt.TableChannel(table)))
    sentences = [Chosen(["x", "y"], [Choice(1, 2, ("pear",))]), ["x", "y"]]
    chosen, free = (best for (best,) in model.decode_all(sentences))
    assert (chosen.text, chosen.probability) == ("a pear", pytest.approx(0.3))
    assert free.text == "an apple"

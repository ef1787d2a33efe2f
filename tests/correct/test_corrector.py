import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smt
from smt import Corrector, InputError
from smt.channels.novelty import NewWords
from smt.correct.errors import read_errors
from smt.text.lines import read_lines
from smt.text.vocabulary import Vocabulary

TEXT = [
    "She received the letter from London.",
    "He wore a warm coat.",
    "They rowed a small boat.",
    "I don't know the name of the café.",
    "We came from the house.",
    "Please fill in the form.",
] * 20
KNOWN = Vocabulary.of(["the", "letter", "coat"])


@pytest.fixture(scope="module")
def corrector():
    return Corrector.train(TEXT)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("He wore a warm zoat.", "He wore a warm coat."),
        ("They rowed a small zoat.", "They rowed a small boat."),
        ("She recieved teh leter from Londn.", "She received the letter from London."),
        ("  Plaese\tfill  in teh form!! ", "  Please\tfill  in the form!! "),
        ("SHE RECIEVED TEH LETTER", "SHE RECEIVED THE LETTER"),
        ("She RECIEVED the “leter”", "She RECEIVED the “letter”"),
        ("I dont know the name ofthe cafe.", "I don't know the name of the café."),
        ("I don’tt know", "I don’t know"),
        ("これは leter です", "これは letter です"),
        ("recieved", "received"),
    ],
)
def test_corrections(corrector, typed, meant):
    assert corrector.correct(typed).text == meant


def test_context_finds_a_real_word_that_is_wrong():
    corrector = Corrector.train(TEXT * 10, error_rate=0.2)
    assert corrector.correct("We came form the house.").text == "We came from the house."
    assert corrector.correct("Please fill in the form.").changes == ()


@pytest.mark.parametrize(
    "line",
    [
        "",
        " \t\u3000",
        "http://teh.com/leter teh@leter.org @teh #leter leter.txt ~/leter --leter teh_leter",
        "3.14 1,000 leter2 teH LeTer &teh; <s> </s> <unk> |||",
        "тхе 手紙 ｌｅｔｅｒ हिन्दी 👨‍👩‍👧 cafe\u0301 let\u00adter",
        "leter" * 50,
    ],
)
def test_what_is_not_prose_stays_as_typed(corrector, line):
    assert corrector.correct(line).text == line


@given(
    st.lists(st.sampled_from(["teh", "Leter", " ", "’", "."]) | st.text(max_size=3)).map("".join)
)
def test_only_the_listed_changes_are_made(corrector, line):
    for correction in corrector.nbest(line, 3):
        text = line
        for start, end, typed, corrected in reversed(correction.changes):
            assert line[start:end] == typed != corrected
            text = text[:start] + corrected + text[end:]
        assert correction.text == text


def test_a_new_word_is_likelier_if_it_is_made_of_known_ones():
    words = ["cat", "cats", "dog", "dogs", "sidewalks", "camp", "fire"]
    model = NewWords.train(words, Vocabulary.of(words))
    made = ["camps", "sidewalk", "campfire", "ofcamp"]
    spelt = replace(model, affixes={}, has_compounds=False).log_probabilities(made)
    assert (model.log_probabilities(made) > spelt + 1e-9).tolist() == [True, True, True, False]


def test_a_line_of_unknown_tokens_has_a_list(corrector):
    assert [correction.text for correction in corrector.nbest("teh0:", 3)] == ["teh0:"]


def test_a_very_long_line(corrector):
    assert corrector.correct("the leter " * 6000).text == "the letter " * 6000


def test_examples_teach_a_mistake():
    text = ["a bat", "a cat"] * 20
    for letter in "bc":
        errors = [f"z{rest}\t{letter}{rest}" for rest in ("all", "old", "one", "ake")]
        assert Corrector.train(text, errors).correct("a zat").text == f"a {letter}at"


@pytest.mark.parametrize(
    "lines",
    [
        ["teh\tthe", "leter\tletter"],
        ["wrong,right", '"teh","the"', ",", "Leter,Letter"],
        ["Mistakes", "", "misspelling;correction", "teh;the", "leter;letter"],
        ["My list", "typo\tword", "teh\tthe", "leter\tletter"],
        ["teh->the", "", "leter -> letter"],
        ["teh the", "leter  letter", "a_lot alot"],
    ],
)
def test_forms_of_the_errors_file(lines):
    assert read_errors(lines, KNOWN) == [("the", "teh"), ("letter", "leter")]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ([], {}, "no words"),
        (["1 2 3 ..."], {}, "no words"),
        (["私は本を買った。"], {}, "spaces between words"),
        (TEXT, {"error_rate": 0}, "error rate"),
        (TEXT, {"errors": []}, "no rows"),
        (TEXT, {"errors": ["teh", "leter"]}, "a misspelling, a tab and its correction"),
        (TEXT, {"errors": ["the\tteh", "letter\tleter"]}, "misspelling first"),
    ],
)
def test_bad_input_is_named(text, settings, message):
    with pytest.raises(InputError, match=message):
        Corrector.train(text, **settings)


def test_commands(cli, tmp_path, corrector):
    model = tmp_path / "model"
    cli("correct", "train", "-", "-o", model, stdin="\ufeff" + "\r\n\r\n".join(TEXT))
    assert cli("decode", model, stdin="Teh  leter\n\nLondon\n") == "The  letter\n\nLondon\n"
    answer = json.loads(cli("decode", model, "--json", stdin="the leter"))
    assert answer["changes"] == [{"start": 4, "end": 9, "typed": "leter", "corrected": "letter"}]
    assert smt.load(model).nbest("a zoat", 3) == corrector.nbest("a zoat", 3)


def test_quality_on_real_mistakes_and_on_correct_text(data):
    books = read_lines(data / "spelling/train-gutenberg.txt.xz")
    corrector = Corrector.train([line for k, line in enumerate(books) if k // 1000 % 100 != 10])
    for name, target in (("norvig1", 0.75), ("norvig2", 0.70)):
        pairs = [line.split("\t") for line in read_lines(data / f"spelling/{name}.tsv")]
        known = corrector.model.prior.vocabulary
        right = [corrector.correct(a).text == b for a, b in pairs if b.lower() in known]
        assert sum(right) >= target * len(right)
    held_out = [line for k, line in enumerate(books) if k // 1000 % 100 == 10]
    changes = sum(len(line.changes) for line in corrector.correct_all(held_out))
    assert changes <= 0.005 * len(" ".join(held_out).split())

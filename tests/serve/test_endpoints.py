import json

import pytest

import smt
from smt.base.errors import InputError
from smt.serve.app import create_app
from smt.serve.guard import Access
from smt.serve.models import Models


def test_classify_answers_as_the_command_line_does(server, cli, models):
    texts = ["free cash", "lunch at noon"] * 40
    arguments = "classify", "predict", models / "spam", "--json", "--explain"
    expected = list(map(json.loads, cli(*arguments, stdin="\n".join(texts)).splitlines()))
    assert server.post("/classify", q=texts, model="spam") == expected
    assert server.post("/classify", q=texts[0], model="spam") == expected[0]


def test_classify_takes_rows(server, models):
    rows = [{"grams": 6, "colour": "red"}, {"grams": "165.5", "colour": None, "id": 1}]
    cherry, pear = server.post("/classify", q=rows, model="fruit")
    assert (cherry["label"], pear["label"]) == ("cherry", "pear")
    (expected,) = smt.load(models / "fruit").explain(rows[:1])
    assert cherry == expected.to_json()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"q": "red"}, "model must be one of spam, fruit"),
        ({"q": "red", "model": "fruit"}, "keys colour, grams"),
        ({"q": {"colour": "red", "gram": 1}, "model": "fruit"}, "keys colour, grams"),
        ({"q": {"colour": "red", "grams": "heavy"}, "model": "fruit"}, "not a number"),
        ({"q": {"colour": ["red"], "grams": 1}, "model": "fruit"}, "q parameter"),
        ({"q": "a" * 100_001, "model": "spam"}, "limit is 100,000"),
    ],
)
def test_classify_refuses(server, parameters, message):
    assert message in server.refusal("/classify", **parameters)


def test_a_pick_changes_only_its_own_line(server, markup):
    asked = {"q": "zork\nblip zork", "model": "tokens"}
    options = server.post("/options", **asked, line=1, start=5, end=9)
    assert [option["text"] for option in options] == list(markup)
    pick = {"line": 1, "start": 5, "end": 9, "words": options[1]["words"]}
    lines = server.post("/phrases", **asked, picks=[pick, pick | {"line": 7}])
    assert [line["text"] for line in lines] == [markup[0], options[1]["sentence"]]
    assert server.post("/options", **asked, line=2, start=0, end=4) == []


def test_explain_gives_data_or_a_page(server, markup):
    asked = {"q": "blip zork", "model": "tokens", "instead": f"uno {markup[1]}"}
    assert server.post("/explain", **asked)["verdict"] == "outscored"
    page = server.post("/explain", **asked, format="html")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "1000" in server.refusal("/explain", q="a" * 1_001, model="tokens")


def test_models_of_one_name_are_numbered(models):
    served = Models.load([str(models / "tokens")] * 2)
    assert list(served.pairs) == ["tokens", "tokens-2"]
    assert served.between("qac", "qad").name == "tokens-2"


def test_a_languages_own_variety_is_preferred(models):
    served = Models.load(f"en:{code}={models / 'tokens'}" for code in ("pt-PT", "pt-BR"))
    found = [served.between("en", code).target.code for code in ("pt-br", "pt")]
    assert found == ["pt-BR", "pt-PT"]


def test_a_classifier_that_cannot_answer_is_named_at_the_start(tmp_path):
    classifier = smt.Classifier(smoothing=1, derived={"one": lambda row: 1.0})
    classifier.fit({"text": ["a b", "c d"]}, ["x", "y"]).save(tmp_path / "derived")
    with pytest.raises(InputError, match="cannot serve derived"):
        create_app(Models.load([str(tmp_path / "derived")]), Access())

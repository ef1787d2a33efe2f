import pytest

import smt
from smt.text.compounds import CompoundSplitter
from smt.text.vocabulary import Vocabulary

KNOWN = "regen wald arbeit Zimmer Holz Stab ruhige grüne saftig king stone"
KNOWN += " 図書 館 東京 大学 wal Sand denim ein"
KNOWN += " kleine kleines große großes tisch tischs stuhl stuhls Becken alten alter neuen neuer"


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("regenwald", "regen wald"),
        ("arbeitszimmer", "arbeit Zimmer"),
        ("Holzstab", "Holz Stab"),
        ("ruhiges", "ruhige"),
        ("saftig-grünes", "saftig grüne"),
        ("東京大学", "東京 大学"),
        ("Kingstone", ""),
        ("Sandra", ""),
        ("Becker", ""),
        ("holzStab", ""),
        ("HOLZSTAB", ""),
        ("denied", ""),
        ("einstone", ""),
        ("regenxyzzy", ""),
        ("regen2", ""),
        ("regen-", ""),
        ("wan", ""),
        ("wald" * 5, ""),
        ("wald" * 100_000, ""),
    ],
    ids=lambda value: value[:20],
)
def test_a_word_is_split_only_if_all_of_it_is_known(word, pieces):
    vocabulary = Vocabulary.of(KNOWN.split())
    assert " ".join(vocabulary[k] for k in CompoundSplitter(vocabulary).split(word)) == pieces


@pytest.fixture(scope="module")
def model():
    words = {
        "regen": "rain",
        "wald": "forest",
        "hund": "dog",
        "andrea": "andrea",
        "katze": "regenhund",
    }
    pairs = [
        (f"{a} {x} {verb}", f"{b} {t} {english}")
        for x, t in words.items()
        for a, b in (("der", "the"), ("ein", "a"), ("mein", "my"))
        for verb, english in (("kommt", "comes"), ("bleibt", "stays"), ("geht", "goes"))
    ]
    return smt.train(pairs, pretokenized=True)


def test_a_compound_is_translated_by_its_pieces(model, tmp_path):
    model.save(tmp_path)
    found = smt.load(tmp_path).translate("der regenwald bleibt")
    assert found.text == "the rain forest stays"
    assert found.links == ((0, 0), (1, 1), (1, 2), (2, 3))
    assert (found.features["guess"], found.features["words"]) == (1, 4)
    assert found.score == pytest.approx(
        sum(model.model.weights[name] * value for name, value in found.features.items()), abs=1e-3
    )
    assert "the regenwald stays" in [t.text for t in model.nbest("der regenwald bleibt", 100)]


@pytest.mark.parametrize("word", ["andreas", "regenhund", "xyzzy", "wald7"])
def test_names_and_words_of_the_other_language_are_still_copied(model, word):
    assert model.translate(f"der {word} kommt").text == f"the {word} comes"


def test_a_batch_gives_each_word_its_own_guesses(model):
    lines = [
        "der xyzzy kommt",
        "ein waldhund geht",
        "",
        "mein regenwald hundes qq",
        "der hund geht",
    ]
    assert model.translate_all(lines) == [model.translate(line) for line in lines]
    assert model.translate(lines[1]).text == "a forest dog goes"


@pytest.mark.parametrize(("wanted", "guesses"), [("rain forest", 1), ("regenwald", 0)])
def test_tuning_decides_whether_to_guess(model, wanted, guesses):
    dev = (
        ["der regenwald bleibt", "mein regenwald geht"],
        [f"the {wanted} stays", f"my {wanted} goes"],
    )
    assert smt.tune(model, *dev).translate("ein regenwald kommt").features["guess"] == guesses

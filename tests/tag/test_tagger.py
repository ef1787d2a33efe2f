import json

import pytest

import smt
from smt import InputError, Tagger
from smt.tag.tagged import read_tagged

TEXT = [
    "the_D dog_N barks_V ._.",
    "the_D bark_N fell_V ._.",
    "dogs_N bark_V loudly_R ._.",
    "Anna_P sang_V softly_R ._.",
    "we_O saw_V Boris_P ._.",
    "we_O saw_V cats_N ._.",
    "cats_N ran_V quickly_R ._.",
    "we_O met_V Clara_P ._.",
    "we_O ran_V slowly_R ._.",
]
PAIRS = [[("New_York", "B_LOC"), ("café", "O")], [("_", "O")]]


@pytest.fixture(scope="module")
def tagger():
    return Tagger.train(TEXT)


@pytest.mark.parametrize(
    "tagged",
    [
        "the_D bark_N fell_V ._.",
        "dogs_N bark_V ._.",
        "we_O saw_V Zed_P ._.",
        "we_O saw_V rats_N ._.",
        "we_O sang_V badly_R ._.",
        "",
    ],
)
def test_context_capitals_and_suffixes_decide(tagger, tagged):
    assert tagger.tag([token.split("_")[0] for token in tagged.split()]).text == tagged


def test_a_neighbour_decides_where_the_tags_around_are_the_same():
    tagger = Tagger.train(["river_N bank_SHORE", "savings_N bank_FIRM"] * 5)
    assert tagger.tag("river bank").tags == ("N", "SHORE")
    assert tagger.tag("savings bank").tags == ("N", "FIRM")


def test_a_sentence_is_tagged_alike_in_any_batch(tagger):
    lines = ["", "dogs bark", "<s> </s> 猫 |||", "", "the bark", ""]
    assert tagger.tag_all(lines) == [tagger.tag(line) for line in lines]


@pytest.mark.parametrize(
    "lines",
    [
        ["New_York\tB_LOC", "café\tO", "", "_\tO"],
        ['"New_York"\t"B_LOC"', '"café"\t"O"', "", '"_"\t"O"'],
        ["", "word\ttag", "New_York B_LOC ", "cafe\u0301  O", " ", "", "_ O", ""],
    ],
)
def test_two_columns(lines):
    assert read_tagged(lines) == PAIRS


def test_the_tag_follows_the_last_underscore():
    assert read_tagged(["a_b_N __S \u3000_W", "", "c_V"]) == [
        [("a_b", "N"), ("_", "S")],
        [("c", "V")],
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no tagged words"),
        (["a_D dog_N", "a_D cat"], "line 2: 'cat' has no tag"),
        (["a D", "dog N x"], "line 2: not a word and a tag"),
        (["just some plain text"], "line 1"),
        (["My corpus", "a\tD", "dog\tN"], "line 1: not a word and a tag"),
        ([f"N_word{k}" for k in range(50)], "put each word first"),
        ([f"{k}_{k}" for k in range(5001)], "limit is 5,000"),
    ],
)
def test_bad_files_are_named(lines, message):
    with pytest.raises(InputError, match=message):
        Tagger.train(lines)


def test_commands(cli, tmp_path, tagger):
    model = tmp_path / "model"
    cli("tag", "train", "-", "-o", model, stdin="\r\n".join(TEXT))
    assert (
        cli("decode", model, stdin="the bark\n\ndogs bark .\n")
        == "the_D bark_N\n\ndogs_N bark_V ._.\n"
    )
    answer = json.loads(cli("decode", model, "--json", "--nbest", 2, stdin="the bark"))
    assert (answer["tags"], len(answer["nbest"])) == (["D", "N"], 2)
    assert smt.load(model).tag("Zed ran") == tagger.tag("Zed ran")


def test_as_accurate_as_tnt(data):
    from nltk.tag import TnT

    peer = TnT()
    peer.train(read_tagged(data / "tagging/train.txt"))
    gold = read_tagged(data / "tagging/test.txt")
    lines = [" ".join(word for word, _ in sentence) for sentence in gold]
    ours = [
        tag for row in Tagger.train(data / "tagging/train.txt").tag_all(lines) for tag in row.tags
    ]
    right = [a == b for a, (_, b) in zip(ours, (pair for row in gold for pair in row), strict=True)]
    assert sum(right) / len(right) >= peer.accuracy(gold)

import json

import pytest

SOURCE = "the dog\nthe cat\na dog\n\na cat\n"
TARGET = "der hund\nder kater\nein hund\nleer\nein kater\n"
LINKS = "0-0 1-1\n0-0 1-1\n0-0 1-1\n\n0-0 1-1\n"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("align")
    (folder / "s").write_text(SOURCE * 5)
    (folder / "t").write_bytes(("\ufeff" + TARGET * 5 + "\n\n").replace("\n", "\r\n").encode())
    result = cli.run("align", folder / "s", folder / "t", "--pretokenized", "--save", folder / "m")
    assert result.stdout == LINKS * 5
    assert "left out 5 with an empty side" in result.stderr
    return folder / "s", folder / "t", "--model", folder / "m"


def test_a_saved_aligner_gives_the_same_links(cli, corpus):
    assert cli("align", *corpus, "--threads", 1) == LINKS * 5


def test_raw_pairs_on_standard_input(cli):
    result = cli.run("align", "--method", "hmm", stdin="Yes! ||| Ja!\nYes ||| Ja\nNo! ||| Nein!\n")
    assert result.stdout == "0-0 1-1\n0-0\n0-0 1-1\n"
    assert "--pretokenized" in result.stderr


def test_json_scores_and_drawing(cli, corpus):
    pairs = "a  dog ||| ein hund\n ||| hund\n"
    first, second = map(json.loads, cli("align", *corpus[2:], "--json", stdin=pairs).splitlines())
    assert first["source"] == {"text": "a  dog", "tokens": ["a", "dog"], "spans": [[0, 1], [3, 6]]}
    assert (first["links"], len(first["confidences"])) == ([[0, 0], [1, 1]], 2)
    assert (second["links"], second["score"]) == ([], None)
    assert cli("align", *corpus[2:], "--scores", stdin=pairs) == f"{first['score']:.4f}\n-inf\n"
    assert ">kater</text>" in cli("align", *corpus, "--draw", 2)


def test_filter_and_dictionary(cli, corpus, tmp_path):
    pairs = "a dog ||| ein hund\na dog ||| der kater\n"
    cli("filter", *corpus[2:], "-o", tmp_path / "out", stdin=pairs)
    assert (tmp_path / "out").read_text() == "a dog ||| ein hund\n"
    assert "never overwritten" in cli.error("filter", *corpus, "-o", corpus[0], "-o", corpus[1])
    assert corpus[0].read_text() == SOURCE * 5
    assert "\ndog\thund\t10\t1.0000\t1.0000\n" in cli("dictionary", *corpus)


def test_evaluate(cli, tmp_path):
    (tmp_path / "gold").write_text("0-0 1?1 2-2\n")
    report = cli("links", "evaluate", "-", tmp_path / "gold", stdin="0-0 1-1\n")
    assert report == "AER 25.00  precision 100.00  recall 50.00\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--method", "hmm"], "--method is for training"),
        (["--json", "--scores"], "only one of"),
        (["--draw", "99"], "no line 99"),
        (["--threshold", "2"], "from 0 to 1"),
    ],
)
def test_bad_options(cli, corpus, flags, message):
    assert message in cli.error("align", *corpus, *flags)

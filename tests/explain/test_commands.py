import json

import pytest
from click.testing import CliRunner

import smt
from smt.cli.main import smt as command

LINE, MINE = "彼はリンゴを食べる", "He ate an apple"


def run(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_text_json_and_a_page_are_what_python_gives(folder, tmp_path):
    found, page = smt.explain_translation(smt.load(folder), LINE, instead=MINE), tmp_path / "a.html"
    arguments = "explain", folder, LINE, "--instead", MINE
    assert run(*arguments).stdout == f"{found}\n"
    assert json.loads(run(*arguments, "--json").stdout) == found.to_dict()
    assert run(*arguments, "-o", page).stdout == ""
    assert page.read_text("utf-8") == found.to_html() == run(*arguments, "-o", "-").stdout[:-1]
    assert run("info", folder, "-o", page, "--json").stdout.startswith('{"kind": "translator"')
    assert page.read_text("utf-8") == smt.model_info(folder).to_html()


def test_it_explains_what_decode_says_under_the_same_options(folder, tmp_path):
    (tmp_path / "terms.tsv").write_text("ja\ten\nリンゴ\tquince\n", "utf-8")
    (tmp_path / "in.txt").write_text(LINE, "utf-8")
    options = "--beam", 1, "--glossary", tmp_path / "terms.tsv", "--json"
    decoded = json.loads(run("decode", folder, tmp_path / "in.txt", *options).stdout)
    found = json.loads(run("explain", folder, LINE, *options).stdout)
    assert (found["text"], found["score"]) == (decoded["text"], decoded["score"])
    assert "quince" in found["text"]


def test_an_ascii_locale_changes_nothing(cli, folder):
    assert cli("explain", folder, LINE, env={"LC_ALL": "C"}) == run("explain", folder, LINE).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["MODEL", LINE, "-o", "train.en"], "must end in .html"),
        (["MODEL", LINE, "-o", "MODEL/a.html"], "inside the model"),
        (["MODEL", LINE, "-o", "MODEL/none/a.html"], "folder is missing"),
        (["MODEL", LINE, "-o", "-", "--json"], "not both"),
        (["MODEL", LINE, "--instead", ""], "must have words"),
        (["MODEL", "caf\udce9"], "encoding"),
        (["MODEL/none", LINE], "no model"),
    ],
)
def test_mistakes_get_one_line(folder, arguments, message):
    result = run("explain", *(argument.replace("MODEL", str(folder)) for argument in arguments))
    assert result.exit_code > 0
    assert message in result.stderr.splitlines()[-1]


def test_only_translators_are_explained(tmp_path):
    smt.NgramModel.train(["a b"]).save(tmp_path)
    assert "translator" in run("explain", tmp_path, "a").stderr

import json

import pytest

LINES = "".join(f"the dog saw {k} cats .\n" for k in range(120))


@pytest.fixture
def reference(tmp_path):
    (tmp_path / "test.en").write_text(LINES)
    return tmp_path / "test.en"


def test_json_from_standard_input_with_no_noise(cli, reference):
    result = cli.run("evaluate", "-", reference, "--pretokenized", "--json", stdin=LINES)
    scores = json.loads(result.stdout)
    assert (scores["bleu"], scores["chrf"], result.stderr) == (100, 100, "")
    assert "tok:none" in scores["signature"]


def test_tokenized_text_without_the_flag_gets_a_hint(cli, reference):
    assert "--pretokenized" in cli.run("evaluate", reference, reference).stderr


def test_the_report_has_a_row_for_each_metric(cli, reference):
    report = cli("evaluate", reference, reference, reference, "--ter", "--confidence")
    rows = [row.split()[:4] for row in report.splitlines()[:3]]
    assert [row[:2] for row in rows] == [["BLEU", "100.00"], ["chrF", "100.00"], ["TER", "0.00"]]
    assert all(row[2:] == ["±", "0.00"] for row in rows)
    assert "nrefs:2" in report


def test_a_comparison(cli, reference):
    arguments = ("evaluate", reference, reference, "--baseline", "-")
    worse = LINES.replace("dog", "fox")
    scores = json.loads(cli(*arguments, "--json", stdin=worse))
    assert scores["bleu"] > scores["baseline"]["bleu"]
    assert scores["p_values"]["bleu"] < 0.01
    assert "(significant)" in cli(*arguments, stdin=worse)


def test_errors_are_one_line(cli, reference):
    assert f"1 in the hypotheses but 120 in {reference}" in cli.error(
        "evaluate", "-", reference, stdin="a\n"
    )
    assert "--encoding" in cli.error("evaluate", "-", reference, stdin=b"caf\xe9\n")
    assert "only one file" in cli.error("evaluate", "-", "-")

"""Tables as people save them, and the commands."""

import json
import re

import pytest

import smt


def saved(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def decimal_commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


VARIANTS = {
    "tabs": lambda rows: saved(rows, "\t"),
    "semicolons and decimal commas": lambda rows: saved(decimal_commas(rows), ";"),
    "quoted decimal commas": lambda rows: saved(
        [f'"{c}"' for c in r] for r in decimal_commas(rows)
    ),
    "spaces after commas": lambda rows: saved(rows, ", "),
    "windows": lambda rows: "\ufeff" + saved(rows, end="\r\n"),
    "empty rows": lambda rows: "\n" + saved(rows, end="\n,,,,\n\n"),
    "title": lambda rows: "Survey, May\n\n" + saved(rows),
    "padded title": lambda rows: "Survey,,,,\n,,,,\n" + saved(rows),
    "trailing separator": lambda rows: saved(rows, end=",\n"),
    "shouted header": lambda rows: saved([[name.upper() for name in rows[0]], *rows[1:]]),
    "totals": lambda rows: saved([*rows, ["Total", "", "103.5", "4050", ""]]),
    "units": lambda rows: saved([rows[0], ["", "", "(m)", "(kg)", ""], *rows[1:]]),
    "groups above the header": lambda rows: saved([["Who", "", "Body", "", ""], *rows]),
    "a shouted label": lambda rows: saved([*rows[:-1], [*rows[-1][:4], "BASKETBALL."]]),
    "no header": lambda rows: saved(rows[1:]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_result(variant, people, write):
    clean, other = write(people), write(VARIANTS[variant](people), "other.csv")
    model = smt.Classifier(smoothing=1).fit(clean, label="sport")
    expected = model.predict_proba(clean).tolist()
    assert model.predict_proba(other).tolist() == expected
    assert smt.Classifier(smoothing=1).fit(other, label=5).predict_proba(other).tolist() == expected


def test_columns_are_found_by_name_and_the_label_is_optional(people, write):
    model = smt.Classifier(smoothing=1).fit(write(people), label="sport")
    expected = model.predict_proba(write(people)).tolist()
    for rows in ([row[3::-1] for row in people], [row[:4] for row in people[1:]]):
        assert model.predict_proba(write(rows)).tolist() == expected


def test_a_text_model_takes_plain_lines_or_its_table(documents, write):
    model = smt.Classifier(smoothing=1).fit(write(zip(*documents, strict=True)), label=2)
    plain = write("rocket, orbit, well\ngoal, referee, well\n", "plain.txt")
    table = write("rocket,sport\ngoal,\n")
    assert (
        model.predict(plain).tolist() == model.predict(table).tolist() == ["outer space", "sport"]
    )


@pytest.mark.parametrize("names", [("text", "kind"), ("kind", "text")])
@pytest.mark.parametrize(
    "lines",
    [
        ["rocket;", "", "goal;", "oven;", "orbit"],
        ["rocket; orbit;", "goal;", "oven;"],
        ["rocket,", "goal,", "oven,"],
        ["rocket || orbit", "goal || match", "oven | ? | flour"],
        ["\trocket", "\t\tgoal", "\toven\t"],
        ["kind, gentle rocket"],
    ],
    ids=str,
)
def test_documents_that_hold_separators_are_no_table(names, lines, documents, write):
    columns = dict(zip(("text", "kind"), documents, strict=True))
    model = smt.Classifier(smoothing=1).fit({name: columns[name] for name in names}, label="kind")
    path, expected = write("\n".join(lines), "plain.txt"), model.predict_proba(lines).tolist()
    assert model.predict_proba(path).tolist() == expected
    assert model.predict_proba(smt.TableFile(path, separator="")).tolist() == expected


def test_a_label_padded_with_nul_is_the_same_label(write, tmp_path):
    table = write("label,size\ncat\0,1.5\ncat,1.25\ndog,8.5\ndog,9.25\n")
    smt.Classifier(smoothing=1).fit(table, label="label").save(tmp_path / "model")
    assert smt.load(tmp_path / "model").classes_.tolist() == ["cat", "dog"]


def test_a_model_of_a_matrix_refuses_a_file(write):
    model = smt.Classifier(channel="multinomial").fit([[2, 0], [0, 2]], ["a", "b"])
    with pytest.raises(smt.InputError, match="has 2 columns, but the model takes 1"):
        model.predict(write("2,0\n0,1\n"))


def test_a_table_with_an_empty_label_column_is_one(documents, write):
    model = smt.Classifier(smoothing=1).fit(write(zip(*documents, strict=True)), label=2)
    assert model.predict(write('"rocket\norbit",\ngoal,\n')).tolist() == ["outer space", "sport"]


def test_no_plain_line_is_taken_for_a_header(documents, write):
    model = smt.Classifier(smoothing=1).fit(*documents)
    assert len(model.predict(write("message\n" + "goal\nrocket\n" * 5, "plain.txt"))) == 11


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rows"),
        ("x,y\n", "no rows below its header"),
        ("x,y\n1,a\n2,a\n", "only the label 'a'"),
        ("x,z\n1,a\n2,b\n", "no column 'y'; its columns are 'x', 'z'"),
        ("x,y\n1,a\n2,b,c\n3,b\n", "line 3: has 3 cells where the table has 2"),
        ('x,y\n1,a\n"2,b\n3,b,\n', "line 3: a quote is left open"),
        ("x;y\n1,234;a\n2,345;b\n", "line 2: '1,234' in column 'x' depends on the decimal mark"),
        ("x,y\n1e999,a\n2,b\n", "line 2: column 'x' is beyond the limit"),
        ("x,y\n" + "".join(f"{k}.5,{k % 2}\n" for k in range(20)) + "tall,1", "line 22: 'tall'"),
    ],
)
def test_bad_tables_are_named(text, message, write):
    with pytest.raises(smt.InputError, match=re.escape(message)):
        smt.Classifier().fit(write(text), label="y")


def test_the_commands(cli, people, write, tmp_path):
    table, model = write(people), tmp_path / "model"
    summary = json.loads(cli("classify", "train", table, "-o", model, "--label", "sport", "--json"))
    assert summary["labels"] == {"basketball": 30, "horse racing": 30}
    predicted = cli("classify", "predict", model, stdin=table.read_bytes()).splitlines()
    report = json.loads(cli("classify", "evaluate", model, table, "--json"))
    right = sum(label == row[-1] for label, row in zip(predicted, people[1:], strict=True))
    assert report["accuracy"] == right / 60 > 0.95
    explained = cli("classify", "predict", model, table, "--json", "--explain").splitlines()
    assert [json.loads(line)["label"] for line in explained] == predicted
    narrow = write([row[1:] for row in people], "narrow.csv")
    assert "lacks the model's columns 'note'" in cli.error("classify", "predict", model, narrow)
    narrow = write([row[2:] for row in people[1:]], "narrow.csv")
    assert "has 3 columns, but the model takes 5" in cli.error("classify", "predict", model, narrow)


def test_a_folder_for_each_label(cli, documents, write, tmp_path):
    for k, (text, label) in enumerate(zip(*documents, strict=True)):
        write(text.replace(" ", "\n", 2), f"texts/{label}/{k}.txt")
    write("\0", "texts/.DS_Store")
    cli("classify", "train", tmp_path / "texts", "-o", tmp_path / "model", "--smoothing", 1)
    write("simmer the sauce", "new/a.txt")
    found = json.loads(cli("classify", "predict", tmp_path / "model", tmp_path / "new", "--json"))
    assert (found["file"], found["label"]) == ("a.txt", "cooking")
    result = cli.run("cluster", tmp_path / "texts", "-k", 3)
    assert sorted(result.stdout.split()) == sorted("123" * 30)
    assert "NMI: 1.0000" in result.stderr
    assert "rocket" in result.stderr

"""`smt train` and `smt decode`, as a user runs them."""

import json
import shutil
import subprocess
import sys
import unicodedata

import pytest

SOURCE = [
    "ein Hund rennt .",
    "ein Mann läuft .",
    "der Hund läuft .",
    "der Mann rennt .",
    "| <s> NULL",
]
TARGET = ["a dog runs .", "a man walks .", "the dog walks .", "the man runs .", "||| </s> &amp;"]


def write(folder, source=SOURCE, target=TARGET, save=lambda text: text.encode()):
    folder.mkdir(exist_ok=True)
    for name, lines in ("train.de", source), ("train.en", target):
        (folder / name).write_bytes(save("".join(f"{line}\n" for line in lines)))
    return folder / "train.de", folder / "train.en"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def tokens(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    cli("train", *write(folder), "-o", folder / "model", "--pretokenized", "--preset", "classic")
    return folder / "model"


@pytest.fixture(scope="module")
def japanese(cli, sample, tmp_path_factory):
    model = tmp_path_factory.mktemp("japanese") / "model"
    cli("train", sample / "train.ja", sample / "train.en", "-o", model, "--preset", "classic")
    return model


def test_the_demo_sentences(cli, japanese):
    typed = "彼はリンゴを食べる\n私がリンゴを食べる\n彼はリンゴを食べる。私がリンゴを食べる。\n"
    assert cli(
        "decode", japanese, stdin=typed, env={"LC_ALL": "C", "PYTHONUTF8": "0"}
    ).splitlines() == [
        "He eats an apple",
        "I eat an apple",
        "He eats an apple. I eat an apple.",
    ]


def test_every_line_gets_one_line_and_tokens_stay_as_they_are(cli, tokens):
    typed = "\ufeffein  Mann\trennt .\r\n\n \nＸ <unk>\u2028HUND\nder Hund rennt ."
    assert cli("decode", tokens, stdin=typed) == "a man runs .\n\n\nＸ <unk> HUND\nthe dog runs .\n"
    assert sorted(cli("decode", tokens, stdin=SOURCE[-1]).split()) == sorted(TARGET[-1].split())


def test_a_very_long_line_is_decoded(cli, tokens):
    assert len(cli("decode", tokens, stdin="ein Hund rennt . " * 275).split()) == 1100


def test_json_holds_the_score_its_features_and_links(cli, tokens):
    first, empty = map(
        json.loads, cli("decode", tokens, "--json", stdin="ein Mann rennt .\n\n").splitlines()
    )
    assert first["text"] == "a man runs ."
    assert first["links"] == [[0, 0], [1, 1], [2, 2], [3, 3]]
    assert first["score"] == pytest.approx(sum(first["features"].values()))
    assert (empty["text"], empty["links"]) == ("", [])


def test_nbest_lists_are_distinct_and_ranked(cli, japanese):
    typed = "私がリンゴを食べる\n猫が好きです。犬も好きです。\n"
    rows = [
        row.split("\t") for row in cli("decode", japanese, "--nbest", 4, stdin=typed).splitlines()
    ]
    assert [row[0] for row in rows] == list("11112222")
    for listed in rows[:4], rows[4:]:
        assert len({text for _, _, text in listed}) == 4
        assert listed == sorted(listed, key=lambda row: -float(row[1]))
    as_json = cli("decode", japanese, "--nbest", 4, "--json", stdin=typed).splitlines()
    assert [t["text"] for line in as_json for t in json.loads(line)["nbest"]] == [
        r[2] for r in rows
    ]


def test_each_line_is_answered_as_it_arrives_and_a_closed_pipe_ends_quietly(cli, tokens):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*cli.prefix, "decode", "-q", tokens], bufsize=0, **pipes) as process:
        for source, target in zip(SOURCE[:2], TARGET, strict=False):
            process.stdin.write(f"{source}\n".encode())
            assert process.stdout.readline().decode() == f"{target}\n"
        process.stdout.close()
        process.stdin.write(b"ein Hund\n")
        process.stdin.close()
        assert process.stderr.read() == b""


def test_the_same_bytes_at_any_thread_count(cli, sample, japanese, tmp_path):
    files = sample / "train.ja", sample / "train.en"
    cli("train", *files, "-o", tmp_path, "--preset", "classic", "--threads", 1)
    assert contents(tmp_path) == contents(japanese)
    one, many = (cli("decode", japanese, files[0], "--json", "--threads", n) for n in (1, 5))
    assert one == many


def test_files_as_windows_and_macs_save_them_give_the_same_model(cli, tmp_path):
    def awkward(text):
        return unicodedata.normalize("NFD", text).replace("\n", "\r\n").encode("utf-8-sig")

    cli("train", *write(tmp_path / "a"), "-o", tmp_path / "clean")
    cli("train", *write(tmp_path / "b", [*SOURCE, "", ""], save=awkward), "-o", tmp_path / "messy")
    latin = write(tmp_path / "c", save=lambda text: text.encode("cp1252"))
    assert "train.de, line 2" in cli.error("train", *latin, "-o", tmp_path / "latin")
    cli("train", *latin, "-o", tmp_path / "latin", "--encoding", "cp1252")
    assert (
        contents(tmp_path / "clean") == contents(tmp_path / "messy") == contents(tmp_path / "latin")
    )


def test_unfit_pairs_are_left_out_and_counted(cli, tmp_path):
    files = write(
        tmp_path, [*SOURCE, "", "ja " * 300, "ja"], [*TARGET, "no", "yes " * 300, "yes " * 20]
    )
    report = cli.run("train", *files, "-o", tmp_path / "model", "--pretokenized").stderr
    assert "5 sentence pairs, left out 3 (1 empty, 1 too long, 1 length ratio)" in report


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (SOURCE, TARGET[:3], "train.de has 5 and"),
        ([], [], "the corpus is empty"),
        (["", "x"], ["y", ""], "the corpus is empty"),
        (SOURCE, SOURCE, "identical"),
    ],
)
def test_a_bad_corpus_is_named_and_the_old_model_is_unharmed(
    cli, tokens, tmp_path, source, target, message
):
    model = shutil.copytree(tokens, tmp_path / "model")
    assert message in cli.error("train", *write(tmp_path, source, target), "-o", model)
    assert contents(model) == contents(tokens)


def test_missing_and_misplaced_files_are_named(cli, tokens, tmp_path):
    source, target = write(tmp_path)
    new = tmp_path / "new"
    assert "nope.de: No such file" in cli.error("train", tmp_path / "nope.de", target, "-o", new)
    assert "swapped" in cli.error("train", source, target, "--dev", target, source, "-o", new)
    assert "holds other files" in cli.error("train", source, target, "-o", tmp_path)
    assert "is not a folder" in cli.error("train", source, target, "-o", source)
    assert "nope: No such file" in cli.error("decode", tokens, tmp_path / "nope")
    assert "no model at" in cli.error("decode", new)
    assert sorted(tmp_path.iterdir()) == [source, target]


def test_a_damaged_model_is_named(cli, tokens, tmp_path):
    model = shutil.copytree(tokens, tmp_path / "model")
    (arcs,) = model.glob("prior.arcs-*")
    arcs.write_bytes(arcs.read_bytes()[:-12])
    assert f"is damaged: {arcs.name} is cut short" in cli.error("decode", model, stdin="ein\n")


def test_help_imports_nothing_heavy():
    heavy = "{'numpy', 'numba', 'nltk', 'sacrebleu', 'scipy'}"
    program = f"import sys, smt.cli.main; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"

"""Each format as people save it, through each command that reads parallel text."""

import bz2
import csv
import gzip
import json
import lzma
import unicodedata

import pytest
from click.testing import CliRunner

import smt
from smt.cli.main import smt as main

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
    "odd spaces": lambda text: text.replace("The d", "The \u00a0\u3000d").encode(),
    "odd breaks": lambda text: text.replace("Der H", "Der\u2028\x85H").encode(),
    "cp1252": lambda text: text.replace("UTF-8", "windows-1252").encode("cp1252"),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
    "gz": lambda text: gzip.compress(text.encode()),
    "bz2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


def run(*arguments):
    """In this process, as there are hundreds of runs."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, (arguments, result.output)
    return result.stdout


def spreadsheets(pairs, table):
    header, noted = ("English", "German"), [(*pair, "CC-BY, #12") for pair in pairs]
    layouts = [
        [header, *pairs],
        [("Our phrases",), (), header, *pairs],
        [("Our phrases", ""), ("", ""), *pairs],
        [header, *pairs[:2], ("", ""), (), *pairs[2:], ("", "")],
        noted,
        [("id", "Target", "Source", ""), *((k, t, s, "") for k, (s, t) in enumerate(pairs))],
    ]
    for rows in layouts:
        yield "a.tsv", table(rows, "\t")
        yield "a.csv", table(rows, ",")
        yield "a.csv", table(rows, ";", quoting=csv.QUOTE_ALL)
    yield "a.csv", "sep=;\n" + table([header, *pairs], ";")
    yield "a.csv", "sep=,\n" + table(pairs)
    yield "a.csv", table([header, *((s.replace("dog ", "dog\n"), t) for s, t in pairs)])


@pytest.fixture(scope="module")
def forms(tmp_path_factory, texts, pairs, table):
    """The arguments that name each form of the same corpus. The first is the clean one."""
    sides = {
        f"a.{code}": "".join(f"{p[k]}\n" for p in pairs) for k, code in enumerate(["en", "de"])
    }

    def saved(files, how=None):
        folder = tmp_path_factory.mktemp("form")
        paths = [folder / (name + f".{how}" * (how in ("gz", "bz2", "xz"))) for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_bytes(SAVED.get(how, str.encode)(text))
        return paths + ["--encoding", how] * (how in ("cp1252", "utf-16"))

    corpora = [sides, *({name: text} for name, text in texts.items())]
    found = [saved(files, how) for files in corpora for how in (None, *SAVED)]
    found += [saved({name: text}) for name, text in spreadsheets(pairs, table)]
    found.append(saved(sides | {"a.de": sides["a.de"] + "\n \n"}))
    found.append(saved(sides | {"a.de": sides["a.de"].replace("Der ", "Der\t\r\f")}))
    return [[*form, "--source-language", "en", "--target-language", "de"] for form in found]


def words_in(*paths):
    return [unicodedata.normalize("NFC", path.read_bytes().decode()).split() for path in paths]


def trained(form, out):
    run("train", *form, "-o", out, "--preset", "classic", "--order", 2, "--threads", 1)
    return [path.read_bytes() for path in sorted(out.rglob("*.npy"))], smt.load(out).training


def filtered(form, out):
    out.mkdir()
    run("filter", *form, "--method", "model1", "--keep", 1, "-o", out / "s", "-o", out / "t")
    return words_in(out / "s", out / "t")


def divided(form, out):
    run("corpus", "split", *form, "-o", out)
    return words_in(*sorted(out.iterdir()))


@pytest.mark.parametrize(
    "result",
    [
        trained,
        filtered,
        divided,
        lambda form, _: run("corpus", "check", *form),
        lambda form, _: run("align", *form, "--method", "model1"),
        lambda form, _: run("dictionary", *form, "--method", "model1", "--min-count", 1),
    ],
    ids=["train", "filter", "split", "check", "align", "dictionary"],
)
def test_every_form_gives_the_clean_result(forms, result, tmp_path):
    clean = result(forms[0], tmp_path / "clean")
    assert clean
    for k, form in enumerate(forms):
        assert result(form, tmp_path / str(k)) == clean, form


def test_every_form_as_a_dev_set_and_for_tuning(forms, tmp_path):
    def tuned(form):
        run("tune", tmp_path / "model", *form, "-o", tmp_path / "tuned", "--threads", 1)
        return smt.load(tmp_path / "tuned").model.weights

    trained(forms[0], tmp_path / "model")
    clean = tuned(forms[0])
    for form in forms:
        assert tuned(form) == clean, form
        files = [part for part in form if not isinstance(part, str)]
        assert "6 of 6 dev lines" in run("corpus", "check", "--dev", *files, "-q", *form), form


COMMANDS = [
    ["train", "-o", "out"],
    ["align"],
    ["filter", "-o", "out"],
    ["dictionary"],
    ["corpus", "check"],
    ["corpus", "split", "-o", "out"],
]


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_faulty_sides_are_refused_with_the_cause(command, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.en", "a\nb\nc\n")
    for content, message in [
        (b"x\ny\n", "a.en has 3 and a.de has 2"),
        (b"x\ry\rz\r", "CR alone"),
        (b"x\n\xe4\nz\n", "a.de, line 2: not utf-8 text; give its encoding with --encoding"),
    ]:
        write("a.de", content)
        result = CliRunner().invoke(main, [*command, "a.en", "a.de"])
        assert result.exit_code == 1
        assert message in result.stderr
        assert not (tmp_path / "out").exists()


def test_the_account_is_the_same_with_and_without_training(cli, write, tmp_path):
    rows = ["a dog\tein Hund", "a cat\teine Katze", "lost\t", "a\t" + "b " * 10, "a " * 251 + "\tb"]
    corpus = write("a.tsv", "\n".join(rows)), "--pretokenized"
    dev = "--dev", write("dev.tsv", "a dog\tein Hund\na bird\tein Vogel\n")
    account = cli("corpus", "check", *corpus, *dev, env={"LC_ALL": "C"}).splitlines()[:2]
    assert account == [
        "2 sentence pairs, left out 3 (1 empty, 1 too long, 1 length ratio)",
        "1 of 2 dev lines also occur in training, which flatters the dev score",
    ]
    training = cli.run("train", *corpus, *dev, "--preset", "classic", "-o", tmp_path / "model")
    assert set(account) <= set(training.stderr.splitlines())
    assert json.loads(run("corpus", "check", *corpus, *dev, "--json"))["dev_in_training"] == 1


def test_a_row_with_an_empty_side_is_an_empty_line_of_links(write):
    path = write("a.tsv", "dog\tHund\ncat\n\tKatze\ndog\tHund\n")
    assert run("align", path, "--method", "model1") == "0-0\n\n\n0-0\n"


def test_swapped_and_identical_files_are_named(cli, forms):
    source, target = forms[0][:2]
    assert "swapped" in cli.error("corpus", "check", source, target, "--dev", target, source)
    assert "identical" in cli.error("corpus", "check", source, source)


def test_training_on_pairs_in_memory(pairs):
    one = smt.train(pairs, dev=pairs[:2], preset="classic")
    sides = [list(side) for side in zip(*pairs, strict=True)]
    other = smt.train(*sides, dev=(sides[0][:2], sides[1][:2]), preset="classic")
    assert one.training == other.training
    assert one.training["dev_in_training"] == 2


def test_splits_are_seeded_lose_nothing_and_share_nothing(cli, write, tmp_path):
    rows = [(f"{'sS'[k % 2]} {k // 2}", f"t {k % 150}") for k in range(200)]
    path = write("a.csv", "en,de\n" + "".join(f"{s},{t}\n" for s, t in rows))

    def parts(name, seed):
        run("corpus", "split", path, "-o", tmp_path / name, "--seed", seed, "--dev-size", 0.2)
        files = (
            [tmp_path / name / f"{p}.{c}" for c in ("en", "de")] for p in ("train", "dev", "test")
        )
        return [smt.read_pairs(*sides) for sides in files]

    sets = parts("one", 1)
    assert list(map(len, sets)) == [140, 40, 20]
    assert sorted(pair for part in sets for pair in part) == sorted(rows)
    sentences = [{side.lower() for pair in part for side in pair} for part in sets]
    assert len(set.union(*sentences)) == sum(map(len, sentences))
    assert sets == parts("again", 1) != parts("other", 2)
    assert "never overwritten" in cli.error("corpus", "split", path, "-o", tmp_path / "one")

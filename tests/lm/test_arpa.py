import gzip
import html
import math
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import InputError, ModelError, NgramModel
from smt.lm.smoothing import SMOOTHINGS

SMALL = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-0.7\t</s>
-0.4\ta\t-2.5e-1
-0.6\tb

\\2-grams:
-0.2\t<s> a
-0.1\ta b

\\end\\
"""

logs = st.floats(-9, 0).map(lambda value: round(value, 5))
ngrams = st.lists(st.sampled_from("abc"), min_size=2, max_size=4).map(tuple)


def read(text, **options):
    return NgramModel.from_arpa(text.split("\n"), **options)


@given(
    st.dictionaries(ngrams, st.tuples(logs, logs), max_size=20),
    st.lists(st.sampled_from("abc"), max_size=12),
)
def test_missing_contexts_and_suffixes_back_off(listed, sentence):
    table = {(word,): (-1, -0.5) for word in ["<s>", "</s>", *"abc"]} | listed
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in table)}" for n in range(1, 5))]
    for n in range(1, 5):
        lines.append(f"\\{n}-grams:")
        lines += [f"{p} {' '.join(g)} {b * (n < 4)}" for g, (p, b) in table.items() if len(g) == n]

    def slow(ngram):
        return (
            table[ngram][0]
            if ngram in table
            else table.get(ngram[:-1], (0, 0))[1] + slow(ngram[1:])
        )

    marked = ("<s>", *sentence, "</s>")
    expected = sum(slow(marked[max(0, k - 3) : k + 1]) for k in range(1, len(marked)))
    assert NgramModel.from_arpa([*lines, "\\end\\"]).score(sentence) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("smoothing", SMOOTHINGS)
@pytest.mark.parametrize(
    ("suffix", "settings"),
    [("", {"order": 1}), (".gz", {"prune": [0, 1]}), (".xz", {"order": 2, "ends": False})],
)
def test_round_trip(unseen, smoothing, suffix, settings, tmp_path):
    model = NgramModel.train(unseen[:70], smoothing=smoothing, **settings)
    model.to_arpa(path := tmp_path / f"model.arpa{suffix}")
    back = NgramModel.load(path)
    assert back.score_all(unseen) == pytest.approx(model.score_all(unseen), abs=1e-4)
    assert (back.order, back.ends) == (model.order, model.ends)


def test_words_that_look_like_marks_stay_words(tmp_path):
    lines = ["<s> a </s> <unk> \\<s>", "<UNK> <s> \\end\\ a&b |||", "\\"]
    model = NgramModel.train(lines)
    model.to_arpa(tmp_path / "m.arpa", lambda word: word.replace("&", "&amp;"))
    assert "a&amp;b" in (tmp_path / "m.arpa").read_text()
    back = NgramModel.from_arpa(tmp_path / "m.arpa", html.unescape)
    assert back.vocabulary.words == model.vocabulary.words
    assert back.score_all([*lines, "z"]) == pytest.approx(model.score_all([*lines, "z"]))


def test_a_rewritten_word_takes_the_place_of_an_old_one():
    model = read(SMALL, rewrite=lambda word: "a")
    assert model.score("a", start=False, end=False) == pytest.approx(-0.6)


def test_spaces(tmp_path):
    NgramModel.train(["a b"], characters=True).to_arpa(path := tmp_path / "m.arpa")
    with pytest.raises(InputError, match="New York"):
        NgramModel.train([["New York"]]).to_arpa(path)
    assert "<space>" in NgramModel.load(path)


def test_marks_that_are_left_out():
    assert read(SMALL).score("a z", end=False) == pytest.approx(-0.2 - 0.25 - 100)
    chain = read(SMALL.replace("-0.7\t</s>\n", "").replace("1=4", "1=3"))
    assert chain.score("a") == pytest.approx(-0.2)


def test_the_unknown_word_in_capitals():
    alone = SMALL.replace("-0.6\tb", "-0.6\tb\n-3\t<UNK>").replace("1=4", "1=5")
    both = read(alone.replace("<UNK>", "<UNK>\n-2\t<unk>").replace("1=5", "1=6"))
    assert read(alone).score("z", start=False, end=False) == pytest.approx(-3)
    assert both.score_all(["z", "<UNK>"], start=False, end=False) == pytest.approx([-2, -3])


def test_files_as_people_save_them(tmp_path):
    text = "\ufeffA comment\n\n" + SMALL.replace("\t", "  ").replace("-0.6", "-Inf").rstrip()
    (tmp_path / "m").write_bytes(text.replace("\n", " \r\n").encode())
    assert NgramModel.load(tmp_path / "m").score_all(["a b", "b"]) == pytest.approx([-1, -math.inf])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ngram 2=2", "ngram 3=2", "line 3: expected ngram 2"),
        ("2=2", "2=3", "line 15: the header promises 3"),
        ("-0.6", "0.6", "line 9: expected a log probability"),
        ("-0.6", "nan", "line 9: expected a log probability"),
        ("-0.6", "-0,6", "line 9: expected a log probability"),
        ("a b", "a", "line 13: expected a 2-gram"),
        ("a b", "a b a", "line 13: expected a 2-gram and then"),
        ("a b", "a b -1", "line 13: .* highest order"),
        ("a b", "a z", "line 13: a word here"),
        ("a b", "<s> a", "line 13: .* already"),
        ("</s>", "b", "line 9: .* already"),
        ("2=2", "2=1", "line 15: the header promises 1 2-grams, but there are 2"),
        ("2=2", "2=99999999999", "line 3: .* limited to"),
        ("\\2-grams:", "\\3-grams:", "line 11: expected .2-grams"),
        ("\\end\\", "\\end\\\nmore", "line 16: expected nothing"),
        ("\\data\\", "", "not an ARPA file"),
    ],
)
def test_a_fault_is_given_with_its_line(old, new, message, tmp_path):
    (tmp_path / "m").write_text(text := SMALL.replace(old, new))
    for source in (text.split("\n"), tmp_path / "m"):
        with pytest.raises(InputError, match=message):
            NgramModel.from_arpa(source)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_blocks_may_end_anywhere(ending, monkeypatch, tmp_path):
    (tmp_path / "good").write_text(SMALL.rstrip(), newline=ending)
    (tmp_path / "bad").write_text(SMALL.replace("-0.1\ta b", "\n-0.1\t<s> a"), newline=ending)
    for size in range(1, 30):
        monkeypatch.setattr("smt.text.lines._BLOCK_BYTES", size)
        assert NgramModel.load(tmp_path / "good").arcs.tobytes() == read(SMALL).arcs.tobytes()
        with pytest.raises(InputError, match=r"line 14: .* already"):
            NgramModel.load(tmp_path / "bad")


def test_another_encoding_is_asked_for_and_read(tmp_path):
    (tmp_path / "m").write_text(SMALL.replace("b", "é"), encoding="cp1252")
    with pytest.raises(InputError, match=r"line 9: not utf-8 .* --encoding"):
        NgramModel.load(tmp_path / "m")
    assert "é" in NgramModel.load(tmp_path / "m", encoding="cp1252")


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "m").write_text(SMALL.replace("a b", "a " * 4_000_000))
    with pytest.raises(InputError, match="line 13: longer than the limit"):
        NgramModel.load(tmp_path / "m")


def test_a_file_cut_short_anywhere(tmp_path):
    cuts = [SMALL[:size].encode() for size in range(len(SMALL) - 1)]
    for cut in [*cuts, gzip.compress(SMALL.encode())[:-20]]:
        (tmp_path / "m").write_bytes(cut)
        with pytest.raises(InputError, match=r"line \d+"):
            NgramModel.load(tmp_path / "m")


def test_a_kenlm_binary_is_named(tmp_path):
    (tmp_path / "m").write_bytes(b"mmap lm \0\xff")
    with pytest.raises(ModelError, match="KenLM binary"):
        NgramModel.load(tmp_path / "m")


def run_peer(*command, lines):
    if not shutil.which(command[0]):
        pytest.skip(f"KenLM's {command[0]} is not on PATH")
    text = "".join(f"{line}\n" for line in lines).encode()
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout.decode()


def assert_kenlm_agrees(path, model, lines):
    output = run_peer("query", path, lines=lines).splitlines()
    theirs = [float(row.rpartition("Total: ")[2].split()[0]) for row in output[: len(lines)]]
    assert model.score_all(lines) == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize(
    "settings", [{"order": 1}, {"order": 5}, {"prune": [0, 1]}, {"ends": False}]
)
def test_kenlm_reads_our_files(sample, unseen, settings, tmp_path):
    model = NgramModel.train(sample / "train.en", **settings)
    model.to_arpa(tmp_path / "m.arpa")
    assert_kenlm_agrees(tmp_path / "m.arpa", model, unseen)


@pytest.mark.parametrize("prune", [[0], [0, 1, 2]])
def test_lmplz_estimates_the_same_model(sample, unseen, prune):
    lines = (sample / "train.en").read_text(encoding="utf-8").splitlines()
    theirs = read(run_peer("lmplz", "-o3", "-S50M", "--prune", *map(str, prune), lines=lines))
    ours = NgramModel.train(lines, prune=prune)
    assert ours.score_all(unseen) == pytest.approx(theirs.score_all(unseen), rel=1e-4)


@pytest.mark.parametrize("name", ["test", "test_nounk", "toy0", "toy1"])
def test_we_read_kenlms_files(data, name):
    model = NgramModel.load(path := data / "formats" / "arpa" / f"{name}.arpa")
    luck, words = np.random.default_rng(0), [*model.vocabulary.words[3:], "xyzzy"]
    lines = [" ".join(luck.choice(words, 8)) for _ in range(500)]
    lines += [row.split("\t")[1] for row in path.read_text().splitlines() if "\t" in row]
    assert_kenlm_agrees(path, model, [line for line in lines if "s>" not in line])

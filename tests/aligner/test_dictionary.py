import pytest

from smt import Aligner, InputError
from smt.aligner.dictionary import Entry, as_tsv, read_dictionary


def test_the_dictionary_is_the_true_one_without_punctuation(toy, words):
    sides = [[f"{line} ." for line in side] for side in toy]
    text = Aligner.train_and_align(*sides, pretokenized=True)[1]
    entries = text.dictionary()
    assert sorted(entry[:2] for entry in entries) == sorted(words.items())
    linked = [words for pair in text for words in pair.word_pairs()]
    for entry in entries:
        assert entry.links == linked.count(entry[:2])
        assert entry.forward == entry.links / " ".join(toy[0]).split().count(entry.source)
    assert text.dictionary(min_count=1000) == []


def test_words_stay_text_and_read_back(tmp_path):
    pairs = [("=cmd()", "-ing"), ("@a", "+b"), ('"q', "'=x"), ("'s", "a,b")]
    tsv = as_tsv(Entry(*pair, 2, 1.0, 0.5) for pair in pairs)
    assert tsv.splitlines()[1:3] == [
        "'=cmd()\t'-ing\t2\t1.0000\t0.5000",
        "'@a\t'+b\t2\t1.0000\t0.5000",
    ]
    (tmp_path / "d.tsv").write_text(tsv)
    assert read_dictionary(tmp_path / "d.tsv") == pairs


@pytest.mark.parametrize(
    "content",
    [
        "dog\thund\ncat\tkatze\n",
        "\ufeffSource,Target\r\ndog,hund\r\n,\r\ncat,katze",
        "My words;\n\ndog; hund\ncat;katze\n",
        "dog hund\ncat  katze\n",
        "id,target,source\n1,hund,dog\n2,katze,cat\n",
        "dog ||| hund\ncat ||| katze\n",
        "dog\thund\tnoun\ncat\tkatze\tnoun\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content.encode())
    assert read_dictionary(tmp_path / "words.txt") == [("dog", "hund"), ("cat", "katze")]


def test_bad_dictionaries(toy, words, tmp_path):
    with pytest.raises(InputError, match="swap its columns"):
        Aligner.train(*toy[::-1], dictionary=words, pretokenized=True)
    (tmp_path / "words.txt").write_text("dog hund\nice cream eis\n")
    with pytest.raises(InputError, match="line 2"):
        read_dictionary(tmp_path / "words.txt")
    with pytest.raises(InputError, match="pairs of strings"):
        read_dictionary(["ab", "cd"])


@pytest.mark.parametrize("method", ["joint", "model1"])
@pytest.mark.parametrize("meanings", [("ziege", "lamm"), ("lamm", "ziege")])
def test_a_dictionary_settles_what_the_corpus_cannot(toy, method, meanings):
    entries = list(zip(("ox", "yak"), meanings, strict=True))
    source, target = [*toy[0], "dog cat ox yak"], [*toy[1], "katze hund ziege lamm"]
    _, text = Aligner.train_and_align(
        source, target, method=method, dictionary=entries, pretokenized=True
    )
    assert len(text) == len(source)
    assert set() < set(text[-1].word_pairs()[2:]) <= set(entries)

from pathlib import Path

import pytest

from smt.base.errors import InputError
from smt.text.languages import language_of, normalize_language, unspaced_language


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("train.de", "de"),
        ("data.fr/train.ja.xz", "ja"),
        ("corpus.en-US.txt", "en"),
        ("corpus.zh_Hant.txt.gz", "zh"),
        ("europarl-v7.de-en.EN", "en"),
        ("train.jpn", "ja"),
        ("train.de.tok.gz", "de"),
        ("fr.txt", "fr"),
    ],
)
def test_a_file_name_gives_its_language(name, language):
    assert language_of(name) == language_of(Path(name)) == language


@pytest.mark.parametrize(
    "name",
    "a.txt a.src a.tgt a.trg a.tsv a.ref a.hyp a.out a.in a.gz a.en-de a.de-en my.txt - .".split(),  # noqa: SIM905
)
def test_other_extensions_are_no_language(name):
    assert language_of(name) is None


def test_a_list_has_no_name():
    assert language_of(["train.de"]) is None


@pytest.mark.parametrize("flag", ["ja", "JA", "ja-JP", "ja_JP", "jpn", "jp"])
def test_flags_are_normalized(flag):
    assert normalize_language(flag) == "ja"


@pytest.mark.parametrize("flag", ["", "xx", "Japanese", "und", "de-en", "../en"])
def test_a_bad_flag_is_refused(flag):
    with pytest.raises(InputError, match="not a language code"):
        normalize_language(flag)


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("彼はiPhoneを買った。", "ja"),
        ("他吃苹果。", "zh"),
        ("เขากินแอปเปิ้ล", "th"),
        ("He wrote the word すし on the board.", None),
        ("그는 사과를 먹는다", None),
        ("", None),
    ],
)
def test_unspaced_scripts_give_the_language_away(line, language):
    assert unspaced_language([line]) == language

"""The manual's examples of channels, and kana-to-kanji on real text."""

import re
from pathlib import Path

import pytest

from smt import NgramModel, NoisyChannel, TableChannel
from smt.tag.tagged import read_tagged

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.compile(r"```python\n(.*?)```\n```text\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", ["channels.md", "spelling.md", "tagging.md"])
def test_the_manual_prints_what_it_says(page, capsys):
    text = (DOCS / page).read_text(encoding="utf-8")
    examples = EXAMPLE.findall(text)
    assert len(examples) == text.count("```python") > 0
    for code, output in examples:
        exec(code, {})
        assert capsys.readouterr().out == output


def test_a_counted_table_holds_relative_frequencies():
    channel = TableChannel.train([("日", "ひ"), ("日", "ひ"), ("日", "に ち"), ("火", "ひ")])
    guesses = NoisyChannel(lambda words: 1.0, channel).nbest("ひ", 5)
    assert {g.text: g.probability for g in guesses} == pytest.approx({"火": 1, "日": 2 / 3})


def test_kana_become_kanji_better_with_a_bigram_prior(data):
    from nltk import edit_distance

    sentences = read_tagged(data / "kana-kanji/wiki-ja-train.word_pron")
    channel = TableChannel.train((word, list(kana)) for pairs in sentences for word, kana in pairs)
    typed, answers = (
        (data / f"kana-kanji/wiki-ja-test.{side}").read_text("utf-8").replace(" ", "").splitlines()
        for side in ("pron", "word")
    )

    def errors(order):
        prior = NgramModel.train([[word for word, _ in pairs] for pairs in sentences], order)
        lists = NoisyChannel(prior, channel).decode_all(map(list, typed))
        return sum(
            map(edit_distance, ("".join(best.words) for (best,) in lists), answers, strict=True)
        )

    assert errors(2) < errors(1)

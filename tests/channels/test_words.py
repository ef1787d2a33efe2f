import math

import pytest

import smt
from smt.align.links import Links
from smt.channels.cepts import FROM_NULL, find_cepts
from smt.channels.words import word_channel
from smt.options import BACKWARD, FORWARD, MONOTONE, SWAP
from smt.text.corpus import Corpus

PAIRS = [
    ("彼 は リンゴ を 食べ た", "he ate an apple", [(0, 0), (2, 3), (4, 1), (5, 1)]),
    ("私 は 卵 を 食べ た", "i ate an egg", [(0, 0), (2, 3), (4, 1), (5, 1)]),
    ("私 は パン を 買う", "i buy bread", [(0, 0), (2, 2), (4, 1)]),
]


def aligned(pairs):
    observed, hidden, links = zip(*pairs, strict=True)
    return Corpus.of(observed), Corpus.of(hidden), Links.of(links)


def test_cepts_follow_the_hidden_words_with_null_words_after_their_neighbours():
    observed, hidden, links = aligned(PAIRS[:1])
    cepts = find_cepts(observed.sentences, hidden.sentences, links)
    assert cepts.starts.tolist() == [0, 1, 4, 2, 3]
    assert cepts.owners.tolist() == [0, FROM_NULL, 1, 3, FROM_NULL]
    assert cepts.jumps.tolist() == [0, 0, 2, -4, 0]
    assert cepts.turns.tolist() == [MONOTONE, MONOTONE, FORWARD, BACKWARD, MONOTONE]


def test_a_hidden_word_keeps_one_run_and_sentences_do_not_mix():
    observed, hidden, links = aligned(
        [("a b c d", "x y", [(0, 0), (1, 1), (2, 0), (3, 0)]), ("e f", "z", [(1, 0)])]
    )
    cepts = find_cepts(observed.sentences, hidden.sentences, links)
    assert list(zip(cepts.starts, cepts.ends, cepts.owners, strict=True)) == [
        (0, 1, FROM_NULL),
        (2, 4, 0),
        (1, 2, 1),
        (4, 5, FROM_NULL),
        (5, 6, 2),
    ]
    assert cepts.turns.tolist() == [MONOTONE, FORWARD, SWAP, MONOTONE, MONOTONE]


def test_particles_come_from_null_and_articles_from_nowhere():
    observed, hidden, links = aligned(PAIRS * 5)
    model = smt.NoisyChannel(smt.NgramModel.train(hidden), word_channel(observed, hidden, links))
    best = model.decode("私 は リンゴ を 食べ た")
    assert best.text == "i ate an apple"
    assert best.links == ((0, 0), (2, 3), (4, 1), (5, 1))
    # Each is (count - discount) / total: 私, は, 食べ, た, リンゴ, を.
    words = [9.3 / 10, 14.3 / 30, 9.3 / 20, 9.3 / 20, 4.3 / 5, 14.3 / 30]
    assert best.features["translation"] == pytest.approx(math.log(math.prod(words)))
    assert best.score == pytest.approx(sum(best.features.values()))

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from smt.lm import clustering
from smt.lm.classes import ClassPrior
from smt.text.corpus import Corpus

KINDS = [["the", "a", "my"], ["red", "old", "wet", "big"], ["dog", "cat", "hat", "cup", "pen"]]


def likelihood(text, classes):
    pairs = [(classes[a], classes[b]) for a, b in pairwise(text) if a != b]
    joint, sizes = Counter(pairs), Counter(c for pair in pairs for c in pair)
    return sum(n * math.log(n) for n in joint.values()) - sum(
        n * math.log(n) for n in sizes.values()
    )


@pytest.mark.parametrize("seed", range(10))
def test_exchange_does_as_well_as_counting_everything_again_for_each_move(seed):
    rng = random.Random(seed)
    text = [rng.randrange(3) * 4 + rng.randrange(4) for _ in range(20)]
    while len(text) < 2000:
        text.append((text[-1] // 4 + rng.choice([1, 1, 1, 2])) % 3 * 4 + rng.randrange(4))
    slow = [word % 5 for word in range(12)]
    for word in [*range(12)] * 3:
        slow[word] = max(
            range(5), key=lambda c: likelihood(text, [*slow[:word], c, *slow[word + 1 :]])
        )
    found = clustering.cluster_words(np.array(text, np.int32), 12, 5).tolist()
    assert likelihood(text, found) == pytest.approx(likelihood(text, slow), rel=1e-3)


@pytest.fixture(scope="module")
def prior():
    rng = random.Random(0)
    lines = [[rng.choice(kind) for kind in KINDS] for _ in range(500)]
    corpus = Corpus.of([*lines, ["the", "red", "yak"], ["a", "old", "emu"]])
    return ClassPrior.train(corpus, np.arange(len(corpus) - 1), 5)


def test_words_of_a_kind_share_a_class(prior):
    classes = [set(prior.classes[prior.vocabulary.ids(kind)].tolist()) for kind in KINDS]
    assert list(map(len, classes)) == [1, 1, 1]
    assert len(set.union(*classes)) == 3


@pytest.mark.parametrize("word", ["emu", "zebu"])
def test_a_word_left_out_or_new_takes_the_class_of_rare_words(prior, word):
    assert prior.log_probabilities(["my", "wet", word]) == prior.log_probabilities(
        ["a", "big", "yak"]
    )
    assert sum(prior.log_probabilities(["wet", "my", word])) < -5

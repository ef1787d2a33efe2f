from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smt import InputError, NgramModel, mix, mixture_weights
from smt.lm.smoothing import SMOOTHINGS


def recipes(words):
    text = st.lists(
        st.lists(st.sampled_from(words), min_size=1, max_size=6), min_size=1, max_size=9
    )
    return st.tuples(text, st.integers(1, 4), st.sampled_from(SMOOTHINGS))


@given(recipes("abc"), recipes("bcd"), st.booleans(), st.sampled_from([None, 1]))
def test_every_context_sums_to_one(one, other, ends, size):
    models = [
        NgramModel.train(*one, ends=ends),
        NgramModel.train(*other, ends=ends, vocabulary_size=size),
    ]
    mixture = mix(models, weights=[1, 3])
    words = [*mixture.vocabulary.words[3:], "z", *([None] if ends else [])]
    for context in [context for n in range(4) for context in product("abdz", repeat=n)]:
        probabilities = [mixture.probability(word, context) for word in words]
        assert sum(probabilities) == pytest.approx(1, abs=1e-5)
        assert min(probabilities) > 0 or "maximum-likelihood" in (one[2], other[2])
    assert mixture.ends == ends


def test_listed_ngrams_are_exact(unseen):
    models = [NgramModel.train(unseen[:50], 3), NgramModel.train(unseen[50:], 2)]
    mixture = mix(models, weights=[0.3, 0.7])
    for line in unseen[:50]:
        one, other = (
            [0 if t.unknown else 10**t.score for t in m.token_scores(line)] for m in models
        )
        found = [10**token.score for token in mixture.token_scores(line)]
        assert found == pytest.approx(0.3 * np.array(one) + 0.7 * np.array(other), rel=1e-5)


def test_em_finds_the_true_proportions():
    models = [NgramModel.train([word], 1, "maximum-likelihood", ends=False) for word in "ab"]
    assert mixture_weights(models, ["a a a b z"]) == pytest.approx([0.75, 0.25])


def test_a_fitted_mixture_beats_its_parts_and_exports(sample, unseen, tmp_path):
    lines = (sample / "train.en").read_text(encoding="utf-8").splitlines()
    models = [NgramModel.train(lines[0::2]), NgramModel.train(lines[1::2])]
    mixture = mix(models, sample / "dev.en")
    assert all(
        mixture.perplexity(unseen).perplexity < m.perplexity(unseen).perplexity for m in models
    )
    mixture.to_arpa(tmp_path / "m.arpa")
    assert NgramModel.load(tmp_path / "m.arpa").score_all(unseen) == pytest.approx(
        mixture.score_all(unseen)
    )


@pytest.mark.parametrize("settings", [{}, {"weights": [1]}, {"weights": [1, -1]}, {"held_out": []}])
def test_bad_settings(english, settings):
    with pytest.raises(InputError):
        mix([english, english], **settings)

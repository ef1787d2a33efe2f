"""The textbook's cases, on the public API."""

import math

import numpy as np
import pytest

import smt

DAYS = [[10, 2, 3, 0, 0], [0, 2, 0, 4, 0], [5, 0, 2, 0, 0], [2, 0, 1, 2, 1]]


def joint(model, observed):
    return {guess.text: guess.probability for guess in model.nbest(observed, 5)}


@pytest.mark.parametrize("prior", [dict, smt.TablePrior])
def test_document_classification(prior):
    shared = {"主演": 0.1, "ラスト": 0.2, "フレンズ": 0.2}
    table = {"A": shared | {"カンタービレ": 0.1}, "B": shared | {"カンタービレ": 0.8}}
    model = smt.NoisyChannel(prior({"A": 0.6, "B": 0.4}), smt.BagChannel(table))
    three, four = "主演 ラスト フレンズ", "主演 ラスト フレンズ カンタービレ"
    assert joint(model, three) == pytest.approx({"A": 0.0024, "B": 0.0016})
    assert joint(model, four) == pytest.approx({"A": 0.00024, "B": 0.00128})
    assert [model.decode(three).text, model.decode(four).text] == ["A", "B"]


def test_the_mushroom_is_poisonous():
    table = {
        "poisonous": {"yellow": 2 / 3, "round": 1 / 3, "short": 2 / 3, "ground": 2 / 3},
        "edible": {"yellow": 1 / 3, "round": 2 / 3, "short": 1 / 3, "ground": 1 / 3},
    }
    model = smt.NoisyChannel({"poisonous": 3 / 8, "edible": 5 / 8}, smt.BagChannel(table))
    mushroom = ["yellow", "round", "short", "ground"]
    assert joint(model, mushroom) == pytest.approx({"poisonous": 1 / 27, "edible": 5 / 324})
    assert model.decode(mushroom).text == "poisonous"
    assert model.score_labels([mushroom]).posteriors[0] == pytest.approx([12 / 17, 5 / 17])


def test_a_zero_prior_rules_a_label_out():
    channel = smt.BagChannel({"no way": {"x": 1}, "yes": {"x": 0.1}})
    model = smt.NoisyChannel({"no way": 0, "yes": 1}, channel, weights={"prior": 0})
    assert joint(model, "x") == pytest.approx({"yes": 0.1})
    assert model.score_labels(["x"]).posteriors.tolist() == [[0, 1]]


def test_bernoulli_estimates():
    assert smt.estimate_bernoulli(3, 10) == pytest.approx(3 / 10)
    assert smt.estimate_bernoulli(3, 10, 4, 6) == pytest.approx((3 + 3) / (10 + 8))
    assert smt.estimate_bernoulli(3, 10, 2, 1) == pytest.approx(4 / 11)


def test_multinomial_estimates():
    assert smt.estimate([5, 3, 0]) == pytest.approx([5 / 8, 3 / 8, 0])
    assert smt.estimate([5, 3, 0], [2, 3, 4]) == pytest.approx([6 / 14, 5 / 14, 3 / 14])


def test_add_k_smoothing_is_map():
    model = smt.Classifier(smoothing=0.5).fit(["x x x y", "z"], ["a", "b"])
    likelihoods = np.exp(model.scores(["x", "y", "z"]).likelihoods[:, 0])
    assert likelihoods == pytest.approx(smt.estimate([3, 1, 0], 1.5))
    assert likelihoods == pytest.approx(np.array([3.5, 1.5, 0.5]) / 5.5)


def test_tfidf():
    weights = smt.tfidf(DAYS).toarray()
    assert weights[0, 0] == pytest.approx(4.150, abs=5e-4)
    assert [weights[1, 0], weights[0, 1], weights[3, 4]] == [0, 2, 2]
    countries = ["usa ", "uk ", "japan ", "china ", "italy "]
    diaries = ["".join(c * n for c, n in zip(countries, row, strict=True)) for row in DAYS]
    assert smt.TextFeatures(weighting="tfidf").fit_transform(diaries).toarray() == pytest.approx(
        weights
    )


def test_one_table_as_flags_and_as_counts():
    def likelihood(channel):
        model = smt.Classifier(channel=channel, smoothing=1).fit(DAYS, list("pqpq"))
        return math.exp(model.scores([[2, 0, 1, 0, 0]]).likelihoods[0, 0])

    assert likelihood("bernoulli") == pytest.approx(3 / 4 * 2 / 4 * 3 / 4 * 3 / 4 * 3 / 4)
    assert likelihood("multinomial") == pytest.approx((16 / 27) ** 2 * 6 / 27)


def test_a_row_may_mix_gaussian_and_categorical_columns():
    rows = {"height": [150, 160, 180, 190], "job": ["jockey", "jockey", "guard", "jockey"]}
    model = smt.Classifier(smoothing=0).fit(rows, list("sstt"))
    peak = 1 / math.sqrt(2 * math.pi * 25)
    found = model.scores([{"height": 185, "job": "guard"}, {"height": None, "job": "jockey"}])
    assert np.exp(found.likelihoods) == pytest.approx(np.array([[0, peak / 2], [1, 0.5]]))

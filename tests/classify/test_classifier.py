import json
import math

import numpy as np
import pytest

import smt
from smt.text.lines import read_lines

MODELS = [
    {},
    {"channel": "bernoulli"},
    {"channel": "complement", "weighting": "tfidf"},
    {"channel": "ngram"},
    {"discriminative": True},
    {"smoothing": 0.1, "features": "chars:2-3", "priors": "uniform"},
]


@pytest.mark.parametrize("settings", MODELS, ids=str)
def test_a_mixed_table_is_learnt_saved_and_explained(settings, people, write, tmp_path):
    table = write(people)
    model = smt.Classifier(**settings).fit(table, label="sport")
    assert " ".join(model.summary()["columns"].values()) == "text category number number label"
    assert model.score(table) > 0.95
    model.save(tmp_path / "model")
    assert (smt.load(tmp_path / "model").predict_proba(table) == model.predict_proba(table)).all()
    for why in model.explain(table, most=1000)[:5]:
        odds = math.log(why.prior[why.label] / why.prior[why.runner_up])
        odds += sum(evidence.log_odds for evidence in why.evidence)
        assert odds == pytest.approx(
            math.log(why.posterior[why.label] / why.posterior[why.runner_up])
        )


@pytest.mark.parametrize("settings", MODELS[:4], ids=str)
def test_missing_cells_and_unseen_categories_leave_the_prior(settings, people, write):
    model = smt.Classifier(**settings).fit(write(people[:-9:] + people[-8::2]), label="sport")
    rows = write([people[0][:4], ["", "judge", "NA", "-"], people[1][:4]], "new.csv")
    assert model.predict_proba(rows)[0] == pytest.approx(list(model.model.prior.values()))


@pytest.fixture(scope="module")
def noise():
    """More columns than rows, none of which tells anything about the label."""
    rng = np.random.default_rng(0)
    kinds = (lambda: rng.normal(size=100), lambda: rng.choice(["a", "b", "c"], 100).tolist())
    columns = {f"c{k}": kinds[k % 2]() for k in range(210)}
    return columns | {"note": ["one more text"] * 100}, rng.choice(["x", "y"], 100)


@pytest.mark.parametrize("how", [{"smoothing": 1}, {"discriminative": True, "penalty": 1}], ids=str)
def test_a_wide_model_is_saved_in_few_files(how, noise, tmp_path):
    model = smt.Classifier(**how).fit(*noise)
    model.save(tmp_path)
    assert len(list(tmp_path.iterdir())) < 20
    loaded = smt.load(tmp_path, verify=True)
    assert loaded.summary() == model.summary()
    assert (loaded.predict_proba(noise[0]) == model.predict_proba(noise[0])).all()


def test_many_weights_do_not_flatter_the_accuracy(noise):
    columns, labels = dict(list(noise[0].items())[:150]), noise[1]
    assert smt.Classifier().fit(columns, labels).summary()["cross_validated_accuracy"] < 0.65


def test_a_wide_table_is_tuned_on_some_columns_and_weighed_on_all(noise):
    columns, labels = noise
    model = smt.Classifier().fit(columns | {"sign": labels.tolist()}, labels)
    weights = model.summary()["weights"]
    assert (len(weights), max(weights, key=weights.get)) == (212, "sign")


@pytest.mark.parametrize("channel", ["multinomial", "complement", "bernoulli"])
def test_a_row_scores_the_same_alone_as_in_a_batch(channel, documents):
    model = smt.Classifier(channel=channel, smoothing=0.1).fit(*documents)
    texts = documents[0]
    assert (model.predict_proba(texts[:1]) == model.predict_proba(texts)[:1]).all()


def test_the_same_bytes_at_any_thread_count(documents):
    def posteriors(threads):
        with smt.use_threads(threads):
            return smt.Classifier().fit(*documents).predict_proba(documents[0]).tobytes()

    assert posteriors(1) == posteriors(3)


def test_japanese_is_segmented():
    texts = [
        "東京で野球の試合を見た",
        "サッカーの試合に勝った",
        "美味しい寿司を食べた",
        "夕食にカレーを作った",
    ]
    model = smt.Classifier().fit(texts, ["運動", "運動", "料理", "料理"])
    first, second = model.explain(["野球試合", "ｶﾚｰ"])
    assert (first.label, [e.feature for e in first.evidence]) == ("運動", ["試合", "野球"])
    assert (second.label, second.evidence[0].feature) == ("料理", "カレー")


def test_language_identification(sample):
    en, ja = (read_lines(sample / f"dev.{code}") for code in ("en", "ja"))
    model = smt.Classifier(channel="ngram").fit(en + ja, ["en"] * len(en) + ["ja"] * len(ja))
    assert set(model.predict(read_lines(sample / "test.en"))) == {"en"}
    assert set(model.predict(read_lines(sample / "test.ja"))) == {"ja"}


def test_unlabelled_rows_teach_new_words(documents):
    texts, labels = documents
    few = smt.Classifier().fit(texts[:3], labels[:3])
    joined = smt.Classifier().fit(texts, labels[:3] + [None] * 87)
    assert few.score(texts, labels) < 0.9 < joined.score(texts, labels)


def test_partial_fit_learns_new_words_after_loading(documents, tmp_path):
    texts, labels = documents
    smt.Classifier().partial_fit(texts[:1], labels[:1]).save(tmp_path / "model")
    model = smt.load(tmp_path / "model").partial_fit(texts[1:], labels[1:])
    whole = smt.Classifier(smoothing=1).fit(texts, labels)
    np.testing.assert_allclose(model.predict_proba(texts), whole.predict_proba(texts), atol=1e-12)


def test_a_feature_function_is_used_but_never_saved(tmp_path):
    rng = np.random.default_rng(0)
    width = rng.uniform(1, 100, 80)
    labels = np.arange(80) % 2
    rows = {"width": width, "height": width * rng.normal(1 + labels / 5, 0.02)}
    ratio = {"ratio": lambda row: row["height"] / row["width"]}
    model = smt.Classifier(derived=ratio).fit(rows, labels)
    assert smt.Classifier().fit(rows, labels).score(rows, labels) < 0.8
    assert model.score(rows, labels) == 1
    assert np.isfinite(model.predict_proba([{"width": 0, "height": 3}])).all()
    model.save(tmp_path / "model")
    loaded = smt.load(tmp_path / "model")
    with pytest.raises(smt.InputError, match="needs functions for 'ratio'"):
        loaded.predict(rows)
    assert loaded.set_params(derived=ratio).score(rows, labels) == 1


@pytest.mark.parametrize("discriminative", [False, True])
def test_given_priors_scale_the_odds(discriminative, documents):
    def posteriors(priors):
        how = {"penalty": 1} if discriminative else {"smoothing": 1}
        model = smt.Classifier(priors=priors, discriminative=discriminative, **how)
        return model.fit(*documents).predict_proba(["the goal"])[0]

    scaled = posteriors(None) * [0.7, 0.2, 0.1]
    given = posteriors({"cooking": 0.7, "outer space": 0.2, "sport": 0.1})
    assert given == pytest.approx(scaled / scaled.sum())


def test_kinds_are_inferred_and_can_be_overridden():
    rows = {"id": range(40), "stars": [1, 2, 3, 4] * 10, "same": [2.5] * 40, "none": [None] * 40}
    labels = ["a", "a", "b", "b"] * 10
    model = smt.Classifier().fit(rows, labels)
    assert list(model.summary()["columns"].values()) == ["ignore", "category", "number", "ignore"]
    assert model.predict([{"stars": "3,0", "same": 9e99}]).tolist() == ["b"]
    model = smt.Classifier(kinds={"Stars": "number"}).fit(rows, labels)
    assert model.predict([{"stars": 7, "same": 2.5}]).tolist() == ["b"]


@pytest.mark.parametrize("settings", MODELS, ids=str)
def test_a_label_with_one_row_and_texts_with_no_words(settings):
    texts = ["good fine day"] * 20 + ["bad sad day"] * 19 + ["!!!", ""]
    model = smt.Classifier(**settings).fit(texts, ["a"] * 20 + ["b"] * 19 + ["c", "d"])
    assert np.isfinite(model.predict_proba(["", "zzz", "bad"])).all()
    assert model.predict(["bad sad day"]).tolist() == ["b"]


def test_zero_smoothing_is_finite_or_says_why_not():
    model = smt.Classifier(smoothing=0).fit(["x y", "y z"], [0, 1])
    assert model.predict_proba(["x y"]).tolist() == [[1, 0]]
    assert json.dumps(model.explain(["x y"])[0].to_json(), allow_nan=False)
    with pytest.raises(smt.InputError, match="probability zero for row 2"):
        model.predict(["x", "x z"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"channel": "bayes"}, "channel must be one of"),
        ({"features": "words:0"}, "features must be like"),
        ({"smoothing": math.nan}, "smoothing must be from"),
        ({"smoothing": 0, "channel": "bernoulli"}, "above zero"),
        ({"priors": {"a": 1}}, "one for each of 'a', 'b'"),
        ({"priors": {"a": 0.9, "b": 0.9}}, "sum to 1"),
        ({"kinds": {"1": "date"}}, "kind must be one of"),
        ({"kinds": {"1": "ignore"}}, "no column to learn from"),
        ({"penalty": 1}, "only a discriminative"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(smt.InputError, match=message):
        smt.Classifier(**settings).fit(["x y", "y z"], ["a", "b"])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_nearest_documents_share_the_topic(metric, documents):
    texts, labels = documents
    index = smt.Lsi(3).fit(texts)
    assert {labels[k] for k, _ in index.nearest("a rocket launch", 5, metric)} == {"outer space"}
    assert index.nearest(texts[7], 1, metric) == [(7, pytest.approx(0, abs=1e-9))]


def test_texts_cluster_by_topic(documents):
    texts, labels = documents
    found = smt.cluster({"text": texts, "topic": labels}, 3, label="topic")
    assert found.nmi == pytest.approx(1)
    assert "rocket" in found.telling[found.clusters[1] - 1]
    assert (smt.cluster(texts, 3).posteriors == found.posteriors).all()  # It never saw the labels.


def test_numbers_cluster_by_place():
    truth = np.arange(120) % 3
    points = np.random.default_rng(0).normal(np.array([[0, 0], [9, 0], [0, 9]])[truth])
    assert smt.cluster(np.c_[points, truth], 3, label=3).nmi == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "least"), [("sms-spam/messages.tsv", 0.986), ("mushroom/agaricus-lepiota.data", 0.99)]
)
def test_default_accuracy_on_real_tables(name, least, data, write):
    lines = read_lines(data / name)
    train = write("\n".join(line for k, line in enumerate(lines) if k % 5 != 4), "train")
    test = write("\n".join(lines[4::5]), "test")
    report = smt.Classifier().fit(train, label=1).evaluate(test)
    assert report.confusion.sum() == len(lines) // 5
    assert report.accuracy >= least


def test_the_wordiest_label_does_not_win_on_a_few_long_texts():
    filler = "the of and to in is it "
    model = smt.Classifier().fit([filler * 200 + "oven", filler + "orbit rocket moon"], ["a", "b"])
    assert model.predict([filler * 30 + "rocket"]).tolist() == ["b"]

import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics, naive_bayes
from sklearn.base import clone
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smt
from smt.classify.evaluation import Report, normalized_mutual_information

RNG = np.random.default_rng(0)
Y = RNG.choice(3, 200, p=[0.5, 0.3, 0.2])
COUNTS = RNG.poisson(RNG.uniform(0.2, 2, (3, 12))[Y])
NUMBERS = StandardScaler().fit_transform(RNG.normal(Y[:, None], 1 + Y[:, None], (200, 4)))

CASES = {
    "multinomial": (naive_bayes.MultinomialNB(alpha=0.3), COUNTS),
    "complement": (naive_bayes.ComplementNB(alpha=0.3), COUNTS),
    "bernoulli": (naive_bayes.BernoulliNB(alpha=0.3), COUNTS),
    "categorical": (naive_bayes.CategoricalNB(alpha=0.3), np.minimum(COUNTS, 2)),
    "gaussian": (naive_bayes.GaussianNB(), NUMBERS),
}


def ours(channel):
    # scikit-learn's complement model leaves the prior out.
    priors = "uniform" if channel == "complement" else None
    return smt.Classifier(channel=channel, smoothing=0.3, priors=priors)


@pytest.mark.parametrize("channel", CASES)
def test_posteriors_are_equal(channel):
    peer, X = CASES[channel]
    expected = peer.fit(X[:150], Y[:150]).predict_proba(X[150:])
    model = ours(channel).fit(X[:150], Y[:150])
    np.testing.assert_allclose(model.predict_proba(X[150:]), expected, atol=1e-8)
    assert model.predict(X[150:]).tolist() == peer.predict(X[150:]).tolist()


@pytest.mark.parametrize("channel", CASES)
def test_learning_in_parts_is_learning_at_once(channel):
    X, model = CASES[channel][1], ours(channel)
    for rows in np.array_split(np.argsort(-Y), 5):  # New labels keep arriving.
        model.partial_fit(X[rows], Y[rows])
    expected = ours(channel).fit(X, Y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


def test_text_posteriors_are_equal(documents):
    texts, labels = documents
    peer = make_pipeline(
        CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 2)), naive_bayes.MultinomialNB()
    )
    model = smt.Classifier(features="words:1-2", smoothing=1).fit(texts[:20], labels[:20])
    expected = peer.fit(texts[:20], labels[:20]).predict_proba(texts)
    np.testing.assert_allclose(model.predict_proba(texts), expected, atol=1e-9)


def test_the_discriminative_model_is_logistic_regression():
    expected = LogisticRegression(alpha=2, tol=1e-9).fit(NUMBERS, Y).predict_proba(NUMBERS)
    rescaled = NUMBERS * 40 + 7
    model = smt.Classifier(discriminative=True, penalty=2).fit(rescaled, Y)
    np.testing.assert_allclose(model.predict_proba(rescaled), expected, atol=1e-3)


def test_it_works_in_pipelines_and_searches(documents):
    pipeline = make_pipeline(CountVectorizer(), smt.Classifier(smoothing=1))
    assert cross_val_score(pipeline, *documents, cv=3, scoring="f1_macro").min() > 0.95
    assert cross_val_score(smt.Classifier(), *documents, cv=3).min() > 0.95
    compressed = make_pipeline(smt.TextFeatures(), smt.Lsi(10), smt.Classifier(smoothing=0))
    assert cross_val_score(compressed, *documents, cv=3).min() > 0.9
    search = GridSearchCV(ours("multinomial"), {"smoothing": [1e6, 1]}, scoring="neg_log_loss")
    assert search.fit(sparse.csr_matrix(COUNTS), Y).best_params_ == {"smoothing": 1}
    assert clone(ours("complement")).priors == "uniform"


def test_lsi_is_the_truncated_svd():
    peer = TruncatedSVD(3, algorithm="arpack", random_state=0).fit(COUNTS.astype(float))
    found = smt.Lsi(3).fit(COUNTS).transform(COUNTS[:5])
    np.testing.assert_allclose(abs(found), abs(peer.transform(COUNTS[:5])), atol=1e-8)


def test_figures_are_equal():
    guesses = COUNTS[:, 0] % 4
    expected = metrics.normalized_mutual_info_score(Y, guesses)
    assert normalized_mutual_information(Y, guesses) == pytest.approx(expected)
    report = Report.of(list(map(str, Y)), list(map(str, guesses)))
    assert report.confusion.tolist() == metrics.confusion_matrix(Y, guesses).tolist()
    figures = np.array([list(row.values()) for row in report.classes.values()]).T
    expected = metrics.precision_recall_fscore_support(Y, guesses, average=None, zero_division=0)
    np.testing.assert_allclose(figures, expected)

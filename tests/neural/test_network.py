"""Layers against their formulas, and gradients against finite differences."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import smt
from smt.neural import blocks
from smt.neural.blas import one_blas_thread
from smt.neural.blocks import Pass, Rows, shapes
from smt.neural.layers import attend, dropout, normalize, rectify
from smt.neural.network import Reading, columns
from smt.neural.recurrence import recur
from smt.neural.training import train_networks
from smt.text.corpus import Corpus, Sentences
from smt.text.vocabulary import END


def normal(random, *shape, size=1.0):
    return (random.standard_normal(shape) * size).astype(np.float32)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_the_recurrence_is_a_gated_recurrent_unit():
    random = np.random.default_rng(0)
    given, weights, h = (
        normal(random, 5, 3, 60, size=3),
        normal(random, 20, 60),
        normal(random, 3, 20),
    )
    found, _ = recur(given.copy(), weights, h)
    for a, state in zip(given, found, strict=True):
        (a_r, a_z, a_n), (u_r, u_z, u_n) = np.split(a, 3, axis=1), np.split(h @ weights, 3, axis=1)
        z, n = sigmoid(a_z + u_z), np.tanh(a_n + sigmoid(a_r + u_r) * u_n)
        assert state == pytest.approx((1 - z) * n + z * h, abs=2e-3)
        h = state


def test_attention_and_normalising_follow_their_formulas():
    random = np.random.default_rng(0)
    queries, memory = normal(random, 4, 3, 16), normal(random, 5, 3, 16)
    shares = np.exp(np.einsum("tbd,sbd->tbs", queries, memory) / 4)
    wanted = np.einsum("tbs,sbd->tbd", shares / shares.sum(axis=2, keepdims=True), memory)
    assert attend(queries, memory)[0] == pytest.approx(wanted, abs=1e-5)
    size = np.sqrt((queries**2).mean(axis=2, keepdims=True))
    assert normalize(queries)[0] == pytest.approx(queries / size, abs=1e-5)


def test_the_rectifier_passes_only_what_is_positive():
    y, back = rectify(np.array([-1, 2], np.float32))
    assert (y.tolist(), back(np.array([5, 7], np.float32))[0].tolist()) == ([0, 2], [0, 7])


def test_dropout_keeps_the_mean_and_differs_with_the_seed():
    ones = np.ones((10, 100, 100), np.float32)
    first, second = dropout(ones, 0.2, 1)[0], dropout(ones, 0.2, 2)[0]
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).mean() == pytest.approx(0.2 * 0.2, abs=0.005)


@pytest.mark.parametrize("name", ["observed", "hidden", *shapes(16)])
def test_each_gradient_equals_a_finite_difference(name, monkeypatch):
    # A difference across the rectifier's corner is no gradient, so a curve stands in for it.
    monkeypatch.setattr(blocks, "rectify", lambda x: (np.sin(x), lambda dy: (dy * np.cos(x),)))
    random = np.random.default_rng(1)
    values = {key: normal(random, *shape, size=0.3) for key, shape in shapes(16).items()}
    values |= {"observed": normal(random, 4, 2, 16), "hidden": normal(random, 3, 2, 16)}
    direction = normal(random, 3, 2, 16)

    def run(values):
        network = Pass(values, np.random.default_rng(2), 0.2)
        back_to_observed = network.encode(values["observed"], np.ones((4, 2), bool))
        outputs, back_to_hidden = network.decode(values["hidden"])
        ends = {"hidden": back_to_hidden(direction)[0], "observed": back_to_observed()}
        return float((outputs.astype(float) * direction).sum()), network.gradients | ends

    gradient = run(values)[1][name]
    for step in gradient, gradient + normal(random, *gradient.shape, size=gradient.std()):
        step = step * np.float32(2e-3 / np.linalg.norm(step))
        higher, lower = (run(values | {name: values[name] + s})[0] for s in (step, -step))
        assert (higher - lower) / 2 == pytest.approx((gradient * step).sum(), rel=0.03)


def test_settling_and_padding_change_no_output():
    random = np.random.default_rng(1)
    weights = {key: normal(random, *shape, size=0.3) for key, shape in shapes(16).items()}
    observed, hidden, lengths = normal(random, 4, 3, 16), normal(random, 1, 3, 16), [2, 4, 1]
    settled, owners = Pass(weights), [0, 0, 2]
    settled.encode(observed, np.arange(4)[:, None] < lengths)
    settled.settle()
    found, _ = settled.decode(hidden, Rows(np.array(owners)))
    for row, k in enumerate(owners):
        usual = Pass(weights)
        usual.encode(observed[: lengths[k], [k]], np.ones((lengths[k], 1), bool))
        assert found[:, [row]] == pytest.approx(usual.decode(hidden[:, [row]])[0], abs=1e-5)


def test_columns_are_padded_and_may_be_reversed():
    sentences = Corpus.of(["a a b", "", "b"]).sentences
    words, is_real = columns(sentences, np.arange(3), from_right=True)
    assert words.T.tolist() == [[4, 3, 3, END], [END] * 4, [4, END, END, END]]
    assert is_real.sum(axis=0).tolist() == [4, 1, 2]


@pytest.fixture(scope="module")
def reversal():
    """Each hidden sentence is its observed one backwards, in capitals."""
    random = np.random.default_rng(0)
    lines = [random.choice(list("abcdefgh"), 3, replace=False).tolist() for _ in range(400)]
    return Corpus.of(lines), Corpus.of([[word.upper() for word in s[::-1]] for s in lines])


@pytest.fixture(scope="module")
def trained(reversal):
    return train_networks(*reversal, seed=0)


def read_abc(network, x, t):
    shortlist = Sentences(np.arange(len(t.vocabulary)), np.array([0, len(t.vocabulary)]))
    return Reading(network, Corpus.of(["a b c"]).under(x.vocabulary).sentences, shortlist)


def test_both_networks_learn_a_reordering(reversal, trained):
    x, t = reversal
    rivals = Corpus.of(["C B A", "A B C", "C B D", "C B", "C B A A"]).under(t.vocabulary).sentences
    for name, network in trained.networks.items():
        right, *wrong = read_abc(network, x, t).log_probabilities(rivals, np.zeros(5, int))
        assert right > max(np.log(0.2), max(wrong) + 1)
        assert trained.losses[name][-1] < trained.losses[name][0] / 3


def test_word_by_word_gives_the_scores_of_sentences_that_share_rows(reversal, trained):
    x, t = reversal
    rivals = Corpus.of(["C D A", "C D", "C B A", "", "C D A"]).under(t.vocabulary).sentences
    first = np.zeros(1, int)
    for network in trained.networks.values():
        together = read_abc(network, x, t).log_probabilities(rivals, np.zeros(5, int))
        for k, expected in enumerate(together):
            reading, total, last = read_abc(network, x, t), 0.0, END
            for word in [*rivals.take(first + k).ids[:: -1 if network.from_right else 1], END]:
                (scores,) = reading.advance(first, first + last)
                assert np.exp(scores).sum() == pytest.approx(1, abs=1e-5)
                total, last = total + scores[word], word
            assert total == pytest.approx(expected, abs=1e-3)


def test_the_seed_alone_decides_the_weights(reversal):
    def weights(seed, threads):
        with smt.use_threads(threads):
            few = (corpus.take(np.arange(30)) for corpus in reversal)
            networks = train_networks(*few, seed).networks.values()
        return b"".join(a.tobytes() for n in networks for a in (n.hidden, *n.weights.values()))

    assert weights(0, threads=1) == weights(0, threads=2) != weights(1, threads=2)


def test_blas_gets_its_threads_back_after_the_last_user():
    def threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == before

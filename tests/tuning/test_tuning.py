import random
from itertools import pairwise

import numpy as np
import pytest
import sacrebleu

import smt
from smt.metrics.statistics import bleu, bleu_statistics
from smt.text.corpus import Corpus
from smt.tuning import tuner
from smt.tuning.mira import Pool, best_statistics, mira
from smt.tuning.tuner import tune_weights


@pytest.mark.parametrize("seed", range(10))
def test_bleu_statistics_equal_sacrebleus(seed):
    rng = random.Random(seed)
    lines = [" ".join(rng.choices("abc", k=rng.randint(0, 14))) for _ in range(80)]
    ids = Corpus.of(lines).sentences
    statistics = bleu_statistics(ids.between(20, 80), np.arange(0, 61, 3), ids.between(0, 20))
    references = [lines[k // 3] for k in range(60)]
    for row, line, reference in zip(statistics, lines[20:], references, strict=True):
        theirs = sacrebleu.sentence_bleu(line, [reference], tokenize="none", smooth_method="none")
        assert row.tolist() == [*theirs.counts, *theirs.totals, theirs.ref_len]
    whole = sacrebleu.corpus_bleu(lines[20:], [references], tokenize="none")
    assert bleu(statistics.sum(axis=0, dtype=float)) == pytest.approx(whole.score)


def test_mira_recovers_the_weights_that_quality_follows():
    rng = np.random.default_rng(0)
    truth, features = np.array([1, -2, 0.0]), rng.normal(size=(3, 6000)).astype(np.float32)
    matches = np.clip(10 + 1.5 * (truth @ features), 0, 20)
    statistics = np.vstack([np.tile(matches, (4, 1)), np.full((5, 6000), 20)]).astype(np.float32)
    pool, start = Pool(np.arange(0, 6001, 20), features, statistics), np.array([0, 0.1, 0.1])
    weights = mira(pool, start, rng.integers(300, size=6000), 0.01, 0.999)
    assert weights / np.linalg.norm(weights) == pytest.approx(truth / np.sqrt(5), abs=0.03)
    assert bleu(best_statistics(pool, weights)) > bleu(best_statistics(pool, truth)) - 0.1


def slow_mira(pool, weights, order, step_size, decay):
    """Cherry and Foster's algorithm, with a smoothed BLEU whose brevity penalty is linear."""
    rows = [slice(*bounds) for bounds in pairwise(pool.lists)]
    lists = [(pool.features.T[row], pool.statistics.T[row]) for row in rows]
    background = sum(statistics[(features @ weights).argmax()] for features, statistics in lists)
    background, visited = background * min(1, 1 / (1 - decay) / len(lists)), []
    for features, statistics in map(lists.__getitem__, order):
        sums, scores = background + statistics + 1, features @ weights
        gains = (sums[:, :4] / sums[:, 4:8]).prod(axis=1) ** 0.25 * sums[:, [4, 8]].min(axis=1)
        hope, fear = (scores + gains).argmax(), (scores - gains).argmax()
        change = features[hope] - features[fear]
        if (loss := gains[hope] - gains[fear] - change @ weights) > 0:
            weights = weights + min(step_size, loss / (change @ change)) * change
        background = decay * background + statistics[scores.argmax()]
        visited.append(weights)
    return np.mean(visited, axis=0)


@pytest.mark.parametrize(("step_size", "decay"), [(0.05, 0.5), (5.0, 0.5), (0.5, 0.99)])
def test_mira_equals_a_slow_version(step_size, decay):
    rng = np.random.default_rng(0)
    ids = Corpus.of(rng.choice(list("abc"), n).tolist() for n in rng.integers(3, 15, 66)).sentences
    lists, features = np.arange(0, 61, 10), rng.normal(size=(4, 60)).astype(np.float32)
    statistics = bleu_statistics(ids.between(6, 66), lists, ids.between(0, 6))
    problem = Pool(lists, features, statistics.T.copy()), rng.normal(size=4), np.arange(24) % 6
    expected = slow_mira(*problem, step_size, decay)
    assert mira(*problem, step_size, decay) == pytest.approx(expected, abs=1e-4)


def test_each_sentence_pools_its_distinct_candidates_of_every_round(monkeypatch):
    """A round's list has only the best candidate, and the channel's weight keeps changing sign."""
    pools = []

    def flip(pool, weights, *_):
        pools.append(np.diff(pool.lists).tolist())
        return weights * [1, 1, -1]

    monkeypatch.setattr(tuner, "_improve", flip)
    monkeypatch.setattr(tuner, "_CANDIDATES", 1)
    monkeypatch.setattr(tuner, "_BATCH_WORDS", 2)
    channel = smt.TableChannel({"a": {"x": 0.9}, "b": {"x": 0.1}})
    model = smt.NoisyChannel(smt.NgramModel.train(["a b"], order=1), channel)
    tune_weights(model, [["x"]] * 5, [["a"]] * 5, rounds=3)
    assert pools == [[1] * 5, [2] * 5, [2] * 5]


def test_tuning_learns_to_distrust_a_misleading_prior_and_repeats_by_seed():
    rng = random.Random(0)
    table = {
        f"{kind}{k}": {f"x{k}": p} for k in range(9) for kind, p in [("good", 0.6), ("bad", 0.3)]
    }
    prior = smt.NgramModel.train([" ".join([*table, *list(table)[1::2] * 3])], order=1)
    observed = [[f"x{rng.randrange(9)}" for _ in range(6)] + ["new"] for _ in range(40)]
    references = [[word.replace("x", "good") for word in words] for words in observed]
    model = smt.NoisyChannel(prior, smt.TableChannel(table))
    tuned = tune_weights(model, observed, references, seed=1)
    assert (tuned.history[0], tuned.history[-1]) == (0, pytest.approx(100))
    assert tuned.weights["unknown"] == 1
    with smt.use_threads(1):
        assert tune_weights(model, observed, references, seed=1) == tuned

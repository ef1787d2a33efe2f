import random

import numpy as np
import pytest
import sacrebleu

import smt
from smt.metrics.statistics import bleu, bleu_statistics
from smt.text.corpus import Corpus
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

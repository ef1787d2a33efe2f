"""The compiled forward-backward against enumeration, and against plain NumPy."""

from itertools import product

import numpy as np
import pytest

from smt.align.grid import Grids
from smt.align.hmm import Hmm
from smt.align.jumps import Jumps
from smt.text.corpus import Sentences


def random_problem(rows, hidden):
    random = np.random.default_rng([rows, hidden])
    hmm = Hmm(Jumps(random.uniform(0.05, 1, Jumps.initial().weights.shape)), null=0.2)
    return hmm, (random.random((rows, hidden + 1)) ** 4 + 1e-6).astype(np.float32)


def expect(hmm, emissions):
    sides = (Sentences(np.zeros(n, np.int32), np.array([0, n])) for n in emissions.shape)
    grids = Grids.of(*sides)
    cells = grids.new_cells()
    cells[: emissions.size] = emissions.ravel()
    logs, counts = hmm.expect(grids, cells)
    return logs[0], cells[: emissions.size].reshape(emissions.shape), counts


def transitions(hmm, hidden):
    """[from 0..I, to 0..I + 1]. Nothing jumps to 0, and the jump to I + 1 ends the sentence."""
    jumps = hmm.jumps.rows(hidden)
    distances = np.arange(hidden + 2) - np.arange(hidden + 1)[:, None]
    weights = jumps.values[jumps.centre + distances].astype(float)
    weights[:, 0] = 0
    return weights / weights.sum(axis=1, keepdims=True)


def by_enumeration(hmm, emissions):
    rows, width = emissions.shape
    moves, joint, total = transitions(hmm, width - 1), np.zeros(emissions.shape), 0
    for alignment in product(range(width), repeat=rows):
        probability, position = 1.0, 0
        for j, i in enumerate(alignment):
            probability *= emissions[j, i] * (
                (1 - hmm.null) * moves[position, i] if i else hmm.null
            )
            position = i or position
        probability *= moves[position, width]
        joint[range(rows), alignment] += probability
        total += probability
    return np.log(total), joint / total


def by_forward_backward(hmm, emissions):
    width = emissions.shape[1]
    moves = transitions(hmm, width - 1)
    words = [(1 - hmm.null) * moves[:, :width] * row for row in emissions]
    nulls = hmm.null * emissions[:, 0]
    forward, backward = [np.eye(width)[0]], moves[:, width]
    for word, null in zip(words, nulls, strict=True):
        forward.append(forward[-1] @ word + null * forward[-1])
    total, joint = forward[-1] @ backward, np.zeros(emissions.shape)
    for j in reversed(range(len(emissions))):
        joint[j] = forward[j] @ words[j] * backward
        joint[j, 0] = nulls[j] * forward[j] @ backward
        backward = words[j] @ backward + nulls[j] * backward
    return np.log(total), joint / total


def assert_agrees(slow, rows, hidden):
    problem = random_problem(rows, hidden)
    (log_likelihood, posteriors, counts), expected = expect(*problem), slow(*problem)
    assert log_likelihood == pytest.approx(expected[0], rel=1e-5, abs=1e-5)
    np.testing.assert_allclose(posteriors, expected[1], rtol=1e-3, atol=1e-7)
    assert counts["nulls of words"] == pytest.approx([expected[1][:, 0].sum(), rows], rel=1e-3)


@pytest.mark.parametrize(("rows", "hidden"), list(product(range(5), range(4))))
def test_tiny_pairs_equal_enumeration(rows, hidden):
    assert_agrees(by_enumeration, rows, hidden)


@pytest.mark.parametrize("hidden", [13, 14, 15, 16, 17, 30, 31, 32, 33, 47, 48, 100])
@pytest.mark.parametrize("rows", [1, 15, 16, 17, 80])
def test_lengths_around_whole_vectors_equal_numpy(rows, hidden):
    assert_agrees(by_forward_backward, rows, hidden)

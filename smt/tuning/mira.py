"""k-best batch MIRA (Cherry and Foster 2012).

For each sentence in turn, take the *hope* (high score plus BLEU) and the *fear* (high score minus
BLEU) among its candidates, and move the weights just enough to put the hope ahead by their
difference in BLEU, up to a step size. A candidate's BLEU is that of a background of recent
translations with it added. The answer is the average of all the weights visited.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Floats, Offsets
from smt.base.jit import kernel, step, vector_step
from smt.metrics.statistics import MATCHES, ORDER, REFERENCE_LENGTH, STATISTICS, TOTALS


class Pool(NamedTuple):
    """Sentence k has candidates lists[k]:lists[k + 1]. Each row is contiguous, to vectorise."""

    lists: Offsets
    features: Floats  # [feature, candidate]
    statistics: Floats  # [STATISTICS, candidate]


@kernel
def mira(pool: Pool, start: Doubles, order: Offsets, step_size: float, decay: float) -> Doubles:
    """The average weights, after an update for each sentence of `order`."""
    weights, total = start.copy(), np.zeros(len(start))
    scratch = np.empty((2, len(pool.features[0])), np.float32)
    background = best_statistics(pool, start)
    background *= min(1.0, 1 / (1 - decay) / (len(pool.lists) - 1))
    for sentence in order:
        first, last = pool.lists[sentence], pool.lists[sentence + 1]
        scores, gains = scratch[0, : last - first], scratch[1, : last - first]
        _score(pool.features, first, weights, scores)
        _gain(pool.statistics, first, background, gains)
        hope, fear = _best(scores, gains, 1), _best(scores, gains, -1)
        loss = gains[hope] - gains[fear] - (scores[hope] - scores[fear])
        _update(pool.features, first + hope, first + fear, loss, step_size, weights)
        chosen = first + _best(scores, gains, 0)
        for k in range(STATISTICS):
            background[k] = decay * background[k] + pool.statistics[k, chosen]
        for k in range(len(weights)):
            total[k] += weights[k] / len(order)
    return total


@kernel
def best_statistics(pool: Pool, weights: Doubles) -> Doubles:
    """The summed statistics of each sentence's best candidate under these weights."""
    sums, scratch = np.zeros(STATISTICS), np.empty(len(pool.features[0]), np.float32)
    for sentence in range(len(pool.lists) - 1):
        first, last = pool.lists[sentence], pool.lists[sentence + 1]
        scores = scratch[: last - first]
        _score(pool.features, first, weights, scores)
        chosen = first + _best(scores, scores, 0)
        for k in range(STATISTICS):
            sums[k] += pool.statistics[k, chosen]
    return sums


@vector_step
def _score(features: Floats, first: int, weights: Doubles, scores: Floats) -> None:
    for c in range(len(scores)):
        scores[c] = 0
    for feature in range(len(weights)):
        values, weight = features[feature, first:], np.float32(weights[feature])
        for c in range(len(scores)):
            scores[c] += weight * values[c]


@vector_step
def _gain(statistics: Floats, first: int, background: Doubles, gains: Floats) -> None:
    """BLEU with each candidate added, times the background's length, less that of the first."""
    for c in range(len(gains)):
        gains[c] = 1
    for n in range(ORDER):
        matches, totals = statistics[MATCHES + n, first:], statistics[TOTALS + n, first:]
        matched, seen = (
            np.float32(background[MATCHES + n] + 1),
            np.float32(background[TOTALS + n] + 1),
        )
        for c in range(len(gains)):
            gains[c] *= (matched + matches[c]) / (seen + totals[c])
    lengths, written = statistics[TOTALS, first:], np.float32(background[TOTALS] + 1)
    wanted = np.float32(background[REFERENCE_LENGTH] + 1 + statistics[REFERENCE_LENGTH, first])
    for c in range(len(gains)):
        # The brevity penalty exp(1 - 1/ratio) is the ratio itself, to first order.
        gains[c] = np.sqrt(np.sqrt(gains[c])) * min(wanted, written + lengths[c])


@step
def _best(scores: Floats, gains: Floats, sign: int) -> int:
    best, highest = 0, np.float32(-np.inf)
    for c in range(len(scores)):
        value = scores[c] + np.float32(sign) * gains[c]
        if value > highest:
            best, highest = c, value
    return best


@step
def _update(
    features: Floats, hope: int, fear: int, loss: float, step_size: float, weights: Doubles
) -> None:
    norm = 0.0
    for k in range(len(weights)):
        norm += (features[k, hope] - features[k, fear]) ** 2
    if loss > 0 and norm > 0:
        for k in range(len(weights)):
            weights[k] += min(step_size, loss / norm) * (features[k, hope] - features[k, fear])

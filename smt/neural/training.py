"""Training the two networks, one on each thread. Its length depends only on the size of the corpus,
never on the clock, so a seed always gives the same weights."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Offsets
from smt.base.parallel import run_all
from smt.base.progress import log, progress_bar
from smt.neural.blas import one_blas_thread
from smt.neural.learner import BATCH_WORDS, Learner
from smt.neural.network import Network
from smt.text.corpus import Corpus

DIRECTIONS = {"right to left": True, "left to right": False}

# Epochs fall as the fourth root of the corpus's size: 8 at 400,000 words, and 5 at 2.3 million.
_EPOCHS_AT_A_MILLION, _MOST_EPOCHS = 6.4, 20
_WARMING_STEPS, _COOLING_SHARE = 100, 0.7
_STEPS_AT_ONCE = 25  # About a second's work, after which Ctrl-C is heard.

_Steps = list[tuple[Offsets, float]]  # The pairs of each batch, and its share of the learning rate.


class Trained(NamedTuple):
    networks: dict[str, Network]
    losses: dict[str, list[float]]  # In each epoch: nats a word, under the sampled softmax.


def train_networks(observed: Corpus, hidden: Corpus, seed: int) -> Trained:
    random, words = np.random.default_rng(seed), len(hidden.sentences.ids) + len(hidden)
    epochs = min(max(round(_EPOCHS_AT_A_MILLION * (1e6 / words) ** 0.25), 1), _MOST_EPOCHS)
    ways = zip(DIRECTIONS.values(), random.spawn(len(DIRECTIONS)), strict=True)
    learners = [Learner(observed, hidden, *way) for way in ways]
    lengths = observed.sentences.lengths, hidden.sentences.lengths
    steps, losses, started = len(_batches(*lengths, random)), [], time.perf_counter()
    paces = _paces(epochs * steps).reshape(epochs, steps).tolist()
    with one_blas_thread(), progress_bar("Networks", epochs * steps, "steps") as advance:
        for done in range(1, epochs + 1):
            plan = list(zip(_batches(*lengths, random), paces[done - 1], strict=True))
            losses.append(_epoch(learners, plan, advance) / words)
            minutes = (time.perf_counter() - started) * (epochs / done - 1) / 60
            figures = done, epochs, np.mean(losses[-1]), minutes
            log.info("Networks, epoch %d of %d: loss %.2f, about %.1f min to go", *figures)
    networks = {name: one.finished() for name, one in zip(DIRECTIONS, learners, strict=True)}
    return Trained(networks, dict(zip(DIRECTIONS, np.transpose(losses).tolist(), strict=True)))


def _epoch(learners: list[Learner], plan: _Steps, advance: Callable[[int], object]) -> np.ndarray:
    def learn(steps: _Steps, learner: Learner) -> float:
        return sum(learner.learn(*step) for step in steps)

    losses = np.zeros(len(learners))
    for first in range(0, len(plan), _STEPS_AT_ONCE):
        steps = plan[first : first + _STEPS_AT_ONCE]
        losses += run_all(partial(learn, steps), learners)
        advance(len(steps))
    return losses


def _batches(observed: Offsets, hidden: Offsets, random: np.random.Generator) -> list[Offsets]:
    """From the sentences' lengths. In a batch the observed are all equal, and the hidden close."""
    order = np.lexsort((hidden + 3 * random.random(len(hidden)), observed))
    batches: list[Offsets] = []
    for alike in np.split(order, np.flatnonzero(np.diff(observed[order])) + 1):
        count = round((hidden[alike] + 1).sum() / BATCH_WORDS)
        batches += np.array_split(alike, min(max(count, 1), len(alike)))
    return [batches[k] for k in random.permutation(len(batches))]


def _paces(steps: int) -> np.ndarray:
    """The learning rate rises, holds, and falls to zero."""
    rising = np.arange(1, steps + 1) / min(_WARMING_STEPS, steps / 10)
    return np.minimum(np.minimum(rising, 1), np.arange(steps, 0, -1) / steps / _COOLING_SHARE)

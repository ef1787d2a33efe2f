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
from smt.neural.learner import Learner
from smt.neural.network import Network
from smt.neural.schedule import Schedule
from smt.text.corpus import Corpus

DIRECTIONS = {"right to left": True, "left to right": False}

_STEPS_AT_ONCE = 25  # About a second's work, after which Ctrl-C is heard.

_Steps = list[tuple[Offsets, float]]  # The pairs of each batch, and its share of the learning rate.


class Trained(NamedTuple):
    networks: dict[str, Network]
    losses: dict[str, list[float]]  # In each epoch: nats a word, under the sampled softmax.


def train_networks(observed: Corpus, hidden: Corpus, seed: int) -> Trained:
    random, words = np.random.default_rng(seed), len(hidden.sentences.ids) + len(hidden)
    schedule = Schedule.for_corpus(words)
    ways = zip(DIRECTIONS.values(), random.spawn(len(DIRECTIONS)), strict=True)
    learners = [Learner(observed, hidden, schedule, *way) for way in ways]
    batches = partial(
        schedule.batches, observed.sentences.lengths, hidden.sentences.lengths, random
    )
    epochs, steps = schedule.epochs, len(batches())
    paces, losses, started = schedule.paces(steps).tolist(), [], time.perf_counter()
    with one_blas_thread(), progress_bar("Networks", epochs * steps, "steps") as advance:
        for done in range(1, epochs + 1):
            plan = list(zip(batches(), paces[done - 1], strict=True))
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

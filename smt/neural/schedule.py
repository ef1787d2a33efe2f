"""How a network is trained, which depends only on the size of the corpus.

A small corpus is soon learnt by heart, so it gets small steps and much noise. Past that size the
batch grows with the square root of the corpus, and dropout and weight decay shrink as much: then
weights fade over the same share of an epoch. The figures were chosen on held-out Multi30k and
Hansards pairs.
"""

from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Doubles, Offsets

_SMALL, _LARGE, _HUGE = 500_000, 1_250_000, 8_000_000  # Words of the hidden side.
_EPOCHS, _MOST_EPOCHS = 7.6, 20
_WARMING_STEPS, _COOLING_SHARE = 100, 0.7


class Schedule(NamedTuple):
    epochs: int
    batch_words: float
    dropout: float  # In the blocks.
    decay: float  # Of the weights, as a share of the learning rate.

    @classmethod
    def for_corpus(cls, words: int) -> Self:
        """More epochs help any corpus. A large one gets fewer only to save time."""
        epochs = _EPOCHS * max(_SMALL / words, 1) ** 0.25 * min(_LARGE / words, 1) ** 0.5
        ease = (min(max(words, _SMALL), _HUGE) / _SMALL) ** 0.5
        return cls(min(max(round(epochs), 1), _MOST_EPOCHS), 800 * ease, 0.2 / ease, 0.4 / ease)

    def batches(
        self, observed: Offsets, hidden: Offsets, random: np.random.Generator
    ) -> list[Offsets]:
        """From the sentences' lengths. In a batch the observed are equal, and the hidden close."""
        order = np.lexsort((hidden + 3 * random.random(len(hidden)), observed))
        batches: list[Offsets] = []
        for alike in np.split(order, np.flatnonzero(np.diff(observed[order])) + 1):
            count = round((hidden[alike] + 1).sum() / self.batch_words)
            batches += np.array_split(alike, min(max(count, 1), len(alike)))
        return [batches[k] for k in random.permutation(len(batches))]

    def paces(self, steps: int) -> Doubles:
        """[epoch, step]: the share of the learning rate, which rises, holds, and falls to zero."""
        total = self.epochs * steps
        rising = np.arange(1, total + 1) / min(_WARMING_STEPS, total / 10)
        falling = np.arange(total, 0, -1) / total / _COOLING_SHARE
        return np.minimum(np.minimum(rising, 1), falling).reshape(self.epochs, steps)

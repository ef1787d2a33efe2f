"""One network in training: maximum likelihood, by stochastic gradient descent.

The softmax runs over a sample of the vocabulary: the batch's words and a few hundred more. Each
score is lowered by the log of its word's chance of being in the sample, which leaves the optimum
where the full softmax has it (Bengio and Senécal 2008).
"""

import math

import numpy as np

from smt.base.arrays import Array, Floats, Offsets
from smt.base.jit import kernel
from smt.neural.blocks import Pass, shapes
from smt.neural.layers import rows_of, softmax
from smt.neural.network import Network, columns, previous_words
from smt.neural.schedule import Schedule
from smt.neural.vectors import WordVectors
from smt.text.corpus import Corpus

WIDTH = 192

_RATE, _VECTOR_RATE = 3e-3, 5e-3
_MOMENTUM, _MEMORY = 0.9, 0.98  # Adam's two betas.
_SAMPLED = 400


class Learner:
    def __init__(
        self,
        observed: Corpus,
        hidden: Corpus,
        schedule: Schedule,
        from_right: bool,
        random: np.random.Generator,
    ) -> None:
        self._x, self._t = observed.sentences, hidden.sentences
        self._schedule, self._from_right = schedule, from_right
        self._random, self._step = random, 0
        self._observed, self._hidden = (WordVectors(c, WIDTH, random) for c in (observed, hidden))
        self._weights = {name: _first(name, shape, random) for name, shape in shapes(WIDTH).items()}
        self._moments = {name: np.zeros((2, w.size), "f4") for name, w in self._weights.items()}
        counts = np.maximum(self._hidden.counts, 1)
        shares, roots = counts / counts.sum(), np.sqrt(counts)
        self._chances = np.minimum(_SAMPLED * roots / roots.sum(), 1)
        in_sample = 1 - (1 - self._chances) * np.exp(-schedule.batch_words * shares)
        self._bias, self._sampled_bias = np.log([shares, shares / in_sample]).astype(np.float32)

    def learn(self, rows: Offsets, pace: float) -> float:
        """A step on pairs with observed sides of one length. Returns their loss, in nats."""
        x, is_read = columns(self._x, rows)
        x = self._observed.blur(x, self._random)
        t, is_real = columns(self._t, rows, self._from_right)
        t = self._hidden.blur(t, self._random)
        before, run = previous_words(t), Pass(self._weights, self._random, self._schedule.dropout)
        back_to_observed = run.encode(self._observed[x], is_read)
        outputs, back_to_hidden = run.decode(self._hidden[before])

        d_outputs = np.zeros_like(outputs)
        loss, d_outputs[is_real], sample, d_sample = self._predict(outputs[is_real], t[is_real])
        d_hidden = np.vstack([rows_of(back_to_hidden(d_outputs)[0]), d_sample])

        self._step += 1
        self._hidden.descend(np.append(before, sample), d_hidden, _VECTOR_RATE * pace, self._step)
        self._observed.descend(x, back_to_observed(), _VECTOR_RATE * pace, self._step)
        rate, decay = _RATE * pace, self._schedule.decay
        for name, gradient in run.gradients.items():
            values = self._weights[name].ravel()
            _adam(values, gradient.ravel(), self._moments[name], rate, decay, self._step)
        return loss

    def finished(self) -> Network:
        vectors = self._observed.finished(), self._hidden.finished()
        return Network(*vectors, self._bias, self._weights, self._from_right)

    def _predict(self, outputs: Floats, words: Array) -> tuple[float, Floats, Offsets, Floats]:
        """The loss, its gradient for the outputs, the sample, and the gradient for its vectors."""
        is_sampled = self._random.random(len(self._chances)) < self._chances
        is_sampled[words] = True
        sample = np.flatnonzero(is_sampled)
        vectors, right = self._hidden[sample], (range(len(words)), np.searchsorted(sample, words))
        errors = outputs @ vectors.T
        errors += self._sampled_bias[sample]
        loss = -float(np.log(softmax(errors)[right] + 1e-30).sum())
        errors[right] -= 1
        return loss, errors @ vectors, sample, errors.T @ outputs


def _first(name: str, shape: tuple[int, int], random: np.random.Generator) -> Floats:
    """Random weights that keep a vector's size, or halve it on the way out of a block."""
    size = (0.5 if name.endswith(" out") else 1) / math.sqrt(shape[0])
    return random.standard_normal(shape, np.float32) * np.float32(size)


@kernel
def _adam(
    values: Floats, gradient: Floats, moments: Floats, rate: float, decay: float, step: int
) -> None:
    """Adam with decoupled weight decay (Loshchilov and Hutter 2019)."""
    size = np.float32(rate * math.sqrt(1 - _MEMORY**step) / (1 - _MOMENTUM**step))
    kept, means, squares = np.float32(1 - rate * decay), moments[0], moments[1]
    for k in range(len(values)):
        means[k] += (gradient[k] - means[k]) * np.float32(1 - _MOMENTUM)
        squares[k] += (gradient[k] * gradient[k] - squares[k]) * np.float32(1 - _MEMORY)
        values[k] = values[k] * kept - size * means[k] / (np.sqrt(squares[k]) + np.float32(1e-9))

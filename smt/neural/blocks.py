"""The network's shape: an encoder and a decoder, each a stack of residual blocks.

A block turns x into x + dropout(f(normalize(x))). The encoder's output is the *memory* that the
decoder attends to. The decoder's output, times a word's vector, scores that word as the next.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from smt.base.arrays import Flags, Floats, Offsets
from smt.neural.layers import Back, attend, dropout, linear, normalize, rectify, softmax
from smt.neural.recurrence import recur

Weights = dict[str, Floats]
Layer = Callable[[Floats], tuple[Floats, Back]]
"""As in `layers`, of one argument."""

_WORD_DROPOUT = 0.75  # As a share of that in the blocks.


def shapes(width: int) -> dict[str, tuple[int, int]]:
    """The name and shape of each matrix."""
    half, square = width // 2, (width, width)
    recurrent = {"forward": half, "backward": half, "history": width}
    return {
        **{f"{name} in": (width, 3 * size) for name, size in recurrent.items()},
        **{f"{name} on": (size, 3 * size) for name, size in recurrent.items()},
        **{f"{name} in": (width, 2 * width) for name in ("source", "target")},
        **{f"{name} out": (2 * width, width) for name in ("source", "target")},
        **{f"{name} {end}": square for name in ("first", "second") for end in ("in", "out")},
        "words out": square,
    }


class Rows:
    """Vectors that belong to these sentences, in rising order."""

    def __init__(self, owners: Offsets) -> None:
        self.owners, self.sentences = owners, slice(owners[-1] + 1)
        self._places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        self._shape = owners[-1] + 1, self._places.max() + 1

    def spread(self, x: Floats) -> Floats:
        """As [sentence, place], padded, so that each sentence can have a matrix of its own."""
        padded = np.zeros((*self._shape, x.shape[1]), np.float32)
        padded[self.owners, self._places] = x
        return padded

    def gather(self, padded: Floats) -> Floats:
        return padded[self.owners, self._places]


class Pass:
    """One run through the network. With `random` it drops out at some `rate`, as training does.

    The ways back fill `gradients`. The decoder's must be taken before the encoder's.
    """

    def __init__(
        self, weights: Weights, random: np.random.Generator | None = None, rate: float = 0
    ) -> None:
        self._weights, self._random, self._rate = weights, random, rate
        self.gradients: Weights = {}
        self._settled: dict[str, tuple[Floats, Floats]] = {}  # Keys and values.
        self.state: Floats | None = None  # The decoder's after its last word, to go on from.

    def encode(self, words: Floats, is_real: Flags) -> Callable[[], Floats]:
        """Read word vectors into the memory. Returns the way back to them.

        Only a pass that is then settled may have padding, which is where `is_real` is false.
        """
        at, self._is_real = np.arange(len(words))[:, None], is_real
        self._reversed = np.where(is_real, is_real.sum(axis=0) - 1 - at, at), range(words.shape[1])
        self._memory, back = self._stack([self._both_ways, self._feed_forward("source")])(words)
        self._d_memory = np.zeros_like(self._memory)
        return lambda: back(self._d_memory)[0]

    def decode(self, words: Floats, rows: Rows | None = None) -> tuple[Floats, Back]:
        """From each word's vector, the vector that scores the next word.

        A settled pass takes one word for each of its `rows`.
        """
        blocks = (
            self._history,
            self._look("first", rows),
            self._feed_forward("target"),
            self._look("second", rows),
        )
        return _chain(self._stack(blocks), _shrink, self._linear("words out"))(words)

    def settle(self) -> None:
        """Prepare to decode a word at a time, for any `rows`, with no way back.

        The matrices on each side of attention are multiplied into the memory, which is far shorter
        than they are wide.
        """
        memory = self._memory.swapaxes(0, 1)
        self._padding = np.where(self._is_real.T[:, None], 0, -np.inf).astype(np.float32)
        for name in "first", "second":
            keys, _ = linear(memory * memory.shape[-1] ** -0.5, self._weights[f"{name} in"].T)
            values, _ = linear(memory, self._weights[f"{name} out"])
            self._settled[name] = keys, values

    def _stack(self, blocks: Sequence[Layer]) -> Layer:
        residuals = [_residual(_chain(normalize, f, self._dropout(self._rate))) for f in blocks]
        return _chain(self._dropout(_WORD_DROPOUT * self._rate), *residuals, normalize)

    def _both_ways(self, x: Floats) -> tuple[Floats, Back]:
        forward, back_forward = self._recurrent("forward")(x)
        flip = self._reversed
        backward, back_backward = self._recurrent("backward")(x[flip])

        def back(dy: Floats) -> tuple[Floats]:
            d_forward, d_backward = np.split(dy, 2, axis=-1)
            return (back_forward(d_forward)[0] + back_backward(d_backward[flip])[0][flip],)

        return np.concatenate([forward, backward[flip]], axis=-1), back

    def _history(self, x: Floats) -> tuple[Floats, Back]:
        states, back = self._recurrent("history", self.state)(x)
        self.state = states[-1]
        return states, back

    def _look(self, name: str, rows: Rows | None) -> Layer:
        def at_memory(queries: Floats) -> tuple[Floats, Back]:
            found, back_both = attend(queries, self._memory)

            def back(dy: Floats) -> tuple[Floats]:
                d_queries, d_memory = back_both(dy)
                self._d_memory += d_memory
                return (d_queries,)

            return found, back

        if rows:
            return partial(self._look_up, name, rows)
        return _chain(self._linear(f"{name} in"), at_memory, self._linear(f"{name} out"))

    def _look_up(self, name: str, rows: Rows, x: Floats) -> tuple[Floats, Back]:
        keys, values = (table[rows.sentences] for table in self._settled[name])
        shares = softmax(rows.spread(x[0]) @ keys.mT + self._padding[rows.sentences])
        return rows.gather(shares @ values)[None], NotImplemented

    def _feed_forward(self, name: str) -> Layer:
        return _chain(self._linear(f"{name} in"), rectify, self._linear(f"{name} out"))

    def _recurrent(self, name: str, first: Floats | None = None) -> Layer:
        return _chain(self._linear(f"{name} in"), self._weighted(recur, f"{name} on", first))

    def _linear(self, name: str) -> Layer:
        return self._weighted(linear, name)

    def _weighted(self, layer: Callable[..., tuple[Floats, Back]], name: str, *more: Any) -> Layer:
        def apply(x: Floats) -> tuple[Floats, Back]:
            y, back_both = layer(x, self._weights[name], *more)

            def back(dy: Floats) -> tuple[Floats]:
                dx, self.gradients[name] = back_both(dy)
                return (dx,)

            return y, back

        return apply

    def _dropout(self, rate: float) -> Layer:
        if self._random is None:
            return _chain()
        seed = int(self._random.integers(2**31))
        return lambda x: dropout(x, rate, seed)


def _chain(*layers: Layer) -> Layer:
    """One after another: the chain rule."""

    def apply(x: Floats) -> tuple[Floats, Back]:
        backs = []
        for layer in layers:
            x, way_back = layer(x)
            backs.append(way_back)

        def back(dy: Floats) -> tuple[Floats]:
            while backs:
                (dy,) = backs.pop()(dy)
            return (dy,)

        return x, back

    return apply


def _shrink(x: Floats) -> tuple[Floats, Back]:
    """So that a word's score, a sum over the width, starts small and changes slowly."""
    scale = np.float32(2 / np.sqrt(x.shape[-1]))
    return x * scale, lambda dy: (dy * scale,)


def _residual(layer: Layer) -> Layer:
    def apply(x: Floats) -> tuple[Floats, Back]:
        y, back = layer(x)
        return x + y, lambda dy: (dy + back(dy)[0],)

    return apply

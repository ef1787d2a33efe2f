"""The network's layers. Activations are float32 arrays of [position, sentence, width].

A layer returns its output and its *way back*: a function from the loss's gradient for that output
to its gradients for the layer's arguments, in their order. A way back may be taken only once.
"""

from collections.abc import Callable

import numpy as np

from smt.base.arrays import Floats
from smt.base.jit import kernel, vector_step

Back = Callable[..., tuple[Floats, ...]]


def rows_of(x: Floats) -> Floats:
    return np.ascontiguousarray(x).reshape(-1, x.shape[-1])


def linear(x: Floats, weights: Floats) -> tuple[Floats, Back]:
    """x W"""
    rows = rows_of(x)

    def back(dy: Floats) -> tuple[Floats, Floats]:
        d_rows = rows_of(dy)
        return (d_rows @ weights.T).reshape(x.shape), rows.T @ d_rows

    return (rows @ weights).reshape(*x.shape[:-1], -1), back


def normalize(x: Floats) -> tuple[Floats, Back]:
    """Each vector over its root mean square."""
    y, scales = _normalize(rows_of(x))
    return y.reshape(x.shape), lambda dy: (_denormalize(y, scales, rows_of(dy)).reshape(x.shape),)


def dropout(x: Floats, rate: float, seed: int) -> tuple[Floats, Back]:
    """Zero a share of the values at random, and scale the rest to keep the mean."""

    def thin(values: Floats) -> Floats:
        return _thin(values.ravel(), rate, seed).reshape(x.shape) if rate else values

    return thin(x), lambda dy: (thin(dy),)


def rectify(x: Floats) -> tuple[Floats, Back]:
    """max(x, 0), in place."""
    np.maximum(x, 0, out=x)
    return x, lambda dy: (dy * (x > 0),)


def attend(queries: Floats, memory: Floats) -> tuple[Floats, Back]:
    """For each query, the mean of its sentence's memory under softmax(query . memory / √width)."""
    asked = queries.swapaxes(0, 1)
    held, scale = memory.swapaxes(0, 1), np.float32(memory.shape[-1] ** -0.5)
    shares = softmax(asked @ held.mT * scale)

    def back(dy: Floats) -> tuple[Floats, Floats]:
        dy = dy.swapaxes(0, 1)
        d_shares = dy @ held.mT
        d_scores = shares * (d_shares - np.vecdot(shares, d_shares)[..., None]) * scale
        d_held = shares.mT @ dy + d_scores.mT @ asked
        return (d_scores @ held).swapaxes(0, 1), d_held.swapaxes(0, 1)

    return (shares @ held).swapaxes(0, 1).reshape(queries.shape), back


def log_softmax(scores: Floats) -> Floats:
    """Along the last axis, in place."""
    scores -= scores.max(axis=-1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=-1, keepdims=True))
    return scores


def softmax(scores: Floats) -> Floats:
    """Along the last axis, in place."""
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores *= 1 / scores.sum(axis=-1, keepdims=True)
    return scores


@kernel
def _normalize(x: Floats) -> tuple[Floats, Floats]:
    y, scales = np.empty_like(x), np.empty(len(x), np.float32)
    for row in range(len(x)):
        scales[row] = scale = np.float32((_mean_product(x[row], x[row]) + 1e-6) ** -0.5)
        for k in range(x.shape[1]):
            y[row, k] = x[row, k] * scale
    return y, scales


@kernel
def _denormalize(y: Floats, scales: Floats, dy: Floats) -> Floats:
    dx = np.empty_like(y)
    for row in range(len(y)):
        along, scale = _mean_product(y[row], dy[row]), scales[row]
        for k in range(y.shape[1]):
            dx[row, k] = (dy[row, k] - along * y[row, k]) * scale
    return dx


@vector_step
def _mean_product(a: Floats, b: Floats) -> np.float32:
    total = np.float32(0)
    for k in range(len(a)):
        total += a[k] * b[k]
    return total / np.float32(len(a))


@kernel
def _thin(values: Floats, rate: float, seed: int) -> Floats:
    """The draw for each place is a hash of it and the seed, so no mask need be kept."""
    thinned, bar, scale = np.empty_like(values), np.uint32(rate * 2**32), np.float32(1 / (1 - rate))
    for k in range(len(values)):
        draw = np.uint32(np.uint32(k + seed) * np.uint32(0x9E3779B1))
        draw = np.uint32(np.uint32(draw ^ draw >> np.uint32(15)) * np.uint32(0x85EBCA77))
        draw = np.uint32(np.uint32(draw ^ draw >> np.uint32(13)) * np.uint32(0xC2B2AE3D))
        thinned[k] = values[k] * (scale if draw >= bar else np.float32(0))
    return thinned

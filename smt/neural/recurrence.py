"""The gated recurrent unit (Cho and others 2014), as a layer in the sense of `layers`.

    r = σ(a_r + h U_r)              z = σ(a_z + h U_z)
    n = tanh(a_n + r · h U_n)       h' = n + z (h - n)

The inputs' part, a, is computed beforehand for all positions at once. It lies as [r, z, n] along
the last axis, as does U.
"""

import numpy as np

from smt.base.arrays import Floats
from smt.base.jit import kernel, step
from smt.neural.layers import Back, rows_of

_ONE, _HALF = np.float32(1), np.float32(0.5)
_SATURATED = np.float32(4.97)  # Where the continued fraction reaches 1.


def recur(given: Floats, weights: Floats, first: Floats | None = None) -> tuple[Floats, Back]:
    """The state after each position, from `first` or else zero. `given` is a, and is used up."""
    states = np.empty((len(given) + 1, given.shape[1], len(weights)), np.float32)
    states[0] = 0 if first is None else first
    recalled = np.empty_like(given)
    for at in range(len(given)):
        np.matmul(states[at], weights, out=recalled[at])
        _open_gates(given[at], recalled[at], states[at], states[at + 1])

    def back(d_states: Floats) -> tuple[Floats, Floats]:
        d_state, transposed = np.zeros_like(states[0]), weights.T.copy()
        for at in reversed(range(len(given))):
            d_state += d_states[at]
            _close_gates(given[at], recalled[at], states[at], d_state)
            d_state += recalled[at] @ transposed
        return given, rows_of(states[:-1]).T @ rows_of(recalled)

    return states[1:], back


@kernel
def _open_gates(gates: Floats, recalled: Floats, old: Floats, new: Floats) -> None:
    """Turn a into r, z and n in place, and write h'."""
    width = old.shape[1]
    for row in range(len(old)):
        both, both_recalled = gates[row, : 2 * width], recalled[row, : 2 * width]
        for k in range(2 * width):
            both[k] = _HALF + _HALF * _tanh(_HALF * (both[k] + both_recalled[k]))
        r, z, n = both[:width], both[width:], gates[row, 2 * width :]
        n_recalled, h, h_new = recalled[row, 2 * width :], old[row], new[row]
        for k in range(width):
            n[k] = _tanh(n[k] + r[k] * n_recalled[k])
        for k in range(width):
            h_new[k] = n[k] + z[k] * (h[k] - n[k])


@kernel
def _close_gates(gates: Floats, recalled: Floats, old: Floats, d_state: Floats) -> None:
    """Replace the gates by the gradient for a, and h U by its own. Take `d_state` past z."""
    width = old.shape[1]
    for row in range(len(old)):
        r, z, n = gates[row, :width], gates[row, width : 2 * width], gates[row, 2 * width :]
        n_recalled, h, dh = recalled[row, 2 * width :], old[row], d_state[row]
        for k in range(width):
            d_inner = dh[k] * (_ONE - z[k]) * (_ONE - n[k] * n[k])
            z[k], n[k], dh[k] = dh[k] * (h[k] - n[k]) * z[k] * (_ONE - z[k]), d_inner, dh[k] * z[k]
        for k in range(width):
            r[k], n_recalled[k] = n[k] * n_recalled[k] * r[k] * (_ONE - r[k]), n[k] * r[k]
        for k in range(2 * width):
            recalled[row, k] = gates[row, k]


@step
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, good to 1e-4. Unlike the library's tanh, it vectorises."""
    x = min(max(x, -_SATURATED), _SATURATED)
    s = x * x
    above = np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s))
    below = np.float32(135135) + s * (
        np.float32(62370) + s * (np.float32(3150) + s * np.float32(28))
    )
    return x * above / below

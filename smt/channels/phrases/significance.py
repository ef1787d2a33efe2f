"""Which phrase pairs are too frequent to be chance (after Johnson, Martin, Foster and Kuhn 2007).

Of N occurrences, a have some observed phrase and b have some hidden one. Were the two unrelated,
Fisher's exact test gives the chance that c or more have both:

    p = Σ_{k ≥ c} C(a, k) C(N − a, b − k) / C(N, b)

A pair is significant if p < 1 / N, the least that a pair seen once can reach. The paper counts
sentence pairs; here the counts are those of extraction, which are at hand.
"""

import math

import numpy as np

from smt.base.arrays import Array, Flags, Floats
from smt.base.jit import kernel, step

_NEGLIGIBLE = 1e-9


@kernel
def is_significant(pairs: Array, observed_counts: Floats, total: int) -> Flags:
    flags = np.zeros(len(pairs), np.bool_)
    for k in range(len(pairs)):
        both, hidden = float(pairs[k].count), float(pairs[k].hidden_count)
        observed = max(np.float64(observed_counts[k]), both)
        if both > 1 and both * total > observed * hidden:
            flags[k] = log_p_value(both, observed, hidden, float(total)) < -math.log(total)
    return flags


@step
def log_p_value(c: float, a: float, b: float, n: float) -> float:
    """For c above the mean, a b / n, so that the terms fall."""
    k, term, terms = c, 1.0, 1.0  # As multiples of the first.
    while term > _NEGLIGIBLE:
        term *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
        k, terms = k + 1, terms + term
    return _log_choose(a, c) + _log_choose(n - a, b - c) - _log_choose(n, b) + math.log(terms)


@step
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

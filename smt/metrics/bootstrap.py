"""Bootstrap resampling of a test set (Koehn 2004), with sacreBLEU's draws and formulas.

A resample is how often each sentence was drawn, so its summed statistics are a matrix product.
"""

import os
from collections.abc import Sequence

import numpy as np

from smt.base.arrays import Array, Doubles, offsets_of
from smt.base.errors import InputError

RESAMPLES = 1000

_AT_ONCE = 20


def chosen_seed() -> int | None:
    """None asks for a new one each time."""
    seed = os.environ.get("SACREBLEU_SEED", "12345").strip().lower()
    if not (seed.isdecimal() or seed == "none"):
        raise InputError(f"SACREBLEU_SEED must be a whole number or None, not {seed!r}")
    return None if seed == "none" else int(seed)


def resampled_sums(tables: Sequence[Array], seed: int | None) -> list[Doubles]:
    """Each table has a row for each sentence, and gets one for each of the same resamples."""
    random, rows, sums = np.random.default_rng(seed), np.hstack(tables, dtype=float), []
    for _ in range(RESAMPLES // _AT_ONCE):
        draws = random.integers(len(rows), size=(_AT_ONCE, len(rows)))
        sums.append(np.array([np.bincount(d, minlength=len(rows)) for d in draws], float) @ rows)
    return np.hsplit(np.vstack(sums), offsets_of([table.shape[1] for table in tables])[1:-1])


def margin(scores: Doubles) -> float:
    """Half the width of the interval that holds 95% of the resamples' scores."""
    ranked, tail = np.sort(scores), len(scores) // 40
    return float(ranked[-1 - tail] - ranked[tail]) / 2


def p_value(difference: float, resampled_differences: Doubles) -> float:
    """How often the difference exceeds its own mean by as much as was observed."""
    if difference == 0:  # sacreBLEU would count no resample, and so call a tie significant.
        return 1.0
    sizes = abs(resampled_differences)
    return (int((sizes - sizes.mean() > abs(difference)).sum()) + 1) / (len(sizes) + 1)

"""The E-step of Models 3 to 5, whose sum over alignments has no short cut.

Climb from a good alignment until no *move* (one word takes another link) or *swap* (two words
trade links) improves it. Then count that peak and all its neighbours, each by its probability.
"""

from typing import NamedTuple

import numpy as np

from smt.align.fertility.cepts import NONE, Cepts, cepts_of
from smt.align.fertility.distortion import Classes, Placing, place
from smt.align.fertility.scoring import (
    MAX_FERTILITY,
    Change,
    Pair,
    apply,
    distortion_gain,
    fertility_logs,
    rescore,
    word_gain,
)
from smt.align.grid import Grids
from smt.base.arrays import Doubles, Floats, Ids
from smt.base.jit import kernel, step

_LEAST_GAIN = 1e-6  # More than any rounding error, so that a climb cannot go round in a circle.


class Words(NamedTuple):
    """What the model knows of each word, by id."""

    classes: Classes
    fertility: Doubles  # [hidden word, φ], as logs
    p1: float
    fertility_counts: Doubles


class Effort(NamedTuple):
    longest: int  # A pair with a longer side keeps the alignment that it starts with.
    hopeless: float  # A neighbour whose words alone lose this much log probability is left out.


@kernel
def expect(
    grids: Grids, lexical: Floats, cells: Floats, words: Words, d: Placing, effort: Effort
) -> tuple[Doubles, float]:
    """Turn a simpler model's posteriors into this one's, and add to the counts.

    Returns the log of each neighbourhood's probability, and the expected words from NULL.
    """
    logs, nulls = np.empty(len(grids.offsets) - 1), 0.0
    for k in range(len(logs)):
        x = grids.rows.ids[grids.rows.offsets[k] : grids.rows.offsets[k + 1]]
        t = grids.columns.ids[grids.columns.offsets[k] : grids.columns.offsets[k + 1]]
        grid, shape = slice(grids.offsets[k], grids.offsets[k + 1]), (len(x), len(t))
        posteriors = cells[grid].reshape(shape)
        pair = _start(x, t, lexical[grid].reshape(shape), posteriors, words)
        if max(len(x), len(t) - 1) <= effort.longest:
            shares, log_mass = _shares(_climb(d, pair, effort.hopeless), effort.hopeless)
            _count_neighbours(d, pair, shares, posteriors, t, words.fertility_counts)
        else:
            log_mass = 0.0
        logs[k] = rescore(d, pair) + log_mass
        _count_peak(d, pair, t, words.fertility_counts)
        nulls += float(posteriors[:, 0].sum())
    return logs, nulls


@kernel
def _start(x: Ids, t: Ids, lexical: Floats, posteriors: Floats, words: Words) -> Pair:
    links = np.zeros(len(x), np.int64)
    for j in range(len(x)):
        for i in range(len(t)):
            links[j] = i if posteriors[j, i] > posteriors[j, links[j]] else links[j]
    fertility = fertility_logs(words.fertility, words.p1, t, len(x))
    classes = Classes(words.classes.observed[x], words.classes.hidden[t])
    return Pair(lexical, fertility, classes, cepts_of(links, len(t) - 1), np.zeros(len(t) + 1))


@kernel
def _climb(d: Placing, pair: Pair, hopeless: float) -> Doubles:
    """Give each word in turn its best change, until none of them has one that gains.

    Returns the gain of every neighbour of the peak, laid out as `_neighbour` says.
    """
    observed, width = pair.lexical.shape
    gains = np.full((observed, width + observed), -np.inf)
    rescore(d, pair)
    j = settled = 0
    changes_left = observed * (width + observed)  # Only damaged tables let a climb go in circles.
    while settled < observed:
        best = _weigh_changes(d, pair, j, hopeless, gains)
        if gains[j, best] > _LEAST_GAIN and changes_left:
            changes_left -= 1
            apply(pair.cepts, _neighbour(pair.cepts, j, best))
            rescore(d, pair)
            settled = 0
        else:
            j, settled = (j + 1) % observed, settled + 1
    return gains


@step
def _neighbour(cepts: Cepts, j: int, column: int) -> Change:
    """Columns 0..I move j to that hidden word. Column I + 1 + k swaps it with word k, for k < j."""
    partner = column - len(cepts.fertility)
    if partner < 0:
        return Change(j, cepts.links[j], column, np.int64(NONE))  # type: ignore[arg-type]
    return Change(j, cepts.links[j], cepts.links[partner], partner)


@step
def _weigh_changes(d: Placing, pair: Pair, j: int, hopeless: float, gains: Doubles) -> int:
    """Fill row j of the gains, and return its best column."""
    best = 0
    for column in range(len(pair.cepts.fertility) + j):
        change = _neighbour(pair.cepts, j, column)
        gain = word_gain(pair, change)
        if change.old == change.new or gain < -hopeless:
            gains[j, column] = -np.inf
        else:
            gains[j, column] = gain + distortion_gain(d, pair, change, 0.0)
            best = column if gains[j, column] > gains[j, best] else best
    return best


@kernel
def _shares(gains: Doubles, hopeless: float) -> tuple[Doubles, float]:
    """Each neighbour's share of the whole, and the log of the whole as a multiple of the peak."""
    flat, mass = gains.ravel(), 1.0
    for k in range(len(flat)):
        flat[k] = np.exp(flat[k]) if flat[k] > -hopeless else 0
        mass += flat[k]
    for k in range(len(flat)):
        flat[k] *= 1 / mass
    return gains, np.log(mass)


@kernel
def _count_peak(d: Placing, pair: Pair, t: Ids, fertility_counts: Doubles) -> None:
    place(d, pair.classes, pair.cepts, 1, len(t) - 1, 1.0)
    for i in range(1, len(t)):
        fertility_counts[t[i], min(pair.cepts.fertility[i], MAX_FERTILITY)] += 1


@kernel
def _count_neighbours(
    d: Placing, pair: Pair, shares: Doubles, posteriors: Floats, t: Ids, fertility_counts: Doubles
) -> None:
    """The peak is counted in full, so each neighbour takes its share only where the two differ."""
    for j, link in enumerate(pair.cepts.links):
        posteriors[j] = 0
        posteriors[j, link] = 1
    for j in range(len(shares)):
        for column in range(len(t) + j):
            share = shares[j, column]
            if share == 0:
                continue
            change = _neighbour(pair.cepts, j, column)
            distortion_gain(d, pair, change, share)
            _shift(posteriors, j, change.old, change.new, share)
            if change.partner != NONE:
                _shift(posteriors, change.partner, change.new, change.old, share)
            else:
                _shift_fertility(fertility_counts, pair.cepts, t, change.old, -1, share)
                _shift_fertility(fertility_counts, pair.cepts, t, change.new, 1, share)


@step
def _shift_fertility(counts: Doubles, cepts: Cepts, t: Ids, i: int, by: int, share: float) -> None:
    if i > 0:
        phi = cepts.fertility[i]
        _shift(counts, t[i], min(phi, MAX_FERTILITY), min(phi + by, MAX_FERTILITY), share)


@step
def _shift(counts: Doubles | Floats, row: int, old: int, new: int, share: float) -> None:
    counts[row, old] -= share
    counts[row, new] += share

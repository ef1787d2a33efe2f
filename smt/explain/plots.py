"""The geometry of a training report's line plots. A template draws them as SVG."""

import math
from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from smt.base.storage import Record

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 328, 10, 175  # The axes, in the template's 340 by 215 box.
_COLOURS = "#1a4f8b", "#c25a00", "#14703c", "#8a3ffc", "#b3261e", "#007d79"
_LARGEST = 1e100
_LOG_RATIO = 20  # Model 1 starts at the size of the vocabulary, far above where it ends.
_TICKS = 5

Series = dict[str, list[tuple[int, float]]]


class Tick(NamedTuple):
    at: float
    label: str


class Point(NamedTuple):
    x: float
    y: float
    value: float


class Line(NamedTuple):
    name: str
    colour: str
    points: list[Point]


class Plot(NamedTuple):
    title: str
    note: str
    unit: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    lines: list[Line]


def training_plots(training: Record) -> list[Plot]:
    """One for each history that the model kept."""
    em = _series(training.get("em_perplexity"), in_turn=True)
    bleu = _series({"BLEU": training.get("tuning_bleu")})
    loss = _series(training.get("network_loss"))
    wanted = [
        ("EM perplexity", "Of the alignment model, before each update.", "iteration", em),
        ("Tuning BLEU", "On the dev set's tokens, at the start of each round.", "round", bleu),
        ("Network loss", "Of each network, epoch by epoch.", "epoch", loss),
    ]
    return [_plot(*plot) for plot in wanted if plot[-1]]


def _series(histories: Any, in_turn: bool = False) -> Series:
    """Stages `in_turn` share one count. A model's training facts may hold anything at all."""
    series, first = {}, 1
    for name, values in histories.items() if isinstance(histories, dict) else ():
        if isinstance(values, list):
            series[name] = [(k, v) for k, v in enumerate(values, first) if _is_number(v)]
            first += len(values) * in_turn
    return {name: points for name, points in series.items() if points}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < _LARGEST


def _plot(title: str, note: str, unit: str, series: Series) -> Plot:
    counts, values = zip(*(point for points in series.values() for point in points), strict=True)
    low, high, last = float(min(values)), float(max(values)), max(counts)
    is_log = low > 1 / _LARGEST and high > _LOG_RATIO * low
    ticks = list(_powers(low, high) if is_log else _round_numbers(low, high))
    scale = math.log if is_log else float

    def across(count: int) -> float:
        return float(np.interp(count, (0.7, last + 0.3), (_LEFT, _RIGHT)))

    def up(value: float) -> float:
        return float(np.interp(scale(value), (scale(ticks[0]), scale(ticks[-1])), (_BOTTOM, _TOP)))

    x_ticks = [Tick(across(k), str(k)) for k in range(1, last + 1, math.ceil(last / 12))]
    lines = [
        Line(name, colour, [Point(across(k), up(value), value) for k, value in points])
        for (name, points), colour in zip(series.items(), cycle(_COLOURS))
    ]
    note += " The scale is logarithmic." * is_log
    return Plot(title, note, unit, x_ticks, [Tick(up(t), f"{t:,g}") for t in ticks], lines)


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from at most `low` to at least `high`."""
    least = max(high - low, abs(high) / 100, 1e-6) / _TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * k for k in (1, 2, 5, 10) if power * k >= least)
    first, last = math.floor(low / step), math.ceil(high / step)
    return (k * step for k in range(first - (first == last), last + 1 + (first == last)))


def _powers(low: float, high: float) -> Iterator[float]:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    step = math.ceil((last - first) / _TICKS)
    return (10.0**k for k in range(first, last + step, step))

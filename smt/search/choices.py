"""Options as the search wants them: weighted, and ranked within each group."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Floats, Offsets
from smt.base.bits import mix
from smt.base.jit import kernel, step
from smt.options import LEAVE, ORIENTATIONS, Options
from smt.search.heap import entry, heapify, index_of, pop, priority_of
from smt.search.priors import ABSENT, Reading, Scorer, scorer_for

CHOICE = np.dtype(
    [
        ("score", "f8"),  # The channel's weighted features.
        ("estimate", "f4"),  # The same, plus what the priors may well give it in context.
        ("option", "i4"),
        ("first", "i4"),  # Its words are hidden[first:last].
        ("last", "i4"),
        ("leaving", "u8"),  # A hash of its scores for being left.
        ("turns", "f4", (2 * ORIENTATIONS,)),
    ]
)

# Context usually helps, so a score without it is too low a guess. These are in the nats of the
# prior of words, and were chosen for the fewest search errors on Multi30k and Tanaka dev sets.
_HOPE, _HOPE_SHARE = 2.0, 0.3  # For a candidate: a bonus, and a share of its first two words' cost.
_FUTURE_HOPE = 1.5


class Weights(NamedTuple):
    priors: Doubles  # That of the words, and that of their classes if there is one.
    features: Doubles  # For each column of `Options.features`.
    turns: Doubles  # For each column of `Options.turns`.
    jumps: Doubles  # The weighted score of each jump from -limit to limit.


class Choices(NamedTuple):
    """Group g has choices ranked[groups[g]:groups[g + 1]], the most promising first."""

    groups: Offsets
    ranked: Array
    best: Doubles  # The most that each group might score.


def rank_options(
    options: Options, readings: Sequence[Reading], weights: Weights, most: int
) -> tuple[Choices, Scorer, Scorer]:
    """The `most` promising options of each group, and the priors of words and of classes."""
    prior, alone = scorer_for(readings[0], float(weights.priors[0]), options.offsets)
    classes = ABSENT
    if len(readings) > 1:
        classes, more = scorer_for(readings[1], float(weights.priors[1]), options.offsets)
        alone += more
    return _rank(options, alone, prior, weights, most), prior, classes


@kernel
def _rank(options: Options, alone: Doubles, prior: Scorer, weights: Weights, most: int) -> Choices:
    count = len(options.groups) - 1
    choices = Choices(
        np.zeros(count + 1, np.int64),
        np.empty(min(len(options.features), most * count), CHOICE),
        np.empty(count, np.float64),
    )
    heap = np.empty(len(options.features), np.int64)
    for group in range(count):
        size = _possible(options, alone, weights.features, group, heap)
        choices.groups[group + 1] = choices.groups[group] + min(size, most)
        choices.best[group] = -np.inf
        for rank in range(choices.groups[group], choices.groups[group + 1]):
            choice, estimate = choices.ranked[rank], priority_of(heap[0])
            _fill(choice, index_of(heap[0]), options, weights)
            size = pop(heap, size)
            tokens = prior.tokens[choice.first : choice.last]
            choice.estimate = estimate + prior.weight * _hope(tokens)
            later = estimate + prior.weight * _FUTURE_HOPE * (len(tokens) > 0)
            choices.best[group] = max(choices.best[group], later)
    return choices


@step
def _possible(options: Options, alone: Doubles, weights: Doubles, group: int, heap: Offsets) -> int:
    """Heap up a group's options by their scores out of context, and return how many there are."""
    size = 0
    for option in range(options.groups[group], options.groups[group + 1]):
        estimate = _weigh(options.features[option], weights) + alone[option]
        if np.isfinite(estimate):  # A zero probability rules an option out at any weight.
            heap[size] = entry(estimate, option)
            size += 1
    heapify(heap, size)
    return size


@step
def _fill(choice: Any, option: int, options: Options, weights: Weights) -> None:
    choice.option = option
    choice.first, choice.last = options.offsets[option], options.offsets[option + 1]
    choice.score = _weigh(options.features[option], weights.features)
    _weigh_turns(choice, options.turns, weights.turns)


@step
def _hope(tokens: Array) -> float:
    hope = _HOPE if len(tokens) else 0.0
    for token in tokens[:2]:
        hope -= _HOPE_SHARE * token.own if token.own > -np.inf else 0.0
    return hope


@step
def _weigh_turns(choice: Any, turns: Floats, weights: Doubles) -> None:
    for column in range(2 * ORIENTATIONS):
        choice.turns[column] = turns[choice.option, column] * weights[column] if len(turns) else 0
    choice.leaving = 0
    for turn in range(ORIENTATIONS):
        choice.leaving = mix(choice.leaving, np.float32(choice.turns[LEAVE + turn]).view(np.uint32))


@step
def _weigh(features: Floats, weights: Doubles) -> float:
    total = 0.0
    for column in range(len(features)):
        total += features[column] * weights[column]
    return total

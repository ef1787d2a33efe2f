"""Options as the search wants them: weighted, ranked within each group, and scored by the prior.

An option's words are scored once with no context. In context only the first few differ: as soon
as the prior reaches the state that it had without context, the rest of the score is known.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Floats, Ids, Offsets
from smt.base.bits import home_slot, mix
from smt.base.jit import kernel, step
from smt.lm.automaton import ROOT, advance
from smt.options import LEAVE, ORIENTATIONS, Options
from smt.search.heap import entry, heapify, index_of, pop, priority_of

CHOICE = np.dtype(
    [
        ("score", "f8"),  # The channel's weighted features.
        ("estimate", "f4"),  # The same, plus what the prior may well give it in context.
        ("option", "i4"),
        ("first", "i4"),  # Its words are tokens[first:last].
        ("last", "i4"),
        ("leaving", "u8"),  # A hash of its scores for being left.
        ("turns", "f4", (2 * ORIENTATIONS,)),
    ]
)
# A hidden word; then, without context, the state after it, its score, and that of the words after.
TOKEN = np.dtype([("word", "i4"), ("state", "i4"), ("own", "f8"), ("rest", "f8")])
MEMO = np.dtype([("key", "i8"), ("score", "f8"), ("state", "i8")])

# Context usually helps, so a score without it is too low a guess. These are in the prior's nats,
# and were chosen for the fewest search errors on the Multi30k and Tanaka dev sets.
_HOPE, _HOPE_SHARE = 2.0, 0.3  # For a candidate: a bonus, and a share of its first two words' cost.
_FUTURE_HOPE = 1.5


class Weights(NamedTuple):
    prior: float
    features: Doubles  # For each column of `Options.features`.
    turns: Doubles  # For each column of `Options.turns`.
    jumps: Doubles  # The weighted score of each jump from -limit to limit.


class Choices(NamedTuple):
    """Group g has choices ranked[groups[g]:groups[g + 1]], the most promising first."""

    groups: Offsets
    ranked: Array
    best: Doubles  # The most that each group might score.
    tokens: Array


@kernel
def rank_options(options: Options, words: Ids, arcs: Array, weights: Weights, most: int) -> Choices:
    """Keep the `most` promising options of each group. `words` is `hidden` in the prior's ids."""
    count = len(options.groups) - 1
    choices = Choices(
        np.zeros(count + 1, np.int64),
        np.empty(min(len(options.features), most * count), CHOICE),
        np.empty(count, np.float64),
        np.empty(len(words), TOKEN),
    )
    heap = np.empty(len(options.features), np.int64)
    for group in range(count):
        size = 0
        for option in range(options.groups[group], options.groups[group + 1]):
            first, last = options.offsets[option], options.offsets[option + 1]
            alone = _score_alone(arcs, words[first:last], choices.tokens[first:last])
            estimate = _weigh(options.features[option], weights.features) + weights.prior * alone
            if np.isfinite(estimate):  # A zero probability rules an option out at any weight.
                heap[size] = entry(estimate, option)
                size += 1
        _keep_best(options, weights, choices, group, heap[:size], most)
    return choices


@step
def score_in_context(
    arcs: Array, choices: Choices, memo: Array, state: int, rank: int
) -> tuple[float, int]:
    """The prior's log probability for a choice's words after `state`, and the state after them."""
    key = np.int64(rank) << 32 | state & 0xFFFFFFFF
    known = memo[home_slot(mix(0, key), len(memo))]
    if known.key != key:
        score = 0.0
        for at in range(choices.ranked[rank].first, choices.ranked[rank].last):
            token = choices.tokens[at]
            word_score, state = advance(arcs, state, token.word)
            score += word_score
            if state == token.state:
                score += token.rest
                state = choices.tokens[choices.ranked[rank].last - 1].state
                break
        known.key, known.score, known.state = key, score, state
    return known.score, known.state


@step
def _score_alone(arcs: Array, words: Ids, tokens: Array) -> float:
    """Fill `tokens`. In the estimate, a word that is possible only in context counts as free."""
    state, estimate, rest = ROOT, 0.0, 0.0
    for at in range(len(words)):
        score, state = advance(arcs, state, words[at])
        tokens[at].word, tokens[at].state, tokens[at].own = words[at], state, score
        estimate += score if score > -np.inf else 0.0
    for at in range(len(words) - 1, -1, -1):
        tokens[at].rest, rest = rest, rest + tokens[at].own
    return estimate


@step
def _keep_best(
    options: Options,
    weights: Weights,
    choices: Choices,
    group: int,
    heap: Offsets,
    most: int,
) -> None:
    size, first = len(heap), choices.groups[group]
    choices.groups[group + 1] = first + min(size, most)
    choices.best[group] = -np.inf
    heapify(heap, size)
    for rank in range(first, choices.groups[group + 1]):
        choice, option, alone = choices.ranked[rank], index_of(heap[0]), priority_of(heap[0])
        size = pop(heap, size)
        choice.option = option
        choice.first, choice.last = options.offsets[option], options.offsets[option + 1]
        choice.score = _weigh(options.features[option], weights.features)
        choice.estimate = alone + weights.prior * _hope(choices.tokens[choice.first : choice.last])
        _weigh_turns(choice, options.turns, weights.turns)
        later = alone + weights.prior * _FUTURE_HOPE * (choice.last > choice.first)
        choices.best[group] = max(choices.best[group], later)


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

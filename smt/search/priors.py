"""A prior's scores for the words of options, alone and in context.

An option's words are scored once with no context. In context only the first few differ: as soon
as the prior reaches the state that it had without context, the rest of the score is known.
"""

from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Ids, Offsets
from smt.base.bits import home_slot, mix
from smt.base.jit import kernel, step
from smt.lm.automaton import ARC, ROOT, advance, start_state
from smt.text.vocabulary import END

# A hidden word; then, without context, the state after it, its score, and that of the words after.
TOKEN = np.dtype([("word", "i4"), ("state", "i4"), ("own", "f8"), ("rest", "f8")])
MEMO = np.dtype([("key", "i8"), ("score", "f8"), ("state", "i8")])

_MEMO_SIZE = 1 << 13


class Reading(NamedTuple):
    """An automaton, and the options' hidden words in its ids."""

    arcs: Array
    words: Ids


class Scorer(NamedTuple):
    """One weighted prior, ready for one batch. With no arcs it stands for one that is absent."""

    arcs: Array
    weight: float
    tokens: Array
    memo: Array


ABSENT = Scorer(np.empty(0, ARC), 0.0, np.empty(0, TOKEN), np.empty(0, MEMO))


def scorer_for(reading: Reading, weight: float, offsets: Offsets) -> tuple[Scorer, Doubles]:
    """Also each option's weighted score alone, where a word that needs a context counts as free."""
    tokens, alone = _score_options(reading, offsets)
    memo = np.full(3 * _MEMO_SIZE, -1, np.int64).view(MEMO)
    return Scorer(reading.arcs, weight, tokens, memo), weight * alone


@step
def first_state(prior: Scorer) -> int:
    return start_state(prior.arcs) if len(prior.arcs) else ROOT


@step
def score_choice(prior: Scorer, state: int, choice: Any, is_last: bool) -> tuple[float, int]:
    """The weighted score of a choice's words after `state`, and the state after them."""
    if not len(prior.arcs):
        return 0.0, state
    key = np.int64(choice.option) << 32 | state & 0xFFFFFFFF
    known = prior.memo[home_slot(mix(0, key), len(prior.memo))]
    if known.key != key:
        score, after = _in_context(prior.arcs, state, prior.tokens[choice.first : choice.last])
        known.key, known.score, known.state = key, _weighted(prior, score), after
    return known.score + (score_end(prior, known.state) if is_last else 0.0), known.state


@step
def score_end(prior: Scorer, state: int) -> float:
    return _weighted(prior, advance(prior.arcs, state, END)[0]) if len(prior.arcs) else 0.0


@step
def _weighted(prior: Scorer, score: float) -> float:
    """What is impossible stays so under any weight."""
    return prior.weight * score if score > -np.inf else -np.inf


@step
def _in_context(arcs: Array, state: int, tokens: Array) -> tuple[float, int]:
    score = 0.0
    for token in tokens:
        word_score, state = advance(arcs, state, token.word)
        score += word_score
        if state == token.state:
            return score + token.rest, tokens[-1].state
    return score, state


@kernel
def _score_options(reading: Reading, offsets: Offsets) -> tuple[Array, Doubles]:
    tokens, alone = np.empty(len(reading.words), TOKEN), np.empty(len(offsets) - 1)
    for option in range(len(alone)):
        alone[option] = _score_alone(reading, tokens, offsets[option], offsets[option + 1])
    return tokens, alone


@step
def _score_alone(reading: Reading, tokens: Array, first: int, last: int) -> float:
    state, alone, rest = ROOT, 0.0, 0.0
    for at in range(first, last):
        score, state = advance(reading.arcs, state, reading.words[at])
        tokens[at].word, tokens[at].state, tokens[at].own = reading.words[at], state, score
        alone += score if score > -np.inf else 0.0
    for at in range(last - 1, first - 1, -1):
        tokens[at].rest, rest = rest, rest + tokens[at].own
    return alone

"""The feature values behind each derivation's score. The search itself keeps only the total."""

import numpy as np

from smt.base.arrays import Doubles, Ids, Offsets
from smt.base.jit import kernel
from smt.lm.automaton import advance, start_state
from smt.options import ENTER, LEAVE, Options, orientation
from smt.search.beam import Derivations
from smt.search.priors import Reading
from smt.text.vocabulary import END

PRIOR, DISTORTION, FIRST_OF_CHANNEL = range(3)


@kernel
def sum_features(
    derivations: Derivations,
    options: Options,
    jumps: Doubles,
    turn_columns: Ids,
    columns: int,
) -> Doubles:
    """[derivations, columns]: the distortion, the options' features and their turns."""
    totals = np.zeros((len(derivations.scores), columns))
    for d in range(len(totals)):
        before_start, before_end, before = -1, 0, -1
        for at in range(derivations.offsets[d], derivations.offsets[d + 1]):
            start, end, option = derivations.steps[at]
            totals[d, DISTORTION] += jumps[len(jumps) // 2 + start - before_end]
            for column in range(options.features.shape[1]):
                totals[d, FIRST_OF_CHANNEL + column] += options.features[option, column]
            if len(options.turns):
                turn = orientation(before_start, before_end, start, end)
                totals[d, turn_columns[ENTER + turn]] += options.turns[option, ENTER + turn]
                if before >= 0:
                    totals[d, turn_columns[LEAVE + turn]] += options.turns[before, LEAVE + turn]
            before_start, before_end, before = start, end, option
    return totals


@kernel
def sum_prior(derivations: Derivations, offsets: Offsets, reading: Reading) -> Doubles:
    """Each derivation's log probability under one prior."""
    totals = np.zeros(len(derivations.scores))
    for d in range(len(totals)):
        state = start_state(reading.arcs)
        for at in range(derivations.offsets[d], derivations.offsets[d + 1]):
            option = derivations.steps[at, 2]
            for token in range(offsets[option], offsets[option + 1]):
                score, state = advance(reading.arcs, state, reading.words[token])
                totals[d] += score
        totals[d] += advance(reading.arcs, state, END)[0]
    return totals

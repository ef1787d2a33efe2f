"""The feature values behind each derivation's score. The search itself keeps only the total."""

import numpy as np

from smt.base.arrays import Array, Doubles, Ids
from smt.base.jit import kernel
from smt.lm.automaton import advance, start_state
from smt.options import ENTER, LEAVE, Options, orientation
from smt.search.beam import Derivations
from smt.text.vocabulary import END

PRIOR, DISTORTION, FIRST_OF_CHANNEL = range(3)


@kernel
def sum_features(
    derivations: Derivations,
    options: Options,
    words: Ids,
    arcs: Array,
    jumps: Doubles,
    turn_columns: Ids,
    columns: int,
) -> Doubles:
    """[derivations, columns]: the prior, the distortion, the options' features, their turns."""
    totals = np.zeros((len(derivations.scores), columns))
    for d in range(len(totals)):
        state, before_start, before_end, before = start_state(arcs), -1, 0, -1
        for at in range(derivations.offsets[d], derivations.offsets[d + 1]):
            start, end, option = derivations.steps[at]
            for token in range(options.offsets[option], options.offsets[option + 1]):
                score, state = advance(arcs, state, words[token])
                totals[d, PRIOR] += score
            totals[d, DISTORTION] += jumps[len(jumps) // 2 + start - before_end]
            for column in range(options.features.shape[1]):
                totals[d, FIRST_OF_CHANNEL + column] += options.features[option, column]
            if len(options.turns):
                turn = orientation(before_start, before_end, start, end)
                totals[d, turn_columns[ENTER + turn]] += options.turns[option, ENTER + turn]
                if before >= 0:
                    totals[d, turn_columns[LEAVE + turn]] += options.turns[before, LEAVE + turn]
            before_start, before_end, before = start, end, option
        totals[d, PRIOR] += advance(arcs, state, END)[0]
    return totals

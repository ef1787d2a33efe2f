"""Lexical weights: how well a phrase pair's words translate one another, one by one.

A word's weight is the mean of w(word | partner) over its links, or w(word | NULL). No link leaves
a phrase pair, so a phrase's weight is the difference of two running sums over the corpus.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Ids
from smt.base.grouping import number_keys
from smt.estimation import estimate_sparse, log


class RunningSums(NamedTuple):
    """Entry k is the sum over the corpus's first k tokens."""

    log_weights: Doubles
    unlinked: Ids

    def over(self, starts: Array, lengths: Array) -> tuple[Doubles, Ids]:
        """Each phrase's log weight, and its number of unlinked words."""
        ends, weights, unlinked = starts + lengths, self.log_weights, self.unlinked
        return weights[ends] - weights[starts], unlinked[ends] - unlinked[starts]


def running_sums(words: Ids, others: Ids, own: Ids, partners: Ids) -> RunningSums:
    """For the side with tokens `words`, whose position own[k] is linked to partners[k]."""
    degree = np.bincount(own, minlength=len(words))
    pair, _ = number_keys(
        words[own].astype(np.uint64) << np.uint64(32) | others[partners].astype(np.uint64)
    )
    lonely = np.bincount(partners, minlength=len(others)) == 0
    uses = np.bincount(np.append(others[partners], others[lonely]))
    outcomes = int(words.max())
    linked = estimate_sparse(np.bincount(pair)[pair], uses[others[partners]], outcomes)
    weights = np.bincount(own, linked, len(words)) / np.maximum(degree, 1)
    unlinked = words[degree == 0]
    totals = np.full(len(unlinked), len(unlinked))
    weights[degree == 0] = estimate_sparse(np.bincount(unlinked)[unlinked], totals, outcomes)
    return RunningSums(_running(log(weights)), _running(degree == 0).astype(np.int32))


def _running(values: Array) -> Array:
    return np.append(0, np.cumsum(values))

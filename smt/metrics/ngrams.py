"""The n-grams that translations share with their references, for many sentences at once.

An n-gram is numbered by the number of its first n − 1 symbols and by its last one, and the 0-gram
by its sentence. Only n-grams that both sides have are extended. NumPy alone does this, as Numba
takes longer to start than a test set takes to score.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Offsets, offsets_of, row_of_each


class Symbols(NamedTuple):
    """Sentences end to end, as the numbers of their words or characters."""

    ids: Array
    lengths: Offsets

    def totals(self, order: int) -> Offsets:
        """[sentence, n − 1]: how many n-grams it has."""
        return np.maximum(self.lengths[:, None] - np.arange(order), 0)


def clipped_matches(hypotheses: Symbols, references: Sequence[Symbols], order: int) -> Offsets:
    """[sentence, n − 1]. An n-gram matches at most as often as some one reference has it."""
    sentences, sides = len(hypotheses.lengths), 1 + len(references)
    ids, lengths = map(np.concatenate, zip(hypotheses, *references, strict=True))
    offsets = offsets_of(lengths)
    rows = row_of_each(offsets).astype(np.int64)
    side, sentence = np.divmod(rows, sentences)
    starts, ngrams, owners = np.arange(len(ids)), sentence, np.arange(sentences)
    matches = np.zeros((sentences, order), np.int64)
    for n in range(order):
        keys, ngrams = np.unique(ngrams << 32 | ids[starts + n], return_inverse=True)
        owners = owners[keys >> 32]  # Each n-gram's sentence.
        cells = side[starts] * len(keys) + ngrams
        counts = np.bincount(cells, minlength=sides * len(keys)).reshape(sides, len(keys))
        clipped = np.minimum(counts[0], counts[1:].max(axis=0))
        matches[:, n] = np.bincount(owners, clipped, sentences)
        goes_on = (clipped[ngrams] > 0) & (starts + n + 1 < offsets[rows[starts] + 1])
        starts, ngrams = starts[goes_on], ngrams[goes_on]
    return matches

"""Word vectors in training. Each is a sum: of the word's own, and those of its beginnings and ends.

So a rare form learns from the others of its stem, and from those that agree with it.
"""

import math

import numpy as np

from smt.base.arrays import Array, Doubles, Floats, Offsets
from smt.base.jit import kernel
from smt.neural.layers import rows_of
from smt.text.corpus import Corpus
from smt.text.vocabulary import END, UNKNOWN

_PARTS = slice(None), slice(4), slice(6), slice(-1, None), slice(-3, None), slice(-5, None)
_FIRST_SIZE = 0.2
_MEMORY = 0.998  # Of the running mean of a part's squared gradient, in each step.


class WordVectors:
    def __init__(self, corpus: Corpus, width: int, random: np.random.Generator) -> None:
        self.counts = corpus.counts()
        self._is_rare = self.counts == 1
        self.counts[UNKNOWN], self.counts[END] = self._is_rare.sum() // 2 + 1, len(corpus)
        self._parts = _number_parts(corpus.vocabulary.words, self.counts)
        size = int(self._parts.max()) + 1
        self._table = random.standard_normal((size, width), np.float32)
        self._table *= _FIRST_SIZE / math.sqrt(len(_PARTS))
        self._squares, self._last_steps = np.zeros(size), np.zeros(size, np.int64)

    def __getitem__(self, words: Array) -> Floats:
        return _sum_rows(self._table, self._parts[words.ravel()]).reshape(*words.shape, -1)

    def finished(self) -> Array:
        return self[np.arange(len(self.counts))].astype(np.float16)

    def blur(self, words: Array, random: np.random.Generator) -> Array:
        """Half the time, a word that occurs once stands in for the unknown ones."""
        return np.where(self._is_rare[words] & (random.random(words.shape) < 0.5), UNKNOWN, words)

    def descend(self, words: Array, gradients: Floats, rate: float, step: int) -> None:
        """RMSProp, with one scale for each part. Only the parts of these words are touched."""
        parts, places = np.unique(self._parts[words.ravel()], return_inverse=True)
        sums = _share_out(rows_of(gradients), places.reshape(words.size, -1), len(parts))
        faded = self._squares[parts] * _MEMORY ** (step - self._last_steps[parts])
        squares = faded + (1 - _MEMORY) * np.vecdot(sums, sums) / sums.shape[1]
        self._squares[parts], self._last_steps[parts] = squares, step
        _subtract(self._table, parts, sums, rate / (np.sqrt(squares / (1 - _MEMORY**step)) + 1e-9))


def _number_parts(words: list[str], counts: Offsets) -> Offsets:
    """[word, part]. Of each kind of part, those that occur only once share a number."""
    columns, used = [], 0
    for part in _PARTS:
        seen: dict[str, int] = {}
        numbers = np.array([seen.setdefault(word[part], len(seen) + 1) for word in words])
        numbers[np.bincount(numbers, counts)[numbers] < 2] = 0
        columns.append(used + np.unique(numbers, return_inverse=True)[1])
        used = int(columns[-1].max()) + 1
    return np.column_stack(columns)


@kernel
def _sum_rows(table: Floats, parts: Offsets) -> Floats:
    sums = np.zeros((len(parts), table.shape[1]), np.float32)
    for word in range(len(parts)):
        for part in parts[word]:
            for k in range(table.shape[1]):
                sums[word, k] += table[part, k]
    return sums


@kernel
def _share_out(gradients: Floats, parts: Offsets, count: int) -> Floats:
    sums = np.zeros((count, gradients.shape[1]), np.float32)
    for word in range(len(parts)):
        for part in parts[word]:
            for k in range(gradients.shape[1]):
                sums[part, k] += gradients[word, k]
    return sums


@kernel
def _subtract(table: Floats, parts: Offsets, gradients: Floats, rates: Doubles) -> None:
    for row in range(len(parts)):
        values, rate = table[parts[row]], np.float32(rates[row])
        for k in range(len(values)):
            values[k] -= rate * gradients[row, k]

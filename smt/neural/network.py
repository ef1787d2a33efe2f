"""A trained network: P(hidden | observed), a word at a time, from the left or from the right.

    P(next word w) = softmax(output . vector(w) + log of w's frequency)

In use, the softmax runs over a *shortlist*, the words that the channel offers for the sentence.
No other word could be chosen, and the list is a small part of the vocabulary.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Ids, Offsets
from smt.base.storage import Record
from smt.neural.blocks import Pass, Weights
from smt.neural.layers import log_softmax
from smt.text.corpus import Sentences
from smt.text.vocabulary import END, START

_WORDS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Network:
    observed: Array  # float16 [word, width]
    hidden: Array
    bias: Floats  # [hidden word]
    weights: Weights
    from_right: bool

    def to_record(self) -> Record:
        return dict(vars(self))

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(**record)


class Reading:
    """A network that has read one observed sentence.

    Hidden words are places in `shortlist`, which starts with the reserved ids.
    """

    def __init__(self, network: Network, observed: Ids, shortlist: Ids) -> None:
        self._from_right, self._pass = network.from_right, Pass(network.weights)
        self._pass.encode(network.observed[np.append(observed, END), None].astype(np.float32))
        self._pass.settle()
        self._vectors, self._bias = network.hidden[shortlist].astype("f4"), network.bias[shortlist]

    def advance(self, rows: Offsets, words: Ids) -> Floats:
        """Add word k to row k of the last call. Returns log P(next word), as [row, word].

        The first call starts a sentence, whatever its word.
        """
        if self._pass.state is None:
            words = np.full(len(words), START)
        else:
            self._pass.state = self._pass.state[rows]
        outputs, _ = self._pass.decode(self._vectors[None, words])
        return self._next_words(outputs[0])

    def log_probabilities(self, sentences: Sentences) -> Doubles:
        """Of whole sentences, each given from left to right."""
        rows = np.arange(len(sentences.offsets) - 1)
        parts = np.array_split(rows, min(len(sentences.ids) // _WORDS_AT_ONCE + 1, len(rows)))
        return np.concatenate(
            [self._score(*columns(sentences, p, self._from_right)) for p in parts]
        )

    def _score(self, words: Array, is_real: Flags) -> Doubles:
        self._pass.state = None
        outputs, _ = self._pass.decode(self._vectors[previous_words(words)])
        scores, wanted = np.zeros(words.shape), words[is_real]
        scores[is_real] = self._next_words(outputs[is_real])[np.arange(len(wanted)), wanted]
        return scores.sum(axis=0)

    def _next_words(self, outputs: Floats) -> Floats:
        scores = outputs @ self._vectors.T
        scores += self._bias
        return log_softmax(scores)


def columns(sentences: Sentences, rows: Array, from_right: bool = False) -> tuple[Array, Flags]:
    """Sentences as [position, sentence], padded with END; and which places count. One END does."""
    starts = sentences.offsets[rows]
    lengths = sentences.offsets[rows + 1] - starts
    at = np.arange(lengths.max() + 1)[:, None]
    words = np.full((len(at), len(rows)), END)
    words[at < lengths] = sentences.ids[
        (starts + (lengths - 1 - at if from_right else at))[at < lengths]
    ]
    return words, at <= lengths


def previous_words(words: Array) -> Array:
    return np.vstack([np.full_like(words[:1], START), words[:-1]])

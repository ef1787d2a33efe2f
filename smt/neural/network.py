"""A trained network: P(hidden | observed), a word at a time, from the left or from the right.

    P(next word w) = softmax(output . vector(w) + log of w's frequency)

In use, the softmax runs over a *shortlist*, the words that the channel offers for the sentence.
No other word could be chosen, and the list is a small part of the vocabulary.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Offsets
from smt.base.storage import Record
from smt.neural.blocks import Pass, Rows, Weights
from smt.neural.layers import log_softmax
from smt.text.corpus import Sentences
from smt.text.vocabulary import END, START, UNKNOWN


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
    """A network that has read some observed sentences, and answers for them side by side.

    A hidden word is a place in its sentence's shortlist, which starts with the reserved ids.
    """

    def __init__(self, network: Network, observed: Sentences, shortlists: Sentences) -> None:
        self._from_right, self._pass = network.from_right, Pass(network.weights)
        every = np.arange(len(observed.lengths))
        words, is_real = columns(observed, every)
        self._pass.encode(network.observed[words].astype(np.float32), is_real)
        self._pass.settle()
        listed = columns(shortlists, every)[0][:-1].T  # [sentence, place]
        listed = np.where(listed < len(network.bias), listed, UNKNOWN)
        is_listed = np.arange(listed.shape[1]) < shortlists.lengths[:, None]
        self._vectors = network.hidden[listed].astype(np.float32, order="C")
        self._bias = np.where(is_listed, network.bias[listed], -np.inf)
        self._owners = every  # The sentence of each row.

    def advance(self, rows: Offsets, words: Array) -> Floats:
        """Add word k to row k of the last call. Returns log P(next word), as [row, word].

        The first call starts the sentences that `rows` names, whatever its words. In every call,
        the rows of earlier sentences come first.
        """
        run = self._pass
        if run.state is None:
            self._owners, words = rows, np.full(len(words), START)
        else:
            self._owners, run.state = self._owners[rows], run.state[rows]
        now = Rows(self._owners)
        (outputs,), _ = run.decode(self._vectors[now.owners, words][None], now)
        scores = now.gather(now.spread(outputs) @ self._vectors[now.sentences].mT)
        scores += self._bias[now.owners]
        return log_softmax(scores)

    def log_probabilities(self, hidden: Sentences, owners: Array) -> Doubles:
        """Of whole sentences, given from left to right, each for the observed one that owns it.

        Those that begin alike share a row until they part.
        """
        words, is_real = columns(hidden, np.arange(len(owners)), self._from_right)
        totals, rows, self._pass.state = np.zeros(len(owners)), owners.astype(np.int64), None
        for before, wanted, goes_on in zip(previous_words(words), words, is_real, strict=True):
            keys, places = np.unique(rows[goes_on] << 32 | before[goes_on], return_inverse=True)
            totals[goes_on] += self.advance(*np.divmod(keys, 1 << 32))[places, wanted[goes_on]]
            rows[goes_on] = places
        return totals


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

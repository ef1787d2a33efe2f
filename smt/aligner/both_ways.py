"""An IBM model for each direction, answering as the default model does.

A link's confidence is the geometric mean of its two posteriors. A pair's score is

    (log P(t | s) / P(t) + log P(s | t) / P(s)) / (|s| + |t|)

where P(s) and P(t) draw each word independently, at its frequency in training.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smt.align.grid import SHARDS, Grids
from smt.align.ibm import LEAST_PROBABILITY, IbmModel
from smt.align.pairs import paired
from smt.align.posteriors import Posteriors
from smt.base.arrays import Doubles, Floats, row_of_each
from smt.base.jit import kernel
from smt.base.shards import map_shards
from smt.base.storage import Record
from smt.text.corpus import Corpus, CorpusLike, Sentences
from smt.text.vocabulary import UNKNOWN


class _OneWay(NamedTuple):
    model: IbmModel
    log_frequencies: Doubles  # Of each observed word.

    @classmethod
    def train(cls, observed: Corpus, hidden: Corpus, method: str) -> Self:
        model = IbmModel.train(observed, hidden, method)
        counts = observed.under(model.observed).counts()
        counts[UNKNOWN] = 0  # As unlikely here as in the model, so that it proves nothing.
        return cls(model, np.log(np.maximum(counts / counts.sum(), LEAST_PROBABILITY)))

    def infer(self, observed: Sentences, hidden: Sentences) -> tuple[Floats, Doubles]:
        """The cells, NULL's included, and each pair's log likelihood ratio."""
        sides = Corpus(observed, self.model.observed), Corpus(hidden, self.model.hidden)
        shards = self.model.posteriors(
            *sides, lambda g, cells, logs: (cells[: g.offsets[-1]], logs)
        )
        cells, logs = map(np.concatenate, zip(*shards, strict=True))
        by_word = self.log_frequencies[observed.ids]
        return cells, logs - np.bincount(row_of_each(observed.offsets), by_word, len(logs))

    def to_record(self) -> Record:
        return {"model": self.model.to_record(), "log_frequencies": self.log_frequencies}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(IbmModel.from_record(record["model"]), record["log_frequencies"])


@dataclass(frozen=True, eq=False)
class BothWays:
    forward: _OneWay  # P(target | source)
    backward: _OneWay

    @classmethod
    def train(
        cls, source: Corpus, target: Corpus, method: str, dictionary: Sequence[tuple[str, str]] = ()
    ) -> Self:
        """Each entry of the dictionary counts as one more pair of sentences."""
        if dictionary:
            more = paired(*zip(*dictionary, strict=True))
            source, target = source.then(more[0]), target.then(more[1])
        return cls(_OneWay.train(target, source, method), _OneWay.train(source, target, method))

    def posteriors[Result](
        self,
        source: CorpusLike,
        target: CorpusLike,
        use: Callable[[Posteriors], Result],
        shards: int = SHARDS,
    ) -> Iterator[Result]:
        """`use` of each shard's posteriors, in order, computed on all threads."""
        x, y = paired(source, target)
        model = self.backward.model  # Both directions number the words alike.
        grids = Grids.of(x.under(model.observed).sentences, y.under(model.hidden).sentences)
        pieces = (grids.between(*cut) for cut in grids.shard_cuts(shards))
        return map_shards(lambda shard: use(self._infer(shard)), pieces)

    def _infer(self, grids: Grids) -> Posteriors:
        by_column, forward_logs = self.forward.infer(grids.columns, grids.rows)
        by_row, backward_logs = self.backward.infer(grids.rows, grids.columns)
        forward, backward = _without_null(grids, by_column, by_row)
        words = np.maximum(grids.rows.lengths + grids.columns.lengths, 1)
        scores = (forward_logs + backward_logs) / words
        return Posteriors(grids, forward, backward, np.sqrt(forward * backward), scores)

    def to_record(self) -> Record:
        return {"forward": self.forward.to_record(), "backward": self.backward.to_record()}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(_OneWay.from_record(record["forward"]), _OneWay.from_record(record["backward"]))


@kernel
def _without_null(grids: Grids, by_column: Floats, by_row: Floats) -> tuple[Floats, Floats]:
    """Each direction's cells in the layout of `grids`. In their own, each row starts with NULL."""
    size = grids.offsets[-1]
    forward, backward = np.empty(size, np.float32), np.empty(size, np.float32)
    for pair in range(len(grids.offsets) - 1):
        first, x, y = grids.offsets[pair], grids.rows.offsets[pair], grids.columns.offsets[pair]
        height, width = grids.rows.offsets[pair + 1] - x, grids.columns.offsets[pair + 1] - y
        for i in range(height):
            for j in range(width):
                forward[first + i * width + j] = by_column[first + y + j * (height + 1) + i + 1]
                backward[first + i * width + j] = by_row[first + x + i * (width + 1) + j + 1]
    return forward, backward

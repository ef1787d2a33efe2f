"""IBM-style models of P(x | t), trained by EM (Brown and others 1993).

Each observed word comes from one hidden word or from NULL, with probability t(x_j | t_i). The
models share that table and differ in how the position i is chosen. Each starts from the table of
the one before it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from smt.align.grid import Grids, RowsByWord, count, gather
from smt.align.hmm import Hmm
from smt.align.links import Links, best_of_each_row
from smt.align.pairs import paired, trainable
from smt.align.positions import Diagonal, Positions, PositionTable, Uniform
from smt.align.tables import Table, margins, sum_tables
from smt.base.arrays import Doubles, Floats
from smt.base.errors import InputError, require_range
from smt.base.parallel import imap, run_all
from smt.base.progress import log
from smt.estimation import estimate_sparse
from smt.text.corpus import Corpus, CorpusLike, Sentences
from smt.text.vocabulary import FIRST_WORD, START, Vocabulary

NULL = START  # No text maps to this id, so it is free to stand at position 0.
LEAST_PROBABILITY = 1e-12

_MODELS: dict[str, Callable[[], Positions]] = {
    "model1": Uniform,
    "model2": PositionTable,
    "diagonal": Diagonal,
    "hmm": Hmm,
}


@dataclass(frozen=True, eq=False)
class IbmModel:
    """A trained model of one direction."""

    observed: Vocabulary
    hidden: Vocabulary
    lexicon: Table  # t(row | column)
    positions: Positions
    perplexities: tuple[tuple[str, float], ...] = ()
    """Each iteration's model, and its perplexity per observed word before that update."""

    @classmethod
    def train(
        cls,
        observed: CorpusLike,
        hidden: CorpusLike,
        method: str = "hmm",
        iterations: int | Mapping[str, int] = 5,
    ) -> Self:
        """Train `model1`, `model2`, `diagonal` or `hmm`, starting from Model 1.

        `iterations` is a number for each stage, or the whole schedule: {"model1": 10, "hmm": 3}.
        """
        if isinstance(iterations, int):
            iterations = dict.fromkeys(["model1", method], iterations)
        for name, times in iterations.items():
            require_range("the number of iterations", times, 0, 10_000)
            if name not in _MODELS:
                raise InputError(f"the method must be one of {', '.join(_MODELS)}, not {name}")
        x, t = trainable(*paired(observed, hidden))
        lexicon = Table.empty(len(x.vocabulary), len(t.vocabulary))
        model = cls(x.vocabulary, t.vocabulary, lexicon, Uniform())
        grids = model._grids(x, t)
        for name, times in iterations.items():
            model = replace(model, positions=_MODELS[name]())
            for iteration in range(times):
                model = model._improved(grids, name)
                log.info("%s %d: perplexity %.2f", name, iteration + 1, model.perplexities[-1][1])
        return model

    def probability(self, observed: str, hidden: str | None) -> float:
        """t(observed | hidden), where None is NULL."""
        column = NULL if hidden is None else self.hidden.id(hidden)
        return self.lexicon.get(self.observed.id(observed), column)

    def log_likelihoods(self, observed: CorpusLike, hidden: CorpusLike) -> Doubles:
        """log P(x | t) for each pair, summed over every alignment."""
        shards = self._map(self._grids(*paired(observed, hidden)), lambda g, r, c, logs, n: logs)
        return np.concatenate(list(shards))

    def align(self, observed: CorpusLike, hidden: CorpusLike) -> Links:
        """Link each observed word (the source) to its likeliest hidden word, if not NULL."""
        grids = self._grids(*paired(observed, hidden))
        return Links.join(self._map(grids, lambda g, r, cells, *_: best_of_each_row(g, cells)))

    def _improved(self, grids: Grids, name: str) -> Self:
        """One iteration of EM."""
        shape = len(self.observed), len(self.hidden)
        position_counts, log_likelihood = [], 0.0

        def tally(shard: Grids, rows: RowsByWord, cells: Floats, logs: Doubles, counts: Any) -> Any:
            return count(rows, cells, 0.0, *shape), logs.sum(), counts

        def tables() -> Iterator[Table]:
            nonlocal log_likelihood
            for table, shard_log_likelihood, counts in self._map(grids, tally):
                log_likelihood += shard_log_likelihood
                position_counts.append(counts)
                yield table

        lexicon = _conditional(sum_tables(tables()), len(self.observed) - FIRST_WORD)
        perplexity = math.exp(-log_likelihood / len(grids.rows.ids))
        history = (*self.perplexities, (name, perplexity))
        positions = self.positions.maximise(position_counts)
        return replace(self, lexicon=lexicon, positions=positions, perplexities=history)

    def _map(self, grids: Grids, use: Callable[..., Any]) -> Iterator[Any]:
        """The E-step on each shard, and what `use` makes of it."""
        is_untrained = len(self.lexicon.values) == 0
        floor = 1 / (len(self.observed) - FIRST_WORD) if is_untrained else LEAST_PROBABILITY

        def expect(cut: tuple[int, int]) -> Any:
            shard = grids.between(*cut)
            rows, cells = RowsByWord.of(shard, len(self.observed)), shard.new_cells()
            gather(rows, self.lexicon, floor, cells)
            return use(shard, rows, cells, *self.positions.expect(shard, cells))

        return imap(expect, grids.shard_cuts())

    def _grids(self, observed: Corpus, hidden: Corpus) -> Grids:
        ids, offsets = hidden.under(self.hidden).sentences
        with_null = Sentences(np.insert(ids, offsets[:-1], NULL), offsets + np.arange(len(offsets)))
        return Grids.of(observed.under(self.observed).sentences, with_null)


def _conditional(counts: Table, outcomes: int) -> Table:
    """The M-step, in place: each column's counts become a distribution over the rows."""
    totals = margins(counts)[1].astype(np.float32)

    def convert(start: int) -> None:
        piece = slice(start, start + (1 << 17))
        column_totals = totals.take(counts.columns[piece])
        counts.values[piece] = estimate_sparse(counts.values[piece], column_totals, outcomes)

    run_all(convert, range(0, len(counts.values), 1 << 17))
    return counts

"""IBM-style models of P(x | t), trained by EM (Brown and others 1993).

Each observed word comes from one hidden word or from NULL, with probability t(x_j | t_i). The
models share that table and differ in how the position i is chosen. Each starts from the table of
the one before it.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from smt.align.fertility.distortion import Classes
from smt.align.fertility.model import Fertile, Transfer, frequency_classes
from smt.align.grid import Grids, RowsByWord, count, gather
from smt.align.hmm import Hmm
from smt.align.links import Links, best_of_each_row
from smt.align.pairs import paired, trainable
from smt.align.positions import Counts, Diagonal, Positions, PositionTable, Uniform
from smt.align.tables import Table, margins, sum_tables
from smt.base.arrays import Doubles, Floats
from smt.base.errors import InputError, require_range
from smt.base.parallel import run_all
from smt.base.progress import log
from smt.base.shards import map_shards
from smt.base.storage import Record
from smt.estimation import estimate_sparse
from smt.text.corpus import Corpus, CorpusLike, Sentences
from smt.text.vocabulary import FIRST_WORD, START, Vocabulary

if TYPE_CHECKING:
    from nltk.translate import AlignedSent

type Observed = CorpusLike | Iterable[AlignedSent]
"""The observed side; or, with no hidden side, nltk's pairs, whose `words` come from `mots`."""

NULL = START  # No text maps to this id, so it is free to stand at position 0.
LEAST_PROBABILITY = 1e-12

_FERTILE = {"model3": 3, "model4": 4, "model5": 5}
_POSITIONS: dict[str, Any] = {
    "model1": Uniform,
    "model2": PositionTable,
    "diagonal": Diagonal,
    "hmm": Hmm,
    **dict.fromkeys(_FERTILE, Fertile),
}
METHODS = tuple(_POSITIONS)


class _Expectation(NamedTuple):
    """The E-step's result for one shard."""

    grids: Grids
    rows: RowsByWord
    posteriors: Floats
    log_likelihoods: Doubles
    position_counts: Counts


@dataclass
class _Totals:
    """What the shards of one iteration add up to, apart from their tables of words."""

    log_likelihood: float = 0.0
    position_counts: Counts = field(default_factory=dict)

    def add(self, log_likelihoods: Doubles, position_counts: Counts) -> None:
        self.log_likelihood += log_likelihoods.sum()
        for key, counts in position_counts.items():
            self.position_counts[key] = self.position_counts.get(key, 0) + counts


@dataclass(frozen=True, eq=False)
class IbmModel:
    """A trained model of one direction."""

    observed: Vocabulary
    hidden: Vocabulary
    lexicon: Table  # t(row | column)
    method: str
    positions: Positions
    perplexities: tuple[tuple[str, float], ...] = ()
    """Each iteration's model, and its perplexity per observed word before that update."""

    @classmethod
    def train(
        cls,
        observed: Observed,
        hidden: CorpusLike | None = None,
        method: str = "hmm",
        iterations: int | Mapping[str, int] | None = None,
    ) -> Self:
        """Train one of METHODS, after the simpler models that it starts from.

        `iterations` is a number for each stage, or the whole schedule: {"model1": 10, "hmm": 3}.
        The default is 3 for each of Models 3 to 5, and 5 for the others.
        """
        schedule = _schedule(method, iterations)
        _reuse_freed_memory()
        x, t = trainable(*_sides(observed, hidden))
        lexicon = Table.empty(len(x.vocabulary), len(t.vocabulary))
        model = cls(x.vocabulary, t.vocabulary, lexicon, "model1", Uniform())
        grids = model._grids(x, t)
        for name, times in schedule.items():
            model = replace(model, method=name, positions=model._first_positions(name, x, t))
            for iteration in range(times):
                model = model._improved(grids)
                log.info("%s %d: perplexity %.2f", name, iteration + 1, model.perplexities[-1][1])
        return model

    def probability(self, observed: str, hidden: str | None) -> float:
        """t(observed | hidden), where None is NULL."""
        column = NULL if hidden is None else self.hidden.id(hidden)
        return self.lexicon.get(self.observed.id(observed), column)

    def fertility(self, hidden: str) -> Doubles:
        """n(φ | hidden) for φ from 0 to 9. An unseen word gets that of all words together."""
        if not isinstance(self.positions, Fertile):
            raise InputError(f"{self.method} has no fertility; train {', '.join(_FERTILE)} for it")
        return self.positions.fertility[self.hidden.id(hidden)].copy()

    def posteriors[Result](
        self,
        observed: Observed,
        hidden: CorpusLike | None,
        use: Callable[[Grids, Floats, Doubles], Result],
    ) -> Iterator[Result]:
        """`use(grids, cells, log_likelihoods)` for each shard of pairs, in order, on threads.

        A pair has a row of cells for each observed word, which sums to 1. Column 0 is NULL.
        """
        grids = self._grids(*_sides(observed, hidden))
        return self._expect(grids, lambda e: use(e.grids, e.posteriors, e.log_likelihoods))

    def log_likelihoods(self, observed: Observed, hidden: CorpusLike | None = None) -> Doubles:
        """log P(x | t) for each pair, over all alignments (Models 3 to 5: those near the best)."""
        return np.concatenate(list(self.posteriors(observed, hidden, lambda _, __, logs: logs)))

    def align(self, observed: Observed, hidden: CorpusLike | None = None) -> Links:
        """Link each observed word (the source) to its likeliest hidden word, if not NULL."""
        shards = self.posteriors(observed, hidden, lambda g, cells, _: best_of_each_row(g, cells))
        return Links.join(shards)

    def aligned_sents(
        self, observed: Observed, hidden: CorpusLike | None = None
    ) -> list[AlignedSent]:
        """`align`, as new nltk objects."""
        from nltk.translate import AlignedSent, Alignment

        x, t = _sides(observed, hidden)
        return list(
            map(AlignedSent, x, t, map(Alignment, self.align(x, t).as_lists()), strict=True)
        )

    def to_record(self) -> Record:
        return {
            "observed": self.observed.to_record(),
            "hidden": self.hidden.to_record(),
            "lexicon": self.lexicon.to_record(),
            "method": self.method,
            "positions": self.positions.to_record(),
            "perplexities": self.perplexities,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(
            Vocabulary.from_record(record["observed"]),
            Vocabulary.from_record(record["hidden"]),
            Table.from_record(record["lexicon"]),
            record["method"],
            _POSITIONS[record["method"]].from_record(record["positions"]),
            tuple(map(tuple, record["perplexities"])),
        )

    def _first_positions(self, method: str, observed: Corpus, hidden: Corpus) -> Positions:
        if method not in _FERTILE:
            return _POSITIONS[method]()
        hmm = self.positions.hmm if isinstance(self.positions, Fertile) else self.positions
        assert isinstance(hmm, Hmm)  # The schedule was checked.
        classes = Classes(frequency_classes(observed.counts()), frequency_classes(hidden.counts()))
        return Transfer(self.positions, Fertile.uniform(_FERTILE[method], hmm, classes))

    def _improved(self, grids: Grids) -> Self:
        """One iteration of EM."""
        totals = _Totals()
        word_counts = sum_tables(self._word_counts(grids, totals))
        perplexity = math.exp(-totals.log_likelihood / len(grids.rows.ids))
        return replace(
            self,
            lexicon=_conditional(word_counts, len(self.observed) - FIRST_WORD),
            positions=self.positions.maximise(totals.position_counts),
            perplexities=(*self.perplexities, (self.method, perplexity)),
        )

    def _word_counts(self, grids: Grids, totals: _Totals) -> Iterator[Table]:
        """Each shard's expected pairs of words. Its other counts go into `totals`."""

        def tally(shard: _Expectation) -> tuple[Table, Doubles, Counts]:
            table = count(shard.rows, shard.posteriors, 0.0, len(self.observed), len(self.hidden))
            return table, shard.log_likelihoods, shard.position_counts

        for table, log_likelihoods, position_counts in self._expect(grids, tally):
            totals.add(log_likelihoods, position_counts)
            yield table

    def _expect[Result](
        self, grids: Grids, use: Callable[[_Expectation], Result]
    ) -> Iterator[Result]:
        """The E-step on each shard, and what `use` makes of it."""
        shards = (grids.between(*cut) for cut in grids.shard_cuts())
        return map_shards(lambda shard: use(self._expectation(shard)), shards)

    def _expectation(self, shard: Grids) -> _Expectation:
        is_untrained = len(self.lexicon.values) == 0
        floor = 1 / (len(self.observed) - FIRST_WORD) if is_untrained else LEAST_PROBABILITY
        rows, cells = RowsByWord.of(shard, len(self.observed)), shard.new_cells()
        gather(rows, self.lexicon, floor, cells)
        return _Expectation(shard, rows, cells, *self.positions.expect(shard, cells))

    def _grids(self, observed: Corpus, hidden: Corpus) -> Grids:
        ids, offsets = hidden.under(self.hidden).sentences
        with_null = Sentences(np.insert(ids, offsets[:-1], NULL), offsets + np.arange(len(offsets)))
        return Grids.of(observed.under(self.observed).sentences, with_null)


def _schedule(method: str, iterations: int | Mapping[str, int] | None) -> Mapping[str, int]:
    if not isinstance(iterations, Mapping):
        usual = {name: 3 if name in _FERTILE else 5 for name in _stages(method)}
        iterations = usual if iterations is None else dict.fromkeys(usual, iterations)
    for previous, name in pairwise(["", *iterations]):
        if name not in METHODS:
            raise InputError(f"the method must be one of {', '.join(METHODS)}, not {name}")
        if name in _FERTILE and previous not in ("hmm", *_FERTILE):
            raise InputError(f"{name} starts from the HMM: put hmm before it in the schedule")
        require_range("the number of iterations", iterations[name], int(name in _FERTILE), 10_000)
    return iterations


def _stages(method: str) -> list[str]:
    if method in _FERTILE:
        return ["model1", "hmm", *(name for name in _FERTILE if name <= method)]
    return ["model1", method]


def _sides(observed: Any, hidden: CorpusLike | None) -> tuple[Corpus, Corpus]:
    if hidden is not None:
        return paired(observed, hidden)
    pairs = list(observed) if isinstance(observed, Iterable) else [observed]
    if not all(hasattr(pair, "mots") for pair in pairs):
        raise InputError("give both sides of the corpus, or one list of nltk's AlignedSent")
    return paired([pair.words for pair in pairs], [pair.mots for pair in pairs])


def _conditional(counts: Table, outcomes: int) -> Table:
    """The M-step, in place: each column's counts become a distribution over the rows."""
    totals = margins(counts)[1].astype(np.float32)

    def convert(start: int) -> None:
        piece = slice(start, start + (1 << 17))
        column_totals = totals.take(counts.columns[piece])
        counts.values[piece] = estimate_sparse(counts.values[piece], column_totals, outcomes)

    run_all(convert, range(0, len(counts.values), 1 << 17))
    return counts


def _reuse_freed_memory() -> None:
    """Freeing one large block tells glibc to keep such memory for reuse. Otherwise each short
    E-step maps its arrays afresh, with several times the page faults. Longer stages do not gain."""
    np.empty(12 << 20, np.uint8)

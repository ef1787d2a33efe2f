"""The default alignment model: both directions of an HMM, trained together by agreement.

It is deterministic EM over one table of link counts for each length of word prefix. See
`association` for how words are scored and `agreement` for the E-step.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from smt.align.agreement import DIAGONAL, FINAL, FIRST_CELL, HMM, Direction, expect
from smt.align.association import Evidence, new_scratch
from smt.align.forms import WordForms
from smt.align.grid import SHARDS, Grids, RowsByWord, count, gather
from smt.align.jumps import Jumps, no_counts, pooled
from smt.align.language import Language
from smt.align.links import Links
from smt.align.pairs import paired, trainable
from smt.align.posteriors import THRESHOLD, Posteriors, links_above
from smt.align.tables import Table, margins, merged, sum_tables
from smt.align.trellis import new_trellis, stride_for
from smt.base.arrays import Array, Doubles, Floats
from smt.base.lanes import LANES
from smt.base.parallel import run_all
from smt.base.progress import progress_bar
from smt.base.shards import map_shards
from smt.base.storage import Record
from smt.base.work import Parcel, Shelf
from smt.text.corpus import CorpusLike

OwnWeights = tuple[Array, Floats]  # The cells of a shard that got weight, and how much.
Forms = tuple[WordForms, WordForms]

_STAGES = (DIAGONAL,) * 3 + (HMM,) * 3
# Prefix lengths. Only a small corpus gains from the very short ones.
_SMALL_WORDS, _SMALL_PREFIXES, _LARGE_PREFIXES = 200_000, (3, 4, 6), (4, 6, 1000)
_CLASS_STRENGTH = 20.0
_DICTIONARY_COPIES = 3
_NO_WEIGHTS: OwnWeights = np.zeros(0, np.uint32), np.zeros(0, np.float32)


class _Text(NamedTuple):
    """Sentence pairs, and the forms of their words."""

    grids: Grids
    forms: Forms

    def rows(self, level: int, height: int) -> RowsByWord:
        rows, columns = (
            side._replace(ids=forms.prefixes[level].take(side.ids))
            for side, forms in zip(self.grids[:2], self.forms, strict=True)
        )
        return RowsByWord.of(Grids(rows, columns, self.grids.offsets), height)


class _Pass(NamedTuple):
    """What the E-step made of one shard."""

    cells: Floats
    logs: Doubles
    longest_rows: RowsByWord
    directions: tuple[Direction, Direction]


class _Shard(NamedTuple):
    """What EM keeps from pass to pass, perhaps in the work folder."""

    grids: Parcel[Grids]
    own: Parcel[OwnWeights]


class _Tally(NamedTuple):
    """A shard's expected counts, apart from its table of links."""

    jumps: Doubles  # [direction, taken or predicted, class, range]
    log_ratio: float
    own: Parcel[OwnWeights]


@dataclass(frozen=True, eq=False)
class JointModel:
    source: Language
    target: Language
    counts: tuple[Table, ...] = ()  # Links between prefixes, by level; rows are the source's.
    links: float = 0.0
    perplexities: tuple[tuple[str, float], ...] = ()
    """Per word of both sides, before each of the HMM's updates. They are not saved."""

    @classmethod
    def train(
        cls,
        source: CorpusLike,
        target: CorpusLike,
        dictionary: Sequence[tuple[str, str]] = (),
        shelf: Shelf | None = None,
    ) -> Self:
        """Learn from tokenised pairs. A `dictionary` entry counts as a few short pairs more."""
        x, y = paired(source, target)
        if dictionary:
            more = paired(*zip(*list(dictionary) * _DICTIONARY_COPIES, strict=True))
            x, y = x.then(more[0]), y.then(more[1])
        x, y = trainable(x, y)
        is_small = len(x.sentences.ids) + len(y.sentences.ids) < 2 * _SMALL_WORDS
        lengths = _SMALL_PREFIXES if is_small else _LARGE_PREFIXES
        (left, x_forms), (right, y_forms) = (Language.untrained(side, lengths) for side in (x, y))
        model, grids = cls(left, right), Grids.of(x.sentences, y.sentences)
        shelf, forms = shelf or Shelf(math.inf), (x_forms, y_forms)
        shards = [
            _Shard(shelf.put(grids.between(*cut)), Parcel(_NO_WEIGHTS))
            for cut in grids.shard_cuts()
        ]
        # A large corpus can spare its faint weights, and could not afford to keep them.
        faint = float(np.clip(2e-9 * grids.offsets[-1], 1e-3, 0.1))
        with progress_bar("Aligning", len(_STAGES), "passes") as advance:
            for stage in _STAGES:
                e_step = partial(model._count, forms, stage, faint, shelf)
                links, jumps, log_ratio = _add_up(map_shards(e_step, shards), shards)
                model = replace(model, counts=())  # The old tables make room for the new.
                del e_step
                model = model._with_counts(links, forms)
                model = model._with_jumps(jumps, log_ratio) if stage == HMM else model
                advance(1)
        return model

    def posteriors[Result](
        self,
        source: CorpusLike,
        target: CorpusLike,
        use: Callable[[Posteriors], Result],
        shards: int = SHARDS,
    ) -> Iterator[Result]:
        """`use` of each shard's posteriors, in order, computed on all threads."""
        x, y = paired(source, target)
        forms = self.source.prefixes.forms(x.vocabulary), self.target.prefixes.forms(y.vocabulary)

        def infer(grids: Grids) -> Result:
            found = self._expect(_Text(grids, forms), _NO_WEIGHTS, FINAL)
            backward, forward = found.cells
            words = np.maximum(grids.rows.lengths + grids.columns.lengths, 1)
            confidence = forward * backward
            np.sqrt(confidence, out=confidence)
            return use(Posteriors(grids, forward, backward, confidence, found.logs.sum(1) / words))

        whole = Grids.of(x.sentences, y.sentences)
        return map_shards(infer, (whole.between(*cut) for cut in whole.shard_cuts(shards)))

    def align(self, source: CorpusLike, target: CorpusLike, threshold: float = THRESHOLD) -> Links:
        """The links whose confidence passes the threshold."""
        return Links.join(
            self.posteriors(source, target, lambda p: links_above(p.grids, p.confidence, threshold))
        )

    def to_record(self) -> Record:
        return {
            "source": self.source.to_record(),
            "target": self.target.to_record(),
            "counts": [table.to_record() for table in self.counts],
            "links": self.links,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        source, target = (Language.from_record(record[side]) for side in ("source", "target"))
        return cls(source, target, tuple(map(Table.from_record, record["counts"])), record["links"])

    def _expect(self, shard: _Text, own: OwnWeights, stage: int) -> _Pass:
        grids, size = shard.grids, int(shard.grids.offsets[-1])
        heights = map(len, self.source.prefixes.vocabularies)
        rows = [shard.rows(level, height) for level, height in enumerate(heights)]
        counts = np.empty((len(self.counts), FIRST_CELL + size + 2 * LANES), np.float32)
        counts[:, :FIRST_CELL] = counts[:, FIRST_CELL + size :] = 0
        for level, table in enumerate(self.counts):
            gather(rows[level], table, 0.0, counts[level, FIRST_CELL:])
        x = self.source.describe(grids.rows, shard.forms[0])
        y = self.target.describe(grids.columns, shard.forms[1])
        longest = int(max(grids.rows.lengths.max(initial=0), grids.columns.lengths.max(initial=0)))
        directions = _direction(self.target.jumps, longest), _direction(self.source.jumps, longest)
        cells = np.empty((2 if stage == FINAL else 1, size + LANES), np.float32)
        scratch = new_scratch(stride_for(longest), len(counts))
        evidence = Evidence(x, y, counts, self.links, *own)
        logs = expect(evidence, grids.offsets, scratch, directions, stage, cells)
        return _Pass(cells[:, :size], logs, rows[-1], directions)

    def _count(
        self, forms: Forms, stage: int, faint: float, shelf: Shelf, shard: _Shard
    ) -> tuple[Table, _Tally]:
        """The E-step on one shard."""
        found = self._expect(_Text(shard.grids.open(), forms), shard.own.open(), stage)
        weights, tally = found.cells[0], self.source.jumps.tally
        kept = np.flatnonzero(weights > faint)
        own = shelf.put((kept.astype(np.uint32), weights[kept]))
        directions = found.directions if stage == HMM else ()
        jumps = np.array([(tally(d.taken), tally(d.predicted)) for d in directions])
        shape = len(self.source.seen), len(self.target.seen)
        links = count(found.longest_rows, weights, faint / 10, *shape)
        return links, _Tally(jumps, found.logs.sum(), own)

    def _with_jumps(self, counts: Doubles, log_ratio: float) -> Self:
        target, source = (
            replace(side, jumps=pooled(side.jumps, taken, predicted, _CLASS_STRENGTH))
            for side, (taken, predicted) in zip((self.target, self.source), counts, strict=True)
        )
        history = *self.perplexities, ("hmm", self._perplexity(log_ratio))
        return replace(self, source=source, target=target, perplexities=history)

    def _perplexity(self, log_ratio: float) -> float:
        """The E-step's likelihood is relative to that of words drawn by their frequency."""
        counts = [side.seen[side.seen > 0].astype(float) for side in (self.source, self.target)]
        independent = sum((seen * np.log(seen / seen.sum())).sum() for seen in counts)
        return float(np.exp(-(log_ratio + independent) / sum(seen.sum() for seen in counts)))

    def _with_counts(self, longest: Table, forms: Forms) -> Self:
        """Counts between the longest prefixes give those between the shorter ones."""

        def at(level: int) -> Table:
            rows, columns = (side.shortened(level) for side in forms)
            sizes = (len(side.prefixes.vocabularies[level]) for side in (self.source, self.target))
            return merged(longest, rows, columns, *sizes)

        counts = (*run_all(at, range(len(forms[0].prefixes) - 1)), longest)
        x, y = zip(*run_all(margins, counts), strict=True)
        links = float(x[-1].sum())
        source, target = self.source.with_links(x), self.target.with_links(y)
        return replace(self, source=source, target=target, counts=counts, links=links)


def _add_up(
    results: Iterator[tuple[Table, _Tally]], shards: list[_Shard]
) -> tuple[Table, Doubles, float]:
    """The links, jumps and log ratio of all shards, each of which takes its new own weights."""
    jumps, log_ratios = [], []

    def tables() -> Iterator[Table]:
        for k, (table, tally) in enumerate(results):
            shards[k].own.discard()
            shards[k] = shards[k]._replace(own=tally.own)
            jumps.append(tally.jumps)
            log_ratios.append(tally.log_ratio)
            yield table

    return sum_tables(tables()), np.sum(jumps, axis=0), float(np.sum(log_ratios))


def _direction(jumps: Jumps, longest: int) -> Direction:
    rows = jumps.rows(longest)
    return Direction(new_trellis(longest), rows, no_counts(rows), no_counts(rows))

"""The default alignment model: both directions of an HMM, trained together by agreement."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np

from smt.align.agreement import DIAGONAL, FINAL, FIRST_CELL, HMM, Direction, expect
from smt.align.association import E, Evidence, Knobs, Side, new_scratch
from smt.align.forms import Prefixes, WordForms
from smt.align.grid import Grids, RowsByWord, count, gather
from smt.align.jumps import Jumps, no_counts, pooled
from smt.align.links import Links
from smt.align.pairs import paired, trainable
from smt.align.posteriors import Posteriors, link_confidence, links_above
from smt.align.tables import Table, margins, merged, sum_tables
from smt.align.trellis import new_trellis, stride_for
from smt.base.arrays import Array, Doubles, Floats
from smt.base.lanes import LANES
from smt.base.parallel import imap, run_all
from smt.base.progress import progress_bar
from smt.base.storage import Record
from smt.text.corpus import Corpus, CorpusLike, Sentences
from smt.text.vocabulary import FIRST_WORD

Result = TypeVar("Result")

_PREFIX_LENGTHS = eval(os.environ.get("VIEWS", "3,4,6"))
_STAGES = (DIAGONAL,) * int(E("M1", 3)) + (HMM,) * int(E("HM", 3))
_OWN_CLASSES = int(E("CLS", 60))  # The commonest words each have their own jumps.
_CLASS_STRENGTH = 20.0
_NO_WEIGHTS = np.zeros(0, np.uint32), np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class Language:
    """One side's share of the model."""

    prefixes: Prefixes
    seen: Floats  # How often each longest prefix occurs.
    linked: tuple[Floats, ...]  # For each level of `JointModel.counts`, each prefix's links.
    jumps: Jumps  # Over this side's positions, when it is the hidden one.

    @classmethod
    def untrained(cls, corpus: Corpus) -> tuple[Self, WordForms]:
        prefixes = Prefixes.learn(corpus, _PREFIX_LENGTHS)
        forms = prefixes.forms(corpus.vocabulary)
        seen = np.bincount(forms.prefixes[-1], corpus.counts(), len(prefixes.vocabularies[-1]))
        return cls(prefixes, seen.astype(np.float32), (), Jumps.initial(2 + _OWN_CLASSES)), forms

    def describe(self, sentences: Sentences, forms: WordForms, unlinked: float) -> Side:
        prefixes = forms.prefixes.take(sentences.ids, axis=1)
        linked = np.empty((len(self.linked), len(sentences.ids)), np.float32)
        for level, totals in enumerate(self.linked):
            linked[level] = totals.take(prefixes[level])
        rank = prefixes[-1] - FIRST_WORD
        has_class = (rank >= 0) & (rank < len(self.jumps.weights) - 2)
        classes = np.where(has_class, rank + 2, 1)  # Class 0 is the start of the sentence.
        sketches = forms.sketches.take(sentences.ids, axis=0)
        return Side(sentences.offsets, linked, self.seen.take(prefixes[-1]), unlinked, classes, sketches)

    def to_record(self) -> Record:
        return {
            "prefixes": self.prefixes.to_record(),
            "seen": self.seen,
            "linked": self.linked,
            "jumps": self.jumps.weights,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prefixes = Prefixes.from_record(record["prefixes"])
        return cls(prefixes, record["seen"], tuple(record["linked"]), Jumps(record["jumps"]))


class _Text(NamedTuple):
    """Sentence pairs, and the forms of their words."""

    grids: Grids
    source: WordForms
    target: WordForms

    def shards(self) -> list["_Text"]:
        return [self._replace(grids=self.grids.between(*cut)) for cut in self.grids.shard_cuts()]

    def rows(self, level: int, height: int) -> RowsByWord:
        rows, columns, offsets = self.grids
        rows = rows._replace(ids=self.source.prefixes[level].take(rows.ids))
        columns = columns._replace(ids=self.target.prefixes[level].take(columns.ids))
        return RowsByWord.of(Grids(rows, columns, offsets), height)


class _Pass(NamedTuple):
    """What the E-step made of one shard."""

    cells: Floats
    logs: Doubles
    longest_rows: RowsByWord
    directions: tuple[Direction, Direction]


@dataclass(frozen=True, eq=False)
class JointModel:
    source: Language
    target: Language
    counts: tuple[Table, ...]  # Links between prefixes, for each level; rows are the source's.
    links: float = 0.0
    unlinked: tuple[float, float] = (0.5, 0.5)

    @classmethod
    def train(cls, source: CorpusLike, target: CorpusLike) -> Self:
        x, y = trainable(*paired(source, target))
        (left, x_forms), (right, y_forms) = Language.untrained(x), Language.untrained(y)
        model, text = cls(left, right, ()), _Text(Grids.of(x.sentences, y.sentences), x_forms, y_forms)
        shards = text.shards()
        own = [_NO_WEIGHTS] * len(shards)
        # A large corpus can spare its faint weights, and could not afford to keep them.
        faint = float(np.clip(E("TAU", 2e-9) * text.grids.offsets[-1], 1e-3, E("TAUMAX", 0.1)))
        with progress_bar("Aligning", len(_STAGES), "passes") as advance:
            for stage in _STAGES:
                model = model._improved(shards, own, stage, faint)
                advance(1)
        return model

    def posteriors(
        self, source: CorpusLike, target: CorpusLike, use: Callable[[Posteriors], Result]
    ) -> Iterator[Result]:
        """`use` of each shard's posteriors, in order, computed on all threads."""
        x, y = paired(source, target)
        forms = self.source.prefixes.forms(x.vocabulary), self.target.prefixes.forms(y.vocabulary)

        def infer(shard: _Text) -> Result:
            grids, found = shard.grids, self._expect(shard, _NO_WEIGHTS, FINAL)
            backward, forward = found.cells
            scores = found.logs.sum(axis=1) / np.maximum(grids.rows.lengths + grids.columns.lengths, 1)
            return use(Posteriors(grids, forward, backward, link_confidence(grids, forward, backward), scores))

        return imap(infer, _Text(Grids.of(x.sentences, y.sentences), *forms).shards())

    def align(self, source: CorpusLike, target: CorpusLike, threshold: float = 0.5) -> Links:
        """The links whose confidence passes the threshold."""
        shards = self.posteriors(source, target, lambda p: links_above(p.grids, p.confidence, threshold))
        return Links.join(shards)

    def _expect(self, shard: _Text, own: tuple[Array, Floats], stage: int) -> _Pass:
        grids = shard.grids
        size = int(grids.offsets[-1])
        counts = np.empty((len(self.counts), FIRST_CELL + size + 2 * LANES), np.float32)
        counts[:, :FIRST_CELL] = counts[:, FIRST_CELL + size :] = 0
        heights = list(map(len, self.source.prefixes.vocabularies))
        rows = [shard.rows(level, height) for level, height in enumerate(heights)]
        for level, table in enumerate(self.counts):
            gather(rows[level], table, 0.0, counts[level, FIRST_CELL:])
        x = self.source.describe(grids.rows, shard.source, self.unlinked[0])
        y = self.target.describe(grids.columns, shard.target, self.unlinked[1])
        longest = int(max(grids.rows.lengths.max(initial=0), grids.columns.lengths.max(initial=0)))
        rounds = int(E("RF", 1) if stage == FINAL else E("RT", 1))
        directions = _direction(self.target.jumps, longest, rounds), _direction(self.source.jumps, longest, rounds)
        cells = np.empty((2 if stage == FINAL else 1, size + LANES), np.float32)
        evidence = Evidence(x, y, counts, self.links, *own, Knobs())
        scratch = new_scratch(stride_for(longest), len(counts))
        logs = expect(evidence, grids.offsets, scratch, directions, stage, cells)
        return _Pass(cells[:, :size], logs, rows[-1], directions)

    def _improved(
        self, shards: list[_Text], own: list[tuple[Array, Floats]], stage: int, faint: float
    ) -> Self:
        """One pass of EM. `own` is replaced by the weights that each shard gives this time."""
        languages = self.source, self.target
        shape = len(self.source.seen), len(self.target.seen)
        tallies: list[list[Doubles]] = [[] for _ in shards]

        def count_shard(k: int) -> Table:
            found = self._expect(shards[k], own[k], stage)
            weights = found.cells[0]
            kept = np.flatnonzero(weights > faint)
            own[k] = kept.astype(np.uint32), weights[kept]
            for language, d in zip(languages, found.directions[::-1], strict=True):
                tallies[k] += [language.jumps.tally(d.taken), language.jumps.tally(d.predicted)]
            return count(found.longest_rows, weights, faint / E("LEAST", 10), *shape)

        longest = sum_tables(imap(count_shard, range(len(shards))))
        counts = run_all(lambda level: self._level(longest, level, shards[0]), range(len(shards[0].source.prefixes)))
        totals = zip(*run_all(margins, counts), strict=True)
        links = float(longest.values.sum(dtype=np.float64))
        jumps = np.sum(tallies, axis=0).reshape(2, 2, *self.source.jumps.weights.shape)
        source, target = (
            replace(
                language,
                linked=tuple(level.astype(np.float32) for level in linked),
                jumps=pooled(language.jumps, *tally, _CLASS_STRENGTH) if stage == HMM else language.jumps,
            )
            for language, linked, tally in zip(languages, totals, jumps, strict=True)
        )
        x, y = (float(np.clip(1 - links / side.seen.sum(dtype=np.float64), 0.02, 0.98)) for side in languages)
        return type(self)(source, target, tuple(counts), links, (x, y))

    def _level(self, longest: Table, level: int, text: _Text) -> Table:
        """The counts between shorter prefixes, from those between the longest."""
        if level == len(text.source.prefixes) - 1:
            return longest
        shortened, sizes = [], []
        for language, forms in (self.source, text.source), (self.target, text.target):
            shortened.append(np.zeros(len(language.seen), np.int32))
            shortened[-1][forms.prefixes[-1]] = forms.prefixes[level]
            sizes.append(len(language.prefixes.vocabularies[level]))
        return merged(longest, *shortened, *sizes)

    def to_record(self) -> Record:
        return {
            "source": self.source.to_record(),
            "target": self.target.to_record(),
            "counts": [table.to_record() for table in self.counts],
            "links": self.links,
            "unlinked": self.unlinked,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        source, target = (Language.from_record(record[side]) for side in ("source", "target"))
        counts = tuple(map(Table.from_record, record["counts"]))
        return cls(source, target, counts, record["links"], tuple(record["unlinked"]))


def _direction(jumps: Jumps, longest: int, rounds: int) -> Direction:
    rows = jumps.rows(longest)
    return Direction(new_trellis(longest), rows, no_counts(rows), no_counts(rows), rounds)

"""The tables of Models 3 to 5, and their M-step.

Unlike the simpler models these are smoothed (Och and Ney 2003). Left alone, a rare word learns a
high fertility and collects every word that is hard to explain.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from smt.align.fertility.climbing import Effort, Words, expect
from smt.align.fertility.distortion import REACH, Classes, Placing
from smt.align.fertility.scoring import MAX_FERTILITY
from smt.align.grid import Grids
from smt.align.hmm import Hmm
from smt.align.positions import Counts, Positions, null_share
from smt.base.arrays import Doubles, Floats, Ids, Offsets
from smt.base.errors import ModelError
from smt.base.storage import Record
from smt.estimation import estimate

_EFFORT = Effort(longest=REACH, hopeless=9.0)
_NO_CLIMBING = Effort(longest=-1, hopeless=0.0)
# A neighbourhood leaves most pairs of words uncounted. A floor this high lets them come back.
_LEAST_TRANSLATION = 1e-7
_OWN_CLASSES = 30
# Counts lent to each row by all rows together, and the share of jumps that are left to chance.
_FERTILITY_STRENGTH, _DISTORTION_STRENGTH, _CHANCE = 64, 50, 0.2

_JUMPS = np.arange(-REACH, REACH + 1)
_ANY_JUMP = estimate(1 / (20 + abs(_JUMPS)) ** 2)
_FORWARD_JUMP = estimate(_ANY_JUMP * (_JUMPS > 0), alpha=1 + 1e-12)
_LOG_FACTORIALS = np.array([math.lgamma(phi + 1) for phi in range(MAX_FERTILITY + 1)])


@dataclass(frozen=True, eq=False)
class Fertile:
    """Model 3, 4 or 5."""

    model: int
    hmm: Hmm  # Each climb starts from its best links.
    classes: Classes  # By word id.
    fertility: Doubles  # [hidden word, φ]
    p1: float
    distortion: Doubles  # [hidden class, observed class, REACH + jump]

    @classmethod
    def uniform(cls, model: int, hmm: Hmm, classes: Classes) -> Self:
        rows = (1, 1) if model == 3 else (classes.hidden.max() + 2, classes.observed.max() + 1)
        fertility = estimate(np.zeros((len(classes.hidden), MAX_FERTILITY + 1)))
        return cls(model, hmm, classes, fertility, 0.5, estimate(np.zeros((*rows, len(_JUMPS)))))

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        lexical = np.log(np.maximum(cells, _LEAST_TRANSLATION, out=cells))
        self.hmm.expect(grids, cells)
        return self.count(grids, lexical, cells, _EFFORT)

    def count(
        self, grids: Grids, lexical: Floats, cells: Floats, effort: Effort
    ) -> tuple[Doubles, Counts]:
        """The E-step, from the best links among the posteriors that are in `cells`."""
        fertility, distortion = np.zeros(self.fertility.shape), np.zeros(self.distortion.shape)
        words = Words(self._classes, self._log_fertility, self.p1, fertility)
        placing = Placing(self.model, self._log_distortion, self._cumulative, distortion)
        logs, nulls = expect(grids, lexical, cells, words, placing, effort)
        sources = np.array([nulls, max(len(grids.rows.ids) - nulls, 0)])
        return logs, {"fertility": fertility, "distortion": distortion, "nulls, others": sources}

    def maximise(self, counts: Counts) -> Self:
        return replace(
            self,
            fertility=_smoothed(counts["fertility"], _FERTILITY_STRENGTH),
            p1=null_share(*counts["nulls, others"]),
            distortion=self._distortion_from(counts["distortion"]),
        )

    def to_record(self) -> Record:
        return {
            "model": self.model,
            "hmm": self.hmm.to_record(),
            "classes": self.classes._asdict(),
            "fertility": self.fertility,
            "p1": self.p1,
            "distortion": self.distortion,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        hmm, classes = Hmm.from_record(record["hmm"]), Classes(**record["classes"])
        return cls(**{**record, "hmm": hmm, "classes": classes})

    def _distortion_from(self, counts: Doubles) -> Doubles:
        if self.model == 3:
            return _jump_table(counts, _ANY_JUMP)
        heads, others = _jump_table(counts[:-1], _ANY_JUMP), _jump_table(counts[-1:], _FORWARD_JUMP)
        return np.concatenate([heads, others])

    @cached_property
    def _classes(self) -> Classes:
        """The climb trusts these indices, so saved ones are checked at their first use."""
        sizes = self.distortion.shape[1::-1]
        pairs = zip(self.classes, sizes, strict=True)
        fits = all(ids.view(np.uint32).max(initial=0) < size for ids, size in pairs)
        if not (fits or (self.model == 3 and all(sizes))):
            raise ModelError("the model is damaged: its word classes have changed")
        return self.classes

    @cached_property
    def _log_fertility(self) -> Doubles:
        return np.log(self.fertility) + (_LOG_FACTORIALS if self.model == 3 else 0)

    @cached_property
    def _log_distortion(self) -> Floats:
        return np.log(self.distortion).astype(np.float32)

    @cached_property
    def _cumulative(self) -> Doubles:
        return np.insert(self.distortion.cumsum(axis=2), 0, 0, axis=2)


@dataclass(frozen=True)
class Transfer:
    """A model's first iteration: its tables are counted from the best links of the one before."""

    previous: Positions
    following: Fertile

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        logs, _ = self.previous.expect(grids, cells)
        return logs, self.following.count(grids, np.zeros_like(cells), cells, _NO_CLIMBING)[1]

    def maximise(self, counts: Counts) -> Fertile:
        return self.following.maximise(counts)

    def to_record(self) -> Record:
        return self.previous.to_record()


def frequency_classes(counts: Offsets) -> Ids:
    """A class for each of the commonest words, and then one for each doubling of the rank.

    In any language the commonest words are those that govern order: articles, particles, commas.
    """
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    band = np.log2(np.maximum(rank / _OWN_CLASSES, 1))
    return (np.minimum(rank, _OWN_CLASSES) + band).astype(np.int32)


def _jump_table(counts: Doubles, by_chance: Doubles) -> Doubles:
    return (1 - _CHANCE) * _smoothed(counts, _DISTORTION_STRENGTH) + _CHANCE * by_chance


def _smoothed(counts: Doubles, strength: float) -> Doubles:
    """Each row, under a Dirichlet prior centred on all the rows together."""
    counts = np.maximum(counts, 0)  # Neighbours subtract from the peak's counts, with rounding.
    overall = estimate(counts.reshape(-1, counts.shape[-1]).sum(axis=0), alpha=1.01)
    return estimate(counts, alpha=1 + strength * overall)

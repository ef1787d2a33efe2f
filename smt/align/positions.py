"""Models 1 and 2: each observed word picks its hidden word independently of the others.

    P(x | t) = Π_j Σ_i a(i | j, I, J) t(x_j | t_i)

Position i = 0 is NULL. Model 1 takes `a` as uniform, Model 2 learns a table for each pair of
lengths, and its diagonal form (Dyer, Chahuneau and Smith 2013) has two parameters in all.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from smt.align.grid import Grids
from smt.base.arrays import Doubles, Floats, Offsets, offsets_of
from smt.base.jit import kernel, vector_step
from smt.base.storage import Record
from smt.estimation import estimate, estimate_bernoulli

Shape = tuple[int, int]  # J rows and I + 1 columns.
Counts = dict[Any, Doubles]
"""Expected counts, under whatever keys a model likes. Those of two shards add up key by key."""


class Positions(Protocol):
    """The part of an IBM-style model that says which hidden word each observed word comes from."""

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        """Turn t(x_j | t_i) into posteriors, in place. Returns log P(x | t), and counts."""

    def maximise(self, counts: Counts) -> Positions:
        """The M-step, from the counts of every shard."""

    def to_record(self) -> Record: ...


@dataclass(frozen=True)
class Uniform:
    """Model 1."""

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        widths = grids.columns.lengths
        return _normalise_rows(grids, cells) - grids.rows.lengths * np.log(widths), {}

    def maximise(self, counts: Counts) -> Self:
        return self

    def to_record(self) -> Record:
        return {}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls()


class _ByShape:
    def probabilities(self, shape: Shape) -> Doubles:
        raise NotImplementedError

    def expect(self, grids: Grids, cells: Floats) -> tuple[Doubles, Counts]:
        distinct, shape_of = np.unique(
            grids.rows.lengths << 32 | grids.columns.lengths, return_inverse=True
        )
        shapes = [divmod(key, 1 << 32) for key in distinct.tolist()]
        starts = offsets_of([rows * columns for rows, columns in shapes])
        prior = _end_to_end(map(self.probabilities, shapes))
        _weigh_cells(grids, cells, prior, starts[shape_of])
        log_likelihoods = _normalise_rows(grids, cells)
        counts = _sum_cells(grids, cells, len(prior), starts[shape_of])
        return log_likelihoods, _by_shape(counts, shapes)


@dataclass(frozen=True)
class PositionTable(_ByShape):
    """Model 2. Lengths that training never saw get Model 1's uniform choice."""

    tables: dict[Shape, Doubles] = field(default_factory=dict)

    def probabilities(self, shape: Shape) -> Doubles:
        return self.tables[shape] if shape in self.tables else np.full(shape, 1 / shape[1])

    def maximise(self, counts: Counts) -> Self:
        return type(self)({shape: estimate(table) for shape, table in counts.items()})

    def to_record(self) -> Record:
        shapes = np.array(list(self.tables), np.int64).reshape(-1, 2)
        return {"shapes": shapes, "values": _end_to_end(self.tables.values())}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(_by_shape(record["values"], list(map(tuple, record["shapes"].tolist()))))


@dataclass(frozen=True)
class Diagonal(_ByShape):
    """a(i | j, I, J) ∝ exp(−tension · |i/I − j/J|), once NULL has had its share."""

    null: float = 0.08
    tension: float = 4.0

    def probabilities(self, shape: Shape) -> Doubles:
        words = (1 - self.null) * _falloff(_distances(shape), self.tension)
        return np.hstack([np.full((shape[0], 1), self.null), words])

    def maximise(self, counts: Counts) -> Self:
        tables = counts.values()
        nulls, words = sum(t[:, 0].sum() for t in tables), sum(t.sum() for t in tables)
        tension = _fit_tension([t[:, 1:] for t in tables], self.tension)
        return type(self)(null_share(nulls, words), tension)

    def to_record(self) -> Record:
        return asdict(self)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(float(record["null"]), float(record["tension"]))


def null_share(nulls: float, words: float) -> float:
    """P(NULL), kept off 0 and 1 so that no pair is impossible."""
    return float(np.clip(estimate_bernoulli(min(nulls, words), words), 1e-6, 1 - 1e-6))


def _end_to_end(tables: Iterable[Doubles]) -> Doubles:
    return np.concatenate([[], *(table.ravel() for table in tables)])


def _by_shape(values: Doubles, shapes: list[Shape]) -> dict[Shape, Doubles]:
    """The inverse of `_end_to_end`."""
    tables = np.split(values, np.cumsum([rows * columns for rows, columns in shapes], dtype=int))
    return {shape: tables[k].reshape(shape) for k, shape in enumerate(shapes)}


def _distances(shape: Shape) -> Doubles:
    observed, hidden = shape[0], shape[1] - 1
    return abs(np.arange(1, hidden + 1) / hidden - np.arange(1, observed + 1)[:, None] / observed)


def _falloff(distances: Doubles, tension: float) -> Doubles:
    weights = np.exp(-tension * distances)
    return weights / weights.sum(axis=1, keepdims=True)


def _fit_tension(tables: list[Doubles], tension: float) -> float:
    """Newton's method, until the model expects the mean distance that the posteriors show."""
    for _ in range(8):
        excess = spread = 0.0
        for counts in tables:
            distances = _distances((counts.shape[0], counts.shape[1] + 1))
            falloff, mass = _falloff(distances, tension), counts.sum(axis=1)
            mean = (falloff * distances).sum(axis=1)
            excess += float(mass @ mean - (counts * distances).sum())
            spread += float(mass @ ((falloff * distances**2).sum(axis=1) - mean**2))
        change = np.clip(excess / spread, -2, 4) if spread > 1e-9 else 0.0
        tension = float(np.clip(tension + change, 0, 60))
        if abs(change) < 0.01:
            break
    return tension


@kernel
def _normalise_rows(grids: Grids, cells: Floats) -> Doubles:
    """Make each row sum to 1. Returns, for each pair, the log of the product of the sums."""
    logs = np.zeros(len(grids.offsets) - 1)
    for pair in range(len(logs)):
        width = grids.columns.offsets[pair + 1] - grids.columns.offsets[pair]
        product = 1.0
        for start in range(grids.offsets[pair], grids.offsets[pair + 1], width):
            product *= _normalise(cells, np.uint64(start), np.uint64(width))
            if not 1e-200 < product < 1e200:
                logs[pair], product = logs[pair] + np.log(product), 1.0
        logs[pair] += np.log(product)
    return logs


@vector_step
def _normalise(cells: Floats, start: np.uint64, width: np.uint64) -> Any:
    total = np.float32(0)
    for k in range(width):
        total += cells[start + k]
    scale = np.float32(1) / total
    for k in range(width):
        cells[start + k] *= scale
    return total


@kernel
def _weigh_cells(grids: Grids, cells: Floats, prior: Doubles, starts: Offsets) -> None:
    for pair in range(len(starts)):
        for k in range(grids.offsets[pair + 1] - grids.offsets[pair]):
            cells[grids.offsets[pair] + k] *= prior[starts[pair] + k]


@kernel
def _sum_cells(grids: Grids, cells: Floats, size: int, starts: Offsets) -> Doubles:
    sums = np.zeros(size)
    for pair in range(len(starts)):
        for k in range(grids.offsets[pair + 1] - grids.offsets[pair]):
            sums[starts[pair] + k] += cells[grids.offsets[pair] + k]
    return sums

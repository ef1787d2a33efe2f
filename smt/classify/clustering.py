"""EM with the label hidden: share each row out by its posterior, count again, and repeat.

Plain EM on long documents commits to its first guess, so we anneal (Ueda and Nakano 1998): the
channel's weight starts where the posteriors are barely uneven, and rises.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles, Offsets
from smt.base.errors import InputError, require_range
from smt.base.parallel import run_all
from smt.channels.product import Block
from smt.classify.columns import Column
from smt.classify.design import Design
from smt.classify.evaluation import normalized_mutual_information
from smt.classify.factors import train_naive_bayes
from smt.classify.files import read_frame
from smt.classify.kinds import infer_kinds
from smt.classify.labels import MAX_LABELS, check_cells, label_text
from smt.classify.layout import column_named
from smt.classify.loglinear import standardized
from smt.classify.settings import Settings
from smt.classify.weighting import Weighting, document_frequencies
from smt.estimation import estimate, log
from smt.model.candidates import LabelScores
from smt.search.exhaustive import normalize_scores

_SETTINGS = Settings(smoothing=0.02, category_smoothing=0.1, variance_smoothing=1e-3)
_SHARPNESS = np.linspace(1, 2.5, 60)  # The spread of the weighted log-likelihoods, step by step.
_LAST_STEPS = 30
_RESTARTS, _RESTART_BUDGET = 8, 5_000_000  # In values times clusters.
_TELLING = 10


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters are numbered from 1, largest first."""

    clusters: Offsets  # Of each row.
    posteriors: Doubles  # [rows, clusters]
    telling: list[list[str]]  # For each cluster, what most sets it apart.
    kinds: dict[str, str]
    nmi: float | None  # With the labels, if there were any.


def cluster(
    rows: Any,
    k: int,
    *,
    label: str | int | None = None,
    seed: int = 0,
    features: str = "words",
    kinds: Mapping[str, str] | None = None,
) -> Clustering:
    """Sort rows into k clusters. The column `label` is used only to report NMI."""
    frame = read_frame(rows, label)
    require_range("the number of clusters", k, 2, MAX_LABELS)
    require_range("the seed", seed, 0, 2**63)
    if k > frame.size:
        raise InputError(f"{frame.source} has {frame.size} rows, too few for {k} clusters")
    check_cells(frame.size, k)
    name = column_named(frame, label)
    truth = None if name is None else list(map(label_text, frame.strings(name)))
    found = infer_kinds(frame, {**(kinds or {}), **({name: "ignore"} if name else {})})
    columns, raw = Design.of(frame, found).encode(Settings(features=features))
    blocks, kept = zip(*map(_prepare, columns, raw, strict=True), strict=True)
    size = sum(block.values.size for block in blocks)
    attempts = min(max(_RESTART_BUDGET // max(size * k, 1), 1), _RESTARTS)
    mixture = _Mixture([column.kind for column in columns], blocks, k)
    runs = run_all(lambda attempt: mixture.run(seed, attempt), range(attempts))
    _, scores = max(runs, key=lambda run: run[0])
    order = np.argsort(-np.bincount(scores.best, minlength=k), kind="stable")
    clusters = np.argsort(order)[scores.best] + 1
    telling = [_telling(columns, blocks, kept, clusters == number + 1) for number in range(k)]
    nmi = None if truth is None else _agreement(truth, clusters)
    found.pop(name or "", None)
    return Clustering(clusters, scores.posteriors[:, order], telling, found, nmi)


def _prepare(column: Column, block: Block) -> tuple[Block, Offsets | None]:
    """Weigh text, without the terms too rare to tie rows together. Also says which are left."""
    if column.kind not in ("text", "counts"):
        return block, None
    fewest = 3 if len(block.present) > 1000 else 2
    kept = np.flatnonzero(document_frequencies(block.values) >= fewest)
    counts = block.values[:, kept]
    return Block(Weighting.learn("log-tfidf", counts).apply(counts), block.present), kept


@dataclass(frozen=True)
class _Mixture:
    kinds: list[str]
    blocks: Sequence[Block]
    k: int

    def run(self, seed: int, attempt: int) -> tuple[float, LabelScores]:
        """How well one run of EM fits, and its scores. Numbers also get starts of their own."""
        rng = np.random.default_rng([seed, attempt])
        if "number" in self.kinds and (attempt + ("text" in self.kinds)) % 2 == 0:
            shares = self._around_distant_rows(rng)
        else:
            shares = rng.dirichlet(np.ones(self.k), len(self.blocks[0].present))
            for sharpness in _SHARPNESS:
                shares = self._step(shares, sharpness, is_late=False)[1].posteriors
        for _ in range(_LAST_STEPS):
            weight, scores = self._step(shares, _SHARPNESS[-1], is_late=True)
            before, shares = shares, scores.posteriors
            if np.abs(shares - before).sum(axis=1).mean() < 2e-3:
                break
        return float(np.logaddexp.reduce(scores.joint, axis=1).sum() / weight), scores

    def _step(self, shares: Doubles, sharpness: float, is_late: bool) -> tuple[float, LabelScores]:
        """An M-step and an E-step. Returns the channel's weight too."""
        labels = [str(number) for number in range(self.k)]
        model = train_naive_bayes(self.kinds, self.blocks, labels, shares, _SETTINGS)
        found = model.score_labels(self.blocks)
        spread = np.sqrt(found.likelihoods.var(axis=1).mean())
        weight = max(sharpness / spread if spread > 1e-9 else 1.0, float(is_late))
        # Early on the prior is left out, or the large clusters would starve the small.
        weights = {"prior": float(is_late), "channel": weight}
        return weight, LabelScores.weigh(labels, found.prior, found.likelihoods, weights)

    def _around_distant_rows(self, rng: np.random.Generator) -> Doubles:
        """The start of k-means++, on the standardised numbers."""
        pairs = zip(self.kinds, self.blocks, strict=True)
        points = np.hstack([standardized(b)[0][:, None] for kind, b in pairs if kind == "number"])
        distances = np.full((len(points), self.k), np.inf)
        odds = np.ones(len(points))
        for t in range(self.k):
            centre = points[rng.choice(len(points), p=estimate(odds))]
            distances[:, t] = ((points - centre) ** 2).sum(axis=1)
            odds = distances.min(axis=1)
        return np.exp(normalize_scores(-self.k * distances))


def _telling(
    columns: list[Column], blocks: Sequence[Block], kept: Sequence[Any], members: Any
) -> list[str]:
    """The features with the largest terms of KL(this cluster ‖ all rows)."""
    found: list[tuple[float, str]] = []
    for column, block, ids in zip(columns, blocks, kept, strict=True):
        if not (own := members & block.present).any():
            continue
        if not sparse.issparse(block.values):
            mean, values = block.values[own].mean(), block.values[block.present]
            if np.ptp(values):
                distance = (mean - values.mean()) / values.std()
                found.append((distance**2 / 2, f"{column.name} ≈ {mean:.4g}"))
            continue
        inside, overall = estimate(own @ block.values), estimate(block.values.sum(axis=0))
        used = np.flatnonzero(inside > overall)
        gains = inside[used] * (log(inside[used]) - log(overall[used]))
        for at in np.argsort(-gains, kind="stable")[:_TELLING]:
            name = column.feature_name(int(used[at] if ids is None else ids[used[at]]))
            found.append((gains[at], f"{column.name} = {name}" if ids is None else name))
    return [name for _, name in sorted(found, reverse=True)[:_TELLING]]


def _agreement(truth: list[str], clusters: Offsets) -> float | None:
    rows = [row for row, label in enumerate(truth) if label]
    return normalized_mutual_information([truth[r] for r in rows], clusters[rows]) if rows else None

"""Choosing settings by cross-validation on the training data.

One group of settings changes at a time, and a change stays if it lowers the held-out Brier score,
Σ (P(t | x) − [t is right])², which is steadier than accuracy. Naive Bayes counts the same
evidence many times over, so each column's log-likelihood first gets the weight that best fits the
held-out labels. With text, a fold is a run of each label's rows, as neighbouring documents often
quote each other; otherwise rows are dealt out in turn.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smt.base.arrays import Doubles, Offsets, offsets_of
from smt.base.parallel import run_all
from smt.channels.product import Block, score_block
from smt.classify.design import Design
from smt.classify.factors import Factor
from smt.classify.labels import one_hot
from smt.classify.loglinear import train_log_linear
from smt.classify.settings import Settings
from smt.classify.weighting import document_frequencies
from smt.estimation import estimate, log
from smt.search.exhaustive import best_candidates, normalize_scores

MIN_ROWS = 30  # With fewer, the choice would be noise.

_MAX_ROWS = 30_000
_MAX_SCORES = 20_000_000  # Rows times labels times columns.
_SEARCHED_COLUMNS = 100  # Of each kind.
_ROWS_PER_WEIGHT = 100  # On fewer, the weights fit some noise in the rows that judge them.
# Characters of text times labels, which is what trying a setting costs.
_TRY_CHARACTERS, _TRY_BIGRAMS = 10_000_000, 50_000_000
_HOPELESS = -1e4  # A log-likelihood this far below the best is as good as impossible.

Change = dict[str, Any]

_RECIPES: list[Change] = [
    {"channel": "multinomial", "weighting": "counts", "smoothing": 0.3},
    {"channel": "multinomial", "weighting": "presence", "smoothing": 0.3},
    {"channel": "bernoulli", "weighting": "presence", "smoothing": 0.1},
    {"channel": "multinomial", "weighting": "log-tfidf", "smoothing": 0.03},
    {"channel": "complement", "weighting": "log-tfidf", "smoothing": 0.3},
    {"channel": "multinomial", "weighting": "entropy", "smoothing": 0.03},
]


class Trial(NamedTuple):
    """Settings, and how they did on held-out rows."""

    brier: float
    accuracy: float
    settings: Settings
    weights: Doubles  # One for each column.


def tune(
    design: Design,
    labels: Sequence[str],
    truth: Offsets,
    start: Settings,
    fixed: Mapping[str, Any],
    discriminative: bool,
) -> Trial:
    """The best settings that agree with `fixed`. `truth` is -1 for a row with no label."""
    cost = design.characters * len(labels)
    limit = max(min(_MAX_ROWS, _MAX_SCORES // len(labels) // len(design.kinds)), MIN_ROWS)
    count = 3 if cost > _TRY_CHARACTERS else 5
    folds = _folds(truth, count, limit, in_runs=cost > 0)
    whole = _Validation(design, labels, truth, folds)
    order = _search_order(set(design.kinds.values()), start, cost, discriminative)
    if discriminative:
        return _search(whole.try_log_linear, start, order, fixed)
    some = design.thinned(_SEARCHED_COLUMNS)
    searched = whole if some is design else _Validation(some, labels, truth, folds)
    settings = _search(searched.try_naive_bayes, start, order, fixed).settings
    trial = whole.try_naive_bayes(settings)
    if sum(len(held) for _, held in folds) >= _ROWS_PER_WEIGHT * (len(design.kinds) - 1):
        return trial
    return trial._replace(accuracy=whole.nested_accuracy(settings, count if some is design else 1))


def _search(
    attempt: Callable[[Settings], Trial],
    best: Settings,
    order: Iterator[list[Change]],
    fixed: Mapping[str, Any],
) -> Trial:
    trials: dict[Settings, Trial] = {}
    for changes in order:
        for settings in (replace(best, **{**change, **fixed}) for change in changes):
            is_sound = settings.channel != "bernoulli" or settings.weighting == "presence"
            if settings not in trials and (is_sound or "channel" in fixed):
                trials[settings] = attempt(settings)
        best = min(trials.values(), key=lambda trial: trial.brier).settings
    return trials[best]


def _search_order(
    kinds: set[str], start: Settings, cost: int, discriminative: bool
) -> Iterator[list[Change]]:
    def each(name: str, *values: Any) -> list[Change]:
        return [{name: value} for value in values]

    features = ["words", "words:1-2", "chars:2-5"]
    features = features[: 1 + (cost <= _TRY_BIGRAMS) + (cost <= _TRY_CHARACTERS)]
    has_counts = bool(kinds & {"text", "counts"})
    if discriminative:
        yield each("penalty", 0.01, 0.1, 1.0, *([] if has_counts else [10.0]))
        if "text" in kinds:
            yield each("features", *features)
        return
    if start.channel == "ngram":
        yield each("features", "chars:3", "chars:5", "words:2") if has_counts else [{}]
    elif has_counts:
        smoothing = each("smoothing", 0.01, 0.03, 0.1, 0.3, 1.0)
        yield _RECIPES
        if "text" in kinds:
            yield each("features", *features)
            yield _RECIPES
        yield smoothing
    if "category" in kinds:
        yield each("category_smoothing", 1.0, 0.1, 0.01, 0.001)
    if "number" in kinds:
        yield each("variance_smoothing", 1e-9, 1e-3, 0.01, 0.1)


def _folds(truth: Offsets, count: int, limit: int, in_runs: bool) -> list[tuple[Offsets, Offsets]]:
    """The training rows and held-out rows of each fold, from at most `limit` labelled rows."""
    rows = np.flatnonzero(truth >= 0)
    if len(rows) > limit:
        rows = np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))
    fold = np.empty(len(rows), np.int64)
    for label in np.unique(truth[rows]):
        own = np.flatnonzero(truth[rows] == label)
        turns = np.arange(len(own))
        fold[own] = ((turns * count // len(own) if in_runs else turns) + label) % count
    return [(rows[fold != k], rows[fold == k]) for k in np.unique(fold)]


@dataclass(eq=False)
class _Validation:
    design: Design
    labels: Sequence[str]
    truth: Offsets
    folds: list[tuple[Offsets, Offsets]]

    def __post_init__(self) -> None:
        self._answers = self.truth[np.concatenate([held for _, held in self.folds])]
        self._prior = log(estimate(np.bincount(self._answers, minlength=len(self.labels)), 2))
        self._kinds = list(self.design.kinds.values())
        offsets = offsets_of([len(held) for _, held in self.folds])
        self._places = list(starmap(slice, pairwise(offsets)))  # Of each fold's answers.
        # Held-out log-likelihoods as [columns, rows, labels], and the settings behind each kind's.
        self._scores = np.zeros((len(self._kinds), len(self.labels), len(self._answers))).mT
        self._scored_with: dict[str, dict[str, Any]] = {}

    def try_naive_bayes(self, settings: Settings) -> Trial:
        for kind in dict.fromkeys(self._kinds):
            if self._scored_with.get(kind) != (in_use := settings.in_use({kind}, False)):
                self._rescore(kind, settings)
                self._scored_with[kind] = in_use
        weights = _column_weights(self._prior, self._scores, self._answers, self._kinds)
        return self._judge(_joint(self._prior, weights, self._scores), settings, weights)

    def nested_accuracy(self, settings: Settings, folds: int) -> float:
        """The last trial's on its first folds, each under weights that never saw its rows."""
        best = []
        for k, (_, hidden) in enumerate(self.folds[:folds]):
            others = self.folds[:k] + self.folds[k + 1 :]
            inner = replace(self, folds=[(np.setdiff1d(s, hidden), held) for s, held in others])
            weights = inner.try_naive_bayes(settings).weights
            joint = _joint(self._prior, weights, self._scores[:, self._places[k]])
            best.append(best_candidates(joint, 1)[:, 0] == self.truth[hidden])
        return float(np.concatenate(best).mean())

    def _rescore(self, kind: str, settings: Settings) -> None:
        def score(fold: int) -> None:
            seen, held, shares = self._split([blocks[c] for c in columns], *self.folds[fold])
            for c, own, other in zip(columns, seen, held, strict=True):
                if own.present.any():
                    scores = self._scores[c, self._places[fold]]
                    factor = Factor.train(kind, own, self.labels, shares, settings)
                    scores[:] = score_block(factor, other)
                    scores[:] = np.maximum(scores - scores.max(axis=1, keepdims=True), _HOPELESS)

        _, blocks = self.design.encode(settings)
        columns = [c for c, other in enumerate(self._kinds) if other == kind]
        run_all(score, range(len(self.folds)))

    def try_log_linear(self, settings: Settings) -> Trial:
        def score(fold: tuple[Offsets, Offsets]) -> Doubles:
            seen, held, shares = self._split(blocks, *fold)
            model = train_log_linear(self._kinds, seen, self.labels, shares, settings)
            return model.score_labels(held).joint

        _, blocks = self.design.encode(settings)
        scores = np.concatenate(run_all(score, self.folds))
        return self._judge(scores, settings, np.ones(len(blocks)))

    def _split(
        self, blocks: list[Block], seen: Offsets, held: Offsets
    ) -> tuple[list[Block], list[Block], Doubles]:
        pairs = [_hide_unseen(block.take(seen), block.take(held)) for block in blocks]
        shares = one_hot(self.truth[seen], len(self.labels))
        return [first for first, _ in pairs], [second for _, second in pairs], shares

    def _judge(self, scores: Doubles, settings: Settings, weights: Doubles) -> Trial:
        errors = np.exp(normalize_scores(scores)) - one_hot(self._answers, len(self.labels))
        accuracy = (best_candidates(scores, 1)[:, 0] == self._answers).mean()
        return Trial(float((errors**2).sum()), float(accuracy), settings, weights)


def _hide_unseen(seen: Block, held: Block) -> tuple[Block, Block]:
    """Drop the features that only held-out rows have, as a real model would not know them."""
    if not sparse.issparse(seen.values):
        return seen, held
    known = np.flatnonzero(document_frequencies(seen.values))
    if len(known) == seen.values.shape[1]:
        return seen, held
    return Block(seen.values[:, known], seen.present), Block(held.values[:, known], held.present)


def _joint(prior: Doubles, weights: Doubles, scores: Doubles) -> Doubles:
    return prior + np.einsum("c,crt->rt", weights, scores)


def _column_weights(prior: Doubles, scores: Doubles, answers: Offsets, kinds: list[str]) -> Doubles:
    """The likeliest weights for scores [columns, rows, labels], under a log-normal prior."""
    from scipy.optimize import minimize

    right = one_hot(answers, len(prior))

    def loss(logs: Doubles) -> tuple[float, Doubles]:
        posteriors = normalize_scores(_joint(prior, np.exp(logs), scores))
        slopes = np.einsum("crt,rt->c", scores, np.exp(posteriors) - right)
        return (logs**2).sum() / 2 - (posteriors * right).sum(), logs + slopes * np.exp(logs)

    # Only weighted counts are on so small a scale as to need a large weight.
    bounds = [(-7, 5 if kind in ("text", "counts") else 1.5) for kind in kinds]
    options = {"maxiter": 50, "ftol": 1e-5}
    found = minimize(loss, np.zeros(len(scores)), jac=True, bounds=bounds, options=options)
    return np.exp(found.x)

"""Tuning: decode the dev set, pool the candidates, optimise on the pool, and go round again.

The dev set's options are looked up once and kept, so a round is only search and arithmetic.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Ids, offsets_of, row_of_each
from smt.base.errors import InputError
from smt.base.grouping import group_by
from smt.base.packing import Packed
from smt.base.parallel import run_all
from smt.base.progress import log
from smt.base.storage import Record
from smt.channels.guesses import GUESS_FEATURE
from smt.channels.unknown import UNKNOWN_FEATURE
from smt.lm.classes import CLASS_FEATURE
from smt.metrics.statistics import bleu, bleu_statistics
from smt.model.noisy_channel import NoisyChannel, in_batches
from smt.model.sequences import Batch, hidden_sentences
from smt.search.beam import BeamSearch
from smt.search.features import PRIOR
from smt.text.corpus import Corpus, Sentences
from smt.text.vocabulary import UNKNOWN
from smt.tuning.mira import Pool, best_statistics, mira

ROUNDS = 5
WITHOUT_CLASSES = "weights_without_classes"

_RESCORING_ROUNDS = 2
_CANDIDATES = 100  # For each sentence in each round.
_EPOCHS, _RUNS = 20, 2
_STEP_SIZE, _DECAY = 0.005, 0.999
_PRIOR_WEIGHT = 0.1  # The scale at which a unit of score is worth a unit of MIRA's loss.
_BATCH_WORDS = 1000
_GUESS_WEIGHTS = 0, 3, 6, 9, 12  # Of equals the first wins, as a copy is safer than a wrong guess.
_MOST_TRUST = 10  # In a rescorer's feature, against the search's own score.


class Tuned(NamedTuple):
    weights: dict[str, float]
    history: list[float]  # BLEU over tokens at the start of each round.
    without_classes: dict[str, float]  # For a decoder that has no prior of classes, if ours has.

    @property
    def report(self) -> Record:
        """What `Translator.training` keeps."""
        plain = {WITHOUT_CLASSES: self.without_classes} if self.without_classes else {}
        return {"tuning_bleu": self.history} | plain


class _Plan(NamedTuple):
    names: Array
    is_free: Flags
    is_held: Flags  # These keep their weights. Their weighted sum takes the prior's place.
    search: BeamSearch
    n: int
    rounds: int

    @property
    def lead(self) -> int:
        return int(self.is_held.any())


class _Candidates(NamedTuple):
    """One table, so that pooling copies it once."""

    rows: Floats  # A sentence's number, as bits; the features; and BLEU's statistics.
    width: int  # Of the features.

    @classmethod
    def of(cls, sentences: Ids, features: Doubles, statistics: Floats) -> _Candidates:
        columns = sentences.view(np.float32), features.astype(np.float32), statistics
        return cls(np.column_stack(columns), features.shape[1])

    @property
    def sentences(self) -> Ids:
        return self.rows[:, 0].view(np.int32)

    @property
    def features(self) -> Floats:
        return self.rows[:, 1 : 1 + self.width]

    @property
    def statistics(self) -> Floats:
        return self.rows[:, 1 + self.width :]


def tune_weights(
    model: NoisyChannel,
    observed: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    seed: int = 0,
    rounds: int | None = None,
) -> Tuned:
    """Weights that raise the BLEU of the model's output. The prior's weight stays at 1.

    A rescorer's weights are tuned last, with the others held still: those drive the search, which
    must find good sentences by itself.
    """
    tuned = tune_last_part(model.drafting, observed, references, seed, rounds)
    if not model.rescorer:
        return tuned
    whole = tune_last_part(model.with_weights(tuned.weights), observed, references, seed, rounds)
    return tuned._replace(weights=whole.weights, history=tuned.history + whole.history)


def tune_last_part(
    model: NoisyChannel,
    observed: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    seed: int = 0,
    rounds: int | None = None,
) -> Tuned:
    """The weights of the rescorer if there is one, and otherwise those of the search."""
    batches = list(in_batches(observed, min(_BATCH_WORDS, model.batch_words)))
    bounds = list(pairwise(offsets_of(list(map(len, batches))).tolist()))
    prepared = run_all(model.decoder.prepare, batches)
    wanted = [_in_ids_of(b, references[slice(*at)]) for b, at in zip(prepared, bounds, strict=True)]
    weights, plan = model.weight_vector, _plan(model)

    def decode(k: int) -> _Candidates:
        derivations, features = model.decoder.search(prepared[k], weights, plan.search, plan.n)
        outputs = hidden_sentences(prepared[k].proposals, derivations)
        statistics = bleu_statistics(outputs, derivations.lists, wanted[k])
        sentences = bounds[k][0] + row_of_each(derivations.lists)
        held = [np.vecdot(features[:, plan.is_held], weights[plan.is_held])] * plan.lead
        free = np.column_stack([*held, features[:, plan.is_free]])
        return _Candidates.of(sentences, free, statistics)

    random, history, rounds = np.random.default_rng(seed), [], rounds or plan.rounds
    found: list[_Candidates] = []
    for round_ in range(rounds):
        latest = run_all(decode, range(len(prepared)))
        if not any(len(candidates.sentences) for candidates in latest):
            raise InputError("the model gives every translation of the dev set probability zero")
        history.append(bleu(np.sum([_best_of(candidates) for candidates in latest], axis=0)))
        log.info("Tuning round %d of %d: BLEU %.1f on tokens", round_ + 1, rounds, history[-1])
        found = [_distinct(found + latest)]
        weights[plan.is_free] = _improve(_pool(found[0]), weights[plan.is_free], plan, random)
    named = dict(zip(model.weights, weights.tolist(), strict=True))
    return Tuned(named, history, _without_classes(found[0], named, plan, random))


def _without_classes(
    candidates: _Candidates, weights: dict[str, float], plan: _Plan, random: np.random.Generator
) -> dict[str, float]:
    names = plan.names[plan.is_free].tolist()
    if CLASS_FEATURE not in names:
        return {}
    pool = _pool(candidates)
    pool.features[names.index(CLASS_FEATURE)] = 0
    tuned = _optimise(pool, np.array([weights[name] for name in names]), random)
    others = weights | dict(zip(names, tuned.tolist(), strict=True))
    return {name: weight for name, weight in others.items() if name != CLASS_FEATURE}


def _plan(model: NoisyChannel) -> _Plan:
    names = np.array(list(model.weights))
    is_tunable = names != UNKNOWN_FEATURE
    if rescorer := model.rescorer:
        is_free, n = np.isin(names, rescorer.feature_names), rescorer.paths(model.search)
        return _Plan(names, is_free, is_tunable & ~is_free, model.search, n, _RESCORING_ROUNDS)
    search = model.search.with_beam(max(model.search.beam // 2, 1))
    return _Plan(names, is_tunable, np.zeros_like(is_tunable), search, _CANDIDATES, ROUNDS)


def _in_ids_of(batch: Batch, references: Sequence[Sequence[str]]) -> Sentences:
    """References in the ids of a batch's outputs. A word that none can hold matches nothing."""
    corpus = Corpus.of(references)
    vocabulary, new = batch.proposals.vocabulary, batch.proposals.new_words
    ids = vocabulary.ids_from(corpus.vocabulary)
    ids[corpus.vocabulary.ids(new)] = len(vocabulary) + np.arange(len(new))
    ids[UNKNOWN] = UNKNOWN
    return corpus.sentences._replace(ids=ids[corpus.sentences.ids])


def _best_of(candidates: _Candidates) -> Doubles:
    is_first = np.diff(candidates.sentences, prepend=-1) > 0
    return candidates.statistics[is_first].sum(axis=0, dtype=np.float64)


def _distinct(found: list[_Candidates]) -> _Candidates:
    rows = np.vstack([candidates.rows for candidates in found])
    return _Candidates(Packed.of(rows).book, found[0].width)


def _pool(candidates: _Candidates) -> Pool:
    order, lists = group_by(candidates.sentences.copy(), int(candidates.sentences.max()) + 1)
    tables = candidates.features, candidates.statistics
    features, statistics = run_all(lambda table: table[order].T.copy(), tables)
    return Pool(np.unique(lists), features, statistics)


def _improve(pool: Pool, weights: Doubles, plan: _Plan, random: np.random.Generator) -> Doubles:
    if plan.lead:
        tuned = _optimise(pool, np.append(1.0, weights), random)
        return tuned[1:] / (max(tuned[0], np.abs(tuned[1:]).max() / _MOST_TRUST) or 1)
    tuned = _optimise(pool, weights, random)
    # Guesses are so few that MIRA hardly moves their weight, while it rescales all the others.
    for at in np.flatnonzero(plan.names[plan.is_free] == GUESS_FEATURE):
        trials = np.tile(tuned, (len(_GUESS_WEIGHTS), 1))
        trials[:, at] = _GUESS_WEIGHTS
        tuned = max(trials, key=lambda trial: bleu(best_statistics(pool, trial)))
    return tuned


def _optimise(pool: Pool, weights: Doubles, random: np.random.Generator) -> Doubles:
    """The mean of a few runs of MIRA, each through the sentences in its own order."""
    sentences = np.tile(np.arange(len(pool.lists) - 1), (_RUNS, _EPOCHS, 1))
    orders = random.permuted(sentences, axis=2).reshape(_RUNS, -1)
    start = weights * _PRIOR_WEIGHT / (abs(weights[PRIOR]) or 1)
    tuned = np.mean(run_all(lambda order: mira(pool, start, order, _STEP_SIZE, _DECAY), orders), 0)
    return tuned / (abs(tuned[PRIOR]) or 1)

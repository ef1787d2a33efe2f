"""Decoding sentences: from a channel's proposals, through the beam search, to hypotheses."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from smt.base.arrays import Doubles, Ids, place_in_row, row_of_each, take_rows
from smt.base.errors import InputError
from smt.lm.classes import CLASS_FEATURE, ClassPrior
from smt.lm.prior import Prior
from smt.model.hypothesis import Hypothesis, Step
from smt.options import LINKED_POSITIONS, ORIENTATIONS, Proposals, SequenceChannel
from smt.search.beam import BeamSearch, Derivations, Problem
from smt.search.choices import Weights
from smt.search.features import DISTORTION, FIRST_OF_CHANNEL, sum_features, sum_prior
from smt.search.priors import Reading
from smt.text.corpus import Sentences
from smt.text.vocabulary import Vocabulary


class Batch(NamedTuple):
    """Sentences ready to search, under any weights."""

    proposals: Proposals
    readings: dict[str, Reading]  # By the name of each prior's feature.
    sentences: Sequence[Sequence[str]]


class _Renumbering:
    """Gives the options' hidden words in the ids of one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._ids_from: WeakKeyDictionary[Vocabulary, Ids] = WeakKeyDictionary()

    def __call__(self, proposals: Proposals) -> Ids:
        if proposals.vocabulary not in self._ids_from:
            self._ids_from[proposals.vocabulary] = self._vocabulary.ids_from(proposals.vocabulary)
        known, hidden = self._ids_from[proposals.vocabulary], proposals.options.hidden
        words = known.take(hidden, mode="clip")
        if proposals.new_words:
            is_new = hidden >= len(known)
            words[is_new] = self._vocabulary.ids(proposals.new_words)[hidden[is_new] - len(known)]
        return words


class SequenceDecoder:
    """A compiled prior and a sequence channel, with their features laid out in one vector."""

    def __init__(self, prior: Prior, channel: SequenceChannel, classes: ClassPrior | None) -> None:
        self._prior, self._channel, self._classes = prior, channel, classes
        turns = channel.reordering.turn_features
        names = ("prior", "distortion", *channel.feature_names, *[CLASS_FEATURE] * bool(classes))
        if len(set(names)) < len(names):
            raise InputError(f"two features have the same name, among {', '.join(names)}")
        self.feature_names = tuple(dict.fromkeys((*names, *turns)))
        columns = [self.feature_names.index(name) for name in turns] or [0] * 2 * ORIENTATIONS
        self._turn_columns = np.array(columns, np.int32)
        self._in_prior_ids = _Renumbering(prior.vocabulary)
        self._in_class_ids = _Renumbering((classes or prior).vocabulary)

    def prepare(self, sentences: Sequence[Sequence[str]]) -> Batch:
        proposals = self._channel.propose(sentences)
        readings = {"prior": Reading(self._prior.arcs, self._in_prior_ids(proposals))}
        if classes := self._classes:
            ids = classes.classes.take(self._in_class_ids(proposals))
            readings[CLASS_FEATURE] = Reading(classes.model.arcs, ids)
        return Batch(proposals, readings, sentences)

    def problem(self, batch: Batch, weights: Doubles) -> Problem:
        split = Weights(
            priors=weights[list(map(self.feature_names.index, batch.readings))],
            features=weights[FIRST_OF_CHANNEL:],
            turns=weights[self._turn_columns],
            jumps=weights[DISTORTION] * self._channel.reordering.jumps,
        )
        spans, options = batch.proposals.spans, batch.proposals.options
        return Problem(spans, options, list(batch.readings.values()), split)

    def search(
        self, batch: Batch, weights: Doubles, search: BeamSearch, n: int
    ) -> tuple[Derivations, Doubles]:
        """The n best derivations of each sentence, and their feature vectors."""
        found = self._derive(batch, weights, search, n)
        return found, self.features(batch, found)

    def features(self, batch: Batch, found: Derivations) -> Doubles:
        options, jumps = batch.proposals.options, self._channel.reordering.jumps
        totals = sum_features(found, options, jumps, self._turn_columns, len(self.feature_names))
        for name, reading in batch.readings.items():
            totals[:, self.feature_names.index(name)] = sum_prior(found, options.offsets, reading)
        return totals

    def decode(
        self, sentences: Sequence[Sequence[str]], weights: Doubles, search: BeamSearch, n: int
    ) -> list[list[Hypothesis]]:
        batch = self.prepare(sentences)
        derivations, features = self.search(batch, weights, search, n)
        hypotheses = [
            Hypothesis(words, score, dict(zip(self.feature_names, row, strict=True)), links, steps)
            for (words, links, steps), score, row in zip(
                _read_out(batch.proposals, derivations),
                derivations.scores.tolist(),
                features.tolist(),
                strict=True,
            )
        ]
        return [hypotheses[first:last] for first, last in pairwise(derivations.lists.tolist())]

    def texts(
        self, sentences: Sequence[Sequence[str]], weights: Doubles, search: BeamSearch
    ) -> list[str]:
        """Only the words of each best hypothesis, which is quicker than making all of it."""
        batch = self.prepare(sentences)
        derivations = self._derive(batch, weights, search, 1)
        if len(derivations.scores) < len(sentences):
            raise InputError("the model gives every reading of a sentence probability zero")
        ids, offsets = hidden_sentences(batch.proposals, derivations)
        words = spell(batch.proposals, ids)
        return [" ".join(words[first:last]) for first, last in pairwise(offsets.tolist())]

    def _derive(self, batch: Batch, weights: Doubles, search: BeamSearch, n: int) -> Derivations:
        return search.run(self.problem(batch, weights), n)


def hidden_sentences(proposals: Proposals, derivations: Derivations) -> Sentences:
    """Each derivation's output, in the proposals' ids."""
    tokens, offsets = take_rows(proposals.options.offsets, derivations.steps[:, 2])
    return Sentences(proposals.options.hidden[tokens], offsets[derivations.offsets])


def spell(proposals: Proposals, ids: Ids) -> list[str]:
    known = len(proposals.vocabulary)
    words = proposals.vocabulary.spell(np.minimum(ids, known - 1))
    for at in np.flatnonzero(ids >= known).tolist():
        words[at] = proposals.new_words[ids[at] - known]
    return words


def _read_out(
    proposals: Proposals, derivations: Derivations
) -> Iterator[tuple[tuple[str, ...], tuple[tuple[int, int], ...], tuple[Step, ...]]]:
    """The words, links and steps of each derivation. The whole batch is converted at once."""
    options = proposals.options
    starts, ends, chosen = derivations.steps.T
    tokens, token_offsets = take_rows(options.offsets, chosen)
    word_offsets = token_offsets[derivations.offsets]
    words = spell(proposals, options.hidden[tokens])

    firsts = token_offsets[:-1] - word_offsets[row_of_each(derivations.offsets)]
    columns = starts, ends, firsts, firsts + np.diff(token_offsets), options.copied[chosen]
    steps = list(map(Step._make, zip(*(column.tolist() for column in columns), strict=True)))

    step_of = row_of_each(token_offsets)
    within = np.arange((ends - starts).max(initial=0))
    bits = options.links[tokens, None] >> np.minimum(within, LINKED_POSITIONS - 1) & 1
    token, offset = np.nonzero(bits & (within < (ends - starts)[step_of, None]))
    pairs = (starts[step_of[token]] + offset).tolist(), place_in_row(word_offsets)[token].tolist()
    links = list(zip(*pairs, strict=True))

    bounds = word_offsets, np.searchsorted(token, word_offsets), derivations.offsets
    for (w, x), (k, m), (s, t) in zip(*(pairwise(b.tolist()) for b in bounds), strict=True):
        yield tuple(words[w:x]), tuple(sorted(links[k:m])), tuple(steps[s:t])

"""Whole-sentence features: networks that choose among the paths that the search has found.

The search runs as usual. The network that reads from the right then guides a walk through its
hypotheses (see `search.guided`), and the sentences that come out are scored by every network.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Doubles, Ids, offsets_of, ranges, row_of_each
from smt.base.errors import InputError, require_range
from smt.base.storage import Record
from smt.channels.unknown import hidden_ids
from smt.lm.classes import ClassPrior
from smt.lm.prior import Prior
from smt.model.sequences import Batch, SequenceDecoder
from smt.neural.blas import one_blas_thread
from smt.neural.network import Network, Reading
from smt.options import Proposals, SequenceChannel
from smt.search.beam import BeamSearch, Derivations, Lattice
from smt.search.guided import Path, guided_paths
from smt.text.compounds import CompoundSplitter
from smt.text.corpus import Sentences
from smt.text.vocabulary import FIRST_WORD, UNKNOWN

LENGTH_FEATURE = "length"  # The networks charge for each word, and this pays some of it back.
MAX_RESCORED_WORDS = 200  # A longer sentence is left to the search, and scores 0 on these features.
MAX_PATHS = 1000

_FINALISTS = 1 / 3  # The share of the paths that the other networks read. The rest seldom win.
_ROWS_AT_ONCE, _WORDS_AT_ONCE = 250, 500  # Of the sentences that are read side by side.

type _Ranked = tuple[list[Path], Doubles]  # And their features.


class _Searched(NamedTuple):
    """A sentence whose search is done."""

    number: int  # In its batch.
    words: Sequence[str]
    lattice: Lattice
    shortlist: Ids
    places: Ids  # Of the options' hidden words, in the shortlist.


@dataclass(frozen=True, eq=False)
class Rescorer:
    """The first network reads from the right. All take the ids of the channel's vocabularies."""

    networks: dict[str, Network]
    splitter: CompoundSplitter  # Of the observed vocabulary.
    beam_per_path: int  # So that one number, the beam, sets the effort.

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (*self.networks, LENGTH_FEATURE)

    def paths(self, search: BeamSearch) -> int:
        """How many are followed at once."""
        return min(max(search.beam // self.beam_per_path, 1), MAX_PATHS)

    def choose(
        self, group: Sequence[_Searched], weights: Doubles, width: int, n: int
    ) -> list[_Ranked]:
        """The n best of each sentence's paths, and their features, which have these weights."""
        _, sentences, lattices, shortlists, places = zip(*group, strict=True)
        walk = partial(guided_paths, lattices, places)
        if len(sentences[0]) > MAX_RESCORED_WORDS:
            nothing = np.zeros((n, len(shortlists[0])), np.float32)
            (paths,) = walk(lambda *_: nothing, 1, n)
            return [(paths, np.zeros((len(paths), len(weights))))]
        # Until the others have their say, the guide speaks for them too.
        guide, *others = self._read(sentences, shortlists)
        trust = max(float(weights[:-1].sum()), 0.1)
        bonus = np.float32(weights[-1] / trust)
        finalists = max(n, math.ceil(width * _FINALISTS))
        lists = walk(lambda *step: guide.advance(*step) + bonus, trust, width)
        lists = [paths[:finalists] for paths in lists]
        features = _features(lists, others, bonus)
        return [_best(*both, weights, n) for both in zip(lists, features, strict=True)]

    def features(
        self, words: Sequence[str], proposals: Proposals, guess: Sequence[str]
    ) -> dict[str, float]:
        """For one hidden sentence, made of the options for one observed sentence."""
        if len(words) > MAX_RESCORED_WORDS:
            return dict.fromkeys(self.feature_names, 0.0)
        shortlist = _shortlist(proposals, 0)
        hidden, _ = hidden_ids(proposals, list(guess))
        sentence = _joined([_places(shortlist, np.array(hidden, np.int32))]), np.zeros(1, int)
        with one_blas_thread():
            readings = self._read([words], [shortlist])
            scores = [reading.log_probabilities(*sentence).item() for reading in readings]
        return dict(zip(self.feature_names, [*scores, float(len(hidden))], strict=True))

    def _read(self, sentences: Sequence[Sequence[str]], shortlists: Sequence[Ids]) -> list[Reading]:
        both = _joined(list(map(self._ids, sentences))), _joined(shortlists)
        return [Reading(network, *both) for network in self.networks.values()]

    def _ids(self, words: Sequence[str]) -> Ids:
        """A new word is read as its pieces."""
        known = zip(words, self.splitter.vocabulary.ids(words).tolist(), strict=True)
        pieces = ((k,) if k else self.splitter.split(word) or (UNKNOWN,) for word, k in known)
        return np.fromiter(chain.from_iterable(pieces), np.int32)

    def to_record(self) -> Record:
        networks = {name: network.to_record() for name, network in self.networks.items()}
        return {"networks": networks, "beam_per_path": self.beam_per_path}

    @classmethod
    def from_record(cls, record: Record, splitter: CompoundSplitter) -> Self:
        networks = {name: Network.from_record(saved) for name, saved in record["networks"].items()}
        return cls(networks, splitter, record["beam_per_path"])


class RescoringDecoder(SequenceDecoder):
    """Its features are the search's and then the rescorer's."""

    def __init__(
        self, prior: Prior, channel: SequenceChannel, classes: ClassPrior | None, rescorer: Rescorer
    ) -> None:
        super().__init__(prior, channel, classes)
        self._rescorer, self._searched = rescorer, len(self.feature_names)
        self.feature_names += rescorer.feature_names

    def search(
        self, batch: Batch, weights: Doubles, search: BeamSearch, n: int
    ) -> tuple[Derivations, Doubles]:
        found, whole = self._rescored(batch, weights, search, n)
        features = self.features(batch, found)
        features[:, self._searched :] = whole
        return found._replace(scores=np.vecdot(features, weights)), features

    def _derive(self, batch: Batch, weights: Doubles, search: BeamSearch, n: int) -> Derivations:
        return self._rescored(batch, weights, search, n)[0]

    def _rescored(
        self, batch: Batch, weights: Doubles, search: BeamSearch, n: int
    ) -> tuple[Derivations, Doubles]:
        """The derivations, not yet scored, and their whole-sentence features."""
        require_range("the size of an n-best list from the best preset", n, 1, MAX_PATHS)
        options, own = batch.proposals.options, weights[self._searched :]
        if not np.diff(options.offsets).all():
            raise InputError("a model with networks cannot take a translation that has no words")
        width = max(self._rescorer.paths(search), n)
        lists: list[list[Path]] = [[] for _ in batch.sentences]
        whole = [np.empty((0, len(own)))] * len(lists)
        with one_blas_thread():
            for group in _groups(self._search_each(batch, weights, search, width), width):
                chosen = self._rescorer.choose(group, own, width, n)
                for sentence, (paths, features) in zip(group, chosen, strict=True):
                    lists[sentence.number], whole[sentence.number] = paths, features
        steps = [path.steps for paths in lists for path in paths]
        bounds = offsets_of(list(map(len, steps))), np.vstack([np.empty((0, 3), "i4"), *steps])
        found = Derivations(offsets_of(list(map(len, lists))), np.zeros(len(steps)), *bounds)
        return found, np.vstack([np.empty((0, len(own))), *whole])

    def _search_each(
        self, batch: Batch, weights: Doubles, search: BeamSearch, width: int
    ) -> Iterator[_Searched]:
        """The longest first. One that nothing explains is left out."""
        order = np.argsort(-batch.proposals.spans.lengths, stable=True).tolist()
        lattices = search.lattices(self.problem(batch, weights), width, order)
        for k, lattice in zip(order, lattices, strict=True):
            if lattice is not None:
                shortlist = _shortlist(batch.proposals, k)
                places = _places(shortlist, batch.proposals.options.hidden)
                yield _Searched(k, batch.sentences[k], lattice, shortlist, places)


def _groups(sentences: Iterator[_Searched], width: int) -> Iterator[list[_Searched]]:
    """Runs of sentences to read side by side. One that is too long to read stays alone."""
    for longest in sentences:
        words = max(len(longest.words), 1)
        others = min(_ROWS_AT_ONCE // width, _WORDS_AT_ONCE // words) - 1
        yield [longest, *islice(sentences, max(others, 0) if words <= MAX_RESCORED_WORDS else 0)]


def _features(lists: list[list[Path]], others: list[Reading], bonus: np.float32) -> list[Doubles]:
    """For each sentence, [path, feature]."""
    every, bounds = list(chain.from_iterable(lists)), offsets_of(list(map(len, lists)))
    hidden = _joined([path.words for path in every])
    guided = np.array([path.gain for path in every]) - bonus * (hidden.lengths + 1)
    scores = (other.log_probabilities(hidden, row_of_each(bounds)) for other in others)
    return np.split(np.column_stack([guided, *scores, hidden.lengths]), bounds[1:-1])


def _best(paths: list[Path], features: Doubles, weights: Doubles, n: int) -> _Ranked:
    order = np.argsort([-path.score for path in paths] - features @ weights, stable=True)[:n]
    return [paths[at] for at in order], features[order]


def _joined(sentences: Sequence[Ids]) -> Sentences:
    return Sentences(np.concatenate(sentences), offsets_of(list(map(len, sentences))))


def _shortlist(proposals: Proposals, k: int) -> Ids:
    """The reserved ids, and the words of sentence k's options.

    A user's choice does not shorten it, or a poor choice would have no rivals to lose to.
    """
    spans, options = proposals.offered or proposals.spans, proposals.options
    groups = spans.groups[spans.offsets[k] : spans.offsets[k + 1]]
    starts, ends = (options.offsets[options.groups[groups + side]] for side in (0, 1))
    words = options.hidden[ranges(starts, ends - starts)[0]]
    return np.union1d(np.arange(FIRST_WORD, dtype=np.int32), words)


def _places(shortlist: Ids, words: Ids) -> Ids:
    """Each word's place in the shortlist. Those that are not in it get any place."""
    places = np.zeros(shortlist[-1] + 1, np.int32)
    places[shortlist] = np.arange(len(shortlist))
    return places.take(words, mode="clip")

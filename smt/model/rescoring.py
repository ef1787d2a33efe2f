"""Whole-sentence features: networks that choose among the paths that the search has found.

The search runs as usual. The network that reads from the right then guides a walk through its
hypotheses (see `search.guided`), and the sentences that come out are scored by every network.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Doubles, Ids, Offsets, offsets_of, ranges
from smt.base.errors import InputError, require_range
from smt.base.storage import Record
from smt.channels.unknown import hidden_ids
from smt.lm.prior import Prior
from smt.model.sequences import Batch, SequenceDecoder
from smt.neural.blas import one_blas_thread
from smt.neural.network import Network, Reading
from smt.options import Options, Proposals, SequenceChannel, Spans
from smt.search.beam import BeamSearch, Derivations, Lattice
from smt.search.guided import Path, guided_paths
from smt.text.compounds import CompoundSplitter
from smt.text.corpus import Sentences
from smt.text.vocabulary import FIRST_WORD, UNKNOWN

LENGTH_FEATURE = "length"  # The networks charge for each word, and this pays some of it back.
MAX_RESCORED_WORDS = 200  # A longer sentence is left to the search, and scores 0 on these features.
MAX_PATHS = 1000

_FINALISTS = 1 / 3  # The share of the paths that the other networks read. The rest seldom win.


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

    def read(self, words: Sequence[str], shortlist: Ids) -> list[Reading]:
        """A new word is read as its pieces on the observed side, and as UNKNOWN on the hidden."""
        known = zip(words, self.splitter.vocabulary.ids(words).tolist(), strict=True)
        split = self.splitter.split
        ids = np.array([p for w, k in known for p in ((k,) if k else split(w) or (UNKNOWN,))], "i4")
        return [
            Reading(network, ids, np.where(shortlist < len(network.bias), shortlist, UNKNOWN))
            for network in self.networks.values()
        ]

    def features(
        self, words: Sequence[str], proposals: Proposals, guess: Sequence[str]
    ) -> dict[str, float]:
        """For one hidden sentence, made of the options for one observed sentence."""
        if len(words) > MAX_RESCORED_WORDS:
            return dict.fromkeys(self.feature_names, 0.0)
        shortlist = _shortlist(proposals, 0)
        hidden, _ = hidden_ids(proposals, list(guess))
        places = np.searchsorted(shortlist, hidden).astype(np.int32)
        sentence = Sentences(places, offsets_of([len(places)]))
        with one_blas_thread():
            scores = [float(r.log_probabilities(sentence)[0]) for r in self.read(words, shortlist)]
        return dict(zip(self.feature_names, [*scores, float(len(hidden))], strict=True))

    def to_record(self) -> Record:
        networks = {name: network.to_record() for name, network in self.networks.items()}
        return {"networks": networks, "beam_per_path": self.beam_per_path}

    @classmethod
    def from_record(cls, record: Record, splitter: CompoundSplitter) -> Self:
        networks = {name: Network.from_record(saved) for name, saved in record["networks"].items()}
        return cls(networks, splitter, record["beam_per_path"])


class RescoringDecoder(SequenceDecoder):
    """Its features are the search's and then the rescorer's."""

    def __init__(self, prior: Prior, channel: SequenceChannel, rescorer: Rescorer) -> None:
        super().__init__(prior, channel)
        self._rescorer, self._searched = rescorer, len(self.feature_names)
        self.feature_names += rescorer.feature_names

    def search(
        self, batch: Batch, weights: Doubles, search: BeamSearch, n: int
    ) -> tuple[Derivations, Doubles]:
        require_range("the size of an n-best list from the best preset", n, 1, MAX_PATHS)
        if not np.diff(batch.proposals.options.offsets).all():
            raise InputError("a model with networks cannot take a translation that has no words")
        width, columns = max(self._rescorer.paths(search), n), np.empty_like(batch.words)
        lists, steps, whole = [], list[Ids](), [np.empty((0, len(weights) - self._searched))]
        with one_blas_thread():
            for k, lattice in enumerate(self.lattices(batch, weights, search, width)):
                paths, features = self._draft(batch, k, lattice, columns, weights, width, n)
                lists.append(len(paths))
                steps += [path.steps for path in paths]
                whole.append(features)
        bounds = offsets_of(list(map(len, steps))), np.vstack([np.empty((0, 3), "i4"), *steps])
        found = Derivations(offsets_of(lists), np.zeros(len(steps)), *bounds)
        features = self.features(batch, found)
        features[:, self._searched :] = np.vstack(whole)
        return found._replace(scores=np.vecdot(features, weights)), features

    def _derive(self, batch: Batch, weights: Doubles, search: BeamSearch, n: int) -> Derivations:
        return self.search(batch, weights, search, n)[0]

    def _draft(
        self,
        batch: Batch,
        k: int,
        lattice: Lattice | None,
        columns: Ids,
        weights: Doubles,
        width: int,
        n: int,
    ) -> tuple[list[Path], Doubles]:
        """Sentence k's n best paths, and their whole-sentence features. `columns` is scratch."""
        weights, words = weights[self._searched :], batch.sentences[k]
        if lattice is None:
            return [], np.empty((0, len(weights)))
        tokens = _tokens(batch.proposals.spans, batch.proposals.options, k)
        shortlist = _shortlist(batch.proposals, k)
        columns[tokens] = np.searchsorted(shortlist, batch.proposals.options.hidden[tokens])
        if len(words) > MAX_RESCORED_WORDS:
            nothing = np.zeros((n, len(shortlist)), np.float32)
            paths = guided_paths(lattice, columns, lambda rows, _: nothing[: len(rows)], 1, n)
            return paths, np.zeros((len(paths), len(weights)))
        # Until the others have their say, the guide speaks for them too.
        guide, *others = self._rescorer.read(words, shortlist)
        trust = max(float(weights[:-1].sum()), 0.1)
        bonus = np.float32(weights[-1] / trust)
        paths = guided_paths(
            lattice, columns, lambda *step: guide.advance(*step) + bonus, trust, width
        )
        paths = paths[: max(n, math.ceil(width * _FINALISTS))]
        lengths = np.array([len(path.words) for path in paths])
        hidden = Sentences(np.concatenate([path.words for path in paths]), offsets_of(lengths))
        guided = np.array([path.gain for path in paths]) - bonus * (lengths + 1)
        features = np.column_stack(
            [guided, *(o.log_probabilities(hidden) for o in others), lengths]
        )
        order = np.argsort([-path.score for path in paths] - features @ weights, kind="stable")[:n]
        return [paths[at] for at in order], features[order]


def _tokens(spans: Spans, options: Options, k: int) -> Offsets:
    """Where the words of sentence k's options lie in `options.hidden`."""
    groups = spans.groups[spans.offsets[k] : spans.offsets[k + 1]]
    starts, ends = (options.offsets[options.groups[groups + side]] for side in (0, 1))
    return ranges(starts, ends - starts)[0]


def _shortlist(proposals: Proposals, k: int) -> Ids:
    """A user's choice does not shorten it, or a poor choice would have no rivals to lose to."""
    tokens = _tokens(proposals.offered or proposals.spans, proposals.options, k)
    return np.union1d(np.arange(FIRST_WORD, dtype=np.int32), proposals.options.hidden[tokens])

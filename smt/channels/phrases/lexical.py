"""Lexical weights: how well a phrase pair's words translate one another, one by one.

A word's weight is the mean of w(word | partner) over its links, or w(word | NULL). No link leaves
a phrase pair, so a phrase's weight is the difference of two running sums over the corpus.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Doubles, Ids, offsets_of
from smt.base.grouping import number_keys
from smt.base.parallel import imap, run_all
from smt.channels.phrases.extraction import LinkedText, link_positions
from smt.estimation import estimate_sparse, log


class RunningSums(NamedTuple):
    """Entry k is the sum over the corpus's first k tokens."""

    log_weights: Doubles
    unlinked: Bytes  # Modulo 256, which leaves the difference over a phrase as it is.

    def over(self, starts: Array, lengths: Array) -> tuple[Doubles, Bytes]:
        """Each phrase's log weight, and its number of unlinked words."""
        ends, weights, unlinked = starts + lengths, self.log_weights, self.unlinked
        return weights[ends] - weights[starts], unlinked[ends] - unlinked[starts]

    def unlinked_ends(self, starts: Array, lengths: Array) -> Bytes:
        """How many of each phrase's first and last words are unlinked."""
        ends, sums = starts + lengths, self.unlinked
        return sums[starts + 1] - sums[starts] + sums[ends] - sums[ends - 1]


class _Tally(NamedTuple):
    """A shard's links, by their pairs of words."""

    pair_of: Ids  # For each link.
    pairs: Ids  # [pair, side]
    counts: Array
    lonely: tuple[Ids, ...]  # For each side, the tokens with no link.


def running_sums(shards: Sequence[LinkedText]) -> tuple[RunningSums, RunningSums]:
    """For the observed side and for the hidden side."""
    tallies = run_all(_tally, shards)
    pairs = np.concatenate([tally.pairs for tally in tallies])
    counts = np.concatenate([tally.counts for tally in tallies])
    same, _ = number_keys(pairs.view(np.uint64).ravel())
    totals, firsts = np.bincount(same, counts)[same], offsets_of([len(t.pairs) for t in tallies])
    lonely = [np.concatenate([tally.lonely[side] for tally in tallies]) for side in (0, 1)]

    def sums(side: int) -> RunningSums:
        texts, partners = [shard.words(side) for shard in shards], pairs[:, 1 - side]
        words = max(int(text.max(initial=0)) for text in texts) + 1
        uses = np.bincount(partners, counts)
        uses += np.bincount(lonely[1 - side], minlength=len(uses))[: len(uses)]
        linked = estimate_sparse(totals, uses[partners], words)
        alone = np.bincount(lonely[side], minlength=words)
        from_null = estimate_sparse(alone, np.full(words, len(lonely[side])), words)

        def weigh(k: int) -> RunningSums:
            return _terms(shards[k], side, linked[firsts[k] :][tallies[k].pair_of], from_null)

        return _running(imap(weigh, range(len(shards))), sum(map(len, texts)))

    return sums(0), sums(1)


def _tally(shard: LinkedText) -> _Tally:
    sides = [(shard.words(side), at) for side, at in enumerate(link_positions(*shard))]
    pairs = np.stack([ids[at] for ids, at in sides], axis=1)
    pair_of, firsts = number_keys(pairs.view(np.uint64).ravel())
    lonely = tuple(np.delete(ids, at) for ids, at in sides)
    return _Tally(pair_of, pairs[firsts], np.bincount(pair_of), lonely)


def _terms(shard: LinkedText, side: int, linked: Doubles, from_null: Doubles) -> RunningSums:
    """What each token adds to the sums, from the weight of each link."""
    words, own = shard.words(side), link_positions(*shard)[side]
    degree = np.bincount(own, minlength=len(words))
    means = np.bincount(own, linked, len(words)) / np.maximum(degree, 1)
    return RunningSums(log(np.where(degree, means, from_null[words])), (degree == 0).view(np.uint8))


def _running(shards: Iterable[RunningSums], tokens: int) -> RunningSums:
    sums, at = RunningSums(np.zeros(tokens + 1), np.zeros(tokens + 1, np.uint8)), 1
    for terms in shards:
        _carry_on(sums.log_weights, at, terms.log_weights)
        _carry_on(sums.unlinked, at, terms.unlinked)
        at += len(terms.unlinked)
    return sums


def _carry_on(sums: Array, at: int, terms: Array) -> None:
    """Exactly as one running sum would, wherever the shards are cut."""
    terms[:1] += sums[at - 1]
    np.cumsum(terms, dtype=sums.dtype, out=sums[at : at + len(terms)])

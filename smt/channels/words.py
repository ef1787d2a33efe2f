"""The word channel: IBM's story of fertility, translation and distortion, as a product over cepts.

    P(x | t) = Π_i n(φ_i | t_i) · Π_j t(x_j | its hidden word or NULL) · Π_cepts d(jump)

The tables are estimated from a word-aligned corpus. An option is one cept, perhaps led by hidden
words of fertility zero ("an", before リンゴ ← "apple"); an option with no hidden word charges its
observed word to NULL (は, を). Only cepts and leading words that training showed are offered.
"""

from typing import NamedTuple

import numpy as np

from smt.align.joint import JointModel
from smt.align.links import Links
from smt.align.pairs import paired, trainable
from smt.base.arrays import (
    Array,
    Doubles,
    Ids,
    Offsets,
    best_in_groups,
    offsets_of,
    place_in_row,
    row_of_each,
    take_rows,
)
from smt.channels.cepts import FROM_NULL, MAX_FERTILITY, Cepts, find_cepts
from smt.channels.distortion import distortion_limit
from smt.channels.stored import StoredChannel
from smt.estimation import estimate, estimate_sparse, log
from smt.options import ORIENTATIONS, Options, Reordering
from smt.text.corpus import Corpus, CorpusLike, Sentences
from smt.text.phrases import number_phrases
from smt.text.vocabulary import START

_NULL = START

# Chosen on the Multi30k and Tanaka dev sets.
FAINT_LINK = 0.1  # A doubtful link serves better than none.
_SOURCES = 10  # Hidden words offered for one observed run.
_RAREST_SOURCE, _RAREST_NULL = 0.01, 0.2  # As shares of the run's occurrences.
_LEADS = 8  # Sequences of infertile words offered before one hidden word.
_LONGEST_LEAD = 3
_DISCOUNT = 0.7  # Taken from each pair's count, so that one sighting is not certainty.
_PRIOR_STRENGTH = 2  # Counts that the whole corpus lends each word's fertility and orientation.


class _Pairs(NamedTuple):
    """Distinct pairs of ids, sorted, and how often each occurs."""

    left: Offsets
    right: Offsets
    counts: Offsets

    @classmethod
    def tally(cls, left: Array, right: Array) -> _Pairs:
        keys, counts = np.unique(left.astype(np.int64) << 32 | right, return_counts=True)
        return cls(keys >> 32, keys & 0xFFFFFFFF, counts)

    def take(self, rows: Array) -> _Pairs:
        return _Pairs(self.left[rows], self.right[rows], self.counts[rows])

    def commonest(self, most: int) -> _Pairs:
        """For each left id, the right ids that it is seen with most, in that order."""
        return self.take(best_in_groups(self.left, self.counts, most))

    def count_of(self, left: Array, right: Array) -> Offsets:
        return self.counts[np.searchsorted(self.left << 32 | self.right, left << 32 | right)]


def word_channel(
    observed: CorpusLike, hidden: CorpusLike, links: Links | None = None, limit: int | None = None
) -> StoredChannel:
    """Estimate the channel from tokenised pairs, aligning them unless `links` are given.

    The links' source is the observed side. The distortion `limit` is chosen from the data.
    """
    observed, hidden = paired(observed, hidden)
    if links is None:
        observed, hidden = trainable(observed, hidden)
        links = JointModel.train(observed, hidden).align(observed, hidden, FAINT_LINK)
    x, t, size = observed.sentences, hidden.sentences, len(hidden.vocabulary)
    cepts = find_cepts(x, t, links)
    heads = np.where(cepts.owners == FROM_NULL, _NULL, t.ids[cepts.owners])
    run_of, runs = number_phrases(x.ids, cepts.starts, cepts.ends)
    sources = _likely_sources(run_of, heads)
    run, head = runs.take(sources.left), sources.right

    fertility = _log_fertility(t, cepts, size)
    lead_offsets, leads = _leads(t, cepts, heads, size)
    lead_rows, by_source = take_rows(lead_offsets, head)
    source, lead = row_of_each(by_source), leads.take(lead_rows)
    words, is_head = _with_heads(lead, head[source])
    infertile = np.bincount(row_of_each(lead.offsets), fertility[lead.ids, 0], len(source))
    features = [
        _log_translation(x, cepts, heads, run, head)[source],
        fertility[head, run.lengths][source] + infertile,
    ]
    options = Options(
        groups=offsets_of(np.bincount(sources.left[source])),
        offsets=words.offsets,
        hidden=words.ids,
        links=is_head * np.repeat((1 << run.lengths[source]) - 1, words.lengths),
        features=np.stack(features, axis=1).astype(np.float32),
        turns=_log_turns(observed, cepts, run)[source].astype(np.float32),
        copied=np.zeros(len(source), bool),
    )
    limit = distortion_limit(x, t, links) if limit is None else limit
    reordering = Reordering(_log_widths(cepts, limit), ("orientation",) * 2 * ORIENTATIONS)
    columns = {"translation": 0.0, "fertility": 0.0}
    vocabularies = observed.vocabulary, hidden.vocabulary
    return StoredChannel.from_options(vocabularies, runs, options, columns, reordering)


def _likely_sources(run_of: Ids, heads: Ids) -> _Pairs:
    """The hidden words to offer for each run. NULL must be common, as the prior loves silence."""
    pairs = _Pairs.tally(run_of, heads).commonest(_SOURCES)
    share = pairs.counts / np.bincount(run_of)[pairs.left]
    is_common = share >= np.where(pairs.right == _NULL, _RAREST_NULL, _RAREST_SOURCE)
    return pairs.take(is_common | (np.diff(pairs.left, prepend=-1) > 0))


def _log_translation(
    x: Sentences, cepts: Cepts, heads: Ids, run: Sentences, head: Array
) -> Doubles:
    """Σ log t(word | head) over the words of each run."""
    generated = Sentences.cut_from(x.ids, cepts.starts, cepts.ends)
    pairs = _Pairs.tally(np.repeat(heads, generated.lengths), generated.ids)
    owner = np.repeat(head, run.lengths)
    totals = np.bincount(pairs.left, pairs.counts)[owner]
    counts = pairs.count_of(owner, run.ids) - _DISCOUNT
    words = log(estimate_sparse(counts, totals, outcomes=int(x.ids.max())))
    return np.add.reduceat(words, run.offsets[:-1])


def _log_fertility(t: Sentences, cepts: Cepts, size: int) -> Doubles:
    """[hidden word, φ]. Before each cept, a coin says whether NULL or the next word speaks."""
    is_null = cepts.owners == FROM_NULL
    fertility = np.zeros(len(t.ids), np.int64)
    fertility[cepts.owners[~is_null]] = (cepts.ends - cepts.starts)[~is_null]
    table = log(_smoothed(t.ids, fertility, size, MAX_FERTILITY + 1))
    null, word = log(estimate([is_null.sum(), (~is_null).sum()], alpha=2))
    table[:, 1:] += word
    table[_NULL] = null
    return table


def _leads(t: Sentences, cepts: Cepts, heads: Ids, size: int) -> tuple[Offsets, Sentences]:
    """For each hidden word, the sequences of infertile words that may lead it, () among them."""
    is_null = cepts.owners == FROM_NULL
    owners = cepts.owners[~is_null]
    sentence_starts = t.offsets[row_of_each(t.offsets)[owners]]
    starts = np.maximum(np.append(0, owners[:-1] + 1), sentence_starts)
    is_led = (starts < owners) & (owners - starts <= _LONGEST_LEAD)
    nothing = np.zeros(1, np.int64)
    lead_of, leads = number_phrases(
        t.ids, np.append(nothing, starts[is_led]), np.append(nothing, owners[is_led])
    )
    seen = _Pairs.tally(heads[~is_null][is_led], lead_of[1:]).commonest(_LEADS)
    words = np.append(np.arange(size), seen.left)
    order = np.argsort(words, kind="stable")
    rows = np.append(np.zeros(size, np.int64), seen.right)[order]
    return offsets_of(np.bincount(words)), leads.take(rows)


def _with_heads(leads: Sentences, heads: Array) -> tuple[Sentences, Array]:
    """Each lead followed by its head, unless that is NULL; and which words are heads."""
    offsets = offsets_of(leads.lengths + (heads != _NULL))
    is_head = place_in_row(offsets) == np.repeat(leads.lengths, np.diff(offsets))
    words = np.empty(offsets[-1], np.int32)
    words[is_head], words[~is_head] = heads[heads != _NULL], leads.ids
    return Sentences(words, offsets), is_head


def _log_turns(observed: Corpus, cepts: Cepts, run: Sentences) -> Doubles:
    """log P(orientation | the word left, the word reached), taking the two as independent clues."""
    ids, size, follows = observed.sentences.ids, len(observed.vocabulary), ~cepts.opens[1:]
    left = ids[cepts.ends[:-1] - 1][follows]
    leaving = log(_smoothed(left, cepts.turns[1:][follows], size, ORIENTATIONS))
    entering = log(_smoothed(ids[cepts.starts], cepts.turns, size, ORIENTATIONS))
    overall = log(estimate(np.bincount(cepts.turns, minlength=ORIENTATIONS), alpha=2))
    firsts, lasts = run.ids[run.offsets[:-1]], run.ids[run.offsets[1:] - 1]
    return np.hstack([entering[firsts], leaving[lasts] - overall])


def _log_widths(cepts: Cepts, limit: int) -> Doubles:
    """log P(jump | its direction), for jumps from -limit to limit."""
    counts = np.bincount(cepts.jumps[abs(cepts.jumps) <= limit] + limit, minlength=2 * limit + 1)
    directions = counts[:limit], counts[limit : limit + 1], counts[limit + 1 :]
    return log(np.concatenate([estimate(side, alpha=2) for side in directions]))


def _smoothed(words: Array, outcomes: Array, size: int, kinds: int) -> Doubles:
    """P(outcome | word), under a Dirichlet prior centred on P(outcome)."""
    cells = words.astype(np.int64) * kinds + outcomes
    counts = np.bincount(cells, minlength=size * kinds).reshape(size, kinds)
    return estimate(counts, alpha=1 + _PRIOR_STRENGTH * estimate(counts.sum(axis=0), alpha=2))

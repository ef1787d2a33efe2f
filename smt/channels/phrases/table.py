"""From a word-aligned corpus straight to the arrays that the search reads."""

import math
from functools import partial

import numpy as np

from smt.align.links import Links
from smt.base import budget
from smt.base.arrays import Bytes, Doubles, Ids, even_cuts, narrowed
from smt.base.errors import InputError
from smt.base.packing import Packed
from smt.base.parallel import imap, run_all
from smt.base.shards import map_shards
from smt.base.shuffle import Share, deal, files_of, joined, split
from smt.base.work import Shelf
from smt.channels.phrases.counting import PAIR, collapse
from smt.channels.phrases.extraction import (
    OCCURRENCE,
    LinkedText,
    extract,
    link_positions,
    linked_sides,
    outermost,
)
from smt.channels.phrases.lexical import running_sums
from smt.channels.phrases.recurrence import recurring_lengths
from smt.channels.phrases.scoring import FEATURES, Corpora, Scored, is_hopeless, score
from smt.channels.phrases.turns import log_turns
from smt.channels.stored import Listing, StoredChannel
from smt.options import Reordering
from smt.text.corpus import Corpus, Sentences

LONGEST_PHRASE = 7
TURN_FEATURES = tuple(
    f"{side} {turn}"
    for side in ("enter", "leave")
    for turn in ("monotone", "swap", "forward", "backward")
)
INITIAL_WEIGHTS = (
    {"distortion": 0.2}
    | {name: weight for name, (_, weight) in FEATURES.items()}
    | dict(zip(TURN_FEATURES, (0.45, 0.5, 0.45, 0.45, 0.75, 0.25, 0.45, 0.45), strict=True))
)

MOST_UNPRUNED = 250_000  # Sentence pairs. A larger corpus keeps only its significant phrase pairs.
MAX_TOKENS = 2**31 - 1

_SHARD_WORDS = 100_000
_PARTITION_WORDS = 40_000
_MOST_PARTITIONS = 256

_Origin = tuple[int, int]  # Where a shard's observed and hidden tokens start in the corpus.


def check_tokens(observed: Sentences, hidden: Sentences) -> None:
    if max(len(observed.ids), len(hidden.ids)) > MAX_TOKENS:
        raise InputError(f"a translator's corpus is limited to {MAX_TOKENS:,} tokens a side")


def partition_count(hidden_words: int) -> int:
    return min(hidden_words // _PARTITION_WORDS + 1, _MOST_PARTITIONS)


def phrase_channel(
    observed: Corpus, hidden: Corpus, links: Links, limit: int, shelf: Shelf | None = None
) -> StoredChannel:
    """The channel of the phrases that `links` allow. Their source is the observed side."""
    text = LinkedText(observed.sentences, hidden.sentences, links)
    parts = _scored_partitions(text, shelf or Shelf(math.inf))
    turns = log_turns(parts, observed, hidden)
    rows = ((p.observed_starts, p.observed_lengths, p.counts, p.hidden_starts) for p in parts)
    starts, lengths, counts, hidden_starts = map(np.concatenate, zip(*rows, strict=True))
    shapes, *features = run_all(Packed.join, zip(*(part.blocks for part in parts), strict=True))
    del parts
    return StoredChannel.build(
        (observed.vocabulary, hidden.vocabulary),
        (observed.sentences.ids, starts, lengths),
        counts,
        Listing(
            narrowed(hidden.sentences.ids), narrowed(hidden_starts), shapes, tuple(features), turns
        ),
        {name: copied for name, (copied, _) in FEATURES.items()},
        Reordering.linear(limit, TURN_FEATURES),
    )


def _scored_partitions(text: LinkedText, shelf: Shelf) -> list[Scored]:
    x, t, links = text
    if len(links.source) == 0:
        raise InputError("no words could be aligned: the two sides do not look like translations")
    check_tokens(x, t)
    partitions = partition_count(len(t.ids))
    cuts = even_cuts(t.offsets, min(len(t.ids) // partitions + 1, _SHARD_WORDS))
    shards = [text.between(*cut) for cut in cuts]
    origins = [(int(x.offsets[first]), int(t.offsets[first])) for first, _ in cuts]
    placed = list(zip(shards, origins, strict=True))
    is_pruned = len(links.offsets) - 1 > MOST_UNPRUNED
    x_sums, t_sums = running_sums(shards)
    first_partners, partners = map(np.concatenate, zip(*imap(_partners, placed), strict=True))
    recurring = None if is_pruned else recurring_lengths(x, LONGEST_PHRASE - 1)
    corpora = Corpora(x_sums, t_sums, first_partners, partners, recurring)
    budget.return_freed_memory(x_sums.log_weights.nbytes)

    sizes, found = zip(*map_shards(partial(_occurrences, partitions, shelf), placed), strict=True)
    files, by_hidden = files_of(found), deal(found)
    del found
    sums = x_sums.log_weights, t_sums.log_weights
    collapsed = map_shards(partial(_pairs, sums, is_pruned, partitions, shelf), by_hidden)
    by_observed = zip(*map(deal, zip(*collapsed, strict=True)), strict=True)
    for file in files:
        file.unlink()
    return list(map_shards(partial(_scores, corpora, sum(sizes)), by_observed))


def _partners(shard: tuple[LinkedText, _Origin]) -> tuple[Ids, Bytes]:
    """See `Corpora`. A token whose partners are too far apart for the bits is in no phrase."""
    (text, (origin, _)), tokens = shard, len(shard[0].hidden.ids)
    x_at, t_at = link_positions(*text)
    first, _ = outermost(t_at, x_at, tokens)
    bits = np.zeros(tokens, np.uint8)
    np.add.at(bits, t_at, (1 << np.minimum(x_at - first[t_at], LONGEST_PHRASE)).astype(np.uint8))
    return first + origin, bits


def _occurrences(
    partitions: int, shelf: Shelf, shard: tuple[LinkedText, _Origin]
) -> tuple[int, list[Share]]:
    (x, t, links), origin = shard
    sides = linked_sides(x, t, *link_positions(x, t, links))
    found = extract(*sides, 0, len(t.offsets) - 1, LONGEST_PHRASE)
    found["observed_start"] += origin[0]
    found["hidden_start"] += origin[1]
    return len(found), split(found, found["hidden_key"], partitions, shelf)


def _pairs(
    sums: tuple[Doubles, Doubles],
    is_pruned: bool,
    partitions: int,
    shelf: Shelf,
    shares: list[Share],
) -> tuple[list[Share], list[Share]]:
    """The distinct pairs; and of those that pruning is sure to drop, only the observed keys."""
    pairs, keys = collapse(joined(shares, OCCURRENCE), *sums), np.zeros(0, np.uint64)
    if is_pruned:
        is_dropped = is_hopeless(pairs)
        pairs, keys = pairs.compress(~is_dropped), pairs["observed_key"][is_dropped]
    return split(pairs, pairs["observed_key"], partitions, shelf), split(
        keys, keys, partitions, shelf
    )


def _scores(corpora: Corpora, total: int, shares: tuple[list[Share], list[Share]]) -> Scored:
    pairs, hopeless = joined(shares[0], PAIR), joined(shares[1], np.dtype(np.uint64))
    return score(pairs, hopeless, corpora, total, LONGEST_PHRASE)

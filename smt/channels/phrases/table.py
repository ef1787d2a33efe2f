"""From a word-aligned corpus straight to the arrays that the search reads."""

import numpy as np

from smt.align.links import Links
from smt.base.arrays import Array, even_cuts, narrowed
from smt.base.errors import InputError
from smt.base.grouping import group_by
from smt.base.packing import Packed
from smt.base.parallel import imap, run_all
from smt.channels.phrases.counting import collapse, deal, split
from smt.channels.phrases.extraction import extract, link_positions, linked_sides
from smt.channels.phrases.lexical import running_sums
from smt.channels.phrases.recurrence import recurring_lengths
from smt.channels.phrases.scoring import FEATURES, Corpora, Scored, score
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

_PARTITION_WORDS = 40_000
_MOST_PARTITIONS = 256


def phrase_channel(observed: Corpus, hidden: Corpus, links: Links, limit: int) -> StoredChannel:
    """The channel of the phrases that `links` allow. Their source is the observed side."""
    parts = _scored_partitions(observed.sentences, hidden.sentences, links)
    *columns, blocks = zip(*parts, strict=True)
    starts, lengths, counts, hidden_starts = map(np.concatenate, columns)
    shapes, turns, *features = run_all(Packed.join, zip(*blocks, strict=True))
    text = narrowed(hidden.sentences.ids)
    return StoredChannel.build(
        (observed.vocabulary, hidden.vocabulary),
        (observed.sentences.ids, starts, lengths),
        counts,
        Listing(text, narrowed(hidden_starts), shapes, tuple(features), turns),
        {name: copied for name, (copied, _) in FEATURES.items()},
        Reordering.linear(limit, TURN_FEATURES),
    )


def _scored_partitions(x: Sentences, t: Sentences, links: Links) -> list[Scored]:
    if len(links.source) == 0:
        raise InputError("no words could be aligned: the two sides do not look like translations")
    x_at, t_at = link_positions(x, t, links)
    sides = linked_sides(x, t, x_at, t_at)
    x_sums, t_sums = run_all(
        lambda side: running_sums(*side), [(x.ids, t.ids, x_at, t_at), (t.ids, x.ids, t_at, x_at)]
    )
    by_hidden, link_offsets = group_by(t_at, len(t.ids))
    corpora = Corpora(
        x_sums, t_sums, link_offsets, x_at[by_hidden], recurring_lengths(x, LONGEST_PHRASE - 1)
    )
    partitions = min(len(t.ids) // _PARTITION_WORDS + 1, _MOST_PARTITIONS)

    def occurrences(cut: tuple[int, int]) -> list[Array]:
        return split(extract(*sides, *cut, LONGEST_PHRASE), "hidden_key", partitions)

    def pairs(found: Array) -> list[Array]:
        distinct = collapse(found, x_sums.log_weights, t_sums.log_weights)
        return split(distinct, "observed_key", partitions)

    extracted = deal(imap(occurrences, even_cuts(t.offsets, len(t.ids) // partitions + 1)))
    return run_all(lambda part: score(part, corpora, LONGEST_PHRASE), deal(imap(pairs, extracted)))

"""Reading an aligned corpus as the word channel's story tells it.

Each hidden word in turn generates a run of adjacent observed words, perhaps an empty one. A word
that nothing generated comes from NULL, straight after the word on its left. IBM called a hidden
word together with its run a *cept*; here each word from NULL is a cept too.
"""

from typing import NamedTuple

import numpy as np

from smt.align.links import Links
from smt.base.arrays import (
    Doubles,
    Flags,
    Offsets,
    best_in_groups,
    offsets_of,
    place_in_row,
    row_of_each,
)
from smt.options import BACKWARD, FORWARD, MONOTONE, SWAP
from smt.text.corpus import Sentences

MAX_FERTILITY = 4
FROM_NULL = -1


class Cepts(NamedTuple):
    """Every cept of a corpus, in the order of the story. Positions index the whole corpus."""

    starts: Offsets
    ends: Offsets
    owners: Offsets  # The hidden word's position, or FROM_NULL.
    opens: Flags  # Whether it is the first of its sentence.
    jumps: Offsets  # From the end of the cept before it.
    turns: Offsets  # Its orientation to the cept before it.


def find_cepts(observed: Sentences, hidden: Sentences, links: Links) -> Cepts:
    """`links` has the observed side as its source."""
    sentence_of = row_of_each(observed.offsets)
    owners = _one_run_each(*_best_owners(observed, hidden, links))
    starts = _run_starts(owners)
    ends, owners, sentence = np.append(starts[1:], len(owners)), owners[starts], sentence_of[starts]

    opens = np.append(True, sentence[1:] != sentence[:-1])
    leader = np.maximum.accumulate(
        np.where((owners != FROM_NULL) | opens, np.arange(len(opens)), 0)
    )
    order = np.lexsort((owners[leader], sentence))
    starts, ends, owners = starts[order], ends[order], owners[order]

    jumps = starts - np.where(opens, observed.offsets[sentence], np.roll(ends, 1))
    is_swap = ends == np.roll(starts, 1)
    turns = np.select([jumps == 0, jumps > 0, is_swap], [MONOTONE, FORWARD, SWAP], BACKWARD)
    return Cepts(starts, ends, owners, opens, jumps, turns)


def _best_owners(observed: Sentences, hidden: Sentences, links: Links) -> tuple[Offsets, Doubles]:
    """For each observed word, the hidden word of its surest link, and how sure that is."""
    pair = row_of_each(links.offsets)
    words = observed.offsets[pair] + links.source
    best = best_in_groups(words, links.confidence, 1)
    owners, sureness = np.full(len(observed.ids), FROM_NULL), np.zeros(len(observed.ids))
    owners[words[best]] = (hidden.offsets[pair] + links.target)[best]
    sureness[words[best]] = links.confidence[best]
    return owners, sureness


def _one_run_each(owners: Offsets, sureness: Doubles) -> Offsets:
    """Leave each hidden word its surest run, cut to MAX_FERTILITY. NULL takes the rest."""
    starts = _run_starts(owners)
    runs = offsets_of(np.diff(starts, append=len(owners)))
    is_kept = np.zeros(len(starts), bool)
    is_kept[best_in_groups(owners[starts] + 1, np.add.reduceat(sureness, starts), 1)] = True
    keep = is_kept[row_of_each(runs)] & (place_in_row(runs) < MAX_FERTILITY)
    return np.where(keep, owners, FROM_NULL)


def _run_starts(owners: Offsets) -> Offsets:
    return np.flatnonzero((np.diff(owners, prepend=FROM_NULL) != 0) | (owners == FROM_NULL))

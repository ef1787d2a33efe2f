"""A short text of which every phrase of a table is a slice, as a trained model has its corpus.

Phrases are taken longest first. Those that the text does not hold yet are strung together where
one ends as another begins, which is the greedy way to a shortest common superstring.
"""

import numpy as np

from smt.base.arrays import Flags, Ids, Offsets, even_cuts, row_of_each
from smt.base.jit import kernel
from smt.channels.index import MAX_PHRASE, PhraseIndex, find_phrases
from smt.text.corpus import Sentences
from smt.text.phrases import number_phrases

_NONE = -1
_PIECE = 1 << 14


def overlap(phrases: Sentences) -> tuple[Ids, Offsets]:
    """A text for some distinct phrases, and where each starts in it."""
    lengths = phrases.lengths
    indexed = np.flatnonzero(lengths <= MAX_PHRASE)
    index, order = PhraseIndex.build(phrases.ids, phrases.offsets[indexed], lengths[indexed])
    starts = np.where(lengths > 0, _NONE, 0)
    parts, size = [phrases.ids[:0]], 0
    for length in np.unique(lengths)[::-1].tolist():
        if len(wanted := np.flatnonzero((lengths == length) & (starts == _NONE))):
            runs, places = _string_together(phrases.take(wanted).ids, length)
            starts[wanted] = size + places
            for first, last in even_cuts(runs.offsets, _PIECE):
                offsets, begins, _, found = find_phrases(index, runs.between(first, last))
                begins = size + runs.offsets[first + row_of_each(offsets)] + begins
                starts[indexed[order[found]]] = begins
            parts.append(runs.ids)
            size += len(runs.ids)
    return np.concatenate(parts), starts


def _string_together(ids: Ids, length: int) -> tuple[Sentences, Offsets]:
    """Runs of overlapping phrases of one length, and where each phrase starts in their ids."""
    firsts = np.arange(0, len(ids), length)
    after, shared = np.full(len(firsts), _NONE), np.zeros(len(firsts), np.int64)
    for size in range(min(length, MAX_PHRASE) - 1, 0, -1):
        left, right = np.flatnonzero(after == _NONE), np.flatnonzero(shared == 0)
        begins = np.append(firsts[left] + length - size, firsts[right])
        kinds, _ = number_phrases(ids, begins, begins + size)
        partners = _pair_off(kinds[: len(left)], kinds[len(left) :])
        is_paired = partners != _NONE
        after[left[is_paired]] = right[partners[is_paired]]
        shared[right[partners[is_paired]]] = size
    order, opens = _follow(after, shared == 0)
    skipped = np.where(opens, 0, shared[order])
    text, offsets = Sentences.cut_from(ids, firsts[order] + skipped, firsts[order] + length)
    places = np.empty_like(firsts)
    places[order] = offsets[1:] - length
    return Sentences(text, offsets[np.append(opens, True)]), places


@kernel
def _pair_off(left: Ids, right: Ids) -> Offsets:
    """For each on the left, one of its kind on the right while they last."""
    waiting = np.full(len(left) + len(right), _NONE, np.int64)  # A stack for each kind.
    below, partners = np.empty(len(right), np.int64), np.empty(len(left), np.int64)
    for k, kind in enumerate(right):
        below[k], waiting[kind] = waiting[kind], k
    for k, kind in enumerate(left):
        partners[k] = waiting[kind]
        if partners[k] != _NONE:
            waiting[kind] = below[partners[k]]
    return partners


@kernel
def _follow(after: Offsets, is_first: Flags) -> tuple[Offsets, Flags]:
    """The phrases run by run, and whether each opens one. A ring is cut anywhere."""
    order, opens = np.empty(len(after), np.int64), np.zeros(len(after), np.bool_)
    is_done, count = np.zeros(len(after), np.bool_), 0
    for takes_rings in (False, True):
        for first in range(len(after)):
            phrase = first if is_first[first] or takes_rings else _NONE
            while phrase != _NONE and not is_done[phrase]:
                order[count], opens[count], is_done[phrase] = phrase, phrase == first, True
                phrase, count = after[phrase], count + 1
    return order, opens

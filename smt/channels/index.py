"""Finding the known phrases in a sentence.

A phrase is a slice of one stored text, so phrases that overlap there share their words. They are
kept in order of their hash, with a directory that says where each range of hashes begins.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Ids, Offsets
from smt.base.bits import hash_ids, home_slot, mix
from smt.base.grouping import group_by
from smt.base.jit import kernel, step
from smt.text.corpus import Sentences
from smt.text.vocabulary import UNKNOWN

MAX_PHRASE = 255

_PER_BUCKET = 2
_MOST_PROBES = 1000  # Only a damaged directory has a bucket this large.


class PhraseIndex(NamedTuple):
    """Phrase k is `text[starts[k]:starts[k] + lengths[k]]`."""

    text: Array  # uint16 if the ids fit, or else int32
    starts: Array  # uint32
    lengths: Array  # uint8
    directory: Array  # uint32
    longest: int

    @classmethod
    def build(cls, text: Ids, starts: Array, lengths: Array) -> tuple[PhraseIndex, Ids]:
        """An index of distinct phrases, and which of those given each of its phrases is."""
        starts, lengths = starts.astype(np.uint32), lengths.astype(np.uint8)
        buckets = len(starts) // _PER_BUCKET + 1
        order, directory = group_by(_homes(text, starts, lengths, buckets), buckets)
        stored = text.astype(np.uint16) if text.max(initial=0) < 1 << 16 else text
        longest = int(lengths.max(initial=1))
        return cls(
            stored, starts[order], lengths[order], directory.astype(np.uint32), longest
        ), order

    def phrases(self, numbers: Array) -> Sentences:
        starts = self.starts[numbers].astype(np.int64)
        ids, offsets = Sentences.cut_from(self.text, starts, starts + self.lengths[numbers])
        return Sentences(ids.astype(np.int32), offsets)


@kernel
def find_phrases(index: PhraseIndex, sentences: Sentences) -> tuple[Offsets, Ids, Ids, Ids]:
    """For each sentence, as a ragged array: the start, end and number of every known phrase."""
    ids, offsets = sentences.ids, np.zeros(len(sentences.offsets), np.int64)
    found, size = np.empty((3, len(ids) * index.longest), np.int32), 0
    for k in range(len(offsets) - 1):
        first, last = sentences.offsets[k], sentences.offsets[k + 1]
        for start in range(first, last):
            key = np.uint64(1)
            for end in range(start + 1, min(start + index.longest, last) + 1):
                if ids[end - 1] == UNKNOWN:
                    break
                key = mix(key, ids[end - 1])
                found[0, size], found[1, size] = start - first, end - first
                found[2, size] = _find(index, key, ids[start:end])
                size += found[2, size] >= 0
        offsets[k + 1] = size
    return offsets, found[0, :size], found[1, :size], found[2, :size]


@kernel
def _homes(text: Ids, starts: Array, lengths: Array, buckets: int) -> Ids:
    homes = np.empty(len(starts), np.int32)
    for k in range(len(starts)):
        homes[k] = home_slot(hash_ids(text[starts[k] : starts[k] + lengths[k]]), buckets)
    return homes


@step
def _find(index: PhraseIndex, key: np.uint64, words: Ids) -> int:
    bucket = home_slot(key, len(index.directory) - 1)
    first = int(index.directory[bucket])
    last = min(int(index.directory[bucket + 1]), len(index.starts), first + _MOST_PROBES)
    for number in range(first, last):
        if index.lengths[number] == len(words):
            known, at = index.text[index.starts[number] :], 0
            while at < min(len(words), len(known)) and known[at] == words[at]:
                at += 1
            if at == len(words):
                return number
    return -1

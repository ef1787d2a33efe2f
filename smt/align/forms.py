"""What the default aligner sees of a word: its prefixes, and a sketch of its spelling.

Prefixes of rising length stand in for stems in any script. The sketch is a set of letter pairs
from the word's consonants in Latin letters, so that "Zamoyski" and "Замойски" come out alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from anyascii import anyascii

from smt.base.arrays import Array, Ids, Offsets
from smt.base.bits import home_slot, mix
from smt.base.jit import kernel
from smt.base.storage import Record
from smt.text.corpus import Corpus, rank_words
from smt.text.interning import Spans
from smt.text.vocabulary import FIRST_WORD, Vocabulary, distinct, spans_of

SKETCH_WORDS = 4  # A sketch is 128 bits.

_SOUNDS = np.frombuffer(
    bytes(range(256)).lower().translate(bytes.maketrans(b"cqzywj", b"kksivi")), np.uint8
)
_IS_FAINT = np.isin(np.arange(256), list(b"aeiouh'"))
_EDGE = 256


class WordForms(NamedTuple):
    """For each word of some vocabulary."""

    prefixes: Ids  # [level, word], shortest first; UNKNOWN where training had no such prefix
    sketches: Array  # uint32 [word, SKETCH_WORDS]

    def shortened(self, level: int) -> Ids:
        """For each of the longest prefixes, its own prefix at a lower level."""
        shorter = np.zeros(self.prefixes[-1].max() + 1, np.int32)
        shorter[self.prefixes[-1]] = self.prefixes[level]
        return shorter


@dataclass(frozen=True, eq=False)
class Prefixes:
    """One side's prefixes at each length, the commonest first."""

    lengths: tuple[int, ...]
    vocabularies: tuple[Vocabulary, ...]

    @classmethod
    def learn(cls, corpus: Corpus, lengths: Sequence[int]) -> Self:
        words = spans_of(_folded(corpus.vocabulary)[FIRST_WORD:])
        counts, vocabularies = corpus.counts()[FIRST_WORD:], []
        for length in lengths:
            ids, prefixes = distinct(words._replace(ends=_prefix_ends(words, length)))
            vocabularies.append(rank_words(prefixes, np.bincount(ids, counts))[0])
        return cls(tuple(lengths), tuple(vocabularies))

    def forms(self, vocabulary: Vocabulary) -> WordForms:
        folded = _folded(vocabulary)
        words = spans_of(folded)
        prefixes = [
            known.find(words._replace(ends=_prefix_ends(words, length)))
            for length, known in zip(self.lengths, self.vocabularies, strict=True)
        ]
        latin = spans_of([word if word.isascii() else anyascii(word) for word in folded])
        return WordForms(np.array(prefixes), _sketch(latin))

    def to_record(self) -> Record:
        return {"lengths": self.lengths, "vocabularies": [v.to_record() for v in self.vocabularies]}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        vocabularies = map(Vocabulary.from_record, record["vocabularies"])
        return cls(tuple(record["lengths"]), tuple(vocabularies))


def _folded(vocabulary: Vocabulary) -> list[str]:
    return [word.lower() for word in vocabulary.words]


@kernel
def _prefix_ends(words: Spans, length: int) -> Offsets:
    """Cut each word after `length` letters. A kana, hangul or Chinese character counts as two."""
    ends = np.empty(len(words.starts), np.int64)
    for k in range(len(ends)):
        at, letters = words.starts[k], 0
        while at < words.ends[k]:
            byte = words.buffer[at]
            if byte & 0xC0 != 0x80:
                letters += 2 if 0xE3 <= byte <= 0xED else 1
                if letters > length:
                    break
            at += 1
        ends[k] = at
    return ends


@kernel
def _sketch(words: Spans) -> Array:
    sketches = np.zeros((len(words.starts), SKETCH_WORDS), np.uint32)
    for k in range(len(sketches)):
        before, kept, size = _EDGE, 0, words.ends[k] - words.starts[k]
        for at in range(size + 1):
            sound = _SOUNDS[words.buffer[words.starts[k] + at]] if at < size else _EDGE
            # A short word has so few pairs that its end is worth one too.
            if at == 0 or (kept < 4 if at == size else not _IS_FAINT[sound]):
                bit = home_slot(mix(0, before << 9 | sound), 32 * SKETCH_WORDS)
                sketches[k, bit >> 5] |= 1 << (bit & 31)
                before, kept = sound, kept + 1
    return sketches

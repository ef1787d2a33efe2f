"""The tagger's channel: a tag emits a word, and has a say in the words on either side.

Each factor is found by Bayes' rule, P(clue | tag) ∝ P(tag | clue) / P(tag), because P(tag | clue)
can lean on a vaguer clue where counts are few. The estimate for each clue is the centre of a
Dirichlet prior for the next:

    any word → its shape → its last 1, 2, … letters → the word in any case → the word itself

Only rare words count towards shapes and suffixes, as they are the ones that new words resemble
(Brants 2000). The factor P(clue) is the same for every tag, and is left out.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Array, Doubles, Ids, Offsets, offsets_of, row_of_each, take_rows
from smt.base.errors import ModelError
from smt.base.storage import Record
from smt.channels.wordwise import plain_options, word_spans
from smt.estimation import estimate, log
from smt.options import Proposals, Reordering
from smt.text.corpus import Corpus, Sentences
from smt.text.vocabulary import FIRST_WORD, Vocabulary

WEIGHTS = {"word": 1.15, "previous": 0.2, "next": 0.2}
"""The neighbours repeat much of what the prior knows, so they count for less."""

_LONGEST_SUFFIX = 4
_RARE = 10
# How many sightings the vaguer estimate is worth, for each clue in turn.
_STRENGTHS = (1.0, *[20.0] * _LONGEST_SUFFIX, 1.0, 0.5)
_NEIGHBOUR_STRENGTH = 20.0
_LEAST_SHARE = 1e-4  # A tag this much less likely for a word than its best is not proposed.
_EDGE = " "  # The neighbour of a sentence's first and last words.


class TagCounts(NamedTuple):
    """Clue k was seen with tags[offsets[k]:offsets[k + 1]], `counts` times each."""

    offsets: Offsets
    tags: Ids
    counts: Offsets


@dataclass(frozen=True, eq=False)
class EmissionChannel:
    tags: Vocabulary
    shares: Doubles  # P(tag), from FIRST_WORD on.
    clues: Vocabulary
    table: TagCounts

    feature_names = tuple(WEIGHTS)
    reordering = Reordering()

    @classmethod
    def train(cls, words: Corpus, tags: Corpus) -> Self:
        """From sentences, and their tags token for token."""
        clues = Corpus.of(map(_clues, [*words.vocabulary.words[FIRST_WORD:], _EDGE]))
        by_word = clues.sentences.ids.reshape(len(clues), -1)
        seen = _clues_in_context(by_word, words.sentences)
        is_counted = np.ones(seen.shape, bool)
        is_counted[words.counts()[words.sentences.ids] > _RARE, : 1 + _LONGEST_SUFFIX] = False
        tag_ids, size = tags.sentences.ids - FIRST_WORD, len(tags.vocabulary) - FIRST_WORD
        cells = seen.astype(np.int64) * size + tag_ids[:, None]
        cells, counts = np.unique(cells[is_counted], return_counts=True)
        offsets = offsets_of(np.bincount(cells // size, minlength=len(clues.vocabulary)))
        table = TagCounts(offsets, (cells % size).astype(np.int32), counts)
        return cls(tags.vocabulary, estimate(np.bincount(tag_ids)), clues.vocabulary, table)

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        words = Corpus.of(sentences)
        distinct = [*words.vocabulary.words[FIRST_WORD:], _EDGE]
        by_word = self.clues.ids([clue for word in distinct for clue in _clues(word)])
        by_word = by_word.reshape(len(distinct), -1)
        own = self.shares
        for clues, strength in zip(by_word.T, _STRENGTHS, strict=False):
            own = self._refine(own, clues, strength)
        sides = [self._refine(self.shares, side, _NEIGHBOUR_STRENGTH) for side in by_word.T[-2:]]

        here, before, after = _with_neighbours(words.sentences, edge=len(distinct) - 1)
        token, tag = np.nonzero((own >= _LEAST_SHARE * own.max(axis=1, keepdims=True))[here])
        columns = own[here[token], tag], sides[0][before[token], tag], sides[1][after[token], tag]
        features = log(np.column_stack(columns) / self.shares[tag, None])
        hidden = Sentences((FIRST_WORD + tag).astype(np.int32), np.arange(len(tag) + 1))
        options = plain_options(np.bincount(token), hidden, features)
        return Proposals(word_spans(sentences, np.arange(len(here))), options, self.tags)

    def _refine(self, vaguer: Doubles, clues: Ids, strength: float) -> Doubles:
        """[clues, tags]: P(tag | clue), which is `vaguer` for a clue never seen."""
        sizes = self.table.offsets[clues + 1] - self.table.offsets[clues]
        if ((sizes < 0) | (sizes > len(self.shares))).any():
            raise ModelError("the model is damaged: a word has more tags than there are")
        cells, offsets = take_rows(self.table.offsets, clues)
        counts = np.zeros((len(clues), len(self.shares)))
        counts[row_of_each(offsets), self.table.tags[cells]] = self.table.counts[cells]
        return estimate(counts + strength * vaguer)

    def to_record(self) -> Record:
        clues, table = self.clues.to_record(), self.table._asdict()
        return {"shares": self.shares, "clues": clues, "table": table}

    @classmethod
    def from_record(cls, record: Record, tags: Vocabulary) -> Self:
        clues = Vocabulary.from_record(record["clues"])
        return cls(tags, record["shares"], clues, TagCounts(**record["table"]))


def _clues(word: str) -> list[str]:
    """One clue for each of _STRENGTHS; then the word as the previous word, and as the next."""
    word = unicodedata.normalize("NFKC", word)
    lower, shape = word.lower(), _shape(word)
    suffixes = [f"{n} {shape} {lower[-n:]}" for n in range(1, _LONGEST_SUFFIX + 1)]
    return [f"0 {shape}", *suffixes, f"~ {lower}", f"= {word}", f"< {lower}", f"> {lower}"]


def _shape(word: str) -> str:
    """Capitals, digits, hyphens, and the script of the last character."""
    case = "AA" if word.isupper() else "Aa" if word[:1].isupper() else "a"
    script = unicodedata.name(word[-1], "?").split()[0] if word[-1:].isalpha() else "."
    return case + "9" * any(map(str.isdecimal, word)) + "-" * ("-" in word) + script


def _with_neighbours(sentences: Sentences, edge: int) -> tuple[Ids, Ids, Ids]:
    """Each token's word, numbered from 0, and those before and after it."""
    here = sentences.ids - FIRST_WORD
    before, after = np.roll(here, 1), np.roll(here, -1)
    has_words = sentences.lengths > 0
    before[sentences.offsets[:-1][has_words]] = edge
    after[sentences.offsets[1:][has_words] - 1] = edge
    return here, before, after


def _clues_in_context(by_word: Array, sentences: Sentences) -> Array:
    """[tokens, clues]: each token's own clues, then one from each neighbour."""
    here, before, after = _with_neighbours(sentences, edge=len(by_word) - 1)
    return np.column_stack([by_word[here, :-2], by_word[before, -2], by_word[after, -1]])

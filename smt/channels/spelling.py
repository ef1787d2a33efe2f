"""The typist's channel. For a typed word x and a hidden word t,

    P(x | t) = P(x's case | t) × 1               if x is t
                               × ε P(edits)      if x is a misspelling of t
                               × P(x | new)      if t is a word that the prior has never seen

An observed token is a lower-case word behind one character that says how it was written.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Ids, offsets_of
from smt.base.errors import ModelError
from smt.base.storage import Record
from smt.channels.edits import Edits, Rule, edit_model
from smt.channels.lexicon import LONGEST_WORD, Limits, Trie, build_trie, find_candidates
from smt.channels.novelty import NewWords, known_halves
from smt.channels.wordwise import plain_options, word_spans
from smt.estimation import estimate, log
from smt.options import Proposals, Reordering
from smt.text.corpus import Corpus, Sentences
from smt.text.vocabulary import UNKNOWN, Vocabulary

LOWER = "a"
ALONE = "!"  # In lower case, with nothing else on its line: someone is asking how to spell it.
CAPITAL = "A"  # In mid-sentence, so perhaps a name.
ANY_CASE = "?"  # The case tells nothing, as at the start of a sentence.
FIXED = "="  # Not to be changed.

PRIOR_WEIGHT = 0.8  # The text to correct is seldom quite like the training text.

_LIMITS = Limits(most=10, margin=6.0)
_CONTEXT_GAIN = 9.0  # The most, in nats, that context is expected to do for a candidate.
_MOST_COST = 34.0
_REAL_WORD = 1.5  # More for a mistake that makes another known word.
_RUN_TOGETHER = 9.0  # The cost of leaving out a space.
# For each mark, how much likelier than usual (in nats) an unknown word is to be right.
_TRUST = {LOWER: 1.0, ALONE: -8.0, CAPITAL: 6.0, ANY_CASE: 2.5, FIXED: 0.0}
_MARKS = "".join(_TRUST)


class _Guesses(NamedTuple):
    """Hidden words for the distinct tokens of a batch."""

    tokens: Array
    words: Ids  # [guesses, 2]; the second is UNKNOWN unless two words were run together.
    scores: Doubles


@dataclass(frozen=True, eq=False)
class SpellingChannel:
    vocabulary: Vocabulary
    rarity: Floats  # -log P(word) by id, times the prior's weight.
    capitals: Floats  # P(a capital in mid-sentence | word) by id.
    letters: str
    trie: Trie
    edits: Edits
    new_words: NewWords
    error_rate: float
    novelty: float  # Turns the prior's score for one unseen word into that for any.

    feature_names = ("channel",)
    reordering = Reordering()

    @classmethod
    def train(
        cls,
        corpus: Corpus,
        ids: Ids,
        capitals: Doubles,
        errors: Sequence[Rule],
        error_rate: float,
        novelty: float,
    ) -> Self:
        """`ids` are the corpus's words proper, which are all that a correction may be."""
        words = corpus.vocabulary.spell(ids)
        letters = [letter for letter, _ in Counter("".join(words)).most_common()]
        if letters[0] in ascii_lowercase:  # A short text may lack a letter that a finger can hit.
            letters += sorted(set(ascii_lowercase) - set(letters))
        rarity = -PRIOR_WEIGHT * log(estimate(corpus.counts(), alpha=2))
        return cls(
            corpus.vocabulary,
            rarity.astype(np.float32),
            capitals.astype(np.float32),
            "".join(letters),
            build_trie(words, ids, rarity[ids]),
            edit_model(letters, errors),
            NewWords.train(words, corpus.vocabulary),
            error_rate,
            novelty,
        )

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        numbers: dict[str, int] = {}
        groups = [numbers.setdefault(token, len(numbers)) for row in sentences for token in row]
        marks = np.array([_MARKS.index(token[0]) for token in numbers], np.int64)
        words = [token[1:] for token in numbers]
        ids = self.vocabulary.ids(words)
        is_open = np.array([self._may_change(token) for token in numbers], bool)
        kept = self._keep(words, ids, marks, is_open)
        guesses = [kept, self._respell(words, kept, is_open), self._split(words, ids, is_open)]
        tokens, hidden, scores = map(np.concatenate, zip(*guesses, strict=True))
        scores += self._case_scores(hidden[:, 0], marks[tokens])

        order = np.argsort(tokens, kind="stable")
        is_used = (hidden[order] != UNKNOWN) | [True, False]
        phrases = Sentences(hidden[order][is_used], offsets_of(is_used.sum(axis=1)))
        sizes = np.bincount(tokens, minlength=len(words))
        options = plain_options(sizes, phrases, scores[order, None], copied=order < len(words))
        return Proposals(word_spans(sentences, np.array(groups)), options, self.vocabulary)

    def _may_change(self, token: str) -> bool:
        """Not a lone letter, nor a word with letters of another language."""
        fits = 1 < len(token) - 1 <= LONGEST_WORD
        return token[0] != FIXED and fits and self._alphabet.issuperset(token[1:])

    def _keep(self, words: list[str], ids: Ids, marks: Array, is_open: Flags) -> _Guesses:
        scores = np.zeros(len(words))
        if len(new := np.flatnonzero(is_open & (ids == UNKNOWN))):
            spelling = self.new_words.log_probabilities([words[k] for k in new])
            scores[new] = PRIOR_WEIGHT * (spelling + self.novelty)
            scores[new] += np.take(list(_TRUST.values()), marks[new])
        return _Guesses(np.arange(len(words)), _alone(ids), scores)

    def _respell(self, words: list[str], kept: _Guesses, is_open: Flags) -> _Guesses:
        tokens = np.flatnonzero(is_open)
        ids = kept.words[tokens, 0]
        mistake = -math.log(self.error_rate) + _REAL_WORD * (ids != UNKNOWN)
        to_beat = self.rarity[ids] - kept.scores[tokens]
        bounds = np.minimum(to_beat + _CONTEXT_GAIN - mistake, _MOST_COST)
        found = find_candidates(*self._searchable, [words[k] for k in tokens], bounds, _LIMITS)
        scores = -found.costs - mistake[found.typed]
        return _Guesses(tokens[found.typed], _alone(found.words), scores)

    def _split(self, words: list[str], ids: Ids, is_open: Flags) -> _Guesses:
        """ofthe -> of the"""
        new = np.flatnonzero(is_open & (ids == UNKNOWN))
        owners, pairs = known_halves([words[k] for k in new], self.vocabulary, 1, 2)
        score = math.log(self.error_rate) - _RUN_TOGETHER
        return _Guesses(new[owners], pairs, np.full(len(owners), score))

    def _case_scores(self, ids: Ids, marks: Array) -> Doubles:
        capital = self.capitals[ids].astype(np.float64)
        return log(np.choose(marks, [1 - capital, 1 - capital, capital, 1.0, 1.0]))

    @cached_property
    def _searchable(self) -> tuple[Trie, Edits]:
        """The search trusts these indices, so saved ones are checked at their first use."""
        children, (typed, meant, _) = self.trie.children, self.edits
        is_sorted = (children[:-1] <= children[1:]).all() and (typed[:-1] <= typed[1:]).all()
        is_inside = 0 < children[0] <= children[-1] < len(children) and (meant >= 0).all()
        if not (is_sorted and is_inside):
            raise ModelError("the model is damaged: its list of words has changed")
        return self.trie, self.edits

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return frozenset(self.letters)

    def to_record(self) -> Record:
        return {
            "rarity": self.rarity,
            "capitals": self.capitals,
            "letters": self.letters,
            "trie": self.trie._asdict(),
            "edits": self.edits._asdict(),
            "new_words": self.new_words.to_record(),
            "error_rate": self.error_rate,
            "novelty": self.novelty,
        }

    @classmethod
    def from_record(cls, record: Record, vocabulary: Vocabulary) -> Self:
        parts: Record = {
            "trie": Trie(**record["trie"]),
            "edits": Edits(**record["edits"]),
            "new_words": NewWords.from_record(record["new_words"], vocabulary),
        }
        return cls(vocabulary, **(record | parts))


def _alone(ids: Ids) -> Ids:
    return np.column_stack([ids, np.full_like(ids, UNKNOWN)])

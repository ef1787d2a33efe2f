"""Truecasing: `The` at the start of a sentence is `the`, but `Tom` stays `Tom`.

A word's best form is its commonest where a capital is a matter of choice. The best form replaces
a capitalised word that starts a sentence, and any form that training never saw.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from smt.base.arrays import Bytes, Doubles, Flags, Ids
from smt.base.jit import kernel
from smt.base.storage import Record
from smt.text.corpus import Corpus, Sentences
from smt.text.punctuation import ends_sentence, is_wordlike
from smt.text.vocabulary import FIRST_WORD, UNKNOWN, Vocabulary

_MARK, _STOP, _WORD, _INITIAL = range(4)
_REMEMBERED = 1 << 16


@dataclass(frozen=True, eq=False)
class Truecaser:
    forms: Vocabulary  # The forms that are left as they are inside a sentence.
    keys: Vocabulary  # The same in lower case.
    best: Ids  # For each key, the id of its best form.
    capitalizes: bool  # Whether most sentences start with a capital.

    @classmethod
    def train(cls, corpus: Corpus) -> Self:
        words = corpus.vocabulary.words[FIRST_WORD:]
        starters = corpus.sentences.ids[_starts(corpus)]
        at_start = np.bincount(starters, minlength=len(corpus.vocabulary))[FIRST_WORD:]
        is_capitalized = np.array(list(map(_is_capitalized, words)), np.bool_)
        by_choice = corpus.counts()[FIRST_WORD:] - at_start * is_capitalized
        best = _best_forms(words, by_choice + at_start / (len(starters) + 1))
        chosen = [word for word, count in zip(words, by_choice.tolist(), strict=True) if count]
        forms = Vocabulary.of([*best.values(), *chosen])
        capitals = at_start[[word[0].isupper() for word in words]].sum()
        best_ids = np.concatenate([np.zeros(FIRST_WORD, np.int32), forms.ids([*best.values()])])
        return cls(forms, Vocabulary.of(best), best_ids, bool(2 * capitals > len(starters)))

    def recase(self, words: list[str]) -> list[str]:
        """Truecase the words of one line."""
        line = Sentences(np.arange(len(words), dtype=np.int32), np.array([0, len(words)], np.int64))
        entries = list(map(self._entry, words))
        starts = _flag_starts(line, np.array([entry[2] for entry in entries], np.uint8)).tolist()
        return [
            first if is_start else inside
            for (inside, first, _), is_start in zip(entries, starts, strict=True)
        ]

    @cached_property
    def _entry(self) -> Callable[[str], tuple[str, str, int]]:
        """A word's two choices and its kind. Array calls are dear for one line, hence the cache."""

        def look_up(word: str) -> tuple[str, str, int]:
            if word.lower() == word.upper():  # It has no case, like all of Japanese.
                return word, word, _kind(word)
            (inside,), (first,) = self._choices([word])
            return inside, first, _kind(word)

        return lru_cache(_REMEMBERED)(look_up)

    def recase_corpus(self, corpus: Corpus) -> Corpus:
        """`recase` for every line."""
        inside, first = self._choices(corpus.vocabulary.words)
        vocabulary = Vocabulary.of(inside + first)
        ids, offsets = corpus.sentences
        recased, starts = vocabulary.ids(inside)[ids], _starts(corpus)
        recased[starts] = vocabulary.ids(first)[ids[starts]]
        return Corpus(Sentences(recased, offsets), vocabulary).compact()

    def _choices(self, words: list[str]) -> tuple[list[str], list[str]]:
        """What each word becomes inside a sentence, and at the start of one."""
        best_ids = self.best[self.keys.ids(list(map(_key, words)))]
        best = self.forms.spell(best_ids)
        has_best, is_known = (best_ids != UNKNOWN).tolist(), self.forms.ids(words).tolist()
        inside, first = list(words), list(words)
        for k, word in enumerate(words):
            if has_best[k] and not is_known[k]:
                inside[k] = first[k] = best[k]
            elif has_best[k] and _is_capitalized(word):
                first[k] = best[k]
        return inside, first

    def to_record(self) -> Record:
        return {
            "forms": self.forms.to_record(),
            "keys": self.keys.to_record(),
            "best": self.best,
            "capitalizes": self.capitalizes,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        forms, keys = (Vocabulary.from_record(record[name]) for name in ("forms", "keys"))
        return cls(forms, keys, record["best"], record["capitalizes"])


def capitalize(word: str, language: str | None) -> str:
    """A word as it starts a sentence. iPhone and www.example.com do not change."""
    if not word.islower() or "@" in word or "://" in word or word.startswith("www."):
        return word
    if word[0] == "i" and language in ("tr", "az"):
        return "İ" + word[1:]
    return word[0].title() + word[1:]


def _key(word: str) -> str:
    return word.replace("İ", "i").lower()


def _is_capitalized(word: str) -> bool:
    """Whether the start of a sentence would explain this form. It would not explain US."""
    return word[0].isupper() and word[1:] == word[1:].lower()


def _best_forms(words: list[str], weights: Doubles) -> dict[str, str]:
    best: dict[str, str] = {}
    for k in np.argsort(-weights, kind="stable").tolist():
        best.setdefault(_key(words[k]), words[k])
    return best


def _starts(corpus: Corpus) -> Flags:
    return _flag_starts(corpus.sentences, _kinds(corpus.vocabulary.words))


def _kinds(words: list[str]) -> Bytes:
    return np.array(list(map(_kind, words)), np.uint8)


def _kind(word: str) -> int:
    if len(word) == 1 and word.isupper() and word != "I":
        return _INITIAL
    return _WORD if is_wordlike(word) else _STOP if ends_sentence(word) else _MARK


@kernel
def _flag_starts(lines: Sentences, kinds: Bytes) -> Flags:
    """Flag the first word of each line and the first after each stop, passing over other marks."""
    starts = np.empty(len(lines.ids), np.bool_)
    for line in range(len(lines.offsets) - 1):
        awaited, kind = True, _MARK
        for k in range(lines.offsets[line], lines.offsets[line + 1]):
            previous, kind = kind, kinds[lines.ids[k]]
            starts[k] = awaited and kind >= _WORD
            is_stop = kind == _STOP and previous != _INITIAL  # Not the one in George W. Bush.
            awaited = is_stop or (awaited and kind == _MARK)
    return starts

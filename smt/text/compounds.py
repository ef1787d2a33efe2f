"""Reading a new word as known ones: holzstämmen is holz + stämme, and ruhiges is ruhige.

The pieces are the likeliest under a unigram model (after Koehn and Knight 2003). A piece may differ
from its word in a short ending, at a price, which covers inflection and linking letters with no
rules for any language. Words are numbered by falling frequency, so by Zipf's law -log P(word) is
the logarithm of its id, plus a constant.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import cached_property, lru_cache

from smt.text.vocabulary import FIRST_WORD, Vocabulary

_MOST_PIECES = 4
_LONGEST_WORD = 48
_MOST_WORDS = 50_000  # Rarer ones make poor pieces, and indexing them would delay the first answer.
_KANJI = re.compile("[\u3400-\u9fff]")
_SHORTEST_PIECE, _SHORTEST_STEM, _LONGEST_ENDING = 3, 4, 2
_PIECE_COST, _LETTER_COST = 4.0, 2.5  # In nats; the second for each letter of an ending.

_Reading = tuple[float, tuple[int, ...]]  # A cost, and the ids of the pieces.
_NO_READING: _Reading = (math.inf, ())


class CompoundSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def split(self, word: str) -> tuple[int, ...]:
        """The ids of the pieces, or none if some part of the word is like no known one."""
        return self._remembered(word) if len(word) <= _LONGEST_WORD else ()

    @cached_property
    def _remembered(self) -> Callable[[str], tuple[int, ...]]:
        return lru_cache(1 << 12)(self._split)

    def _split(self, word: str) -> tuple[int, ...]:
        parts = word.lower().split("-")
        if not all(map(_is_letters, parts)):
            return ()
        readings = [self._read(part)[1] for part in parts]
        pieces = tuple(piece for reading in readings for piece in reading)
        if not all(readings) or len(pieces) > _MOST_PIECES:
            return ()
        # A German compound has the capital of its last piece. Elsewhere a capital marks a name.
        is_name = word[0].isupper() and not self.vocabulary[pieces[-1]][0].isupper()
        return () if is_name else pieces

    def _read(self, letters: str) -> _Reading:
        """best[end] reads letters[:end]."""
        best, scale = [(0.0, ()), *[_NO_READING] * len(letters)], _letters_per_sign(letters)
        for start in range(len(letters)):
            cost, pieces = best[start]
            for end in range(start + 1, len(letters) + 1) if cost < math.inf else ():
                if (end - start) * scale >= _SHORTEST_PIECE or end - start == len(letters):
                    more, word = self._match(letters[start:end], scale)
                    best[end] = min(best[end], (cost + more, (*pieces, word)))
        return best[-1] if best[-1][0] < math.inf else _NO_READING

    def _match(self, piece: str, scale: int) -> tuple[float, int]:
        """The cheapest word with a stem that the piece has too."""
        best = (math.inf, 0)
        for ours in range(_longest_ending(piece, scale) + 1):
            stem = piece[: len(piece) - ours]
            for theirs, words in enumerate(self._by_stem):
                if word := words.get(stem):
                    cost = _PIECE_COST + math.log(word) + _LETTER_COST * (ours + theirs)
                    best = min(best, (cost, word))
        return best

    @cached_property
    def _by_stem(self) -> list[dict[str, int]]:
        """For each length of ending, the commonest word that leaves each stem."""
        words = self.vocabulary.words[FIRST_WORD:_MOST_WORDS]
        tables: list[dict[str, int]] = [{} for _ in range(_LONGEST_ENDING + 1)]
        for number, word in enumerate(map(str.lower, words), FIRST_WORD):
            for ending in range(_longest_ending(word, _letters_per_sign(word)) + 1):
                tables[ending].setdefault(word[: len(word) - ending], number)
        return tables


def _longest_ending(word: str, scale: int) -> int:
    """It must leave a stem. A kanji has a meaning of its own, and is no ending."""
    longest = max(min(_LONGEST_ENDING, len(word) - _SHORTEST_STEM // scale), 0)
    while longest and _KANJI.search(word, len(word) - longest):
        longest -= 1
    return longest


def _letters_per_sign(word: str) -> int:
    """A kanji or a Hangul syllable says about as much as two letters."""
    return 2 if word[:1] >= "\u3400" else 1


def _is_letters(text: str) -> bool:
    return text.isalpha() or (bool(text) and all(unicodedata.category(c)[0] in "LM" for c in text))

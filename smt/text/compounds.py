"""Reading a new word as known ones: holzstämmen is holz + stämme, and ruhiges is ruhige.

The pieces are the likeliest under a unigram model (after Koehn and Knight 2003). A piece may differ
from its word in a short ending, at a price, which covers inflection and linking letters with no
rules for any language. Words are numbered by falling frequency, so by Zipf's law -log P(word) is
the logarithm of its id, plus a constant.
"""

import math
import unicodedata
from functools import cached_property, lru_cache

from smt.text.vocabulary import FIRST_WORD, Vocabulary

MOST_PIECES = 4

_LONGEST_WORD = 48
_SHORTEST_PIECE, _SHORTEST_STEM, _LONGEST_ENDING = 3, 4, 2
_PIECE_COST, _LETTER_COST = 4.0, 2.5  # In nats; the second for each letter of an ending.

_Reading = tuple[float, tuple[int, ...]]  # A cost, and the ids of the pieces.
_NO_READING: _Reading = (math.inf, ())


class CompoundSplitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.split = lru_cache(1 << 12)(self._split)

    def _split(self, word: str) -> tuple[int, ...]:
        """The ids of the pieces, or none if some part of the word is like no known one."""
        parts = word.lower().split("-")
        if len(word) > _LONGEST_WORD or not all(map(_is_letters, parts)):
            return ()
        readings = [self._read(part)[1] for part in parts]
        pieces = tuple(piece for reading in readings for piece in reading)
        if not all(readings) or len(pieces) > MOST_PIECES:
            return ()
        # A German compound has the capital of its last piece. Elsewhere a capital marks a name.
        is_name = word[0].isupper() and not self._vocabulary[pieces[-1]][0].isupper()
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
        best = (math.inf, 0)
        for ending, stem in _stems(piece, scale):
            if found := self._by_stem.get(stem):
                best = min(best, (found[0] + ending, found[1]))
        return best

    @cached_property
    def _by_stem(self) -> dict[str, tuple[float, int]]:
        """For each stem, the cheapest word that has it."""
        table: dict[str, tuple[float, int]] = {}
        for number, word in enumerate(self._vocabulary.words[FIRST_WORD:], FIRST_WORD):
            cost = _PIECE_COST + math.log(number)
            for ending, stem in _stems(word.lower(), _letters_per_sign(word)):
                if stem not in table or cost + ending < table[stem][0]:
                    table[stem] = cost + ending, number
        return table


def _stems(word: str, scale: int) -> list[tuple[float, str]]:
    """The word, then the word without each ending that leaves enough; each with its price."""
    stems = [(0.0, word)]
    for n in range(1, min(_LONGEST_ENDING, len(word) - _SHORTEST_STEM // scale) + 1):
        if "\u3400" <= word[-n] < "\ua000":  # A kanji has a meaning of its own, and is no ending.
            break
        stems.append((_LETTER_COST * n, word[:-n]))
    return stems


def _letters_per_sign(word: str) -> int:
    """A kanji or a Hangul syllable says about as much as two letters."""
    return 2 if word[:1] >= "\u3400" else 1


def _is_letters(text: str) -> bool:
    return text.isalpha() or (bool(text) and all(unicodedata.category(c)[0] in "LM" for c in text))

"""Reading a new word as known ones: holzstämmen is holz + stämme, and ruhiges is ruhige.

The pieces are the likeliest under a unigram model (after Koehn and Knight 2003). A piece may differ
from its word by a change of ending that many words of the vocabulary show, which covers inflection
and linking letters with no rules for any language. Words are numbered by falling frequency, so by
Zipf's law -log P(word) is the logarithm of its id, plus a constant.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import permutations

import numpy as np

from smt.base.arrays import Flags, Ids
from smt.text.vocabulary import FIRST_WORD, Vocabulary

_MOST_PIECES, _LONGEST_WORD = 4, 48
_REMEMBERED = 1 << 12
_MOST_WORDS = 50_000  # Rarer ones make poor pieces, and indexing them would delay the first answer.
_SHORTEST_PIECE, _LONGEST_ENDING = 4, 2
_WITNESSES = 5000  # The words that are asked about a change of ending,
_WITNESS_SHARE = 0.002  # and how many of them must show it.
_PIECE_COST, _LETTER_COST = 4.0, 2.5  # In nats; the second for each letter of an ending.

_Reading = tuple[float, tuple[int, ...]]  # A cost, and the ids of the pieces.
_NO_READING: _Reading = (math.inf, ())


class CompoundSplitter:
    """`is_usable` says which of some ids may be pieces. By default all may."""

    def __init__(
        self, vocabulary: Vocabulary, is_usable: Callable[[Ids], Flags] | None = None
    ) -> None:
        self.vocabulary, self._is_usable = vocabulary, is_usable
        # A cache of a method would be a cycle, and keep a discarded phrase table in memory.
        self._remembered: dict[str, tuple[int, ...]] = {}

    def split(self, word: str) -> tuple[int, ...]:
        """The ids of the pieces; or none, if a part is like no known word or it may be a name."""
        if len(word) > _LONGEST_WORD:
            return ()
        if (pieces := self._remembered.get(word)) is None:
            if len(self._remembered) >= _REMEMBERED:
                self._remembered.clear()
            pieces = self._remembered[word] = self._split(word)
        return pieces

    def _split(self, word: str) -> tuple[int, ...]:
        parts = word.split("-")
        if not all(_is_letters(part) and part[1:] == part[1:].lower() for part in parts):
            return ()
        readings = [self._read(part.lower())[1] for part in parts]
        pieces = tuple(piece for reading in readings for piece in reading)
        if not all(readings) or len(pieces) > _MOST_PIECES:
            return ()
        # A German compound has the capital of its last piece. Any other capital marks a name.
        is_noun = len(pieces) > 1 and self.vocabulary[pieces[-1]][0].isupper()
        return pieces if is_noun or not word[0].isupper() else ()

    def _read(self, letters: str) -> _Reading:
        """best[end] reads letters[:end]. Only the whole may be shorter than a piece."""
        best, shortest = [(0.0, ()), *[_NO_READING] * len(letters)], _shortest_piece(letters)
        for start in range(len(letters)):
            cost, pieces = best[start]
            first = start + shortest if start else min(shortest, len(letters))
            for end in range(first, len(letters) + 1) if cost < math.inf else ():
                more, word = self._match(letters[start:end], shortest)
                best[end] = min(best[end], (cost + more, (*pieces, word)))
        return best[-1] if best[-1][0] < math.inf else _NO_READING

    def _match(self, piece: str, shortest: int) -> tuple[float, int]:
        """The cheapest word that the piece may be a form of."""
        best = (math.inf, 0)
        for stem, ours in _cuts(piece, shortest):
            for theirs in self._changes.get(ours, ()) if len(stem) >= shortest else [""]:
                if word := self._ids.get(stem + theirs):
                    cost = _PIECE_COST + math.log(word) + _LETTER_COST * len(ours + theirs)
                    best = min(best, (cost, word))
        return best

    @cached_property
    def _ids(self) -> dict[str, int]:
        """The commonest word for each spelling in lower case."""
        ids = np.arange(FIRST_WORD, min(len(self.vocabulary), _MOST_WORDS), dtype=np.int32)
        ids = (ids[self._is_usable(ids)] if self._is_usable else ids)[::-1]
        return dict(zip(map(str.lower, self.vocabulary.spell(ids)), ids.tolist(), strict=True))

    @cached_property
    def _changes(self) -> dict[str, list[str]]:
        """For each ending, those that often take its place. No ending at all may stay so."""
        ids = np.arange(FIRST_WORD, min(len(self.vocabulary), _WITNESSES))
        endings = defaultdict(set)
        for word in map(str.lower, self.vocabulary.spell(ids)):
            for stem, ending in _cuts(word, _shortest_piece(word)):
                endings[stem].add(ending)
        counts = Counter(pair for found in endings.values() for pair in permutations(found, 2))
        changes = {"": [""]}
        for (ours, theirs), count in counts.items():
            if count >= max(_WITNESS_SHARE * len(ids), 2):
                changes.setdefault(ours, []).append(theirs)
        return changes


def _cuts(word: str, shortest: int) -> list[tuple[str, str]]:
    """Each stem and ending, starting with the word and nothing. A kanji is never an ending."""
    cuts = [(word, "")]
    for length in range(1, min(_LONGEST_ENDING, len(word) - shortest) + 1):
        if "\u3400" <= word[-length] <= "\u9fff":
            break
        cuts.append((word[:-length], word[-length:]))
    return cuts


def _shortest_piece(word: str) -> int:
    """A kanji or a Hangul syllable says about as much as two letters."""
    return _SHORTEST_PIECE // 2 if word[:1] >= "\u3400" else _SHORTEST_PIECE


def _is_letters(text: str) -> bool:
    return text.isalpha() or (bool(text) and all(unicodedata.category(c)[0] in "LM" for c in text))

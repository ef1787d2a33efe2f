"""How likely a string is as a correct word that the training text happens to lack.

A new word is spelt letter by letter; or it is a known word with a common affix added or taken
away, as `sidewalk` is `sidewalks`; or it is two known words, as `campfire` is:

    P(x | new) = (1 − δ) P(letters of x) + δ Σ P(affix) / |words| + Σ P(first) P(second)

The sums are over the ways to make x. All is learnt from the list of known words alone, so nothing
here is about one language.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Doubles, Ids, Offsets
from smt.base.storage import Record
from smt.estimation import estimate, log
from smt.lm.ngram import NgramModel
from smt.text.vocabulary import UNKNOWN, Vocabulary

_ORDER = 5
_DERIVED_SHARE = 0.3
_SHORTEST_STEM, _LONGEST_AFFIX = 3, 5
_LEAST_AFFIX_SHARE = 0.003  # Rarer ones are mostly accidents: "plan" + "k".
# Ids rise with rarity, so by Zipf's law P(word) is about 0.1 / id. The commonest are seldom parts.
_ZIPF, _COMMONEST_PART = 0.1, 300


@dataclass(frozen=True, eq=False)
class NewWords:
    known: Vocabulary
    letters: NgramModel
    affixes: dict[str, float]  # P over the number of words. x lacks "+s", or has "-s" or "un-".
    has_compounds: bool

    @classmethod
    def train(cls, words: Sequence[str], known: Vocabulary) -> Self:
        listed = set(words)
        counts = Counter(affix for word in words for stem, affix in _cuts(word) if stem in listed)
        shares = estimate(list(counts.values())).tolist()
        affixes = {
            affix: share / len(words)
            for affix, share in zip(counts, shares, strict=True)
            if share >= _LEAST_AFFIX_SHARE and counts[affix] > 1
        }
        affixes |= {f"+{affix[1:]}": share for affix, share in affixes.items() if affix[0] == "-"}
        return cls(known, NgramModel.train(map(" ".join, words), _ORDER), affixes, True)

    def log_probabilities(self, words: Sequence[str]) -> Doubles:
        spelt = self.letters.log_probabilities(map(" ".join, words))
        made = _DERIVED_SHARE * self._derived(words) + self.has_compounds * self._compounded(words)
        return np.logaddexp(spelt + log(1 - _DERIVED_SHARE), log(made))

    def _derived(self, words: Sequence[str]) -> Doubles:
        lacked = [affix for affix in self.affixes if affix[0] == "+"]
        ways = [
            (k, stem, self.affixes[affix])
            for k, word in enumerate(words)
            for stem, affix in (*_cuts(word), *_extensions(word, lacked))
            if affix in self.affixes
        ]
        if not ways:
            return np.zeros(len(words))
        owners, stems, shares = zip(*ways, strict=True)
        return np.bincount(owners, (self.known.ids(stems) != UNKNOWN) * shares, len(words))

    def _compounded(self, words: Sequence[str]) -> Doubles:
        owners, parts = known_halves(words, self.known, _SHORTEST_STEM, _SHORTEST_STEM)
        shares = (_ZIPF / np.maximum(parts, _COMMONEST_PART)).prod(axis=1)
        return np.bincount(owners, shares, len(words)).astype(np.float64)

    def to_record(self) -> Record:
        letters = self.letters.to_record()
        return {"letters": letters, "affixes": self.affixes, "compounds": self.has_compounds}

    @classmethod
    def from_record(cls, record: Record, known: Vocabulary) -> Self:
        letters = NgramModel.from_record(record["letters"])
        return cls(known, letters, record["affixes"], bool(record.get("compounds")))


def known_halves(
    words: Sequence[str], known: Vocabulary, first: int, second: int
) -> tuple[Offsets, Ids]:
    """Each cut into two known words of at least these lengths: whose it is, and their ids."""
    cuts = [(k, at) for k, word in enumerate(words) for at in range(first, len(word) - second + 1)]
    halves = [half for k, at in cuts for half in (words[k][:at], words[k][at:])]
    pairs = known.ids(halves).reshape(-1, 2)
    is_known = (pairs != UNKNOWN).all(axis=1)
    return np.array([k for k, _ in cuts], np.int64)[is_known], pairs[is_known]


def _extensions(word: str, affixes: list[str]) -> list[tuple[str, str]]:
    return [(word + affix[1:], affix) for affix in affixes if len(word) >= _SHORTEST_STEM]


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    for length in range(1, min(_LONGEST_AFFIX, len(word) - _SHORTEST_STEM) + 1):
        yield word[:-length], f"-{word[-length:]}"
        yield word[length:], f"{word[:length]}-"

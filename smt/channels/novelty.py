"""How likely a string is as a correct word that the training text happens to lack.

A new word is spelt letter by letter, or it is a known word with a common ending or beginning:

    P(x | new) = (1 − δ) P(letters of x) + δ Σ P(affix) / |words|

The sum is over the ways to cut x into an affix and a known word. Both parts are learnt from the
list of known words alone, so nothing here is about one language.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smt.base.arrays import Doubles
from smt.base.storage import Record
from smt.estimation import estimate, log
from smt.lm.ngram import NgramModel
from smt.text.vocabulary import UNKNOWN, Vocabulary

_ORDER = 5
_DERIVED_SHARE = 0.3
_SHORTEST_STEM, _LONGEST_AFFIX = 3, 5
_LEAST_AFFIX_SHARE = 0.003  # Rarer ones are mostly accidents: "plan" + "k".


@dataclass(frozen=True, eq=False)
class NewWords:
    known: Vocabulary
    letters: NgramModel
    affixes: dict[str, float]  # P("-ing") and P("un-"), each over the number of words.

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
        return cls(known, NgramModel.train(map(" ".join, words), _ORDER), affixes)

    def log_probabilities(self, words: Sequence[str]) -> Doubles:
        cuts = [
            (k, stem, self.affixes[affix])
            for k, word in enumerate(words)
            for stem, affix in _cuts(word)
            if affix in self.affixes
        ]
        derived = np.zeros(len(words))
        if cuts:
            owners, stems, shares = zip(*cuts, strict=True)
            np.add.at(derived, list(owners), (self.known.ids(stems) != UNKNOWN) * np.array(shares))
        spelt = self.letters.log_probabilities(map(" ".join, words))
        return np.logaddexp(spelt + log(1 - _DERIVED_SHARE), log(_DERIVED_SHARE * derived))

    def to_record(self) -> Record:
        return {"letters": self.letters.to_record(), "affixes": self.affixes}

    @classmethod
    def from_record(cls, record: Record, known: Vocabulary) -> Self:
        return cls(known, NgramModel.from_record(record["letters"]), record["affixes"])


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    for length in range(1, min(_LONGEST_AFFIX, len(word) - _SHORTEST_STEM) + 1):
        yield word[:-length], f"-{word[-length:]}"
        yield word[length:], f"{word[:length]}-"

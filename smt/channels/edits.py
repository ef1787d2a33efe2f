"""How words are misspelt (after Brill and Moore 2000). A rule rewrites a few letters, and

    P(typed | meant, there is a mistake) = Π P(β | α)

over the rules α → β on the likeliest way from one to the other. Letters that no rule touches cost
nothing. Words end in a blank, so a rule can be about the end of a word: "e " → " ".
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, permutations, zip_longest
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Doubles, Offsets
from smt.estimation import estimate_bernoulli

Rule = tuple[str, str]
"""What was meant, and what was typed for it."""

WORD_END = " "
LONGEST_SIDE = 3
LETTER_BITS = 21

# The cost, in nats, of an edit for which there is no rule.
OMISSION, INSERTION, SUBSTITUTION = 6.0, 8.5, 9.0
FIRST_LETTER = 1.5  # More for any edit that changes the first letter, as few mistakes do.

_UNDOUBLED, _DOUBLED, _SWAPPED, _ACCENT = 2.0, 4.0, 5.0, 2.5
_VOWEL_OMITTED, _VOWEL_INSERTED, _VOWEL_FOR_VOWEL = 4.0, 6.0, 5.0
_SOUND_ALIKE, _NEXT_KEY, _APOSTROPHE = 5.0, 7.5, 2.0
_VOWELS = "aeiouyаеиоуыэюяαεηιουω"
_SOUNDS = ("c k ck q", "c s ss sc", "s z", "f ph", "g j", "m n", "d t", "b p", "f v", "x cs ks")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_PAIRED_LETTERS = 100  # Rules for two letters are made for this many of the commonest.
_MOST_EDITS = 2  # An example with more is a wild guess, and teaches rules that reach too far.
_LEAST_USES = 3
_CAUTION = 20  # The Beta prior: as if each α had also been typed rightly this many times.
# The rest stays with the defaults. Examples lack some slips, and overstate the others, since a
# collection has more edits in a word than running text has.
_LEARNT_SHARE = 0.05


class Edits(NamedTuple):
    """Rules in the order of their typed sides, then cheapest first. A side is `pack`ed."""

    typed: Offsets
    meant: Offsets
    costs: Doubles  # -log P(typed | meant)


def edit_model(letters: Sequence[str], errors: Sequence[Rule] = ()) -> Edits:
    """Rules for an alphabet (commonest letter first), adapted to any misspelt words."""
    costs = _default_costs(letters)
    if errors:
        costs = _learn(errors, costs)
    rows = sorted((pack(typed), cost, pack(meant)) for (meant, typed), cost in costs.items())
    typed, cost, meant = zip(*rows, strict=True)
    return Edits(np.array(typed, np.int64), np.array(meant, np.int64), np.array(cost))


def pack(letters: str) -> int:
    """Up to three code points in one integer, the first in the lowest bits."""
    return sum(ord(letter) << LETTER_BITS * k for k, letter in enumerate(letters))


def _default_costs(letters: Sequence[str]) -> dict[Rule, float]:
    costs: dict[Rule, float] = {}
    for rule, cost in (*_slips(letters), *_confusions(letters[:_PAIRED_LETTERS])):
        costs[rule] = min(cost, costs.get(rule, math.inf))
    return costs


def _slips(letters: Sequence[str]) -> Iterator[tuple[Rule, float]]:
    yield ("'", ""), _APOSTROPHE
    for letter in letters:
        yield (2 * letter, letter), _UNDOUBLED
        yield (letter, 2 * letter), _DOUBLED
        if _bare(letter) in _VOWELS:
            yield (letter, ""), _VOWEL_OMITTED
            yield ("", letter), _VOWEL_INSERTED


def _confusions(letters: Sequence[str]) -> Iterator[tuple[Rule, float]]:
    for a, b in permutations(letters, 2):
        yield (a + b, b + a), _SWAPPED
        if _bare(a) == _bare(b):
            yield (a, b), _ACCENT
        elif _bare(a) in _VOWELS and _bare(b) in _VOWELS:
            yield (a, b), _VOWEL_FOR_VOWEL
    for spellings in _SOUNDS:
        yield from (((a, b), _SOUND_ALIKE) for a, b in permutations(spellings.split(), 2))
    for row in _KEY_ROWS:
        for a, b in pairwise(row):
            yield from (((a, b), _NEXT_KEY), ((b, a), _NEXT_KEY))


def _bare(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


def _learn(errors: Sequence[Rule], defaults: dict[Rule, float]) -> dict[Rule, float]:
    """How often α is typed as β in the examples, mixed with the default rate."""
    aligned = [list(_align(meant + WORD_END, typed + WORD_END)) for meant, typed in errors]
    aligned = [columns for columns in aligned if sum(a != b for a, b in columns) <= _MOST_EDITS]
    used = Counter(rule for columns in aligned for rule in _rules_used(columns))
    chances = Counter(part for columns in aligned for part in _parts(columns))
    rules = list(
        dict.fromkeys([*defaults, *(rule for rule, n in used.items() if n >= _LEAST_USES)])
    )
    ones = np.array([used[rule] for rule in rules])
    trials = np.maximum(ones, [chances[meant] for meant, _ in rules])
    learnt = estimate_bernoulli(ones, trials, b=1 + _CAUTION)
    expected = np.exp([-defaults.get(rule, math.inf) for rule in rules])
    costs = -np.log(_LEARNT_SHARE * learnt + (1 - _LEARNT_SHARE) * expected)
    return dict(zip(rules, costs.tolist(), strict=True))


def _rules_used(columns: list[Rule]) -> Iterator[Rule]:
    """Each edit, alone and with its neighbours."""
    for start in range(len(columns)):
        meant = typed = ""
        for a, b in columns[start : start + LONGEST_SIDE]:
            meant, typed = meant + a, typed + b
            # A rule that drops or adds a whole syllable would make any word of any other.
            if meant != typed and abs(len(meant) - len(typed)) <= 1:
                yield meant, typed


def _parts(columns: list[Rule]) -> Iterator[str]:
    """Everything in the word meant that a rule could have rewritten."""
    meant = "".join(letter for letter, _ in columns)
    for length in range(LONGEST_SIDE + 1):
        yield from (meant[start : start + length] for start in range(len(meant) - length + 1))


def _align(meant: str, typed: str) -> Iterator[Rule]:
    """cat, cart -> (c, c), (a, a), ("", r), (t, t)"""
    for _, a, b, c, d in SequenceMatcher(None, meant, typed, autojunk=False).get_opcodes():
        yield from zip_longest(meant[a:b], typed[c:d], fillvalue="")

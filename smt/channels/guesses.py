"""Options for a word that has none: those of its pieces, in a row (see `text.compounds`).

Each such guess stands beside the word's copy and pays the same charge for being unknown. It has
the sum of its pieces' features, and one more, `guess`, whose weight says how far to trust it.
"""

from collections.abc import Callable
from itertools import chain, pairwise, product, starmap

import numpy as np

from smt.base.arrays import Ids, offsets_of
from smt.channels.editing import take_options, with_feature
from smt.options import Options
from smt.text.compounds import CompoundSplitter
from smt.text.vocabulary import UNKNOWN, Vocabulary

GUESS_FEATURE = "guess"
GUESS_WEIGHT = 5.0  # Before tuning. A copy pays nothing for its channel features; a guess does.

_TRIED = (0, 12, 5, 3, 2)  # The options of each piece that are combined, by the number of pieces.


class Guesser:
    """`options_of` gives a group for each of some distinct observed words, the best first."""

    def __init__(
        self, splitter: CompoundSplitter, hidden: Vocabulary, options_of: Callable[[Ids], Options]
    ) -> None:
        self._splitter, self._hidden, self._options_of = splitter, hidden, options_of

    def guesses(self, words: list[str]) -> Options:
        """A group for each word. One that the hidden language has too, like a name, gets none."""
        hidden = self._hidden
        is_new = (hidden.ids(words) == UNKNOWN).tolist()
        splits = [
            self._splitter.split(w) if new else () for w, new in zip(words, is_new, strict=True)
        ]
        pieces = np.unique(np.fromiter(chain.from_iterable(splits), np.int32))
        options = self._options_of(pieces)
        bounds = options.groups.tolist()
        rivals = dict(zip(pieces.tolist(), starmap(range, pairwise(bounds)), strict=False))

        def stands_for_itself(piece: int, rows: range) -> bool:
            itself = hidden.id(self._splitter.vocabulary[piece])
            return bool((options.hidden[options.offsets[rows.start : rows.stop]] == itself).any())

        def combinations(word: str, split: tuple[int, ...]) -> list[tuple[int, ...]]:
            rows = [rivals[piece][: _TRIED[len(split)]] for piece in split]
            # What stands for itself is a name, and another spelling is another name: Ann, Anna.
            is_name = "-" not in word and all(map(stands_for_itself, split, rows, strict=True))
            return list(product(*rows)) if split and not is_name else []

        return _in_a_row(options, list(map(combinations, words, splits, strict=True)))


def _in_a_row(options: Options, groups: list[list[tuple[int, ...]]]) -> Options:
    """One option for each tuple of options. It is entered as its first is, and left as its last."""
    tuples = list(chain.from_iterable(groups))
    runs = offsets_of(list(map(len, tuples)))
    parts = take_options(options, np.fromiter(chain.from_iterable(tuples), np.int64), runs)
    enter, leave = np.hsplit(parts.turns, 2)
    whole = Options(
        groups=offsets_of(list(map(len, groups))),
        offsets=parts.offsets[runs],
        hidden=parts.hidden,
        links=np.ones_like(parts.links),
        features=np.add.reduceat(parts.features, runs[:-1]),
        turns=np.hstack([enter[runs[:-1]], leave[runs[1:] - 1]]),
        copied=np.zeros(len(tuples), bool),
    )
    return with_feature(whole, 1)

"""The paths through a finished search's hypotheses that a guide likes best.

A guide, such as a recurrent network, sees all the words so far, so nothing recombines under it.
Paths are read from right to left, because in that direction taking a rival loses a known amount
(see `nbest`) and the best way to finish loses nothing. They grow a word at a time. Paths with the
same words share one *row* of the guide, and the best `width` rows go on.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Floats, Ids, Offsets
from smt.base.jit import kernel, step
from smt.search.beam import Lattice
from smt.search.stacks import NONE
from smt.text.vocabulary import END

# The leftmost word of a path: word `place` of a hypothesis's choice, with `node` further left.
ITEM = np.dtype(
    [
        ("loss", "f8"),
        ("gain", "f8"),
        ("row", "i8"),
        ("word", "i4"),
        ("hypothesis", "i4"),
        ("place", "i4"),
        ("node", "i4"),
        ("right", "i8"),  # The item of the word after, counting through all rounds.
    ]
)

_MARGIN = 13.0  # A path that trails a finished one by this much gain, or score, is given up.
_ITEMS_A_ROW = 12  # On average, at most. It saves sorting those that would not be reached.

Guide = Callable[[Offsets, Ids], Floats]
"""Put word k before row k of the last call. Returns [new row, word]: the gain for each next word.

The first call puts END before row 0, and END is also the word that finishes a path.
"""


class Path(NamedTuple):
    score: float  # The search's.
    gain: float  # The guide's, summed over the words and END.
    words: Ids
    steps: Ids  # As in `Derivations`.


def guided_paths(
    lattice: Lattice, words: Ids, guide: Guide, trust: float, width: int
) -> list[Path]:
    """Up to `width` paths with distinct words, by falling score + trust * gain.

    `words` is `hidden` in the guide's ids.
    """
    items = np.array([(0.0, 0.0, 0, END, NONE, 0, lattice.goal, NONE)], ITEM)
    rows, added, made, best = np.zeros(1, np.int64), np.full(1, END, np.int32), 0, -np.inf
    rounds, ends = [], []
    while len(items):
        rounds.append(items)
        longer, made = _lengthen(lattice, words, items, guide(rows, added), made), made + len(items)
        scores, is_whole = trust * longer["gain"] - longer["loss"], longer["word"] == END
        ends.append(longer[is_whole])
        best = max(best, scores[is_whole].max(initial=-np.inf))
        alive = np.flatnonzero(~is_whole & (scores >= best - _MARGIN * max(trust, 1)))
        if len(alive) > (most := _ITEMS_A_ROW * width):
            alive = np.sort(alive[np.argpartition(-scores[alive], most)[:most]])
        items, rows, added = _keep_rows(
            longer, alive[np.argsort(-scores[alive], stable=True)], width
        )
    every, whole = _join(rounds), _join(ends)
    whole = whole[np.argsort(whole["loss"] - trust * whole["gain"], stable=True)[:width]]
    top = float(lattice.hypotheses[lattice.goal]["score"])
    return [
        Path(top - loss, gain, *_trace(lattice, every, at))
        for loss, gain, at in whole[["loss", "gain", "right"]].tolist()
    ]


def _join(parts: list[Array]) -> Array:
    return np.concatenate(parts, dtype=ITEM)  # Or else NumPy compares the fields of every part.


@kernel
def _lengthen(lattice: Lattice, words: Ids, items: Array, gains: Floats, first: int) -> Array:
    """Each way to put one more word before each item."""
    longer, count = np.empty(4 * len(items), ITEM), 0
    for at in range(len(items)):
        item = items[at]
        taken = item.hypothesis if item.place else item.node
        while taken != NONE:
            if count == len(longer):
                longer = np.concatenate((longer, longer))
            longer[count] = item
            longer[count].right = first + at
            _take_word(lattice, words, taken, longer[count])
            longer[count].gain += gains[item.row, longer[count].word]
            taken, count = NONE if item.place else lattice.hypotheses[taken].rival, count + 1
    return longer[:count]


@step
def _take_word(lattice: Lattice, words: Ids, taken: int, item: Any) -> None:
    hypothesis = lattice.hypotheses[taken]
    if hypothesis.previous == NONE:
        item.word = END
        return
    choice = lattice.ranked[hypothesis.rank]
    if item.place == 0:
        item.loss += lattice.hypotheses[item.node].score - hypothesis.score
        item.hypothesis, item.node, item.place = (
            taken,
            hypothesis.previous,
            choice.last - choice.first,
        )
    item.place -= 1
    item.word = words[choice.first + item.place]


@kernel
def _keep_rows(items: Array, order: Offsets, width: int) -> tuple[Array, Offsets, Ids]:
    """Items in `order` until they fill `width` new rows; and each new row's old row and word."""
    rows, words = np.empty(width, np.int64), np.empty(width, np.int32)
    lasts, earlier = np.full(width, NONE), np.empty(len(order), np.int64)
    kept, count, made = np.empty(len(order), ITEM), 0, 0
    for at in order:
        item, row = items[at], 0
        while row < made and (rows[row] != item.row or words[row] != item.word):
            row += 1
        if row == width:
            break
        rows[row], words[row], made = item.row, item.word, max(made, row + 1)
        twin = lasts[row]
        while twin != NONE and not _ends_alike(kept[twin], item):
            twin = earlier[twin]
        if twin == NONE:
            kept[count] = item
            kept[count].row, earlier[count], lasts[row] = row, lasts[row], count
            count += 1
    return kept[:count].copy(), rows[:made], words[:made]


@step
def _ends_alike(one: Any, other: Any) -> bool:
    """Whether two items can be finished in just the same ways."""
    is_same_choice = one.place == 0 or one.hypothesis == other.hypothesis
    return one.node == other.node and one.place == other.place and is_same_choice


@kernel
def _trace(lattice: Lattice, items: Array, at: int) -> tuple[Ids, Ids]:
    length, last = 0, at
    while items[last].right != NONE:
        length, last = length + 1, items[last].right
    words, steps, count = np.empty(length, np.int32), np.empty((length, 3), np.int32), 0
    for k in range(length):
        words[k], taken = items[at].word, lattice.hypotheses[items[at].hypothesis]
        steps[count, 0], steps[count, 1] = taken.start, taken.end
        steps[count, 2] = lattice.ranked[taken.rank].option
        count, at = count + (items[at].place == 0), items[at].right
    return words, steps[:count]

"""The paths through a finished search's hypotheses that a guide likes best.

A guide, such as a recurrent network, sees all the words so far, so nothing recombines under it.
Paths are read from right to left, because in that direction taking a rival loses a known amount
(see `nbest`) and the best way to finish loses nothing. They grow a word at a time. Paths with the
same words share one *row* of the guide, and the best `width` rows go on.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from smt.base.arrays import Array, Floats, Ids, Offsets
from smt.base.jit import kernel, step
from smt.search.beam import Lattice
from smt.search.heap import entry, heapify, index_of, pop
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

The first call puts END before row k for lattice k, and END is also the word that finishes a path.
"""


class Path(NamedTuple):
    score: float  # The search's.
    gain: float  # The guide's, summed over the words and END.
    words: Ids
    steps: Ids  # As in `Derivations`.


def guided_paths(
    lattices: Sequence[Lattice], words: Sequence[Ids], guide: Guide, trust: float, width: int
) -> list[list[Path]]:
    """For each lattice, up to `width` paths with distinct words, by falling score + trust * gain.

    Its `words` are `hidden` in the guide's ids. The walks keep in step, as a guide is quicker on
    many rows at once.
    """
    walks = [_Walk(*given, trust, width) for given in zip(lattices, words, strict=True)]
    going = list(enumerate(walks))  # Each with its first row in the last call.
    while going:
        rows = np.concatenate([first + walk.rows for first, walk in going])
        gains = guide(rows, np.concatenate([walk.added for _, walk in going]))
        firsts = accumulate((len(walk.rows) for _, walk in going), initial=0)
        placed = list(zip(firsts, (walk for _, walk in going), strict=False))
        for first, walk in placed:
            walk.lengthen(gains[first:])
        going = [(first, walk) for first, walk in placed if len(walk.rows)]
    return [walk.paths() for walk in walks]


class _Walk:
    """Through one lattice. Its next rows have the words `added` before the old `rows`."""

    def __init__(self, lattice: Lattice, words: Ids, trust: float, width: int) -> None:
        self._lattice, self._words, self._trust, self._width = lattice, words, trust, width
        self._rounds = [np.array([(0.0, 0.0, 0, END, NONE, 0, lattice.goal, NONE)], ITEM)]
        self._ends, self._made, self._best = list[Array](), 0, -np.inf
        self.rows, self.added = np.zeros(1, np.int64), np.full(1, END, np.int32)

    def lengthen(self, gains: Floats) -> None:
        longer = _lengthen(self._lattice, self._words, self._rounds[-1], gains, self._made)
        self._made += len(self._rounds[-1])
        whole, self._best, order = _sort_out(longer, self._trust, self._best, self._width)
        items, self.rows, self.added = _keep_rows(longer, order, self._width)
        self._rounds.append(items)
        self._ends.append(whole)

    def paths(self) -> list[Path]:
        every, whole = _join(self._rounds), _join(self._ends)
        whole = whole[np.argsort(-_score(whole, self._trust), stable=True)[: self._width]]
        top = float(self._lattice.hypotheses[self._lattice.goal]["score"])
        return [
            Path(top - loss, gain, *_trace(self._lattice, every, at))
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


@step
def _score(item: Any, trust: float) -> Any:
    return trust * item["gain"] - item["loss"]


@kernel
def _sort_out(items: Array, trust: float, best: float, width: int) -> tuple[Array, float, Offsets]:
    """The finished items, the best finished score so far, and the others worth trying, in order."""
    whole, heap, finished, size = np.empty_like(items), np.empty(len(items), np.int64), 0, 0
    for item in items:
        if item.word == END:
            whole[finished], finished, best = item, finished + 1, max(best, _score(item, trust))
    for at, item in enumerate(items):
        if item.word != END and _score(item, trust) >= best - _MARGIN * max(trust, 1):
            heap[size], size = entry(_score(item, trust), at), size + 1
    heapify(heap, size)
    order = np.empty(min(size, _ITEMS_A_ROW * width), np.int64)
    for k in range(len(order)):
        order[k], size = index_of(heap[0]), pop(heap, size)
    return whole[:finished].copy(), best, order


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

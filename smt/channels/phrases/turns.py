"""P(orientation | phrase pair), for the jump into a pair and for the jump out of it.

Most pairs are seen once, so their counts are smoothed towards those of their *edge words*: the
first word of each side for the jump in, and the last for the jump out. Those are smoothed towards
the counts of all pairs (after Chen, Foster and Kuhn 2013).
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from smt.base.arrays import Doubles, Ids
from smt.base.jit import kernel
from smt.base.packing import Packed
from smt.base.parallel import run_all
from smt.channels.phrases.scoring import PRECISION, Scored
from smt.estimation import estimate, log
from smt.options import ENTER, LEAVE, ORIENTATIONS
from smt.text.corpus import Corpus

# How many occurrences the broader counts are worth, to a word and to a pair.
_WORD_PRIOR, _PAIR_PRIOR = 30, 2


def log_turns(parts: Sequence[Scored], observed: Corpus, hidden: Corpus) -> tuple[Packed, ...]:
    """A block of columns for each jump. Apart, their rows repeat far more often than together."""
    return tuple(run_all(partial(_one_jump, parts, observed, hidden), (ENTER, LEAVE)))


def _one_jump(parts: Sequence[Scored], observed: Corpus, hidden: Corpus, jump: int) -> Packed:
    def counts_of(part: Scored) -> Packed:
        codes, book = part.turns
        columns = book.view(np.uint16)[:, jump : jump + ORIENTATIONS]
        return Packed(codes, columns.astype(np.float64))

    def edge_words(part: Scored) -> tuple[Ids, Ids]:
        x, t = part.observed_starts, part.hidden_starts
        if jump == LEAVE:
            x, t = x + part.observed_lengths - 1, t + part.hidden_lengths - 1
        return observed.sentences.ids[x].repeat(part.counts), hidden.sentences.ids[t]

    tables = [np.zeros((len(side.vocabulary), ORIENTATIONS)) for side in (observed, hidden)]
    for part in parts:
        for table, words in zip(tables, edge_words(part), strict=True):
            _add_rows(table, words, counts_of(part))
    overall = estimate(tables[0].sum(axis=0), 2)
    by_x, by_t = (estimate(table, 1 + _WORD_PRIOR * overall) for table in tables)

    def smoothed(part: Scored) -> Packed:
        (x, t), (codes, book) = edge_words(part), counts_of(part)
        usual = (by_x.take(x, axis=0) + by_t.take(t, axis=0)) / 2
        shares = estimate(book.take(codes, axis=0), 1 + _PAIR_PRIOR * usual)
        return Packed.rounded(log(shares), PRECISION)

    return Packed.join(list(map(smoothed, parts)))


@kernel
def _add_rows(table: Doubles, rows: Ids, counts: Packed) -> None:
    for k in range(len(rows)):
        for turn in range(ORIENTATIONS):
            table[rows[k], turn] += counts.book[counts.codes[k], turn]

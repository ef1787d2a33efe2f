"""How much memory aligning needs, and how a huge corpus is sampled.

The largest tables are those of the first pass, with an entry for each two words that meet in some
pair. The constants are measured; `scale.memory_needs` in the benchmarks checks them.
"""

import numpy as np

from smt.align.grid import Grids
from smt.base import budget
from smt.base.arrays import Offsets
from smt.base.bits import mix
from smt.base.budget import MB, Need
from smt.base.jit import kernel
from smt.base.parallel import run_all
from smt.base.sketch import Sketch, note
from smt.text.corpus import Corpus

SAMPLE = 2_000_000  # The most pairs that an aligner trains on, by default.

_ENTRY, _IBM_ENTRY = 22, 40  # Bytes for each two words that meet.
_CELL, _IBM_CELL = 36, 60  # For each cell of a shard in hand.
_TRELLIS = 60  # For each cell of the longest sentence against itself.
_WORD = 300  # For each distinct word.


def sample_rows(pairs: int, most: int) -> Offsets:
    """The same rising indices each time, from all through a corpus."""
    return np.sort(np.random.default_rng(0).choice(pairs, min(most, pairs), replace=False))


def training_sample(source: Corpus, target: Corpus) -> tuple[Corpus, Corpus]:
    if len(source) <= SAMPLE:
        return source, target
    rows = sample_rows(len(source), SAMPLE)
    return source.take(rows).compact(), target.take(rows).compact()


def training_need(source: Corpus, target: Corpus, is_ibm: bool = False) -> Need:
    grids = Grids.of(source.sentences, target.sentences)
    cells, cuts = int(grids.offsets[-1]), grids.shard_cuts()
    words = len(source.vocabulary), len(target.vocabulary)
    longest = max(int(side.sentences.lengths.max(initial=0)) for side in (source, target))
    shard = max(int(grids.offsets[last] - grids.offsets[first]) for first, last in cuts)
    entry, cell = (_IBM_ENTRY, _IBM_CELL) if is_ibm else (_ENTRY, _CELL)

    def need(meetings: float) -> Need:
        return Need(entry * meetings + _WORD * sum(words), cell * shard + _TRELLIS * longest**2)

    if budget.is_ample(worst := need(min(cells, words[0] * words[1]))):
        return worst
    sketch = Sketch.for_up_to(cells)
    run_all(lambda cut: _note_meetings(grids.between(*cut), sketch), cuts)
    return need(sketch.distinct())


def guessed_need(size: int) -> Need:
    """From the bytes of both sides' text, before it is encoded."""
    return Need(600 * MB + 7 * size)


@kernel
def _note_meetings(grids: Grids, sketch: Sketch) -> None:
    rows, columns = grids.rows, grids.columns
    for pair in range(len(grids.offsets) - 1):
        for row in rows.ids[rows.offsets[pair] : rows.offsets[pair + 1]]:
            seed = mix(1, row)
            for column in columns.ids[columns.offsets[pair] : columns.offsets[pair + 1]]:
                note(sketch, mix(seed, column))

"""From a corpus to an automaton: cap the vocabulary, count, smooth and compile."""

import tempfile
from collections.abc import Iterable

import numpy as np

from smt.base import budget, work
from smt.base.arrays import Array, Ids
from smt.lm.automaton import ARC
from smt.lm.compiling import arc_pieces, join_arcs
from smt.lm.costs import MOST_IN_MEMORY
from smt.lm.counting import count_ngrams
from smt.lm.listing import compile_listings, list_ngrams, with_free_ends
from smt.lm.smoothing import Smoothing, smooth
from smt.text.corpus import Corpus
from smt.text.vocabulary import FIRST_WORD, Vocabulary, take_spans


def cap_vocabulary(corpus: Corpus, size: int | None, rare: int) -> Corpus:
    """Keep the `size` commonest words seen more than `rare` times. The rest become unknown."""
    if size is None and not rare:
        return corpus
    counts = corpus.counts()[FIRST_WORD:]
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > rare)][:size]
    words = take_spans(corpus.vocabulary.spans, FIRST_WORD + kept)
    return corpus.under(Vocabulary.of_distinct(words))


def estimate_arcs(texts: list[Ids], words: int, how: Smoothing, ends: bool) -> Array:
    """The model of one text with marks. It is taken out of `texts`, to be freed once counted."""
    used = how.order * texts[0].nbytes
    counted = count_ngrams(texts.pop(), words, how.order)
    ngrams = sum(len(level.counts) for level in counted)
    budget.return_freed_memory(used)
    pieces = arc_pieces(smooth(counted, how, ends))
    budget.return_freed_memory(used)
    arcs = join_arcs(pieces, ngrams) if ngrams <= MOST_IN_MEMORY else _in_a_file(pieces)
    return arcs if ends else compile_listings(with_free_ends(list_ngrams(arcs, words, how.order)))


def _in_a_file(pieces: Iterable[Array]) -> Array:
    """Mapped, as a saved model's are. The file has no name, and goes when the array does."""
    with work.writing_in(folder := work.work_folder()):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.writelines(piece.view(np.uint8).data for piece in pieces)
            file.flush()
            return np.asarray(np.memmap(file, ARC, "r+"))

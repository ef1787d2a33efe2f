"""From a corpus to an automaton: cap the vocabulary, count, smooth and compile."""

import numpy as np

from smt.base import budget
from smt.base.arrays import Array, Ids
from smt.lm.automaton import compile_automaton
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
    ngrams, counts = count_ngrams(texts.pop(), words, how.order)
    budget.return_freed_memory(used)
    levels = smooth(ngrams, counts, how, ends)
    del ngrams
    budget.return_freed_memory(used)
    arcs = compile_automaton(levels)
    return arcs if ends else compile_listings(with_free_ends(list_ngrams(arcs, words, how.order)))

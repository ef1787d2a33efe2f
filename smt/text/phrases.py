"""Phrases are interned as words are: a phrase is spelt by the bytes of its word ids."""

import numpy as np

from smt.base.arrays import Array, Ids
from smt.text.corpus import Sentences
from smt.text.interning import Spans, number_words


def number_phrases(ids: Ids, starts: Array, ends: Array) -> tuple[Ids, Sentences]:
    """Number the phrases ids[starts[k]:ends[k]] by first appearance, and copy out one of each."""
    size = np.int64(ids.itemsize)
    spellings = Spans(np.ascontiguousarray(ids).view(np.uint8), starts * size, ends * size)
    numbers, firsts = number_words(spellings)
    return numbers, Sentences.cut_from(ids, starts[firsts], ends[firsts])

"""Phrases are interned as words are: a phrase is spelt by the bytes of its word ids."""

import numpy as np

from smt.base.arrays import Array, Ids
from smt.text.corpus import Sentences
from smt.text.interning import Spans, number_words


def phrase_spans(ids: Array, starts: Array, ends: Array) -> Spans:
    """The phrases ids[starts[k]:ends[k]], ready to be numbered or looked up."""
    size = np.int64(ids.itemsize)
    return Spans(np.ascontiguousarray(ids).view(np.uint8), starts * size, ends * size)


def number_phrases(ids: Ids, starts: Array, ends: Array) -> tuple[Ids, Sentences]:
    """Number the phrases from 0 by first appearance, and copy out one of each."""
    numbers, firsts = number_words(phrase_spans(ids, starts, ends))
    return numbers, Sentences.cut_from(ids, starts[firsts], ends[firsts])

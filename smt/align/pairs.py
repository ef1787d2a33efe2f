"""Checks on the two sides of a tokenised corpus, before any model sees them."""

import numpy as np

from smt.base.errors import InputError
from smt.base.parallel import run_all
from smt.text.corpus import Corpus, CorpusLike

MAX_WORDS = 3000  # On either side of a pair. The HMM's time is cubic in it.


def paired(source: CorpusLike, target: CorpusLike) -> tuple[Corpus, Corpus]:
    if not (isinstance(source, Corpus) and isinstance(target, Corpus)):
        source, target = run_all(Corpus.given, (source, target))
    sides = source, target
    if len(sides[0]) != len(sides[1]):
        raise InputError(f"the sides differ: {len(sides[0]):,} and {len(sides[1]):,} sentences")
    check_lengths(*sides)
    return sides


def check_lengths(source: Corpus, target: Corpus, before: int = 0) -> None:
    """`before` is the number of pairs that come before these."""
    longer = np.maximum(source.sentences.lengths, target.sentences.lengths)
    if longer.max(initial=0) > MAX_WORDS:
        raise InputError(
            f"pair {before + longer.argmax() + 1} has {longer.max():,} words on one side; "
            f"the limit for aligning is {MAX_WORDS:,}"
        )


def trainable(source: Corpus, target: Corpus) -> tuple[Corpus, Corpus]:
    """The pairs with words on both sides."""
    rows = np.flatnonzero((source.sentences.lengths > 0) & (target.sentences.lengths > 0))
    if len(rows) == 0:
        raise InputError("the corpus is empty: no pair has words on both sides")
    if len(rows) == len(source):
        return source, target
    return source.take(rows).compact(), target.take(rows).compact()

"""A prior given as a table of whole sentences, compiled to the n-gram model's automaton.

The sentences form a trie. Words cost nothing, the arc that ends a sentence carries its
probability, and leaving the trie is impossible.
"""

from collections.abc import Mapping

import numpy as np

from smt.base.arrays import offsets_of
from smt.base.errors import InputError, require_range
from smt.estimation import log
from smt.lm.compiling import Level, Ngrams, compile_automaton
from smt.lm.prior import Prior
from smt.text.corpus import Corpus
from smt.text.vocabulary import END, START, Vocabulary

_Path = tuple[int, ...]


class TablePrior(Prior):
    """P(t) for each listed sentence, taken as given, and zero for any other.

    >>> TablePrior({"He eats an apple": 0.5, "He eats apples": 0.2})
    """

    def __init__(self, table: Mapping[str, float] | Mapping[tuple[str, ...], float]) -> None:
        if not table:
            raise InputError("a prior's table needs at least one sentence")
        for sentence, probability in table.items():
            require_range(f"the probability of {sentence!r}", probability, 0, 1)
        corpus = Corpus.of(table)
        sentences = np.split(corpus.sentences.ids, corpus.sentences.offsets[1:-1])
        paths = [(START, *words.tolist(), END) for words in sentences]
        if len(set(paths)) < len(paths):
            raise InputError("a prior's table lists the same sentence twice")
        weights = dict(zip(paths, log(list(table.values())).tolist(), strict=True))
        levels = _trie(weights, len(corpus.vocabulary))
        super().__init__(corpus.vocabulary, compile_automaton(levels))


def flat_prior() -> Prior:
    """The improper prior that gives every sentence probability 1, and so has no opinion."""
    vocabulary = Vocabulary.of([])
    certain = np.zeros(len(vocabulary), np.float32)
    level = Level(Ngrams.unigrams(len(vocabulary)), certain, certain[:1])
    return Prior(vocabulary, compile_automaton([level]))


def _trie(weights: dict[_Path, float], words: int) -> list[Level]:
    impossible = np.full(words, -np.inf, np.float32)
    levels = [Level(Ngrams.unigrams(words), impossible, np.zeros(1, np.float32))]
    ids: dict[_Path, int] = {(word,): word for word in range(words)}
    for length in range(2, max(map(len, weights)) + 1):
        paths = sorted({path[:length] for path in weights if len(path) >= length})
        fan_out = np.bincount([ids[path[:-1]] for path in paths], minlength=len(ids))
        last_words = np.array([path[-1] for path in paths], np.int32)
        # Every way out of the trie is impossible, so any suffix will do.
        suffixes = np.zeros(len(paths), np.int32)
        ngrams = Ngrams(offsets_of(fan_out).astype(np.int32), last_words, suffixes)
        scores = np.array([weights.get(path, 0) for path in paths], np.float32)
        levels.append(Level(ngrams, scores, np.full(len(ids), -np.inf, np.float32)))
        ids = {path: k for k, path in enumerate(paths)}
    return levels

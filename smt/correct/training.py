"""From correct text, and perhaps examples of mistakes, to a noisy channel."""

import math

import numpy as np

from smt.base.arrays import Doubles
from smt.base.errors import InputError, require_range
from smt.channels.lexicon import LONGEST_WORD
from smt.channels.spelling import SpellingChannel
from smt.correct.errors import read_errors
from smt.correct.typed import OPENERS, is_word, plain, split_chunk
from smt.estimation import estimate_bernoulli
from smt.lm.ngram import NgramModel
from smt.text.corpus import Corpus
from smt.text.languages import unspaced_language
from smt.text.lines import Text, name_of, read_lines
from smt.text.vocabulary import FIRST_WORD, UNKNOWN

ERROR_RATE = 0.05

_NO_WORD = " "  # No token holds white space, so the prior has never seen this one.
_MOST_CAPITALS = 0.8  # Even a name is often typed in lower case.


def train_parts(
    text: Text, errors: Text | None, order: int, error_rate: float, encoding: str
) -> tuple[NgramModel, SpellingChannel]:
    require_range("the error rate", error_rate, 1e-9, 1)
    lines = [line for line in read_lines(text, encoding) if line.strip()]
    if unspaced_language(lines):
        raise InputError(f"{name_of(text)}: spelling needs a script with spaces between words")
    cased = Corpus.read(lines).map_words(split_chunk)
    corpus = cased.map_words(lambda token: [plain(token)])
    words = enumerate(corpus.vocabulary.words[FIRST_WORD:], FIRST_WORD)
    ids = np.array([k for k, word in words if len(word) <= LONGEST_WORD and is_word(word)], "i4")
    if len(ids) == 0:
        raise InputError(f"{name_of(text)} has no words to learn from")
    pairs = [] if errors is None else read_errors(errors, corpus.vocabulary, encoding)
    prior = NgramModel.train(corpus, order)
    capitals, novelty = _capitals(cased, corpus), _novelty(corpus, prior)
    return prior, SpellingChannel.train(corpus, ids, capitals, pairs, error_rate, novelty)


def _capitals(cased: Corpus, corpus: Corpus) -> Doubles:
    """How often each word has a capital where the sentence does not call for one."""
    ids, offsets = corpus.sentences
    is_inner = ~np.roll(np.isin(ids, corpus.vocabulary.ids(list(OPENERS))), 1)
    is_inner[offsets[:-1]] = False
    has_capital = np.array([word[0].isupper() for word in cased.vocabulary.words])
    size = len(corpus.vocabulary)
    ones = np.bincount(ids[is_inner & has_capital[cased.sentences.ids]], minlength=size)
    shares = estimate_bernoulli(ones, np.bincount(ids[is_inner], minlength=size), a=1.1, b=1.5)
    shares[UNKNOWN] = 0.5
    return np.clip(shares, 0.02, _MOST_CAPITALS)


def _novelty(corpus: Corpus, prior: NgramModel) -> float:
    """log P(some new word) - log P(one new word). Words seen once tell the first (Good-Turing)."""
    counts = corpus.counts()
    share = estimate_bernoulli(np.count_nonzero(counts == 1), counts.sum(), a=2, b=2)
    return math.log(share / prior.probability(_NO_WORD, [_NO_WORD]))

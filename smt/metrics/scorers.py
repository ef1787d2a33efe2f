"""sacreBLEU's metrics, each as statistics of a sentence and a formula of their sums.

The tokenisers, the signatures, BLEU's formula and TER's edits are sacreBLEU's own. The n-grams are
counted here, which is several times as fast and gives the same numbers.
"""

import functools
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any

import numpy as np

from smt.base.arrays import Array, Doubles
from smt.base.errors import InputError, MissingExtraError
from smt.metrics.inputs import Lines
from smt.metrics.ngrams import Symbols, clipped_matches
from smt.text.languages import UNSPACED_SCRIPTS, language_of, unspaced_language
from smt.text.lines import Text

# sacreBLEU's other tokenisers download models or need packages that we do not install.
TOKENIZERS = ("13a", "intl", "none", "char", "zh", "ja-mecab")

_SEGMENTERS = {**dict.fromkeys(UNSPACED_SCRIPTS, "char"), "zh": "zh", "ja": "ja-mecab"}
_WORD_ORDER, _CHARACTER_ORDER, _BETA = 4, 6, 2


class Scorer:
    name: str
    metric: Any  # sacreBLEU's.

    def statistics(self, hypotheses: Lines, references: list[Lines]) -> Array:
        """A row for each sentence."""
        raise NotImplementedError

    def values(self, sums: Array) -> Doubles:
        """The score of each row of summed statistics."""
        raise NotImplementedError

    def details(self, sums: Array) -> str:
        return ""


class Bleu(Scorer):
    """A row is the matches and the totals of each order, and the closest reference's length."""

    name = "BLEU"

    def __init__(self, metric: Any) -> None:
        self.metric = metric
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        self._ids_in_word = functools.cache(self._word_ids)

    def statistics(self, hypotheses: Lines, references: list[Lines]) -> Array:
        ours, *truths = map(self._symbols, (hypotheses, *references))
        lengths = np.sort([truth.lengths for truth in truths], axis=0)  # The shorter wins a tie.
        closest = lengths[abs(lengths - ours.lengths).argmin(axis=0), np.arange(len(hypotheses))]
        matches = clipped_matches(ours, truths, _WORD_ORDER)
        return np.column_stack([matches, ours.totals(_WORD_ORDER), closest])

    def values(self, sums: Array) -> Doubles:
        """Rounding takes a perfect score just past 100."""
        return np.minimum([self._score(row).score for row in sums], 100)

    def details(self, sums: Array) -> str:
        return self._score(sums).format().split(maxsplit=3)[3]  # After "BLEU = 12.34".

    def _score(self, sums: Array) -> Any:
        *counts, wanted = map(int, sums.tolist())
        matches, totals = counts[:_WORD_ORDER], counts[_WORD_ORDER:]
        return self.metric.compute_bleu(matches, totals, totals[0], wanted, "exp")

    def _symbols(self, lines: Lines) -> Symbols:
        rows = [self._line_ids(line.lower() if self.metric.lowercase else line) for line in lines]
        return Symbols(np.fromiter(chain(*rows), np.int64), np.array(list(map(len, rows))))

    def _line_ids(self, line: str) -> list[int]:
        if self.metric.tokenizer_signature == "13a":
            return list(chain.from_iterable(map(self._ids_in_word, line.split())))
        return self._ids_in(line.rstrip())

    def _word_ids(self, word: str) -> list[int]:
        """13a cuts only at punctuation, and none of its rules looks past white space."""
        return [self._ids[word]] if word.isalnum() else self._ids_in(word)

    def _ids_in(self, text: str) -> list[int]:
        return list(map(self._ids.__getitem__, self.metric.tokenizer(text).split()))


class Chrf(Scorer):
    """A row is the matches, the totals and the best reference's totals, for each order."""

    name = "chrF"

    def __init__(self, metric: Any) -> None:
        self.metric = metric

    def statistics(self, hypotheses: Lines, references: list[Lines]) -> Array:
        ours = self._symbols(hypotheses)
        rivals = np.array([self._against(ours, self._symbols(truth)) for truth in references])
        best = np.argmax([self.values(rows) for rows in rivals], axis=0)
        return rivals[best, np.arange(len(hypotheses))]

    def values(self, sums: Array) -> Doubles:
        """The F-score of precision and recall, each a mean over the orders that both sides have."""
        matches, *totals = np.hsplit(sums, 3)
        orders = np.count_nonzero(np.minimum(*totals), axis=1)
        precision, recall = (_ratio(_ratio(matches, t).sum(axis=1), orders) for t in totals)
        return 100 * _ratio((1 + _BETA**2) * precision * recall, _BETA**2 * precision + recall)

    def _against(self, ours: Symbols, truth: Symbols) -> Array:
        written, wanted = ours.totals(_CHARACTER_ORDER), truth.totals(_CHARACTER_ORDER)
        matches = clipped_matches(ours, [truth], _CHARACTER_ORDER)
        return np.hstack([matches, written * (wanted > 0), wanted])

    def _symbols(self, lines: Lines) -> Symbols:
        rows = [
            "".join((line.lower() if self.metric.lowercase else line).split()) for line in lines
        ]
        ids = np.frombuffer("".join(rows).encode("utf-32-le", "surrogatepass"), "<u4")
        return Symbols(ids, np.array(list(map(len, rows))))


class Ter(Scorer):
    """A row is the fewest edits to reach a reference, and the references' mean length."""

    name = "TER"

    def __init__(self, metric: Any, segmenter: Any = None) -> None:
        """Its own support for Asian text leaves kana and Thai uncut, so it can take BLEU's."""
        self.metric = metric
        self._cut: Callable[[str], str] = segmenter or str
        if segmenter:
            metric.tokenizer_signature = segmenter.signature()

    def statistics(self, hypotheses: Lines, references: list[Lines]) -> Array:
        rows = zip(*(map(self._cut, lines) for lines in (hypotheses, *references)), strict=True)
        scores = (self.metric.sentence_score(ours, truths) for ours, *truths in rows)
        return np.array([(score.num_edits, score.ref_length) for score in scores])

    def values(self, sums: Array) -> Doubles:
        edits, length = sums.T
        return 100 * np.where(length > 0, _ratio(edits, length), edits > 0)


def default_tokenizer(language: str | None, reference: Text, lines: Sequence[str]) -> str:
    """13a, unless the flag, the reference's name or its script says that words have no spaces."""
    if language is not None:
        return _SEGMENTERS.get(language, "13a")
    hints = (language_of(reference), unspaced_language(lines))
    return next((_SEGMENTERS[hint] for hint in hints if hint in _SEGMENTERS), "13a")


def make_scorers(references: int, tokenizer: str, lowercase: bool, ter: bool) -> dict[str, Scorer]:
    from sacrebleu import BLEU, CHRF, TER

    if tokenizer not in TOKENIZERS:
        raise InputError(f"the tokenizer must be one of {', '.join(TOKENIZERS)}, not {tokenizer!r}")
    blanks = [[""]] * references  # A signature counts them.
    try:
        bleu = BLEU(lowercase=lowercase, tokenize=tokenizer, references=blanks)
    except RuntimeError as error:  # Which is how sacreBLEU says that MeCab is missing.
        if sys.version_info >= (3, 15):
            raise InputError(
                "scoring Japanese needs MeCab, which has no build for this Python yet; "
                "use Python 3.14, or give --tokenizer char"
            ) from error
        raise MissingExtraError("scoring Japanese", "ja") from error
    scorers = {"bleu": Bleu(bleu), "chrf": Chrf(CHRF(lowercase=lowercase, references=blanks))}
    if ter:
        segmenter = bleu.tokenizer if tokenizer in _SEGMENTERS.values() else None
        scorers["ter"] = Ter(TER(references=blanks), segmenter)
    return scorers


def _ratio(top: Array, bottom: Array) -> Doubles:
    """Zero where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)

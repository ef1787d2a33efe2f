"""Channels written in plain Python: as a function, or as a table."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

import numpy as np

from smt.base.arrays import offsets_of
from smt.base.errors import InputError, require_range
from smt.channels.unknown import UNKNOWN_FEATURE, pass_unknown_words
from smt.channels.wordwise import plain_options
from smt.estimation import estimate, log
from smt.options import Options, Proposals, Reordering, Spans
from smt.text.corpus import Corpus, Words, words_of

Phrase = tuple[str, ...]
Sources = Iterable[tuple[Words, float]]
"""Hidden phrases t, each with P(the observed phrase | t)."""


class FunctionChannel:
    """A channel given as a function from an observed phrase to what it may have come from.

    The function sees every span of up to `max_span` words. With a `distortion_limit`, spans may
    change places, and each word jumped over costs one nat.
    """

    feature_names = ("channel", UNKNOWN_FEATURE)

    def __init__(
        self, sources_of: Callable[[Phrase], Sources], max_span: int = 1, distortion_limit: int = 0
    ) -> None:
        require_range("max_span", max_span, 1, 1000)
        self._sources_of, self._max_span = sources_of, max_span
        self.reordering = Reordering.linear(distortion_limit)

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        groups: dict[Phrase, int] = {}
        rivals: list[list[tuple[Words, float]]] = []
        rows: list[tuple[int, int, int]] = []
        counts = []
        for words in sentences:
            before = len(rows)
            for start in range(len(words)):
                for end in range(start + 1, min(start + self._max_span, len(words)) + 1):
                    phrase = tuple(words[start:end])
                    if phrase not in groups:
                        groups[phrase] = len(rivals)
                        rivals.append(list(self._sources_of(phrase)))
                    if rivals[groups[phrase]]:
                        rows.append((start, end, groups[phrase]))
            counts.append(len(rows) - before)
        starts, ends, group = np.array(rows, np.int32).reshape(-1, 3).T.copy()
        lengths = np.array(list(map(len, sentences)), np.int64)
        hidden = Corpus.of(phrase for sources in rivals for phrase, _ in sources)
        spans = Spans(lengths, offsets_of(counts), starts, ends, group)
        proposals = Proposals(spans, _options(rivals, hidden), hidden.vocabulary)
        return pass_unknown_words(proposals, sentences)


class TableChannel(FunctionChannel):
    """P(x | t) as `table[t][x]`, for phrases t and x. The numbers are taken as given.

    >>> TableChannel({"He": {"彼は": 1.0}, "eats an apple": {"リンゴを 食べる": 0.3}})
    """

    def __init__(self, table: Mapping[str, Mapping[str, float]], distortion_limit: int = 0) -> None:
        sources: defaultdict[Phrase, list[tuple[Words, float]]] = defaultdict(list)
        for hidden, row in table.items():
            for observed, probability in row.items():
                require_range(f"P({observed} | {hidden})", probability, 0, math.inf)
                sources[tuple(words_of(observed))].append((hidden, probability))
        if () in sources:
            raise InputError("an observed phrase needs at least one word")
        longest = max(map(len, sources), default=1)
        super().__init__(lambda phrase: sources.get(phrase, ()), longest, distortion_limit)

    @classmethod
    def train(cls, pairs: Iterable[tuple[Words, Words]], distortion_limit: int = 0) -> Self:
        """The maximum-likelihood table for (hidden phrase, observed phrase) examples."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for hidden, observed in pairs:
            counts[" ".join(words_of(hidden))][" ".join(words_of(observed))] += 1
        table = {
            hidden: dict(zip(row, estimate(list(row.values())).tolist(), strict=True))
            for hidden, row in counts.items()
        }
        return cls(table, distortion_limit)


def _options(rivals: list[list[tuple[Words, float]]], hidden: Corpus) -> Options:
    probabilities = np.array([p for sources in rivals for _, p in sources], np.float64)
    if not (np.isfinite(probabilities) & (probabilities >= 0)).all():
        raise InputError("a channel must give probabilities, not their logarithms")
    return plain_options(list(map(len, rivals)), hidden.sentences, log(probabilities)[:, None])

"""What can be asked of an n-gram model. A *score* is log₁₀ P, as in ARPA files and KenLM."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smt.base.arrays import Array, Doubles, Floats, Ids, even_cuts
from smt.base.errors import InputError, require_range
from smt.base.parallel import imap, run_all
from smt.lm.arpa_lines import LN_10
from smt.lm.automaton import MAX_ORDER, ROOT
from smt.lm.prediction import draw_sentence, likeliest
from smt.lm.prior import Prior
from smt.lm.reading import Batch, Reading, Source, batches_of
from smt.lm.results import Perplexity, TokenScore
from smt.lm.scoring import PIECE, TERMINATOR, score_sentences, score_tokens, trace, walk
from smt.text.corpus import Words
from smt.text.vocabulary import END, START, UNKNOWN

MAX_SAMPLE = 10_000_000

_TERMINATOR = bytes([TERMINATOR])


@dataclass(eq=False, repr=False)
class NgramQueries(Prior):
    """A sentence or context is a string, read as the training text was, or a list of symbols.

    Unless `start` is false, it follows a sentence's start; unless `end` is, the end is scored.
    """

    order: int
    reading: Reading = field(default_factory=Reading, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_range("the order", self.order, 1, MAX_ORDER)

    def __contains__(self, word: str) -> bool:
        return word in self.vocabulary

    @cached_property
    def ends(self) -> bool:
        """Whether sentences end by a mark. In a chain the mark is free, and is no outcome."""
        return bool(self.arcs["weight"][1 + END] != 0)

    def score(self, sentence: Words, *, start: bool = True, end: bool = True) -> float:
        """log₁₀ P(sentence)"""
        if isinstance(sentence, str) and self.reading.splits_only:  # The kernel does it sooner.
            text = f"{sentence}\n".encode("utf-8", "replace")
        else:
            text = _terminated(self.reading.words(sentence))
        return walk(*self._arrays, text, self._openings[start], end)[0] / LN_10

    def score_all(
        self, text: Source, *, start: bool = True, end: bool = True, encoding: str = "utf-8"
    ) -> Doubles:
        """`score` of each line of a file or sentence of a list, on all threads."""
        return self._log_probabilities(batches_of(text, encoding), start, end) / LN_10

    def log_probability(self, sentence: Words) -> float:
        return self.score(sentence) * LN_10

    def log_probabilities(self, sentences: Iterable[Words]) -> Doubles:
        return self._log_probabilities(batches_of(sentences, "utf-8"), True, True)

    def token_scores(
        self, sentence: Words, *, start: bool = True, end: bool = True
    ) -> list[TokenScore]:
        """The terms of `score`."""
        words = self.reading.words(sentence)
        ids, scores, lengths = trace(*self._arrays, _terminated(words), self.order, start)
        scored = [*words, None] if end and self.ends else words
        rows = zip(scored, scores.tolist(), lengths.tolist(), [*ids.tolist(), END], strict=False)
        return [TokenScore(word, p / LN_10, n, token == UNKNOWN) for word, p, n, token in rows]

    def perplexity(self, text: Source, *, encoding: str = "utf-8") -> Perplexity:
        """How well the model predicts a file or a list of sentences."""
        tally = sum(imap(self._tally, batches_of(text, encoding, keep_blanks=False)), np.zeros(5))
        if not (result := Perplexity.of(tally)).tokens:
            raise InputError("there is no text to measure the perplexity of")
        return result

    def state(self, context: Words = (), *, start: bool = True) -> int:
        """All that the model remembers of a context. Equal states have equal futures."""
        text = _terminated(self.reading.context(context))
        return walk(*self._arrays, text, self._openings[start], False)[1]

    def step(self, state: int, word: str | None) -> tuple[float, int]:
        """log₁₀ P(word | state), and the next state. None stands for the sentence's end."""
        text = b"" if word is None else _terminated([word])
        total, state = walk(*self._arrays, text, state, word is None)
        return total / LN_10, state

    def probability(self, word: str | None, context: Words = (), *, start: bool = True) -> float:
        """P(word | context). None stands for the sentence's end."""
        return math.pow(10, self.step(self.state(context, start=start), word)[0])

    def next_words(
        self, context: Words = (), k: int = 10, *, start: bool = True
    ) -> list[tuple[str | None, float]]:
        """The k likeliest known words and their probabilities. None is the sentence's end."""
        require_range("k", k, 1, math.inf)
        state = self.state(context, start=start)
        ids, probabilities = likeliest(self.arcs, state, len(self.vocabulary), k, self.ends)
        rows = zip(ids.tolist(), self.vocabulary.spell(ids), probabilities.tolist(), strict=True)
        return [(None if token == END else word, p) for token, word, p in rows]

    def sample(
        self,
        context: Words = (),
        *,
        seed: int | np.random.Generator | None = None,
        max_length: int = 200,
    ) -> list[str]:
        """The rest of a sentence, drawn at random from the known words."""
        require_range("max_length", max_length, 0, MAX_SAMPLE)
        luck = np.random.default_rng(seed).random((max_length, 2))
        ids = draw_sentence(self.arcs, self.state(context), len(self.vocabulary), self.ends, luck)
        return self.vocabulary.spell(ids)

    def scored_tokens(self, batch: Batch) -> tuple[Ids, Floats]:
        """Each token of some sentences, and the natural logarithm of its probability."""
        sentences = self.reading.encode(self.vocabulary, batch)
        cuts = even_cuts(sentences.offsets, PIECE) or [(0, 0)]
        pieces = run_all(lambda cut: score_tokens(self.arcs, sentences.between(*cut), True), cuts)
        tokens, scores = map(np.concatenate, zip(*pieces, strict=True))
        return (tokens, scores) if self.ends else (tokens[tokens != END], scores[tokens != END])

    def _tally(self, batch: Batch) -> Doubles:
        return Perplexity.tally(*self.scored_tokens(batch))

    def _log_probabilities(self, batches: Iterable[Batch], start: bool, end: bool) -> Doubles:
        def score(batch: Batch) -> Doubles:
            sentences = self.reading.encode(self.vocabulary, batch)
            return score_sentences(self.arcs, sentences, start, end)

        return np.concatenate([np.empty(0), *run_all(score, batches)])

    @cached_property
    def _arrays(self) -> tuple[Array, Array, Array, Array]:
        words = self.vocabulary.to_record()
        return self.arcs, words["spellings"], words["offsets"], words["table"]

    @cached_property
    def _openings(self) -> tuple[int, int]:
        """The first state without and with a start mark."""
        return ROOT, int(self.arcs["target"][1 + START])


def _terminated(words: Sequence[str]) -> bytes:
    return _TERMINATOR.join([word.encode("utf-8", "replace") for word in (*words, "")])

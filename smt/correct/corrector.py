"""A spelling corrector: an n-gram prior over what was meant, and the typist's channel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

from smt.base.saved import Saved
from smt.base.storage import Record
from smt.channels.spelling import PRIOR_WEIGHT, SpellingChannel
from smt.correct.training import ERROR_RATE, train_parts
from smt.correct.typed import Token, read_tokens, written_like
from smt.lm.ngram import NgramModel
from smt.model.hypothesis import Hypothesis
from smt.model.lines import LineDecoder
from smt.model.noisy_channel import NoisyChannel
from smt.model.paragraphs import best_combinations
from smt.search.beam import BeamSearch
from smt.text.lines import Text

_SEARCH = BeamSearch(beam=30, options=16)
_PIECE_TOKENS = 2000  # A longer line is searched in pieces.


class Change(NamedTuple):
    """Characters start..end - 1 of the line, as typed and as corrected."""

    start: int
    end: int
    typed: str
    corrected: str


@dataclass(frozen=True)
class Correction:
    """One reading of one line."""

    text: str
    score: float
    changes: tuple[Change, ...]

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"changes": [change._asdict() for change in self.changes]}


class Corrector(Saved, LineDecoder[str, Correction]):
    """Corrects misspelt words in context, and gives back everything else as it was typed."""

    KIND = "corrector"

    def __init__(self, prior: NgramModel, channel: SpellingChannel) -> None:
        self._prior, self._channel = prior, channel
        self.model = NoisyChannel(prior, channel, weights={"prior": PRIOR_WEIGHT}, search=_SEARCH)

    @classmethod
    def train(
        cls,
        text: Text,
        errors: Text | None = None,
        *,
        order: int = 3,
        error_rate: float = ERROR_RATE,
        encoding: str = "utf-8",
    ) -> Self:
        """Learn words from correct text, and mistakes from lines of `misspelling TAB word`."""
        return cls(*train_parts(text, errors, order, error_rate, encoding))

    def correct(self, line: str) -> Correction:
        return self.nbest(line, 1)[0]

    def correct_all(self, text: Text, *, encoding: str = "utf-8") -> list[Correction]:
        """Correct each line of a file or a list, on all threads."""
        return self._best_of_each(text, encoding)

    def nbest_all(
        self, lines: Sequence[str], n: int, *, beam: int | None = None
    ) -> Iterator[list[Correction]]:
        """`nbest` for each line in turn, on all threads."""
        search = self.model.search.with_beam(beam)
        by_line = [_pieces(read_tokens(line)) for line in lines]
        observed = ([token.observed for token in piece] for pieces in by_line for piece in pieces)
        lists = self.model.decode_all(observed, n, search)
        for line, pieces in zip(lines, by_line, strict=True):
            readings = best_combinations(islice(lists, len(pieces)), n)
            yield [_write(line, pieces, guesses) for guesses in readings]

    def to_record(self) -> Record:
        return {"prior": self._prior.to_record(), "channel": self._channel.to_record()}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        prior = NgramModel.from_record(record["prior"])
        return cls(prior, SpellingChannel.from_record(record["channel"], prior.vocabulary))


def _pieces(tokens: list[Token]) -> list[list[Token]]:
    return [tokens[at : at + _PIECE_TOKENS] for at in range(0, len(tokens), _PIECE_TOKENS)]


def _write(line: str, pieces: list[list[Token]], guesses: list[Hypothesis]) -> Correction:
    changes = tuple(_changes(line, pieces, guesses))
    parts: list[str] = []
    done = 0
    for change in changes:
        parts += line[done : change.start], change.corrected
        done = change.end
    score = sum((guess.score for guess in guesses), 0.0)
    return Correction("".join(parts) + line[done:], score, changes)


def _changes(line: str, pieces: list[list[Token]], guesses: list[Hypothesis]) -> Iterator[Change]:
    apostrophe = "’" if "’" in line else "'"
    for tokens, guess in zip(pieces, guesses, strict=True):
        for step in guess.steps:
            if not step.copied:
                _, start, end = tokens[step.start]
                typed, meant = line[start:end], " ".join(guess.words[step.first : step.last])
                yield Change(start, end, typed, written_like(meant, typed, apostrophe))

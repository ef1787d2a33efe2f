"""What a sequence channel tells the search: this span may have come from these hidden words.

Channels differ in Python, once a batch. The search sees only these arrays, so it compiles once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from smt.base.arrays import Array, Doubles, Flags, Floats, Ids, Offsets
from smt.base.errors import require_range
from smt.base.jit import step
from smt.base.storage import Record
from smt.text.vocabulary import Vocabulary

MAX_DISTORTION = 63  # Coverage beyond the first gap is one 64-bit window.

# How a span lies beside the one that the search covered just before it.
MONOTONE, SWAP, FORWARD, BACKWARD = range(4)
ORIENTATIONS = 4
# An option scores the orientation in which it is entered, then that in which it is left.
ENTER, LEAVE = 0, ORIENTATIONS

LINKED_POSITIONS = 32  # Words past the last bit of a link mask share that bit.


class Options(NamedTuple):
    """Options in groups. A group holds the rivals for one observed phrase, wherever it occurs."""

    groups: Offsets  # Group g is options groups[g]:groups[g + 1].
    offsets: Offsets  # Option o is the hidden words hidden[offsets[o]:offsets[o + 1]].
    hidden: Ids
    links: Array  # uint32 for each hidden word: bit i is set if it gave word i of the span.
    features: Floats  # [options, features], log probabilities as a rule
    turns: Floats  # [options, 2 * ORIENTATIONS]; no rows if orientation is not scored
    copied: Flags  # Whether the option is the observed word itself, passed through.


class Spans(NamedTuple):
    """Where each group applies. Sentence k has spans offsets[k]:offsets[k + 1]."""

    lengths: Offsets  # Of each sentence, in words.
    offsets: Offsets
    starts: Ids
    ends: Ids
    groups: Ids


class Proposals(NamedTuple):
    """A channel's answer for a batch. Hidden ids past the vocabulary's end are `new_words`."""

    spans: Spans
    options: Options
    vocabulary: Vocabulary
    new_words: Sequence[str] = ()
    offered: Spans | None = None  # The spans as they were before a user chose among their options.


@dataclass(frozen=True, eq=False)
class Reordering:
    """How far the search may jump, and the `distortion` feature for each jump.

    A jump runs from the end of one span to the start of the next, so 0 is monotone.
    """

    jumps: Doubles = field(default_factory=lambda: np.zeros(1))  # For -limit..limit.
    turn_features: tuple[str, ...] = ()  # The feature that each column of `turns` adds to.

    def __post_init__(self) -> None:
        require_range("the distortion limit", (len(self.jumps) - 1) / 2, 0, MAX_DISTORTION)

    @property
    def limit(self) -> int:
        return len(self.jumps) // 2

    @classmethod
    def linear(cls, limit: int, turn_features: tuple[str, ...] = ()) -> Self:
        """Each word jumped over costs 1."""
        require_range("the distortion limit", limit, 0, MAX_DISTORTION)
        return cls(0.0 - np.abs(np.arange(-limit, limit + 1)), turn_features)

    def to_record(self) -> Record:
        return {"jumps": self.jumps.tolist(), "turn_features": self.turn_features}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(np.array(record["jumps"], np.float64), tuple(record["turn_features"]))


@runtime_checkable
class SequenceChannel(Protocol):
    """P(x | t) for sentences, as a product over spans."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        """One name for each column of `Options.features`."""

    @property
    def reordering(self) -> Reordering: ...

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals: ...


@step
def orientation(previous_start: int, previous_end: int, start: int, end: int) -> int:
    """Before the first span, the previous one is taken as (-1, 0)."""
    if start == previous_end:
        return MONOTONE
    if start > previous_end:
        return FORWARD
    return SWAP if end == previous_start else BACKWARD

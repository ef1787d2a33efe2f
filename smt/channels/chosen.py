"""A channel in which the user has chosen the option for some spans.

The search stays as it is. A chosen span keeps only that option, with its own features and links,
and the spans that overlap it are withdrawn, so every derivation takes it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Ids, offsets_of, row_of_each, take_rows
from smt.channels.editing import take_options
from smt.channels.pinned import Pinned
from smt.channels.unknown import hidden_ids
from smt.options import Proposals, Reordering, SequenceChannel, Spans


class Choice(NamedTuple):
    """Observed words start..end - 1 are to come from these hidden words."""

    start: int
    end: int
    hidden: tuple[str, ...]

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Chosen(Pinned):
    """A sentence, with any pins that it had, and choices that do not overlap."""

    def __init__(self, words: Sequence[str], choices: Iterable[Choice]) -> None:
        super().__init__(words, getattr(words, "pins", {}), getattr(words, "reserved", ()))
        self.choices = list(choices)


@dataclass(frozen=True, eq=False)
class ChosenChannel:
    """Takes `Chosen` sentences. A choice that the channel does not offer is ignored."""

    channel: SequenceChannel

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.channel.feature_names

    @property
    def reordering(self) -> Reordering:
        return self.channel.reordering

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        proposals = self.channel.propose(sentences)
        spans, options = proposals.spans, proposals.options
        sentence_of, groups = row_of_each(spans.offsets), spans.groups.copy()
        alive = np.ones(len(groups), bool)
        added: list[list[int]] = []  # A group for each choice, as other spans share the old one.
        for k, sentence in enumerate(sentences):
            for start, end, hidden in getattr(sentence, "choices", ()):
                rivals = (sentence_of == k) & (spans.starts < end) & (start < spans.ends)
                own = rivals & (spans.starts == start) & (spans.ends == end)
                if taken := _spelling(proposals, spans.groups[own], hidden):
                    alive &= own | ~rivals
                    groups[own] = len(options.groups) - 1 + len(added)
                    added.append(taken)
        if not added:
            return proposals
        offsets = offsets_of(np.bincount(sentence_of[alive], minlength=len(sentences)))
        rows = np.concatenate([np.arange(options.groups[-1]), *added])
        bounds = np.append(options.groups, options.groups[-1] + np.cumsum(list(map(len, added))))
        return proposals._replace(
            spans=Spans(
                spans.lengths, offsets, spans.starts[alive], spans.ends[alive], groups[alive]
            ),
            options=take_options(options, rows, bounds),
            offered=spans,
        )


def _spelling(proposals: Proposals, groups: Ids, hidden: tuple[str, ...]) -> list[int]:
    """The options of some groups that are these words."""
    options, (wanted, _) = proposals.options, hidden_ids(proposals, list(hidden))
    rows = take_rows(options.groups, groups)[0].tolist()
    words = (options.hidden[options.offsets[row] : options.offsets[row + 1]] for row in rows)
    return [row for row, ids in zip(rows, words, strict=True) if ids.tolist() == wanted]

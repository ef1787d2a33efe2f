"""A channel in which some observed words have their hidden words fixed.

The search stays as it is; only its options are edited. A *kept* word, such as %s or 12, may still
be translated inside a longer phrase, by an option that holds just the kept words of its span. A
*forced* word, such as a glossary's term, has one option and belongs to no longer phrase.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Flags, offsets_of, row_of_each, take_rows
from smt.channels.editing import take_options
from smt.channels.unknown import COPY_SCORE, UNKNOWN_FEATURE, hidden_ids, serve, unserved
from smt.options import Proposals, Reordering, SequenceChannel, Spans
from smt.text.markup import is_markup
from smt.text.vocabulary import FIRST_WORD, Vocabulary


class Pin(NamedTuple):
    hidden: tuple[str, ...]
    forced: bool = False


class Pinned(list[str]):
    """A sentence, the pins on its words, and hidden words that only a pin may bring."""

    def __init__(
        self, words: Iterable[str], pins: dict[int, Pin], reserved: Iterable[str] = ()
    ) -> None:
        super().__init__(words)
        self.pins = pins
        self.reserved = [*reserved, *(pin.hidden[0] for pin in pins.values() if not pin.forced)]


@dataclass(frozen=True, eq=False)
class PinnedChannel:
    """Takes `Pinned` sentences. With `guards_markup`, no option may make up a placeholder."""

    channel: SequenceChannel
    guards_markup: bool
    monotone: bool = False

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.channel.feature_names

    @cached_property
    def reordering(self) -> Reordering:
        usual = self.channel.reordering
        still = Reordering(usual.jumps[[usual.limit]], usual.turn_features)
        return still if self.monotone else usual

    def propose(self, sentences: Sequence[Sequence[str]]) -> Proposals:
        proposals = self.channel.propose(sentences)
        pinned = [s if isinstance(s, Pinned) else Pinned(s, {}) for s in sentences]
        markup = self._markup(proposals.vocabulary)
        is_plain = not any(sentence.pins or sentence.reserved for sentence in pinned)
        if is_plain and not markup.take(proposals.options.hidden, mode="clip").any():
            return proposals
        return self._fill_gaps(_filter(proposals, pinned, markup), pinned)

    def _markup(self, vocabulary: Vocabulary) -> Flags:
        """Which hidden ids are markup. One more flag, False, stands for every new word."""
        if vocabulary not in self._flags:
            flags, spans = np.zeros(len(vocabulary) + 1, bool), vocabulary.spans
            if self.guards_markup:
                signs = np.flatnonzero(np.isin(spans.buffer, list(b"%{<$&@/.")))
                ids = np.unique(np.searchsorted(spans.ends, signs, side="right"))
                ids = ids[(ids >= FIRST_WORD) & (ids < len(vocabulary))]
                flags[ids] = list(map(is_markup, vocabulary.spell(ids)))
            self._flags[vocabulary] = flags
        return self._flags[vocabulary]

    @cached_property
    def _flags(self) -> dict[Vocabulary, Flags]:
        return {}

    def _fill_gaps(self, proposals: Proposals, sentences: list[Pinned]) -> Proposals:
        """Give each word that has no option of its own its pin, or else itself."""
        places = unserved(proposals.spans)
        pins = [sentences[k].pins.get(at) or Pin((sentences[k][at],)) for k, at in places]
        features = np.reshape(list(map(self._features, pins)), (-1, len(self.feature_names)))
        return serve(proposals, places, [pin.hidden for pin in pins], features)

    def _features(self, pin: Pin) -> list[float]:
        """Those of an unknown word passed through, but a forced word pays no price for it."""
        values = dict(getattr(self.channel, "columns", {}))
        values["words"] = values.get("words", 0.0) * len(pin.hidden)
        values[UNKNOWN_FEATURE] = 0.0 if pin.forced else COPY_SCORE
        return [values.get(name, 0.0) for name in self.feature_names]


def _filter(proposals: Proposals, sentences: list[Pinned], markup: Flags) -> Proposals:
    """Give each span a group of its own, of the options that respect its sentence's pins."""
    spans, options = proposals.spans, proposals.options
    rows, by_span = take_rows(options.groups, spans.groups)
    span_of, sentence_of = row_of_each(by_span), row_of_each(spans.offsets).astype(np.int64)
    tokens, by_row = take_rows(options.offsets, rows)
    hidden = options.hidden[tokens]

    reserved, _ = hidden_ids(proposals, [word for s in sentences for word in s.reserved])
    owners = np.repeat(np.arange(len(sentences)), [len(s.reserved) for s in sentences])
    keys = sentence_of[span_of][row_of_each(by_row)] << 32 | hidden
    is_guarded = np.isin(keys, owners << 32 | np.array(reserved, np.int64))
    is_guarded |= markup.take(hidden, mode="clip")
    offered = _sums(_fingerprints(hidden) * is_guarded, by_row[:-1], by_row[1:])

    kept, forced = _pins_by_word(proposals, sentences)
    firsts = offsets_of(spans.lengths)[sentence_of]
    bounds = firsts + spans.starts, firsts + spans.ends
    fits = (offered == _sums(kept, *bounds)[span_of]) & (_sums(forced, *bounds) == 0)[span_of]

    counts = np.bincount(span_of[fits], minlength=len(spans.starts))
    alive = counts > 0
    offsets = offsets_of(np.bincount(sentence_of[alive], minlength=len(sentences)))
    groups = np.arange(alive.sum(), dtype=np.int32)
    return proposals._replace(
        spans=Spans(spans.lengths, offsets, spans.starts[alive], spans.ends[alive], groups),
        options=take_options(options, rows[fits], offsets_of(counts[alive])),
    )


def _pins_by_word(proposals: Proposals, sentences: list[Pinned]) -> tuple[Array, Flags]:
    """For each observed word: its fingerprint if it is kept, and whether it is forced."""
    firsts = offsets_of(proposals.spans.lengths)
    pins = {firsts[k] + at: pin for k, s in enumerate(sentences) for at, pin in s.pins.items()}
    ids, _ = hidden_ids(proposals, [pin.hidden[0] for pin in pins.values()])
    kept, forced = np.zeros(firsts[-1], np.uint64), np.zeros(firsts[-1], bool)
    kept[list(pins)] = _fingerprints(np.array(ids, np.int64))
    forced[list(pins)] = [pin.forced for pin in pins.values()]
    return kept, forced


def _fingerprints(ids: Array) -> Array:
    """Scrambled ids, whose sums are equal only for the same words in any order."""
    spread = (ids.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


def _sums(values: Array, starts: Array, ends: Array) -> Array:
    running = np.zeros(len(values) + 1, np.uint64)
    np.cumsum(values, dtype=np.uint64, out=running[1:])
    return running[ends] - running[starts]

"""Proposals for channels that explain one observed word at a time, in order."""

from collections.abc import Sequence

import numpy as np

from smt.base.arrays import Array, Flags, offsets_of, place_in_row
from smt.options import ORIENTATIONS, Options, Spans
from smt.text.corpus import Sentences


def word_spans(sentences: Sequence[Sequence[str]], groups: Array) -> Spans:
    """One span for each word. The batch's word k has the options of `groups[k]`."""
    lengths = np.array(list(map(len, sentences)), np.int64)
    offsets = offsets_of(lengths)
    starts = place_in_row(offsets).astype(np.int32)
    return Spans(lengths, offsets, starts, starts + 1, groups.astype(np.int32))


def plain_options(
    sizes: Array | list[int], hidden: Sentences, features: Array, copied: Flags | None = None
) -> Options:
    """Groups of these sizes. Every hidden word is linked to its whole span; no turn is scored."""
    return Options(
        groups=offsets_of(sizes),
        offsets=hidden.offsets,
        hidden=hidden.ids,
        links=np.full(len(hidden.ids), np.iinfo(np.uint32).max, np.uint32),
        features=np.ascontiguousarray(features, np.float32),
        turns=np.zeros((0, 2 * ORIENTATIONS), np.float32),
        copied=np.zeros(len(features), bool) if copied is None else copied,
    )

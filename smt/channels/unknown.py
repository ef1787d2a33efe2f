"""Unknown words pass through: a word that has no option of its own gets itself as one."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from smt.base.arrays import Array, offsets_of, place_in_row, row_of_each
from smt.options import Options, Proposals, Spans
from smt.text.vocabulary import UNKNOWN

UNKNOWN_FEATURE = "unknown"
COPY_SCORE = -100.0  # So low that a longer span which knows the word always wins.


def pass_unknown_words(
    proposals: Proposals, sentences: Sequence[Sequence[str]], others: Sequence[float] | float = 0
) -> Proposals:
    """Add the copying options, and a last feature column that charges for them.

    `others` are a copy's values for the channel's other features.
    """
    spans, options = proposals.spans, proposals.options
    sentence_offsets, sentence_of = offsets_of(spans.lengths), row_of_each(spans.offsets)
    is_known = np.zeros(sentence_offsets[-1], bool)
    is_known[(sentence_offsets[sentence_of] + spans.starts)[spans.ends - spans.starts == 1]] = True
    unknown = np.flatnonzero(~is_known)
    features = np.zeros((len(options.copied) + len(unknown), options.features.shape[1] + 1), "f4")
    features[: len(options.copied), :-1] = options.features
    features[len(options.copied) :, :-1] = others
    features[len(options.copied) :, -1] = COPY_SCORE
    if len(unknown) == 0:
        return proposals._replace(options=options._replace(features=features))

    tokens = list(chain.from_iterable(sentences))
    hidden, new_words = hidden_ids(proposals, [tokens[at] for at in unknown.tolist()])
    one_each = np.arange(1, len(unknown) + 1)
    no_turns = np.zeros((len(unknown) if len(options.turns) else 0, options.turns.shape[1]))
    extended = Options(
        groups=_append(options.groups, options.groups[-1] + one_each),
        offsets=_append(options.offsets, options.offsets[-1] + one_each),
        hidden=_append(options.hidden, hidden),
        links=_append(options.links, np.ones(len(unknown))),
        features=features,
        turns=_append(options.turns, no_turns),
        copied=_append(options.copied, np.ones(len(unknown))),
    )
    sentence_of = _append(sentence_of, row_of_each(sentence_offsets)[unknown])
    starts = place_in_row(sentence_offsets)[unknown]
    order = np.argsort(sentence_of, kind="stable")
    everywhere = Spans(
        lengths=spans.lengths,
        offsets=offsets_of(np.bincount(sentence_of, minlength=len(spans.lengths))),
        starts=_append(spans.starts, starts)[order],
        ends=_append(spans.ends, starts + 1)[order],
        groups=_append(spans.groups, len(options.groups) - 2 + one_each)[order],
    )
    return Proposals(everywhere, extended, proposals.vocabulary, new_words)


def hidden_ids(proposals: Proposals, words: list[str]) -> tuple[list[int], list[str]]:
    """One id for each spelling, so that equal outputs are seen to be equal."""
    first = len(proposals.vocabulary)
    new = {word: first + k for k, word in enumerate(proposals.new_words)}
    known = proposals.vocabulary.ids(words).tolist()
    ids = [
        new.setdefault(word, first + len(new)) if word_id == UNKNOWN else word_id
        for word, word_id in zip(words, known, strict=True)
    ]
    return ids, list(new)


def _append(array: Array, more: Array | list[int]) -> Array:
    return np.concatenate([array, np.asarray(more, array.dtype)])

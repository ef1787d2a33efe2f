"""Unknown words pass through: a word that has no option of its own gets itself as one."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from smt.base.arrays import Array, offsets_of, row_of_each
from smt.options import Options, Proposals, Spans
from smt.text.vocabulary import UNKNOWN

Place = tuple[int, int]  # A sentence of the batch, and a position in it.

UNKNOWN_FEATURE = "unknown"
COPY_SCORE = -100.0  # So low that a longer span which knows the word always wins.


def pass_unknown_words(
    proposals: Proposals, sentences: Sequence[Sequence[str]], others: Sequence[float] | float = 0
) -> Proposals:
    """Add the copying options, and a last feature column that charges for them.

    `others` are a copy's values for the channel's other features.
    """
    options = proposals.options
    features = np.zeros((len(options.copied), options.features.shape[1] + 1), np.float32)
    features[:, :-1] = options.features
    proposals = proposals._replace(options=options._replace(features=features))
    if not (places := unserved(proposals.spans)):
        return proposals
    copies = np.full((len(places), features.shape[1]), COPY_SCORE)
    copies[:, :-1] = others
    return serve(proposals, places, [[sentences[k][at]] for k, at in places], copies)


def unserved(spans: Spans) -> list[Place]:
    """The words that have no option of their own."""
    firsts = offsets_of(spans.lengths)
    is_served = np.zeros(firsts[-1], bool)
    is_served[
        (firsts[row_of_each(spans.offsets)] + spans.starts)[spans.ends - spans.starts == 1]
    ] = True
    owners = row_of_each(firsts)[~is_served]
    return list(
        zip(owners.tolist(), (np.flatnonzero(~is_served) - firsts[owners]).tolist(), strict=True)
    )


def serve(
    proposals: Proposals, places: list[Place], phrases: Sequence[Sequence[str]], features: Array
) -> Proposals:
    """Give the word at each place one option: a phrase that is copied out as it stands."""
    spans, options = proposals.spans, proposals.options
    hidden, new_words = hidden_ids(proposals, list(chain.from_iterable(phrases)))
    one_each = np.arange(1, len(places) + 1)
    # Copies score no orientation. If nothing else does, the table of turns stays empty.
    no_turns = np.zeros((len(places) if len(options.turns) else 0, options.turns.shape[1]))
    extended = Options(
        groups=_append(options.groups, options.groups[-1] + one_each),
        offsets=_append(options.offsets, options.offsets[-1] + np.cumsum(list(map(len, phrases)))),
        hidden=_append(options.hidden, hidden),
        links=_append(options.links, np.ones(len(hidden))),
        features=_append(options.features, features),
        turns=_append(options.turns, no_turns),
        copied=_append(options.copied, np.ones(len(places))),
    )
    owners, starts = np.array(places, np.int64).reshape(-1, 2).T
    sentence_of = _append(row_of_each(spans.offsets), owners)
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

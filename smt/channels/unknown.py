"""Unknown words pass through: a word that has no option of its own gets itself as one."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from smt.base.arrays import Array, offsets_of, row_of_each
from smt.channels.editing import append, join_options, side_by_side, with_feature
from smt.options import Options, Proposals, Spans
from smt.text.vocabulary import UNKNOWN

Place = tuple[int, int]  # A sentence of the batch, and a position in it.

UNKNOWN_FEATURE = "unknown"
COPY_SCORE = -100.0  # So low that a longer span which knows the word always wins.


def pass_unknown_words(
    proposals: Proposals,
    sentences: Sequence[Sequence[str]],
    others: Sequence[float] | float = 0,
    rivals: Callable[[list[str]], Options] | None = None,
) -> Proposals:
    """Add the copying options, and a last feature column that charges for them.

    `others` are a copy's values for the channel's other features. `rivals` gives each word a group
    of more options, which pay the same charge.
    """
    proposals = proposals._replace(options=with_feature(proposals.options, 0))
    if not (places := unserved(proposals.spans)):
        return proposals
    words = [sentences[k][at] for k, at in places]
    features = np.full((len(places), proposals.options.features.shape[1]), COPY_SCORE)
    features[:, :-1] = others
    proposals, copies = copies_of(proposals, [[word] for word in words], features)
    if rivals:
        copies = side_by_side(copies, with_feature(rivals(words), COPY_SCORE))
    return offer(proposals, places, copies)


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
    proposals, copies = copies_of(proposals, phrases, features)
    return offer(proposals, places, copies)


def copies_of(
    proposals: Proposals, phrases: Sequence[Sequence[str]], features: Array
) -> tuple[Proposals, Options]:
    """A group of one option for each phrase, and the proposals with its new words added."""
    hidden, new_words = hidden_ids(proposals, list(chain.from_iterable(phrases)))
    turns = proposals.options.turns
    return proposals._replace(new_words=new_words), Options(
        groups=np.arange(len(phrases) + 1),
        offsets=offsets_of(list(map(len, phrases))),
        hidden=np.array(hidden, np.int32),
        links=np.ones(len(hidden), np.uint32),
        features=features,
        # Copies score no orientation. If nothing else does, the table of turns stays empty.
        turns=np.zeros((len(phrases) if len(turns) else 0, turns.shape[1]), np.float32),
        copied=np.ones(len(phrases), bool),
    )


def offer(proposals: Proposals, places: list[Place], more: Options) -> Proposals:
    """Give the word at place k the options of group k."""
    spans, options = proposals.spans, proposals.options
    owners, starts = np.array(places, np.int64).reshape(-1, 2).T
    sentence_of = append(row_of_each(spans.offsets), owners)
    order = np.argsort(sentence_of, kind="stable")
    everywhere = Spans(
        lengths=spans.lengths,
        offsets=offsets_of(np.bincount(sentence_of, minlength=len(spans.lengths))),
        starts=append(spans.starts, starts)[order],
        ends=append(spans.ends, starts + 1)[order],
        groups=append(spans.groups, len(options.groups) - 1 + np.arange(len(places)))[order],
    )
    return proposals._replace(spans=everywhere, options=join_options(options, more))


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

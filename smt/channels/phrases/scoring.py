"""The features of each phrase pair, and which pairs are worth keeping.

Relative frequencies are discounted as in Kneser-Ney, because most pairs are seen once. Features
for the raw counts let tuning decide how far to trust such pairs.
"""

from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, Bytes, Flags, Ids, Offsets, best_in_groups, offsets_of
from smt.base.grouping import number_keys
from smt.base.jit import kernel
from smt.base.packing import Packed
from smt.channels.phrases.lexical import RunningSums
from smt.channels.phrases.recurrence import may_recur
from smt.channels.phrases.significance import is_significant
from smt.estimation import estimate_sparse, log

# Each feature's value for a word that is passed through, and its weight before tuning. The
# weights are near the means of those tuned on the Multi30k, Tanaka and Hansards dev sets.
FEATURES = {
    "channel": (0.0, 0.9),  # log P(observed | hidden)
    "direct": (0.0, 1.0),  # log P(hidden | observed)
    "rare pair": (0.0, -0.55),  # 1 / count
    "rare observed": (0.0, -0.3),
    "rare hidden": (0.0, -0.6),
    "lexical channel": (0.0, 0.3),
    "lexical direct": (0.0, 0.0),
    "words": (1.0, 0.6),
    "phrases": (1.0, 0.55),
    "unlinked observed": (0.0, 0.1),
    "unlinked hidden": (0.0, 0.0),
    "unlinked observed ends": (0.0, 0.3),
    "unlinked hidden ends": (0.0, 0.7),
}
PRECISION = 1 / 4  # Of the scores as they are stored.

_DISCOUNTS = np.array([0, 0.85, 1.2, 1.4], np.float32)
_KEPT = 30  # Options for one observed phrase. The search picks among them by the tuned weights.
_LOOSEST_SINGLETON = 2  # Unlinked hidden words, in a long pair that was seen once.
_LONGEST_UNTESTED = 2  # Observed words. A rare word or two has no other translation.


class Corpora(NamedTuple):
    """What scoring needs to know about the whole corpus."""

    observed: RunningSums
    hidden: RunningSums
    first_partners: Ids  # For each hidden token, the first observed one that it is linked to.
    partners: Bytes  # Bit k says that it is linked to the k-th from there.
    recurring: Bytes | None  # See `recurrence`. Without it, pairs are kept if they are significant.


class Scored(NamedTuple):
    """Some observed phrases, and the options of each in turn."""

    observed_starts: Ids
    observed_lengths: Array
    counts: Offsets
    hidden_starts: Ids
    hidden_lengths: Array
    turns: Packed  # The counts of `PAIR`, two to a value.
    blocks: tuple[Packed, ...]  # Shapes, then blocks of features.


def is_hopeless(pairs: Array) -> Flags:
    """The pairs that cannot pass the test of significance, whatever else is counted."""
    return (pairs["count"] == 1) & (pairs["observed_length"] > _LONGEST_UNTESTED)


def score(pairs: Array, hopeless: Array, corpora: Corpora, total: int, longest: int) -> Scored:
    """Score a partition that holds every pair of its observed phrases, of `total` occurrences.

    Pairs that were found `hopeless` are there only as their observed keys.
    """
    phrase, _ = number_keys(np.concatenate([pairs["observed_key"], hopeless]))
    seen = np.concatenate([pairs["count"], np.ones(len(hopeless))])
    observed_counts, phrase = np.bincount(phrase, seen).astype(np.float32), phrase[: len(pairs)]
    rows = np.flatnonzero(_is_useful(pairs, observed_counts[phrase], corpora, total))
    pairs, phrase = pairs.take(rows), phrase[rows]
    blocks = _features(pairs, observed_counts[phrase], corpora)
    weights = np.array([weight for _, weight in FEATURES.values()], np.float32)
    weights[list(FEATURES).index("words")] -= 1  # In place of the prior, which charges for words.
    rows = best_in_groups(phrase, (np.hstack(blocks) * weights).sum(axis=1), _KEPT)
    pairs, counts = pairs.take(rows), np.bincount(phrase[rows])
    counts = counts[counts > 0]
    firsts = pairs.take(offsets_of(counts)[:-1])
    packed = (
        Packed.of(_shapes(pairs, corpora.first_partners, corpora.partners, longest)),
        *(Packed.rounded(block.take(rows, axis=0), PRECISION) for block in blocks),
    )
    observed = firsts["observed_start"].copy(), firsts["observed_length"].copy()
    hidden = pairs["hidden_start"].copy(), pairs["hidden_length"].copy()
    turns = Packed.of(np.ascontiguousarray(pairs["turns"]).view(np.uint32))
    return Scored(*observed, counts, *hidden, turns, packed)


def _is_useful(pairs: Array, observed_counts: Array, corpora: Corpora, total: int) -> Flags:
    lengths = pairs["observed_length"]
    if corpora.recurring is None:
        return (lengths <= _LONGEST_UNTESTED) | is_significant(pairs, observed_counts, total)
    _, unlinked = corpora.hidden.over(pairs["hidden_start"], pairs["hidden_length"])
    is_tight = (unlinked <= _LOOSEST_SINGLETON) | (lengths <= 2)
    return (pairs["count"] > 1) | is_tight & may_recur(
        corpora.recurring, pairs["observed_start"], lengths
    )


def _features(pairs: Array, observed_counts: Array, corpora: Corpora) -> list[Array]:
    """The columns of FEATURES, in blocks whose rows repeat often."""
    counts, hidden_counts = (pairs[name].astype(np.float32) for name in ("count", "hidden_count"))
    discounted = counts - _DISCOUNTS[np.minimum(pairs["count"], 3)]
    x, t = ((pairs[f"{side}_start"], pairs[f"{side}_length"]) for side in ("observed", "hidden"))
    x_lexical, x_unlinked = corpora.observed.over(*x)
    t_lexical, t_unlinked = corpora.hidden.over(*t)
    ends = corpora.observed.unlinked_ends(*x), corpora.hidden.unlinked_ends(*t)
    frequencies = [log(estimate_sparse(discounted, n, 1)) for n in (hidden_counts, observed_counts)]
    blocks = [
        [*frequencies, 1 / counts, 1 / observed_counts, 1 / hidden_counts],
        [x_lexical, t_lexical],
        [pairs["hidden_length"], np.ones(len(pairs)), x_unlinked, t_unlinked, *ends],
    ]
    return [np.stack(block, axis=1, dtype=np.float32) for block in blocks]


@kernel
def _shapes(pairs: Array, first_partners: Ids, partners: Bytes, longest: int) -> Array:
    shapes = np.zeros((len(pairs), 1 + longest), np.uint32)
    for k in range(len(pairs)):
        shapes[k, 0] = pairs[k].hidden_length
        for word in range(pairs[k].hidden_length):
            token = pairs[k].hidden_start + word
            if partners[token]:
                shift = first_partners[token] - pairs[k].observed_start
                shapes[k, 1 + word] = np.int64(partners[token]) << shift
    return shapes

"""BLEU over word ids, for tuning, where sacreBLEU would take longer than the search.

A candidate's statistics are the matches and totals of each order of n-gram, and the reference's
length. A corpus's BLEU is a formula of their sums.
"""

import numpy as np

from smt.base.arrays import Array, Floats, Ids, Offsets
from smt.base.bits import home_slot, mix, next_slot
from smt.base.jit import kernel, step
from smt.text.corpus import Sentences

ORDER = 4
MATCHES, TOTALS, REFERENCE_LENGTH = 0, ORDER, 2 * ORDER
STATISTICS = 2 * ORDER + 1

_NGRAM = np.dtype([("key", "u8"), ("count", "i4"), ("used", "i4"), ("user", "i8")])


def bleu(sums: Array) -> float:
    """From 0 to 100, with no smoothing."""
    matches, totals = sums[MATCHES:TOTALS], sums[TOTALS:REFERENCE_LENGTH]
    if not matches.all():
        return 0.0
    brevity = min(0.0, 1 - sums[REFERENCE_LENGTH] / totals[0])
    return float(100 * np.exp(brevity + np.log(matches / totals).mean()))


@kernel
def bleu_statistics(candidates: Sentences, lists: Offsets, references: Sentences) -> Floats:
    """[candidate, STATISTICS]. Reference k is for candidates lists[k]:lists[k + 1]."""
    statistics = np.zeros((lists[-1], STATISTICS), np.float32)
    for k in range(len(lists) - 1):
        reference = references.ids[references.offsets[k] : references.offsets[k + 1]]
        table = np.zeros(4 * ORDER * len(reference) + 1, _NGRAM)
        _count_reference(table, reference)
        for c in range(lists[k], lists[k + 1]):
            words = candidates.ids[candidates.offsets[c] : candidates.offsets[c + 1]]
            _match(table, words, c + 1, statistics[c])
            statistics[c, REFERENCE_LENGTH] = len(reference)
    return statistics


@step
def _count_reference(table: Array, words: Ids) -> None:
    for start in range(len(words)):
        key = np.uint64(1)
        for word in words[start : start + ORDER]:
            key = mix(key, word)
            ngram = table[_slot(table, key)]
            ngram.key = key
            ngram.count += 1


@step
def _match(table: Array, words: Ids, user: int, statistics: Floats) -> None:
    """Each of the reference's n-grams may be matched as often as it occurs there."""
    for n in range(ORDER):
        statistics[TOTALS + n] = max(len(words) - n, 0)
    for start in range(len(words)):
        key = np.uint64(1)
        for n, word in enumerate(words[start : start + ORDER]):
            key = mix(key, word)
            ngram = table[_slot(table, key)]
            if ngram.count == 0:
                break
            ngram.used, ngram.user = ngram.used + 1 if ngram.user == user else 1, user
            statistics[MATCHES + n] += ngram.used <= ngram.count


@step
def _slot(table: Array, key: np.uint64) -> int:
    slot = home_slot(key, len(table))
    while table[slot].count and table[slot].key != key:
        slot = next_slot(slot, len(table))
    return slot

"""Tables whose rows repeat, stored as a book of the distinct rows and a small code for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt.base.arrays import Array, narrowed, offsets_of
from smt.base.bits import hash_ids
from smt.base.grouping import number_keys
from smt.base.jit import kernel


class Packed(NamedTuple):
    """Row k is `book[codes[k]]`. Values are four bytes wide."""

    codes: Array
    book: Array

    @classmethod
    def of(cls, rows: Array) -> Packed:
        codes, firsts = number_keys(_hash_rows(np.ascontiguousarray(rows).view(np.uint32)))
        return cls(narrowed(codes), rows.take(firsts, axis=0))

    @classmethod
    def rounded(cls, rows: Array, precision: float) -> Packed:
        """Real numbers to the nearest multiple of `precision`, which makes many rows equal."""
        return cls.of((np.rint(rows / precision) * precision + 0.0).astype(np.float32))

    @classmethod
    def join(cls, parts: Sequence[Packed]) -> Packed:
        """The rows of each part in turn."""
        recode, book = cls.of(np.concatenate([part.book for part in parts]))
        firsts = offsets_of([len(part.book) for part in parts])
        codes = [
            recode[first:].take(part.codes) for first, part in zip(firsts, parts, strict=False)
        ]
        return cls(np.concatenate(codes), book)

    def take(self, rows: Array) -> Array:
        return self.book.take(self.codes.take(rows), axis=0)


@kernel
def _hash_rows(rows: Array) -> Array:
    keys = np.empty(len(rows), np.uint64)
    for row in range(len(rows)):
        keys[row] = hash_ids(rows[row])
    return keys

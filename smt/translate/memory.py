"""The training pairs as a translation memory.

A source sentence is stored only as a 64-bit hash. The hashes are sorted, and the translations lie
in the same order in compressed blocks of `_BLOCK` lines, so a look-up inflates one block.
"""

import hashlib
import unicodedata
import zlib
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Array, Bytes, Offsets, offsets_of
from smt.base.errors import ModelError
from smt.base.parallel import run_all
from smt.base.storage import Record
from smt.text.interning import Spans, number_words

_BLOCK = 256
_LEVEL = 4
_LARGEST_BLOCK = 64 << 20  # In bytes, inflated.


class Memory(NamedTuple):
    keys: Array  # uint64
    blocks: Bytes
    offsets: Offsets

    @classmethod
    def of(cls, sources: Iterable[str], targets: Iterable[str], is_raw: bool) -> Self:
        """A sentence with several translations keeps its commonest, and of equals the first."""
        written = (_tidy(line) if is_raw else " ".join(line.split()) for line in targets)
        keys, texts = np.fromiter(map(_key, sources), np.uint64), _as_spans(written)
        best = _commonest(keys, number_words(texts)[0])

        def block(at: int) -> bytes:
            rows, data = best[at : at + _BLOCK], texts.buffer.data
            lines = map(slice, texts.starts[rows].tolist(), texts.ends[rows].tolist(), strict=True)
            return zlib.compress(b"\n".join(map(data.__getitem__, lines)), _LEVEL)

        blocks = run_all(block, range(0, len(best), _BLOCK))
        joined = np.frombuffer(b"".join(blocks), np.uint8)
        return cls(keys[best], joined, offsets_of(list(map(len, blocks))))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)

    def recall(self, line: str) -> str | None:
        key = np.uint64(_key(line))
        rank = int(np.searchsorted(self.keys, key))
        if rank == len(self.keys) or self.keys[rank] != key:
            return None
        block, place = divmod(rank, _BLOCK)
        packed = self.blocks[self.offsets[block] : self.offsets[block + 1]].tobytes()
        try:
            text = zlib.decompressobj().decompress(packed, _LARGEST_BLOCK)
            return text.split(b"\n", _BLOCK)[place].decode()
        except (zlib.error, IndexError, UnicodeError) as error:
            raise ModelError("the model is damaged: its translation memory has changed") from error

    @classmethod
    def from_record(cls, record: Record) -> Self:
        memory = cls(**record)
        if len(memory.offsets) != -(-len(memory.keys) // _BLOCK) + 1:
            raise ValueError("the translation memory's arrays differ in size")
        return memory


def _as_spans(lines: Iterable[str]) -> Spans:
    lines, buffer, lengths = iter(lines), bytearray(), [np.zeros(0, np.int64)]
    while batch := [line.encode(errors="replace") for line in islice(lines, 10_000)]:
        buffer += b"".join(batch)
        lengths.append(np.fromiter(map(len, batch), np.int64))
    offsets = offsets_of(np.concatenate(lengths))
    return Spans(np.frombuffer(buffer, np.uint8), offsets[:-1], offsets[1:])


def _commonest(keys: Array, translations: Array) -> Offsets:
    """For each distinct key in rising order, the first row with its commonest translation."""
    _, sentences = np.unique(keys, return_inverse=True)
    _, firsts, counts = np.unique(sentences << 32 | translations, True, return_counts=True)
    ranked = firsts[np.lexsort((firsts, -counts, sentences[firsts]))]
    return ranked[np.diff(sentences[ranked], prepend=-1) > 0]


def _tidy(line: str) -> str:
    return unicodedata.normalize("NFC", " ".join(line.split()))


def _key(line: str) -> int:
    digest = hashlib.blake2b(_tidy(line).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little")

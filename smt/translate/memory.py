"""The training pairs as a translation memory.

A source sentence is stored only as a 64-bit hash. The hashes are sorted, and the translations lie
in the same order in compressed blocks of `_BLOCK` lines, so a look-up inflates one block.
"""

import hashlib
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from smt.base.arrays import Array, Bytes, Offsets, offsets_of
from smt.base.errors import ModelError
from smt.base.parallel import run_all
from smt.base.storage import Record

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
        counts = Counter(zip(map(_key, sources), written, strict=True))
        best = dict(pair for pair, _ in reversed(counts.most_common()))
        keys = sorted(best)
        texts = (
            "\n".join(best[key] for key in keys[at : at + _BLOCK]).encode(errors="replace")
            for at in range(0, len(keys), _BLOCK)
        )
        blocks = run_all(lambda text: zlib.compress(text, _LEVEL), texts)
        joined = np.frombuffer(b"".join(blocks), np.uint8)
        return cls(np.array(keys, np.uint64), joined, offsets_of(list(map(len, blocks))))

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


def _tidy(line: str) -> str:
    return unicodedata.normalize("NFC", " ".join(line.split()))


def _key(line: str) -> int:
    digest = hashlib.blake2b(_tidy(line).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little")

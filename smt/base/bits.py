"""Hashing and bit tricks for kernels."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from smt.base.arrays import Array, Bytes
from smt.base.jit import step

# Saved models hold tables laid out by these hashes: changing one needs a new format version.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 / the golden ratio
_FNV_PRIME = np.uint64(0x100000001B3)


@step
def mix(seed: Any, value: Any) -> np.uint64:
    """Fold an integer into a hash. The high bits are the good ones."""
    mixed = (np.uint64(seed) ^ np.uint64(value)) * _GOLDEN
    return (mixed ^ (mixed >> np.uint64(29))) * _GOLDEN


@step
def hash_bytes(buffer: Bytes, start: int, end: int) -> np.uint64:
    state = _GOLDEN
    for byte in buffer[start:end]:
        state = (state ^ np.uint64(byte)) * _FNV_PRIME
    return state * _GOLDEN


@step
def hash_ids(ids: Array) -> np.uint64:
    """`mix` of each id in turn, starting from 1."""
    key = np.uint64(1)
    for value in ids:
        key = mix(key, value)
    return key


@step
def home_slot(hashed: Any, capacity: int) -> Any:
    """Where probing starts in a table of any capacity up to 2^32, without a division."""
    return np.int64(((np.uint64(hashed) >> np.uint64(32)) * np.uint64(capacity)) >> np.uint64(32))


@step
def next_slot(slot: int, capacity: int) -> int:
    return slot + 1 if slot + 1 < capacity else 0


def _trailing_zeros(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


def _count_ones(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(function, [address, word(0), word(3), word(1)])  # To read, soon, as data.
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


trailing_zeros = intrinsic(_trailing_zeros)
"""`trailing_zeros(bits)` counts the low zero bits of a uint64; 64 for zero."""

count_ones = intrinsic(_count_ones)
"""`count_ones(bits)` counts the set bits of a uint64."""

prefetch = intrinsic(_prefetch)
"""`prefetch(array, index)` starts fetching an element from memory. Any index is safe."""

"""Sixteen float32 values as one, for kernels.

A sentence is too short for the compiler's own vectoriser, whose loops want some hundreds of
elements. With `load`, `store` and arithmetic on `Lanes`, a kernel says directly that a padded row
is a few vectors. LLVM maps them onto whatever the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
Lanes = Any  # The type exists only in compiled code.

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _LanesType()


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


register_model(_LanesType)(_LanesModel)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [at]), _VECTOR.as_pointer())


def _is(array: Any, dtype: str) -> bool:
    return isinstance(array, types.Array) and str(array.dtype) == dtype and array.layout == "C"


def _load(typing_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return (_lanes(array, types.int64), generate) if _is(array, "float32") else None


def _store(typing_context: Any, array: Any, at: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)
        return context.get_dummy_value()

    return (types.none(array, types.int64, _lanes), generate) if _is(array, "float32") else None


def _splat(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeat(builder, arguments[0])

    return _lanes(types.float32), generate


def _total(typing_context: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, half = arguments[0], LANES // 2
        while half:
            upper = _WORDS([k ^ half for k in range(LANES)])
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, upper))
            half //= 2
        return builder.extract_element(vector, cgutils.int32_t(0))

    return types.float32(_lanes), generate


def _shared_bits(typing_context: Any, bits: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, *arguments[1:])
        words = builder.load(builder.bitcast(address, _WORDS.as_pointer()), align=4)
        shape = ir.FunctionType(_WORDS, [_WORDS])
        count = cgutils.get_or_insert_function(builder.module, shape, f"llvm.ctpop.v{LANES}i32")
        shared = builder.and_(words, _repeat(builder, arguments[0]))
        return builder.sitofp(builder.call(count, [shared]), _VECTOR)

    return (_lanes(types.uint32, array, types.int64), generate) if _is(array, "uint32") else None


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _WORDS.element(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _root(typing_context: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)

    return _lanes(_lanes), generate


def _positive_part(typing_context: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_positive = builder.fcmp_ordered(">", arguments[0], _VECTOR(None))
        return builder.select(is_positive, arguments[0], _VECTOR(None))

    return _lanes(_lanes), generate


def _flip_block(
    typing_context: Any, source: Any, rows: Any, target: Any, at: Any, stride: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, step, low, high = cgutils.unpack_tuple(builder, arguments[1])
        vectors = []
        for k in map(low.type, range(LANES)):
            is_in = builder.and_(
                builder.icmp_signed("<=", low, k), builder.icmp_signed("<", k, high)
            )
            place = builder.add(first, builder.mul(step, builder.select(is_in, k, low)))
            row = builder.load(_address(context, builder, source, arguments[0], place), align=4)
            vectors.append(builder.select(is_in, row, _VECTOR(None)))
        half = LANES // 2
        zips = [_WORDS([n + k // 2 + k % 2 * LANES for k in range(LANES)]) for n in (0, half)]
        for _ in range(half.bit_length()):  # Perfect shuffles, until rows have become columns.
            pairs = zip(vectors[:half], vectors[half:], strict=True)
            vectors = [builder.shuffle_vector(a, b, order) for a, b in pairs for order in zips]
        for k, column in enumerate(vectors):
            place = builder.add(arguments[3], builder.mul(arguments[4], low.type(k)))
            builder.store(column, _address(context, builder, target, arguments[2], place), align=4)
        return context.get_dummy_value()

    index = types.int64
    return types.none(source, types.UniTuple(index, 4), target, index, index), generate


def _define(python_operator: Any, instruction: str) -> None:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=("contract",))

        return _lanes(_lanes, _lanes), generate

    apply = intrinsic(typed)

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == _lanes else None

    overload(python_operator, jit_options={"forceinline": True})(choose)


for _operator, _instruction in [
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
]:
    _define(_operator, _instruction)

load = intrinsic(_load)
"""`load(array, at)` is array[at:at + LANES]."""
store = intrinsic(_store)
"""`store(array, at, values)` sets array[at:at + LANES]."""
splat = intrinsic(_splat)
"""`splat(value)` has one value in every lane."""
total = intrinsic(_total)
"""`total(values)` adds up the lanes."""
root = intrinsic(_root)
"""`root(values)` is each lane's square root."""
positive_part = intrinsic(_positive_part)
"""`positive_part(values)` is max(value, 0) in each lane."""
shared_bits = intrinsic(_shared_bits)
"""`shared_bits(bits, array, at)` counts the bits that each uint32 there shares with `bits`."""
flip_block = intrinsic(_flip_block)
"""`flip_block(source, (first, stride, low, high), target, at, stride)` transposes LANES rows of
LANES values. Rows outside low..high - 1 are taken as zero; row `low` must be safe to read."""

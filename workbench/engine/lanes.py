"""Short float32 vectors for kernels, held in the processor's vector registers.

A layer of nodes, the eight directions and the three classes of grass are each one `Lanes` value. Its length is
part of its type, so arithmetic on it is a vector instruction on any processor, with no loop and no fast-math.
Comparisons give an integer with one bit a lane. There is no model in this file.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import models, overload, register_model

from workbench.engine.jit import INLINE, kernel

Lanes = Any
intrinsic: Any = extending.intrinsic  # its type hints describe the definition, not the call
FLOAT, INT = ir.FloatType(), ir.IntType(32)
FUSED = ("contract",)  # a multiply and an add may become one instruction
LN2 = math.log(2)


class LanesType(types.Type):
    """Numba's type for a vector of a fixed number of float32 values."""

    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes{count}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(FLOAT, kind.count))


def _vector(builder: Any, scalars: list[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(FLOAT, len(scalars)), ir.Undefined)
    for lane, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, INT(lane))
    return vector


def _repeat(builder: Any, scalar: Any, count: int) -> Any:
    single = _vector(builder, [scalar])
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(INT, count), None))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    if isinstance(kind, LanesType):
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32), count)


def _address(context: Any, builder: Any, array: Any, kind: Any, offset: int = 0) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [INT(offset)])


def _load(builder: Any, address: Any, count: int) -> Any:
    """An odd length is read as part of a whole register, which is quicker than reading it piece by piece."""
    whole = 1 << (count - 1).bit_length()
    zeros = ir.Constant(ir.VectorType(FLOAT, whole), None)
    mask = ir.Constant(ir.VectorType(ir.IntType(1), whole), [int(lane < count) for lane in range(whole)])
    args = [builder.bitcast(address, zeros.type.as_pointer()), INT(4), mask, zeros]
    vector = _call(builder, f"masked.load.v{whole}f32.p0", zeros.type, args)
    return builder.shuffle_vector(vector, zeros, ir.Constant(ir.VectorType(INT, count), list(range(count))))


def _call(builder: Any, name: str, result: Any, args: list[Any], **options: Any) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(get_or_insert_function(builder.module, signature, f"llvm.{name}"), args, **options)


def _llvm(builder: Any, name: str, vector: Any, result: Any = None) -> Any:
    """One of LLVM's own functions of a vector."""
    return _call(builder, f"{name}.v{vector.type.count}f32", result or vector.type, [vector], fastmath=("nnan",))


def _pairwise(builder: Any, terms: list[Any]) -> Any:
    half = len(terms) // 2
    if not half:
        return terms[0]
    return builder.fadd(_pairwise(builder, terms[:half]), _pairwise(builder, terms[half:]), flags=FUSED)


@intrinsic
def lanes(_: Any, numbers: Any) -> Any:
    """Turn a tuple of numbers into lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scalars = [builder.extract_value(args[0], lane) for lane in range(len(numbers))]
        return _vector(builder, [context.cast(builder, *n, types.float32) for n in zip(scalars, numbers, strict=True)])

    return LanesType(len(numbers))(numbers), emit


@intrinsic
def load(_: Any, field: Any) -> Any:
    """Read a record's float32 field as lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load(builder, _address(context, builder, args[0], field), field.shape[0])

    return LanesType(field.shape[0])(field), emit


@intrinsic
def store(_: Any, array: Any, values: Any) -> Any:
    """Write lanes to the start of a float32 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, args[0], array), args[1].type.as_pointer())
        builder.store(args[1], address, align=4)
        return context.get_dummy_value()

    return types.none(array, values), emit


@intrinsic
def weighted_sums(_: Any, inputs: Any, weights: Any) -> Any:
    """Return `inputs @ weights`, for a record's matrix of weights, and inputs as lanes or as a record's field."""
    rows, count = weights.shape

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = []  # several running sums, so that no addition waits for the one before
        chains = max(1, min(8, rows // 3))
        for row in range(rows):
            if isinstance(inputs, LanesType):
                value = builder.extract_element(args[0], INT(row))
            else:
                value = builder.load(_address(context, builder, args[0], inputs, row))
            links = _load(builder, _address(context, builder, args[1], weights, row * count), count)
            term = builder.fmul(_repeat(builder, value, count), links, flags=FUSED)
            if row < chains:
                sums.append(term)
            else:
                sums[row % chains] = builder.fadd(sums[row % chains], term, flags=FUSED)
        return _pairwise(builder, sums)

    return LanesType(count)(inputs, weights), emit


@intrinsic
def where(_: Any, bits: Any, values: Any, otherwise: Any) -> Any:
    """Return the values in the lanes whose bit is set, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.trunc(context.cast(builder, args[0], bits, types.int64), ir.IntType(values.count))
        mask = builder.bitcast(mask, ir.VectorType(ir.IntType(1), values.count))
        return builder.select(mask, args[1], _as_lanes(context, builder, args[2], otherwise, values.count))

    return values(bits, values, otherwise), emit


@intrinsic
def lane(_: Any, values: Any, index: Any) -> Any:
    """Return the value in one lane."""
    return types.float32(values, index), lambda context, builder, signature, args: builder.extract_element(*args)


@intrinsic
def prefetch(_: Any, record: Any) -> Any:
    """Start to bring a record into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(args[0], ir.IntType(8).as_pointer())
        _call(builder, "prefetch.p0", ir.VoidType(), [address, INT(0), INT(3), INT(1)])
        return context.get_dummy_value()

    return types.none(record), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set."""
    return bits(bits), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(0))


def _unary(emit: Callable[[Any, Any], Any], result: Any = None) -> Any:
    @intrinsic
    def apply(_: Any, values: Any) -> Any:
        return (result or values)(values), lambda context, builder, signature, args: emit(builder, args[0])

    return apply


def _binary(emit: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    """An operation on two sets of lanes, of which one may be a plain number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        kind = left if isinstance(left, LanesType) else right

        def both(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            sides = zip(args, signature.args, strict=True)
            return emit(builder, *(_as_lanes(context, builder, *side, kind.count) for side in sides))

        return (result or kind)(left, right), both

    return apply


def _operator(symbol: Any, apply: Any) -> None:
    @overload(symbol, jit_options=INLINE)
    def _(left, right):  # type: ignore[no-untyped-def]  # numba wants this and the lambda declared alike
        if isinstance(left, LanesType) or isinstance(right, LanesType):
            return lambda left, right: apply(left, right)


def _at_least(builder: Any, left: Any, right: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">=", left, right), ir.IntType(left.type.count))
    return builder.zext(bits, ir.IntType(64))


def _total(builder: Any, vector: Any) -> Any:
    return _pairwise(builder, [builder.extract_element(vector, INT(lane)) for lane in range(vector.type.count)])


def _power_of_two(builder: Any, whole: Any) -> Any:
    integers = ir.VectorType(INT, whole.type.count)
    exponent = builder.add(builder.fptosi(whole, integers), ir.Constant(integers, 127))
    return builder.bitcast(builder.shl(exponent, ir.Constant(integers, 23)), whole.type)


_operator(operator.add, _binary(lambda builder, a, b: builder.fadd(a, b, flags=FUSED)))
_operator(operator.sub, _binary(lambda builder, a, b: builder.fsub(a, b, flags=FUSED)))
_operator(operator.mul, _binary(lambda builder, a, b: builder.fmul(a, b, flags=FUSED)))
_operator(operator.truediv, _binary(lambda builder, a, b: builder.fdiv(a, b)))
_operator(operator.ge, _binary(_at_least, types.int64))
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
sqrt = _unary(lambda builder, a: _llvm(builder, "sqrt", a))
nearest_whole = _unary(lambda builder, a: _llvm(builder, "rint", a))
power_of_two = _unary(_power_of_two)
largest = _unary(lambda builder, a: _llvm(builder, "vector.reduce.fmax", a, FLOAT), types.float32)
total = _unary(_total, types.float32)
# The total, in every lane.
broadcast_sum = _unary(lambda builder, a: _repeat(builder, _total(builder, a), a.type.count))


@kernel
def exp(power: Lanes) -> Lanes:
    """Return the exponential to single precision, for powers within ±40, as a power of two times a series."""
    power = minimum(maximum(power, -40.0), 40.0)
    doublings = nearest_whole(power * (1 / LN2))
    x = power - doublings * LN2
    x2 = x * x
    series = (1.0 + x) + x2 * (1 / 2 + x * (1 / 6)) + (x2 * x2) * (1 / 24 + x * (1 / 120) + x2 * (1 / 720))
    return series * power_of_two(doublings)


@kernel
def tanh(x: Lanes) -> Lanes:
    """Return tanh to single precision, as a ratio of polynomials fitted for the least greatest error up to ±8.4."""
    x = minimum(maximum(x, -8.4), 8.4)
    x2 = x * x
    x4 = x2 * x2
    above = (x + (x * 0.13418831) * x2) + (x * x4) * (0.00354073107 + x2 * 2.13653792e-05 + x4 * 1.44382548e-08)
    below = (1.0 + 0.467521557 * x2) + x4 * (0.0260480581 + x2 * 0.000335998565 + x4 * 8.2118694e-07)
    return above / below


def aligned_zeros(shape: int | tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Return an array of zeros that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape if isinstance(shape, tuple) else (shape,)) * dtype.itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)

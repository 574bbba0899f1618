"""Explicit SIMD vectors for numba: loads, stores, + - * /, fused multiply-add, and sums in a fixed order.

LLVM splits a wide vector into whatever registers the CPU has, and every operation here is rounded as
IEEE 754 prescribes, so results do not depend on the CPU. Loads and stores are not bounds-checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic as typed_intrinsic
from numba.extending import models, overload, register_model

from tundish.kernels.jit import CPU_FEATURES

intrinsic: Any = typed_intrinsic  # its annotations count the typing context as one of the caller's arguments

LANES = 16  # partial sums are kept this many side by side; changing it changes the rounding
TILE = 5 * LANES  # rows handled at once: enough independent chains to hide the latency of a multiply-add
REGISTER_BITS = 512 if "+avx512f" in CPU_FEATURES else 256  # or a pair of ARM's, of which there are more
REGISTER = REGISTER_BITS // 64  # float64 lanes


class Vector(types.Type):
    """Pieces of `width` lanes each, which lie `stride` apart in memory."""

    def __init__(self, dtype: types.Float, width: int, pieces: int, stride: int) -> None:
        self.dtype, self.width, self.pieces, self.stride = dtype, width, pieces, stride
        super().__init__(f"Vector({dtype}, {width}, {pieces}, {stride})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        piece = ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.width)
        super().__init__(manager, vector, ir.ArrayType(piece, vector.pieces))


def _picked(builder: Any, first: Any, second: Any, positions: Any) -> Any:
    positions = list(positions)
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(positions))(positions))


def _pieces(context: Any, builder: Any, value: Any, kind: types.Type, vector: Vector) -> list[Any]:
    if isinstance(kind, Vector):
        return cgutils.unpack_tuple(builder, value)
    blank = context.get_value_type(vector).element(ir.Undefined)
    one = builder.insert_element(blank, context.cast(builder, value, kind, vector.dtype), ir.IntType(32)(0))
    return [_picked(builder, one, blank, [0] * vector.width)] * vector.pieces


def _pointers(context: Any, builder: Any, kinds: Any, values: Any, vector: Vector) -> list[Any]:
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if isinstance(kinds[1], types.BaseTuple) else [values[1]]
    piece = context.get_value_type(vector).element.as_pointer()
    first = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    offsets = (ir.IntType(32)(k * vector.stride) for k in range(vector.pieces))
    return [builder.bitcast(builder.gep(first, [offset]), piece) for offset in offsets]


def _llvm(operation: str, builder: Any, *values: Any) -> Any:
    kind = values[0].type
    name = f"llvm.{operation}.v{kind.count}{kind.element.intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


_fused = partial(_llvm, "fma")


def _lanewise(emit: Callable[..., Any], *kinds: types.Type) -> Any:
    """The signature and code of an operation lane by lane. Scalars are spread over all lanes."""
    vector = next(kind for kind in kinds if isinstance(kind, Vector))

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        operands = [_pieces(context, builder, value, kind, vector) for value, kind in pairs]
        return cgutils.pack_array(builder, [emit(builder, *pieces) for pieces in zip(*operands, strict=True)])

    return vector(*kinds), code


def _load(vector: Vector, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointers = _pointers(context, builder, signature.args, values, vector)
    return cgutils.pack_array(builder, [builder.load(pointer, align=1) for pointer in pointers])


def _loader(width: int | None, pieces: int = 1, stride: int = LANES) -> Any:
    """With no `width`, a piece fills one register."""

    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        vector = Vector(array.dtype, width or REGISTER_BITS // array.dtype.bitwidth, pieces, stride)
        return vector(array, index), partial(_load, vector)

    return load


@intrinsic
def load_like(_: Any, array: Any, index: Any, like: Any) -> Any:
    """A vector of the same shape as `like`, whose values do not matter."""
    return like(array, index, like), partial(_load, like)


load_four, load_eight, load_lanes, load_register = map(_loader, (4, 8, LANES, None))
load_narrow, load_wide = (_loader(REGISTER, pieces, REGISTER) for pieces in (2, 3))
# A strip is the rows of a tile that are summed in the same few lanes. It takes five registers on every CPU,
# and however many strips a tile makes, each lane adds the same rows in the same order.
load_strip = _loader(None, TILE // LANES)


@intrinsic
def register_lanes(_: Any, array: Any) -> Any:
    """The step from one strip of a tile to the next."""
    lanes = REGISTER_BITS // array.dtype.bitwidth
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, lanes)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for k, pointer in enumerate(_pointers(context, builder, signature.args, values, vector)):
            builder.store(builder.extract_value(values[2], k), pointer, align=1)

    return types.none(array, index, vector), code


@intrinsic
def filled_like(_: Any, vector: Any, value: Any) -> Any:
    return _lanewise(lambda builder, _vector, spread: spread, vector, value)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once. Also for three scalars of one type."""
    if isinstance(a, types.Float) and a == b == c:
        return a(a, b, c), lambda _context, builder, _signature, values: builder.fma(*values)
    return _lanewise(_fused, a, b, c)


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    return _lanewise(partial(_llvm, "sqrt"), vector)


@intrinsic
def low_bits_as_exponent(_: Any, vector: Any) -> Any:
    """Each float64's lowest twelve bits, moved into the place of its sign and exponent."""

    def emit(builder: Any, value: Any) -> Any:
        whole = ir.VectorType(ir.IntType(64), value.type.count)
        moved = builder.shl(builder.bitcast(value, whole), whole([52] * whole.count))
        return builder.bitcast(moved, value.type)

    return _lanewise(emit, vector)


@intrinsic
def clip(_: Any, vector: Any, low: Any, high: Any) -> Any:
    """Each lane held within low..high. NaN stays NaN."""

    def emit(builder: Any, value: Any, low: Any, high: Any) -> Any:
        value = builder.select(builder.fcmp_ordered(">", low, value), low, value)
        return builder.select(builder.fcmp_ordered("<", high, value), high, value)

    return _lanewise(emit, vector, low, high)


@intrinsic
def add_products(_: Any, a: Any, b: Any, sums: Any) -> Any:
    """`sums` plus the products of two strips, folded onto the lanes of `sums`."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second, (running,) = (cgutils.unpack_tuple(builder, value) for value in values)
        for pieces in zip(first, second, strict=True):
            running = _fused(builder, *pieces, running)
        return cgutils.pack_array(builder, [running])

    return sums(a, b, sums), code


def _folder(span: int) -> Any:
    """Adds the lanes that lie `span` apart: a's sums go to the lower of each two, and b's to the upper."""

    @intrinsic
    def fold(_: Any, a: Any, b: Any) -> Any:
        lower = [k + LANES - span if k & span else k for k in range(LANES)]

        def emit(builder: Any, a: Any, b: Any) -> Any:
            return builder.fadd(*(_picked(builder, a, b, [k + s for k in lower]) for s in (0, span)))

        return _lanewise(emit, a, b)

    return fold


fold_1, fold_2, fold_4, fold_8 = map(_folder, (1, 2, 4, 8))


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of all lanes, by repeated halving."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = cgutils.unpack_tuple(builder, values[0])
        while (half := value.type.count // 2) > 0:
            value = builder.fadd(*(_picked(builder, value, value, range(s, s + half)) for s in (0, half)))
        return builder.extract_element(value, ir.IntType(32)(0))

    return vector.dtype(vector), code


def _define_operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _lanewise(lambda builder, *values: getattr(builder, instruction)(*values), a, b)

    @overload(symbol, strict=False)
    def on_vectors(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if isinstance(a, Vector) or isinstance(b, Vector) else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

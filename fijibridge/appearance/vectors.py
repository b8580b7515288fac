"""SIMD vectors for Numba kernels.

The shuffle distance's innermost loop runs over offsets, which no auto-vectoriser can turn inside out. These few
operations emit LLVM's portable vector instructions, which it lowers to whatever the processor has.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from fijibridge.core.kernels import intrinsic

VECTOR_BYTES = 64


_WIDER: dict[Any, Any] = {types.uint8: types.uint16, types.uint16: types.uint32, types.float32: types.float64}


class Vector(types.Type):
    """`lanes` numbers of one type, held in registers."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes))


def _vector_of(array: Any) -> Vector:
    return Vector(array.dtype, VECTOR_BYTES * 8 // array.dtype.bitwidth)


def _address(context: Any, builder: Any, array_type: Any, arguments: Any, vector: Vector) -> Any:
    array, index = arguments
    element = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(element, context.get_value_type(vector).as_pointer())


def _least_and_most(builder: Any, dtype: Any, a: Any, b: Any) -> tuple[Any, Any]:
    less = (builder.fcmp_ordered if isinstance(dtype, types.Float) else builder.icmp_unsigned)("<", a, b)
    return builder.select(less, a, b), builder.select(less, b, a)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at a flat `index` of a contiguous array. Bounds are not checked."""
    vector = _vector_of(array)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments, vector), align=1)

    return vector(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments[:2], vector), align=1)

    return types.void(array, types.intp, vector), emit


@intrinsic
def gap(_: Any, a: Any, b: Any) -> Any:
    """``abs(a - b)``, which does not wrap round for unsigned lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(a.dtype, types.Integer):
            least, most = _least_and_most(builder, a.dtype, *arguments)
            return builder.sub(most, least)
        lanes = arguments[0].type
        name = f"llvm.fabs.v{a.lanes}f{a.dtype.bitwidth}"
        absolute = cgutils.get_or_insert_function(builder.module, ir.FunctionType(lanes, [lanes]), name)
        return builder.call(absolute, [builder.fsub(*arguments)])

    return a(a, b), emit


@intrinsic
def least(_: Any, a: Any, b: Any) -> Any:
    """The smaller of each pair of lanes."""
    return a(a, b), lambda context, builder, signature, arguments: _least_and_most(builder, a.dtype, *arguments)[0]


@intrinsic
def no_sums(_: Any, array: Any) -> Any:
    """Zeros to add an array's vectors to. Their lanes are wider: 257 integer vectors fit without overflow."""
    sums = Vector(_WIDER.get(array.dtype, array.dtype), _vector_of(array).lanes)
    return sums(array), lambda context, builder, signature, arguments: ir.Constant(context.get_value_type(sums), None)


@intrinsic
def add_where(_: Any, sums: Any, vector: Any, flags: Any, index: Any) -> Any:
    """`sums` plus those lanes of `vector` whose boolean in `flags`, from `index` on, is set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        before, values = arguments[:2]
        address = _address(context, builder, flags, arguments[2:], Vector(types.uint8, vector.lanes))
        wanted = builder.load(address, align=1)
        wanted = builder.icmp_unsigned("!=", wanted, ir.Constant(wanted.type, None))
        values = builder.select(wanted, values, ir.Constant(values.type, None))
        if isinstance(vector.dtype, types.Integer):
            return builder.add(before, builder.zext(values, before.type))
        return builder.fadd(before, builder.fpext(values, before.type))

    return sums(sums, vector, flags, types.intp), emit


@intrinsic
def total(_: Any, sums: Any) -> Any:
    """The sum of all lanes, as a float64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_float = isinstance(sums.dtype, types.Float)
        add = builder.fadd if is_float else builder.add
        values = arguments[0]
        if not is_float:
            values = builder.zext(values, ir.VectorType(ir.IntType(2 * sums.dtype.bitwidth), sums.lanes))
        while (half := values.type.count // 2) > 0:
            picks = [ir.Constant(ir.VectorType(ir.IntType(32), half), list(range(at, at + half))) for at in (0, half)]
            values = add(*(builder.shuffle_vector(values, values, pick) for pick in picks))
        value = builder.extract_element(values, ir.IntType(32)(0))
        return value if is_float else builder.uitofp(value, ir.DoubleType())

    return types.float64(sums), emit

"""What kernels are written with.

`@kernel` functions are ordinary Numba and hold the control flow. `@traced` functions hold the
vector arithmetic: they run as plain Python while compiling, on `Bits` and `Pointer` objects that
emit LLVM instructions, so their loops unroll and they can read the constant.

Kernels take pointers, never allocate or raise, and return an integer. An entry point's first
parameter is its constant, which exists only as a type: it is handed down to the traced functions.
In Numba, `uint64` plus a plain integer is an `int64`, so scalar code keeps to `int64`.
"""

import os
from collections.abc import Callable, Hashable
from typing import Annotated, Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from .vectors import INT64, Bits, Pointer

Function = TypeVar("Function", bound=Callable[..., Any])

# Parameters that point at NumPy arrays. With bounds checks on, they are the flat arrays themselves.
Uint8s = Annotated[Any, types.uint8]
Uint16s = Annotated[Any, types.uint16]
Uint32s = Annotated[Any, types.uint32]
Uint64s = Annotated[Any, types.uint64]
Int32s = Annotated[Any, types.int32]
Int64s = Annotated[Any, types.int64]

_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK") == "1"
_CONSTANTS: dict[Hashable, int] = {}  # numbered, since compiled functions are named after types


def kernel(function: Function, *, always_inline: bool = False) -> Function:
    compiled: Any = numba.njit(
        function,
        error_model="numpy",
        nogil=True,
        forceinline=always_inline,
        no_cpython_wrapper=not _CHECKED,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    # Numba would compile it anew for each literal that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(
        tuple(map(types.unliteral, kinds)), named
    )
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A kernel that always dissolves into its callers."""
    return kernel(function, always_inline=True)


def _keep_apart(typing_context: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return types.none(), emit


# A kernel that calls `keep_apart()` is never copied into its callers, which shortens the compile.
keep_apart: Callable[[], None] = intrinsic(_keep_apart)


class ConstantType(types.Dummy):  # type: ignore[misc]
    def __init__(self, constant: Hashable) -> None:
        self.constant = constant
        number = _CONSTANTS.setdefault(self.key, len(_CONSTANTS))
        super().__init__(f"Constant{number}")

    @property
    def key(self) -> Hashable:
        return type(self.constant), self.constant


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int, width: int) -> None:
        super().__init__(f"Vector{lanes}x{width}")
        self.llvm = ir.VectorType(ir.IntType(width), lanes)


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, vector.llvm)


register_model(ConstantType)(models.OpaqueModel)
register_model(VectorType)(_VectorModel)


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function of `Bits`, `Pointer`s, tuples of them and the constant callable by kernels.

    Integers arrive as 64-bit scalar `Bits`. It returns `Bits`, a tuple of them, or None.
    """
    result_types: dict[tuple[Any, ...], Any] = {}

    def result_type(kinds: tuple[Any, ...]) -> Any:
        if kinds not in result_types:  # a rehearsal into a scratch function shows it
            scratch = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "scratch")
            builder = ir.IRBuilder(scratch.append_basic_block())
            result_types[kinds] = _type_of(function(*(_stand_in(builder, k) for k in kinds)))
        return result_types[kinds]

    def declare(typing_context: Any, *arguments: Any) -> Any:
        kinds = tuple(map(types.unliteral, arguments))

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            wrapped = _wrap(context, builder, signature.args[0], values[0])
            return _unwrap(context, builder, function(*wrapped))

        return result_type(kinds)(types.StarArgTuple.from_types(kinds)), emit

    declare.__name__ = function.__name__
    call: Callable[..., Any] = intrinsic(declare)
    return call


def _stand_in(builder: Any, kind: Any) -> Any:
    if isinstance(kind, ConstantType):
        return kind.constant
    if isinstance(kind, types.BaseTuple):
        return tuple(_stand_in(builder, part) for part in kind)
    if isinstance(kind, types.CPointer | types.Array):
        element = ir.IntType(kind.dtype.bitwidth)
        return Pointer(builder, ir.Constant(element.as_pointer(), None), element)
    return Bits(builder, ir.Constant(kind.llvm if isinstance(kind, VectorType) else INT64, None))


def _wrap(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, ConstantType):
        return kind.constant
    if isinstance(kind, types.BaseTuple):
        parts = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        return tuple(_wrap(context, builder, *part) for part in parts)
    if isinstance(kind, types.CPointer):
        return Pointer(builder, value, ir.IntType(kind.dtype.bitwidth))
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)

        def check(index: Any) -> None:
            cgutils.do_boundscheck(context, builder, index, array.nitems)

        return Pointer(builder, array.data, ir.IntType(kind.dtype.bitwidth), check)
    if isinstance(kind, VectorType):
        return Bits(builder, value)
    return Bits(builder, context.cast(builder, value, kind, types.int64))


def _type_of(result: Any) -> Any:
    if result is None:
        return types.none
    if isinstance(result, Bits):
        return VectorType(result.lanes, result.width) if result.is_vector else types.int64
    return types.Tuple([_type_of(part) for part in result])


def _unwrap(context: Any, builder: Any, result: Any) -> Any:
    if result is None:
        return context.get_dummy_value()
    if isinstance(result, Bits):
        return result.value if result.is_vector else result.resize(64).value
    parts = [_unwrap(context, builder, part) for part in result]
    return context.make_tuple(builder, _type_of(result), parts)

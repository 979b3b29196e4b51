"""How data is declared for kernels, and how the host sees it. `pointers` is the kernel's side.

A parameter or a field is an integer, an `Array`, an `Atomic` or a `Record`. One of any other type
takes no memory: it is the constant that the kernel is compiled for.
"""

import ctypes
import inspect
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    NamedTuple,
    Self,
    TypeVar,
    get_args,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from .buffers import aligned_zeros

if TYPE_CHECKING:
    from .bits import Bits

Item = TypeVar("Item")

# In memory. Once loaded, each is an `int` like any other.
U8 = Annotated[int, np.uint8]
U16 = Annotated[int, np.uint16]
U32 = Annotated[int, np.uint32]
U64 = Annotated[int, np.uint64]
I8 = Annotated[int, np.int8]
I16 = Annotated[int, np.int16]
I32 = Annotated[int, np.int32]


class Array(Generic[Item]):
    """A pointer to items. The host passes a contiguous NumPy array.

    A field `Annotated[Array[U32], 4]` holds its items itself; the length may be a function of the
    constant. Two arrays whose items differ in size are taken not to overlap; see `view_as`.
    """

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> Item: ...
        @overload
        def __getitem__(self, index: slice) -> Self: ...
        def __getitem__(self, index: int | slice) -> Item | Self: ...
        def __setitem__(self, index: int, item: Item) -> None: ...
        def __get__(self, record: object, kind: object = None) -> Self: ...
        def __set__(self, record: object, items: NDArray[Any]) -> None: ...
        def load(self, index: int, lanes: int) -> Bits: ...
        def load_constant(self, index: int, lanes: int) -> Bits: ...
        def constant(self, index: int) -> int: ...
        def store(self, index: int, bits: Bits) -> None: ...
        def store_first(self, index: int, bits: Bits, count: int) -> None: ...
        def prefetch(self, index: int) -> None: ...
        def atomic(self, index: int) -> "Atomic[Item]": ...


class Atomic(Generic[Item]):
    """An integer that threads share. Whoever reads a value also sees what was written before it.

    The host may use it only while no kernel runs.
    """

    def __init__(self, memory: NDArray[Any]) -> None:
        self._memory = memory

    def get(self) -> int:
        return int(self._memory)

    def set(self, number: int) -> None:
        self._memory[...] = number

    def add(self, amount: int) -> int:
        """Gives the value before."""
        self.set(self.get() + amount)
        return self.get() - amount

    def exchange_if(self, expected: int, new: int) -> bool:
        """Store `new` if the value is as expected, and say whether it was."""
        was = self.get() == expected
        self.set(new if was else self.get())
        return was


class Record:
    """Named fields, laid out as in C. `class Band(Record, align=64)` fills whole cache lines.

    A kernel gets a pointer to it. On the host, `State(count=3, tiles=array)` makes one whose other
    fields are zero, and which keeps its arrays alive. Methods and properties serve both sides.
    """

    _alignment = 1
    _fields: "dict[str, RecordField]"
    _held: dict[str, Any]
    memory: NDArray[np.void]

    def __init_subclass__(cls, align: int = 1) -> None:
        cls._alignment = align

    def __init__(self, **values: Any) -> None:
        record: Any = type(self)
        kinds = kinds_of(record)
        constant = next((values[name] for name in values if role(kinds[name]) == "constant"), None)
        self._bind(record, aligned_zeros(1, dtype_of(record, constant)).reshape(()), constant)
        for name, value in values.items():
            setattr(self, name, value)

    def _bind(self, record: Any, memory: NDArray[np.void], constant: Any) -> Self:
        fields = fields_of(record, constant)
        self.__dict__.update(memory=memory, _fields=fields, _held={}, _constant=constant)
        return self

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if (field := self.__dict__.get("_fields", {}).get(name)) is None:
                raise AttributeError(name)
            if field.role == "integer":
                return self.memory[name].item()
            if field.role in ("pointer", "constant"):
                return self._held[name]
            self.__dict__[name] = view = self._view(field.kind, self.memory[name])
            return view

        def _view(self, kind, memory):
            if role(kind) == "record":
                return object.__new__(kind)._bind(kind, memory, self._constant)
            if role(kind) == "items" and role(item_of(kind)) == "record":
                return [self._view(item_of(kind), memory[n, ...]) for n in range(len(memory))]
            return Atomic(memory) if role(kind) == "atomic" else memory

        def __setattr__(self, name, value):
            found = self._fields[name].role
            if found in ("pointer", "constant"):
                self._held[name] = value
            if found != "constant":
                self.memory[name] = words_of(value) if found == "pointer" else value


class RecordField(NamedTuple):
    kind: Any
    role: str
    offset: int
    dtype: np.dtype[Any]


def on_host(items: Array[Any]) -> NDArray[Any]:
    """An array of a record as what it is outside a kernel."""
    return np.asarray(items)


def words_of(argument: Any) -> tuple[int, int]:
    """The two words that the host passes: an integer and 0, or an address and a size in bytes."""
    if isinstance(argument, Record):
        argument = argument.memory
    elif not isinstance(argument, np.ndarray):
        return argument, 0
    try:  # four times as fast as asking NumPy
        return ctypes.addressof(ctypes.c_char.from_buffer(argument)), argument.nbytes
    except (TypeError, ValueError):  # it is read-only, empty or not contiguous
        if not argument.flags.c_contiguous:
            raise
        return argument.ctypes.data, argument.nbytes


def role(kind: Any) -> str:
    """What an annotation declares."""
    if get_origin(kind) is Annotated:
        return "integer" if get_args(kind)[0] is int else "items"
    if isinstance(kind, type) and issubclass(kind, int | Record):
        return "record" if issubclass(kind, Record) else "integer"
    return {Array: "pointer", Atomic: "atomic"}.get(get_origin(kind), "constant")


def item_of(kind: Any) -> Any:
    """What an array or an atomic holds."""
    return item_of(get_args(kind)[0]) if role(kind) == "items" else get_args(kind)[0]


@cache
def kinds_of(record: Any) -> dict[str, Any]:
    return inspect.get_annotations(record, eval_str=True)


@cache
def fields_of(record: Any, constant: Any) -> dict[str, RecordField]:
    fields, end = {}, 0
    for name, kind in kinds_of(record).items():
        offset, dtype = _rounded_up(end, _alignment(kind, constant)), dtype_of(kind, constant)
        fields[name] = RecordField(kind, role(kind), offset, dtype)
        end = offset + dtype.itemsize
    return fields


def dtype_of(kind: Any, constant: Any = None) -> np.dtype[Any]:
    """For the host's arrays: `aligned_zeros(count, dtype_of(Node))["children"]`."""
    return _dtype_of(kind, constant)


@cache
def _dtype_of(kind: Any, constant: Any) -> np.dtype[Any]:
    match role(kind):
        case "integer":
            return np.dtype(get_args(kind)[1] if get_args(kind) else np.int64)
        case "atomic":
            return dtype_of(item_of(kind))
        case "pointer":
            return np.dtype((np.int64, 2))
        case "items":
            length = get_args(kind)[1]
            length = length(constant) if callable(length) else length
            return np.dtype((dtype_of(item_of(kind), constant), (length,)))
        case "constant":
            return np.dtype((np.uint8, (0,)))
    fields = fields_of(kind, constant)
    end = max(field.offset + field.dtype.itemsize for field in fields.values())
    layout = {
        "names": list(fields),
        "formats": [field.dtype for field in fields.values()],
        "offsets": [field.offset for field in fields.values()],
        "itemsize": _rounded_up(end, _alignment(kind, constant)),
    }
    return np.dtype(layout)  # type: ignore[call-overload, no-any-return]


def _alignment(kind: Any, constant: Any) -> int:
    if role(kind) == "record":
        return max(kind._alignment, *(_alignment(k, constant) for k in kinds_of(kind).values()))  # type: ignore[no-any-return]
    if role(kind) == "items":
        return _alignment(item_of(kind), constant)
    return dtype_of(kind, constant).alignment


def _rounded_up(size: int, unit: int) -> int:
    return size + -size % unit

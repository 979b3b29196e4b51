"""How data is declared for kernels, and how the host sees it. `pointers` is the kernel's side.

A parameter or a field is an integer, an `Array`, an `Atomic` or a `Record`. One of any other type
takes no memory: it is the constant that the kernel is compiled for.
"""

import ctypes
import inspect
import struct
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    NamedTuple,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._base.lazy import loading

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

LANES = 8  # 64-bit words in the widest vector
_CACHE_LINE = 64
_HUGE_PAGE = 2**21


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
    _bytes: memoryview
    _address: int

    def __init_subclass__(cls, align: int = 1) -> None:
        cls._alignment = align

    def __init__(self, **values: Any) -> None:
        record: Any = type(self)
        constant = values.get(_constant_field(record))
        size = dtype_of(record, constant).itemsize
        room = memoryview(bytearray(size + _CACHE_LINE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(room))
        start = -address % _CACHE_LINE
        self._bind(record, room[start : start + size], address + start, constant)
        for name, value in values.items():
            setattr(self, name, value)

    def _bind(self, record: Any, memory: memoryview, address: int, constant: Any) -> Self:
        fields = fields_of(record, constant)
        self.__dict__.update(_bytes=memory, _address=address, _fields=fields, _constant=constant)
        return self

    @property
    def memory(self) -> NDArray[np.void]:
        return np.ndarray((), dtype_of(type(self), self.__dict__["_constant"]), self._bytes)

    # Only integers are read from memory each time. The other fields are kept as attributes.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            field = self.__dict__.get("_fields", {}).get(name)
            if field is None or field.role in ("pointer", "constant"):
                raise AttributeError(name)
            if field.role == "integer":
                return struct.unpack_from(field.dtype.char, self._bytes, field.offset)[0]
            self.__dict__[name] = view = self._view(field.kind, field.offset, field.dtype)
            return view

        def _view(self, kind, offset, dtype):
            memory = self._bytes[offset : offset + dtype.itemsize]
            if role(kind) == "record":
                return object.__new__(kind)._bind(
                    kind, memory, self._address + offset, self._constant
                )
            if role(kind) == "items" and role(item := item_of(kind)) == "record":
                starts = range(offset, offset + dtype.itemsize, dtype.base.itemsize)
                return [self._view(item, start, dtype.base) for start in starts]
            items = np.ndarray(dtype.shape, dtype.base, memory)
            return Atomic(items) if role(kind) == "atomic" else items

        def __setattr__(self, name, value):
            field = self._fields[name]
            if field.role == "integer":
                struct.pack_into(field.dtype.char, self._bytes, field.offset, int(value))
            elif value is self.__dict__.get(name):
                return
            elif field.role == "pointer":
                struct.pack_into("qq", self._bytes, field.offset, *words_of(value))
                self.__dict__[name] = value
            elif field.role == "constant":
                self.__dict__[name] = value
            else:
                self.memory[name] = value


class Tickets(Record):
    """How threads share out rounds of work; see `language.next_ticket`. Each piece is a ticket."""

    taken: Atomic[int]
    finished: Atomic[int]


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
        return argument._address, len(argument._bytes)
    if not isinstance(argument, np.ndarray):
        return argument, 0
    try:  # four times as fast as asking NumPy
        return ctypes.addressof(ctypes.c_char.from_buffer(cast(Any, argument))), argument.nbytes
    except (TypeError, ValueError):  # it is read-only, empty or not contiguous
        if not argument.flags.c_contiguous:
            raise
        return argument.ctypes.data, argument.nbytes


@cache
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
def _constant_field(record: Any) -> str:
    with loading():
        return next((n for n, kind in kinds_of(record).items() if role(kind) == "constant"), "")


@cache
def fields_of(record: Any, constant: Any) -> dict[str, RecordField]:
    fields, end = {}, 0
    for name, kind in kinds_of(record).items():
        dtype, alignment = _layout(kind, constant)
        fields[name] = RecordField(kind, role(kind), offset := rounded_up(end, alignment), dtype)
        end = offset + dtype.itemsize
    return fields


def dtype_of(kind: Any, constant: Any = None) -> np.dtype[Any]:
    """For the host's arrays: `aligned_zeros(count, dtype_of(Node))["children"]`."""
    return _layout(kind, constant)[0]


@cache
def _layout(kind: Any, constant: Any) -> tuple[np.dtype[Any], int]:
    """The type, and what its address is a multiple of."""
    match role(kind):
        case "integer":
            integer = np.dtype(get_args(kind)[1] if get_args(kind) else np.int64)
            return integer, integer.itemsize
        case "atomic":
            return _layout(item_of(kind), constant)
        case "pointer":
            return np.dtype((np.int64, 2)), 8
        case "items":
            (item, alignment), length = _layout(item_of(kind), constant), get_args(kind)[1]
            return np.dtype((item, (length(constant) if callable(length) else length,))), alignment
        case "constant":
            return np.dtype((np.uint8, (0,))), 1
    with loading():
        fields = fields_of(kind, constant)
        alignment = max(kind._alignment, *(_layout(f.kind, constant)[1] for f in fields.values()))
        end = max(field.offset + field.dtype.itemsize for field in fields.values())
        layout: Any = {
            "names": list(fields),
            "formats": [field.dtype for field in fields.values()],
            "offsets": [field.offset for field in fields.values()],
            "itemsize": rounded_up(end, alignment),
        }
        return np.dtype(layout), alignment


def rounded_up(size: int, unit: int) -> int:
    return size + -size % unit


def aligned_zeros(count: int, dtype: DTypeLike, *, all_used: bool = False) -> NDArray[Any]:
    """Zeros that start on a cache line. Pages take no memory until they are written.

    A large array that will be `all_used` lies on whole huge pages, which NumPy asks Linux for.
    That spares a fault for each small page, and most misses in the address cache.
    """
    size = count * np.dtype(dtype).itemsize
    unit = _HUGE_PAGE if all_used and size >= _HUGE_PAGE // 2 else _CACHE_LINE
    raw = np.zeros(size + -size % unit + unit, np.uint8)
    start = -raw.ctypes.data % unit
    return raw[start : start + size].view(dtype)

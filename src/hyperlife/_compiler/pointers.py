"""Arrays and records as a kernel sees them. `records` says how they are declared."""

from collections.abc import Iterable
from typing import Any, TypeVar, cast

from .assembly import Value, body, call, emit, perform, typed
from .bits import Bits, narrowed, vector
from .integers import Int, as_int, condition_of, from_condition
from .records import Array, dtype_of, fields_of, item_of, role

Item = TypeVar("Item")


class Pointer(Value):
    """An `Array`. Indices count items, and need not be aligned to a vector."""

    def __init__(self, name: str, item: Any, length: Any, family: str | None = "") -> None:
        super().__init__("ptr", name)
        self.item, self._dtype = item, dtype_of(item, body().module.constant)
        self.length = length if body().module.checks_bounds else None
        # Items of different families never overlap. None may overlap anything.
        self.family = f"{self._dtype.itemsize} bytes" if family == "" else family
        self._width = 8 * self._dtype.itemsize

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            if index.stop is not None or index.step is not None:
                raise TypeError("an array can only be sliced from an index to its end")
            left = None if self.length is None else self.length - index.start
            return Pointer(self._at(index.start, 0), self.item, left, self.family)
        if role(self.item) == "record":
            return Reference(self._at(index), self.item)
        return self._widened(self._load(f"i{self._width}", index, 1))

    def __iter__(self) -> Any:
        raise TypeError("an array has no length to loop over")

    def __setitem__(self, index: Any, number: Any) -> None:
        self._store(narrowed(number, self._width), index, 1)

    def constant(self, index: Any) -> Any:
        """Read what nothing writes while the kernel runs, so that it may stay in a register."""
        return self._widened(self._load(f"i{self._width}", index, 1, ", !invariant.load !{}"))

    def load(self, index: Any, lanes: int, note: str = "") -> Bits:
        bits = Bits(lanes, self._width)
        return bits.renamed(self._load(bits.type, index, lanes, note))

    def load_constant(self, index: Any, lanes: int) -> Bits:
        return self.load(index, lanes, ", !invariant.load !{}")

    def store(self, index: Any, bits: Bits) -> None:
        self._store(bits, index, bits.lanes * bits.width // self._width)

    def store_first(self, index: Any, bits: Bits, count: Any) -> None:
        """Store only the first `count` lanes, so that the memory after them is not touched."""
        wanted = vector(range(bits.lanes), bits.width).compare("<", count)
        operands = bits, Value("ptr", self._at(index, count)), Value("i32", "1"), wanted
        call(f"llvm.masked.store.v{bits.lanes}i{bits.width}.p0", "void", *operands)

    def prefetch(self, index: Any) -> None:
        """Start fetching an item's cache line. The index may be out of bounds."""
        flags = (Value("i32", flag) for flag in "031")
        call("llvm.prefetch.p0", "void", Value("ptr", self._moved(index)), *flags)

    def atomic(self, index: Any) -> "_AtomicPointer":
        return _AtomicPointer(Pointer(self._at(index), self.item, 1))

    def _load(self, kind: str, index: Any, count: int, note: str = "") -> str:
        return emit(f"load {kind}, ptr {self._at(index, count)}{self._notes()}{note}")

    def _store(self, value: Value, index: Any, count: int) -> None:
        perform(f"store {typed(value)}, ptr {self._at(index, count)}{self._notes()}")

    def _notes(self) -> str:
        if self.family is None:
            return ", align 1"
        module = body().module
        family = module.define("!", f'!{{!"{self.family}", !{{!"memory"}}, i64 0}}')
        tag = module.define("!", f"!{{{family}, {family}, i64 0}}")
        return f", align {self._dtype.itemsize}, !tbaa {tag}"

    def _widened(self, name: str) -> Int:
        extend = "sext" if self._dtype.kind == "i" else "zext"
        return Int(name if self._width == 64 else emit(f"{extend} i{self._width} {name} to i64"))

    def _at(self, index: Any, count: Any = 1) -> str:
        if self.length is not None:
            is_inside = (index >= 0) & (index + count <= self.length)
            if is_inside is not True:
                body().require(condition_of(as_int(is_inside)), "an index is out of bounds")
        return self._moved(index)

    def _moved(self, index: Any) -> str:
        if isinstance(index, int) and not index:
            return self.name
        step = f"[{self._dtype.itemsize} x i8]"
        return emit(f"getelementptr {step}, ptr {self.name}, {typed(as_int(index))}")


class _AtomicPointer:
    def __init__(self, item: Pointer) -> None:
        self._item, self._width = item, item._width

    def get(self) -> Int:
        order = f"acquire, align {self._width // 8}"
        return self._item._widened(emit(f"load atomic i{self._width}, {typed(self._item)} {order}"))

    def set(self, number: Any) -> None:
        order = f"release, align {self._width // 8}"
        perform(f"store atomic {self._operand(number)}, {typed(self._item)} {order}")

    def add(self, amount: Any) -> Int:
        operands = f"{typed(self._item)}, {self._operand(amount)}"
        return self._item._widened(emit(f"atomicrmw add {operands} acq_rel"))

    def exchange_if(self, expected: Any, new: Any) -> Any:
        operands = f"{typed(self._item)}, {self._operand(expected)}, {self._operand(new)}"
        outcome = emit(f"cmpxchg {operands} acq_rel acquire")
        return from_condition(emit(f"extractvalue {{i{self._width}, i1}} {outcome}, 1"))

    def _operand(self, number: Any) -> str:
        return typed(narrowed(number, self._width))


class Reference:
    """A `Record`. All its own attributes are private, so that fields may have any other name."""

    _address: Value
    _record: Any

    def __init__(self, name: str, record: Any) -> None:
        self.__dict__.update(_address=Value("ptr", name), _record=record)

    def __getattr__(self, name: str) -> Any:
        constant = body().module.constant
        if (field := fields_of(self._record, constant).get(name)) is None:
            member = getattr(self._record, name)
            return member.__get__(self) if hasattr(member, "__get__") else member
        if field.role == "constant":
            return constant
        at = emit(f"getelementptr inbounds i8, {typed(self._address)}, i64 {field.offset}")
        if field.role == "integer":
            return Pointer(at, field.kind, 1, f"{self._record.__name__}.{name}")[0]
        if field.role == "atomic":
            return _AtomicPointer(Pointer(at, item_of(field.kind), 1))
        if field.role == "items":
            return Pointer(at, item_of(field.kind), field.dtype.shape[0])
        return Reference(at, field.kind) if field.role == "record" else received(at, field.kind)

    def __setattr__(self, name: str, number: Any) -> None:
        field = fields_of(self._record, body().module.constant).get(name)
        if field is None or field.role != "integer":
            raise TypeError(f"{self._record.__name__} has no integer field {name!r} to set")
        at = emit(f"getelementptr inbounds i8, {typed(self._address)}, i64 {field.offset}")
        Pointer(at, field.kind, 1, f"{self._record.__name__}.{name}")[0] = number


def received(address: str, kind: Any) -> Any:
    """What the host passed in two words at an address."""
    words = Pointer(address, int, 2)
    if role(kind) == "integer":
        return words.constant(0)
    name = emit(f"load ptr, ptr {address}, !invariant.load !{{}}")
    if role(kind) == "record":
        return Reference(name, kind)
    size = dtype_of(item_of(kind), body().module.constant).itemsize
    length = words.constant(1) // size if body().module.checks_bounds else None
    return Pointer(name, item_of(kind), length)


def view_as(item: type[Item], memory: object) -> Array[Item]:
    """An array's or a record's memory as other items, which may overlap anything."""
    constant = body().module.constant
    size = dtype_of(item, constant).itemsize
    if isinstance(memory, Reference):
        address, length = memory._address, dtype_of(memory._record, constant).itemsize // size
        return cast(Array[Item], Pointer(address.name, item, length, None))
    assert isinstance(memory, Pointer)
    own_size = dtype_of(memory.item, constant).itemsize
    count = None if memory.length is None else memory.length * own_size // size
    return cast(Array[Item], Pointer(memory.name, item, count, None))


def on_stack(item: type[Item], length: int) -> Array[Item]:
    """Room for items until the function returns. They start with no particular value."""
    name, size = body().new_name(), length * dtype_of(item, body().module.constant).itemsize
    body().stack.append(f"{name} = alloca [{size} x i8], align {64 if size >= 256 else 16}")
    return cast(Array[Item], Pointer(name, item, length))


def table(item: type[Item], numbers: Iterable[int]) -> Array[Item]:
    """Known integers as an array, so that a run-time index can pick one."""
    items = [typed(narrowed(number, 8 * dtype_of(item).itemsize)) for number in numbers]
    kind = f"[{len(items)} x {items[0].split()[0]}]"
    name = body().module.define("@table", f"private constant {kind} [{', '.join(items)}], align 64")
    return cast(Array[Item], Pointer(name, item, len(items)))

"""Integers and vectors of them whose operators emit LLVM instructions.

Vectors may be wider than the processor's: LLVM splits them, so the same code runs everywhere.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils

from .gates import plain_gate

INT32 = ir.IntType(32)
INT64 = ir.IntType(64)


def target_features() -> str:
    chosen = config.CPU_FEATURES
    features = str(binding.get_host_cpu_features().flatten() if chosen is None else chosen)
    if "+avx" in features and not config.ENABLE_AVX:
        # Last, since features such as FMA turn AVX on again.
        return features.replace("+avx", "-avx") + ",-avx"
    return features


@cache
def has_feature(name: str) -> bool:
    """Whether the target has one of LLVM's features, such as `avx2`."""
    return f"+{name}" in target_features().split(",")


def register_bits() -> int:
    """The vector width to plan for where a loop should keep its state in registers."""
    return 512 if has_feature("avx512vl") else 256 if has_feature("avx2") else 128


class Bits:
    """One unsigned integer, or a vector of `lanes` of them, each `width` bits wide.

    A Python integer or a scalar beside a vector stands for that value in every lane.
    """

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value
        self.is_vector = isinstance(value.type, ir.VectorType)
        self.lanes: int = value.type.count if self.is_vector else 1
        self.width: int = (value.type.element if self.is_vector else value.type).width

    def __and__(self, other: "Bits | int") -> "Bits":
        return self._binary("and_", other)

    def __or__(self, other: "Bits | int") -> "Bits":
        return self._binary("or_", other)

    def __xor__(self, other: "Bits | int") -> "Bits":
        return self._binary("xor", other)

    def __add__(self, other: "Bits | int") -> "Bits":
        return self._binary("add", other)

    def __sub__(self, other: "Bits | int") -> "Bits":
        return self._binary("sub", other)

    def __mul__(self, other: "Bits | int") -> "Bits":
        return self._binary("mul", other)

    def __lshift__(self, other: "Bits | int") -> "Bits":
        return self._binary("shl", other)

    def __rshift__(self, other: "Bits | int") -> "Bits":
        return self._binary("lshr", other)

    def __invert__(self) -> "Bits":
        return self ^ -1

    def like(self, other: "Bits | int | Sequence[int]") -> "Bits":
        """`other` in this one's shape: a scalar fills every lane, a sequence gives each its own."""
        if isinstance(other, Bits):
            if other.is_vector or not self.is_vector:
                return other.resize(self.width)
            first = self.builder.insert_element(
                self.like(0).value, other.resize(self.width).value, INT32(0)
            )
            return self._new(first).shuffle([0] * self.lanes)
        if self.is_vector:
            other = [other] * self.lanes if isinstance(other, int) else list(other)
        return self._new(ir.Constant(self.value.type, other))

    def spread(self, lanes: int, width: int = 64) -> "Bits":
        """A vector with this scalar in every lane."""
        return self._new(ir.Constant(ir.VectorType(ir.IntType(width), lanes), None)).like(self)

    def resize(self, width: int) -> "Bits":
        """Each lane cut or zero-extended to another width."""
        if width == self.width:
            return self
        convert = self.builder.zext if width > self.width else self.builder.trunc
        return self._new(convert(self.value, self._type(width)))

    def view(self, width: int) -> "Bits":
        """The same bits, cut into lanes of another width."""
        lanes = self.lanes * self.width // width
        kind = ir.VectorType(ir.IntType(width), lanes) if lanes > 1 else ir.IntType(width)
        return self._new(self.builder.bitcast(self.value, kind))

    def shuffle(self, lanes: Iterable[int], other: "Bits | int" = 0) -> "Bits":
        """The chosen lanes of this vector followed by `other`."""
        picks = list(lanes)
        mask = ir.Constant(ir.VectorType(INT32, len(picks)), picks)
        return self._new(self.builder.shuffle_vector(self.value, self.like(other).value, mask))

    def join(self, other: "Bits") -> "Bits":
        return self.shuffle(range(2 * self.lanes), other)

    def funnel_left(self, below: "Bits", count: "Bits | int") -> "Bits":
        """Shift left, taking in the top bits of `below`."""
        return self._intrinsic("fshl", self, below, self.like(count))

    def funnel_right(self, above: "Bits", count: "Bits | int") -> "Bits":
        """Shift right, taking in the low bits of `above`."""
        return self._intrinsic("fshr", above, self, self.like(count))

    def count_ones(self) -> "Bits":
        return self._intrinsic("ctpop", self)

    def trailing_zeros(self) -> "Bits":
        return self._intrinsic("cttz", self, self._new(ir.IntType(1)(0)))

    def leading_zeros(self) -> "Bits":
        return self._intrinsic("ctlz", self, self._new(ir.IntType(1)(0)))

    def mirrored(self) -> "Bits":
        """Each lane's bits in reverse order."""
        return self._intrinsic("bitreverse", self)

    def reduce(self, operation: str) -> "Bits":
        """The `add`, `or`, `and` or `xor` of all lanes."""
        name = f"llvm.vector.reduce.{operation}.{self._suffix()}"
        return self._new(_call(self.builder, name, ir.IntType(self.width), self.value))

    def compare(self, operator: str, other: "Bits | int") -> "Bits":
        """One bit a lane, for `==`, `!=`, `<` and the like."""
        return self._new(self.builder.icmp_unsigned(operator, self.value, self.like(other).value))

    def choose(self, if_set: "Bits", if_clear: "Bits | int") -> "Bits":
        """Lane by lane, by the result of `compare`."""
        other = if_set.like(if_clear)
        return self._new(self.builder.select(self.value, if_set.value, other.value))

    def nonzero_lanes(self) -> "Bits":
        """A scalar whose bit i says whether lane i has any bit set."""
        return self.compare("!=", 0).view(self.lanes).resize(64)

    @property
    def has_gates(self) -> bool:
        """Whether any function of three of these is one instruction, as with AVX-512."""
        fits = self.is_vector and self.lanes * self.width in (128, 256, 512)
        return fits and has_feature("avx512vl")

    def gate(self, table: int, second: "Bits", third: "Bits") -> "Bits":
        """Any function of three bits; see `gates.gate`."""
        if not self.has_gates:
            return plain_gate(table, self, second, third)
        values = [bits.view(32).value for bits in (self, second, third)]
        name = f"llvm.x86.avx512.pternlog.d.{self.lanes * self.width}"
        result = _call(self.builder, name, values[0].type, *values, INT32(table))
        return self._new(result).view(self.width)

    def repeated(self, count: int, change: Callable[["Bits", "Bits"], "Bits"]) -> "Bits":
        """This after `change(value, i)` for each i below `count`, as a loop in the machine code."""
        builder, before = self.builder, self.builder.block
        body, after = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        value, index = builder.phi(self.value.type), builder.phi(INT64)
        changed, following = change(self._new(value), self._new(index)), self._new(index) + 1
        for phi, first, later in ((value, self.value, changed), (index, INT64(0), following)):
            phi.add_incoming(first, before)
            phi.add_incoming(later.value, builder.block)
        builder.cbranch(following.compare("<", count).value, body, after)
        builder.position_at_end(after)
        return changed

    def call(self) -> None:
        """Call the C function at this address, which takes no arguments."""
        kind = ir.FunctionType(INT32, []).as_pointer()
        self.builder.call(self.builder.inttoptr(self.value, kind), [])

    def _binary(self, operation: str, other: "Bits | int") -> "Bits":
        return self._new(getattr(self.builder, operation)(self.value, self.like(other).value))

    def _intrinsic(self, name: str, *operands: "Bits") -> "Bits":
        values = (operand.value for operand in operands)
        name = f"llvm.{name}.{self._suffix()}"
        return self._new(_call(self.builder, name, self.value.type, *values))

    def _suffix(self) -> str:
        return f"v{self.lanes}i{self.width}" if self.is_vector else f"i{self.width}"

    def _type(self, width: int) -> Any:
        return ir.VectorType(ir.IntType(width), self.lanes) if self.is_vector else ir.IntType(width)

    def _new(self, value: Any) -> "Bits":
        return Bits(self.builder, value)


class Pointer:
    """An array's elements. Indices count elements, and need not be aligned to a vector."""

    def __init__(
        self, builder: Any, address: Any, element: Any, check: Callable[[Any], None] | None = None
    ) -> None:
        self._builder = builder
        self._address = address
        self._element = element
        self._check = check
        self._alignment = element.width // 8

    def load(self, index: Bits | int, lanes: int = 1) -> Bits:
        kind = ir.VectorType(self._element, lanes) if lanes > 1 else self._element
        address = self._at(index, kind, lanes)
        return Bits(self._builder, self._builder.load(address, align=self._alignment))

    def load_constant(self, index: Bits | int, lanes: int = 1) -> Bits:
        """Read what nothing writes while the kernel runs, so that it may stay in a register."""
        bits = self.load(index, lanes)
        bits.value.set_metadata("invariant.load", self._builder.module.add_metadata([]))
        return bits

    def store(self, index: Bits | int, bits: Bits) -> None:
        address = self._at(index, bits.value.type, bits.lanes * bits.width // self._element.width)
        self._builder.store(bits.value, address, align=self._alignment)

    def store_first(self, index: Bits | int, bits: Bits, count: Bits) -> None:
        """Store only the first `count` lanes, so that the memory after them is not touched."""
        wanted = bits.like(range(bits.lanes)).compare("<", count)
        address = self._at(index, bits.value.type, bits.lanes)
        name = f"llvm.masked.store.v{bits.lanes}i{bits.width}.p0"
        values = (bits.value, address, INT32(self._alignment), wanted.value)
        _call(self._builder, name, ir.VoidType(), *values)

    def prefetch(self, index: Bits) -> None:
        address = self._at(index, ir.IntType(8), 1)
        _call(self._builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(INT32, (0, 3, 1)))

    def fetch_add(self, index: Bits | int, amount: int) -> Bits:
        """Add atomically, and give the value before."""
        address = self._at(index, self._element, 1)
        before = self._builder.atomic_rmw("add", address, self._element(amount), "acq_rel")
        return Bits(self._builder, before)

    def exchange_if(self, index: Bits | int, expected: Bits, new: Bits) -> Bits:
        """Store atomically if the element is as expected, and say whether it was."""
        address = self._at(index, self._element, 1)
        outcome = self._builder.cmpxchg(address, expected.value, new.value, "acq_rel", "acquire")
        return Bits(self._builder, self._builder.extract_value(outcome, 1))

    def load_shared(self, index: Bits | int) -> Bits:
        """Read what other threads add to. What they wrote before adding can then be read too."""
        address = self._at(index, self._element, 1)
        value = self._builder.load_atomic(address, "acquire", self._alignment, typ=self._element)
        return Bits(self._builder, value)

    def _at(self, index: Bits | int, kind: Any, count: int) -> Any:
        offset = index.resize(64).value if isinstance(index, Bits) else INT64(index)
        if self._check:
            self._check(offset)
            self._check(self._builder.add(offset, INT64(count - 1)))
        return self._builder.bitcast(self._builder.gep(self._address, [offset]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)

"""Vectors whose operators emit instructions.

A vector may be wider than the processor's: LLVM splits it, so the same code runs everywhere.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from .assembly import Value, call, emit, typed
from .gates import plain_gate
from .integers import FALSE, Int, as_int, wrapped
from .target import has_feature

_PREDICATES = {"==": "eq", "!=": "ne", "<": "ult", "<=": "ule", ">": "ugt", ">=": "uge"}
_Operator = Callable[["Bits", "Bits | int"], "Bits"]


def _operator(instruction: str) -> tuple[_Operator, _Operator]:
    def forward(left: "Bits", right: "Bits | int") -> "Bits":
        return left._new(emit(f"{instruction} {left.type} {left.name}, {left.like(right).name}"))

    return forward, lambda right, left: forward(right.like(left), right)


class Bits(Value):
    """`lanes` unsigned integers, each `width` bits wide.

    An integer beside a vector stands for that value in every lane.
    """

    def __init__(self, lanes: int, width: int, name: str = "zeroinitializer") -> None:
        super().__init__(f"<{lanes} x i{width}>", name)
        self.lanes, self.width = lanes, width

    __and__, __rand__ = _operator("and")
    __or__, __ror__ = _operator("or")
    __xor__, __rxor__ = _operator("xor")
    __add__, __radd__ = _operator("add")
    __sub__, __rsub__ = _operator("sub")
    __mul__, __rmul__ = _operator("mul")
    __lshift__, __rlshift__ = _operator("shl")
    __rshift__, __rrshift__ = _operator("lshr")

    def __invert__(self) -> "Bits":
        return self ^ -1

    def like(self, other: "Bits | int | Iterable[int]") -> "Bits":
        """`other` in this shape: an integer fills every lane, a sequence gives each its own."""
        if isinstance(other, Bits):
            if other.lanes != self.lanes:
                raise TypeError(f"a vector of {other.lanes} lanes meets one of {self.lanes}")
            return other.resize(self.width)
        if isinstance(other, Iterable):
            return self.like(vector(list(other), self.width))
        return spread(other, self.lanes, self.width)

    def lane(self, index: int) -> int:
        return _widened(emit(f"extractelement {typed(self)}, {typed(as_int(index))}"), self.width)

    def resize(self, width: int) -> "Bits":
        """Each lane cut or zero-extended to another width."""
        if width == self.width:
            return self
        return self._converted("zext" if width > self.width else "trunc", self.lanes, width)

    def view(self, width: int) -> "Bits":
        """The same bits, cut into lanes of another width."""
        if width == self.width:
            return self
        return self._converted("bitcast", self.lanes * self.width // width, width)

    def shuffle(self, lanes: Iterable[int], other: "Bits | int" = 0) -> "Bits":
        """The chosen lanes of this vector followed by `other`."""
        picks = vector(list(lanes), 32)
        operands = ", ".join(map(typed, (self, self.like(other), picks)))
        return Bits(picks.lanes, self.width, emit(f"shufflevector {operands}"))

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
        return self._intrinsic("cttz", self, FALSE)

    def mirrored(self) -> "Bits":
        """Each lane's bits in reverse order."""
        return self._intrinsic("bitreverse", self)

    def reduce(self, operation: str) -> int:
        """The `add`, `or`, `and`, `xor`, `umin` or `umax` of all lanes."""
        name = f"llvm.vector.reduce.{operation}.v{self.lanes}i{self.width}"
        return _widened(call(name, f"i{self.width}", self), self.width)

    def compare(self, operator: str, other: "Bits | int") -> "Bits":
        """One bit a lane, for `==`, `!=`, `<` and the like."""
        test = f"icmp {_PREDICATES[operator]} {typed(self)}, {self.like(other).name}"
        return Bits(self.lanes, 1, emit(test))

    def choose(self, if_set: "Bits", if_clear: "Bits | int") -> "Bits":
        """Lane by lane, by the result of `compare`."""
        operands = ", ".join(map(typed, (self, if_set, if_set.like(if_clear))))
        return if_set._new(emit(f"select {operands}"))

    def nonzero_lanes(self) -> int:
        """An integer whose bit i says whether lane i has any bit set."""
        return self.compare("!=", 0).view(self.lanes).lane(0)

    def any(self) -> bool:
        """Whether any bit is set."""
        return self.reduce("or") != 0

    @property
    def has_gates(self) -> bool:
        """Whether any function of three of these is one instruction, as with AVX-512."""
        return self.lanes * self.width in (128, 256, 512) and has_feature("avx512vl")

    def gate(self, table: int, second: "Bits", third: "Bits") -> "Bits":
        """Any function of three bits; see `gates.gate`."""
        if not self.has_gates:
            return plain_gate(table, self, second, third)
        width = 64 if self.width == 64 else 32
        first, *others = (bits.view(width) for bits in (self, second, third))
        name = f"llvm.x86.avx512.pternlog.{'q' if width == 64 else 'd'}.{self.lanes * self.width}"
        result = call(name, first.type, first, *others, Value("i32", str(table)))
        return first._new(result).view(self.width)

    def _converted(self, instruction: str, lanes: int, width: int) -> "Bits":
        return Bits(lanes, width, emit(f"{instruction} {typed(self)} to <{lanes} x i{width}>"))

    def _intrinsic(self, name: str, *operands: Value) -> "Bits":
        return self._new(call(f"llvm.{name}.v{self.lanes}i{self.width}", self.type, *operands))

    def _new(self, name: str) -> "Bits":
        return Bits(self.lanes, self.width, name)


def spread(number: int, lanes: int, width: int = 64) -> Bits:
    """A vector with an integer in every lane."""
    if isinstance(number, Value):
        return vector([number], width).shuffle([0] * lanes)
    return Bits(lanes, width, f"splat (i{width} {wrapped(int(number), width)})")


def vector(numbers: Sequence[int], width: int = 64) -> Bits:
    """A vector with these integers in its lanes."""
    known = (0 if isinstance(each, Value) else wrapped(int(each), width) for each in numbers)
    bits = Bits(len(numbers), width, f"<{', '.join(f'i{width} {each}' for each in known)}>")
    for lane, number in enumerate(numbers):
        if isinstance(number, Value):
            item = typed(narrowed(number, width))
            bits = bits._new(emit(f"insertelement {typed(bits)}, {item}, i32 {lane}"))
    return bits


def narrowed(number: Any, width: int) -> Value:
    if not isinstance(number, Value):
        return Value(f"i{width}", str(wrapped(int(number), width)))
    whole = as_int(number)
    return whole if width == 64 else Value(f"i{width}", emit(f"trunc {typed(whole)} to i{width}"))


def _widened(name: str, width: int) -> int:
    return cast(int, Int(name if width == 64 else emit(f"zext i{width} {name} to i64")))

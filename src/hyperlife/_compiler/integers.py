"""Run-time integers, whose operators emit instructions. To mypy they are plain `int`s.

They are signed, have 64 bits and wrap round. `//` and `%` floor, as in Python, and a shift must be
by 0 to 63. Each function here also takes Python's integers, and then gives one.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar, cast

from .assembly import Value, call, emit, is_compiling, typed

Choice = TypeVar("Choice")

FALSE = Value("i1", "false")
_ALL_ONES = 2**64 - 1
# The right operands that leave the left one as it is.
_NEUTRAL = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "ashr": 0, "mul": 1, "and": -1}


def wrapped(number: int, width: int = 64) -> int:
    half = 1 << width - 1
    return (number + half) % (2 * half) - half


def _operator(instruction: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(left: Any, right: Any) -> Any:
        if isinstance(right, int) and right == _NEUTRAL.get(instruction):
            return left
        if isinstance(right, Value) and not isinstance(right, Int):
            return NotImplemented
        return Int(emit(f"{instruction} i64 {as_int(left).name}, {as_int(right).name}"))

    return forward, lambda right, left: forward(left, right)


def _comparison(predicate: str) -> Callable[..., Any]:
    return lambda a, b: from_condition(emit(f"icmp {predicate} i64 {a.name}, {as_int(b).name}"))


class Int(Value):
    def __init__(self, name: str, condition: str | None = None) -> None:
        super().__init__("i64", name)
        self.condition = condition  # the same as one bit, if it came from a comparison

    __add__, __radd__ = _operator("add")
    __sub__, __rsub__ = _operator("sub")
    __mul__, __rmul__ = _operator("mul")
    __and__, __rand__ = _operator("and")
    __or__, __ror__ = _operator("or")
    __xor__, __rxor__ = _operator("xor")
    __lshift__, __rlshift__ = _operator("shl")
    __rshift__, __rrshift__ = _operator("ashr")
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, ("eq", "ne", "slt", "sle", "sgt", "sge")
    )

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __abs__(self) -> Any:
        return Int(call("llvm.abs.i64", "i64", self, FALSE))

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        if isinstance(other, int) and other > 0 and other.bit_count() == 1:
            return self >> other.bit_length() - 1, self & other - 1
        quotient, rest = (
            Int(emit(f"{name} i64 {self.name}, {as_int(other).name}")) for name in ("sdiv", "srem")
        )
        is_rounded_up = (rest != 0) & (rest ^ other < 0)
        return quotient - is_rounded_up, rest + (other & -is_rounded_up)

    def __rdivmod__(self, other: int) -> tuple[Any, Any]:
        return divmod(as_int(other), self)

    def __floordiv__(self, other: Any) -> Any:
        return divmod(self, other)[0]

    def __rfloordiv__(self, other: int) -> Any:
        return as_int(other) // self

    def __mod__(self, other: Any) -> Any:
        return divmod(self, other)[1]

    def __rmod__(self, other: int) -> Any:
        return as_int(other) % self

    def renamed(self, name: str) -> "Int":
        return Int(name)


def as_int(number: Any) -> Int:
    return number if isinstance(number, Int) else Int(str(wrapped(operator.index(number))))


def from_condition(condition: str) -> Any:
    return Int(emit(f"zext i1 {condition} to i64"), condition)


def condition_of(value: Value) -> str:
    if not isinstance(value, Int):
        raise TypeError("only an integer is true or false")
    return value.condition or emit(f"icmp ne i64 {value.name}, 0")


def runtime(number: int) -> int:
    """The number, hidden from the compiler's front end: `range(runtime(99))` is not unrolled."""
    return cast(int, as_int(number)) if is_compiling() else number


def select(condition: int, if_true: Choice, if_false: Choice) -> Choice:
    """One of two integers or vectors, both worked out first, with no branch to mispredict."""
    if not isinstance(condition, Value):
        return if_true if condition else if_false
    a, b = (each if isinstance(each, Value) else as_int(each) for each in (if_true, if_false))
    name = emit(f"select i1 {condition_of(condition)}, {typed(a)}, {typed(b)}")
    return cast(Choice, a.renamed(name))


def unsigned_shift(word: int, count: int) -> int:
    """`>>` that brings in zeros."""
    if isinstance(word, Int) or isinstance(count, Int):
        return cast(int, Int(emit(f"lshr i64 {as_int(word).name}, {as_int(count).name}")))
    return wrapped((word & _ALL_ONES) >> count)


def _of_a_word(intrinsic: str, plain: Callable[[int], int], *flags: Value) -> Callable[[int], int]:
    def function(word: Any) -> Any:
        if isinstance(word, Int):
            return Int(call(f"llvm.{intrinsic}.i64", "i64", word, *flags))
        return wrapped(plain(word & _ALL_ONES))

    return function


count_ones = _of_a_word("ctpop", int.bit_count)
leading_zeros = _of_a_word("ctlz", lambda word: 64 - word.bit_length(), FALSE)
trailing_zeros = _of_a_word("cttz", lambda word: (~word & word - 1 & _ALL_ONES).bit_count(), FALSE)
mirrored = _of_a_word("bitreverse", lambda word: int(f"{word:064b}"[::-1], 2))


def _extreme(plain: Callable[..., Any]) -> Callable[..., Any]:
    def of_two(a: Any, b: Any) -> Any:
        if isinstance(a, Int) or isinstance(b, Int):
            return Int(call(f"llvm.s{plain.__name__}.i64", "i64", as_int(a), as_int(b)))
        return plain(a, b)

    return lambda *numbers: reduce(of_two, numbers if len(numbers) > 1 else numbers[0])


def _truth(value: Any) -> Any:
    return from_condition(condition_of(value)) if isinstance(value, Value) else bool(value)


# What stands in for Python's own in a kernel. `any` and `all` work out every item.
BUILTINS: dict[str, Callable[..., Any]] = {
    "min": _extreme(min),
    "max": _extreme(max),
    "int": lambda value: value if isinstance(value, Int) else int(value),
    "bool": _truth,
    "any": lambda items: _truth(reduce(operator.or_, map(_truth, items), False)),
    "all": lambda items: _truth(reduce(operator.and_, map(_truth, items), True)),
}

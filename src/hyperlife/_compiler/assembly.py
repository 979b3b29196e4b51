"""LLVM's assembly language as it is being written. Each thread writes one function at a time."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from itertools import count
from typing import Any, Self

_this_thread = threading.local()


class Value:
    """What is only known when the kernel runs: a type, and a register or a literal."""

    def __init__(self, type: str, name: str) -> None:
        self.type, self.name = type, name

    def __bool__(self) -> bool:
        raise TypeError("only a @kernel or @inline function can branch on a run-time value")

    def renamed(self, name: str) -> Self:
        """Another value of the same kind."""
        other = copy(self)
        other.name = name
        return other


class Module:
    def __init__(self, constant: Any, checks_bounds: bool) -> None:
        self.constant, self.checks_bounds = constant, checks_bounds
        self.parts: dict[str, None] = {}  # in order, each once
        self.functions: dict[Hashable, Any] = {}
        self.numbers = count()
        self._names: dict[str, str] = {}

    def define(self, sigil: str, definition: str) -> str:
        """The name of a global (`@`) or of metadata (`!`), which is written once."""
        if definition not in self._names:
            self._names[definition] = name = f"{sigil}{next(self.numbers)}"
            self.parts[f"{name} = {definition}"] = None
        return self._names[definition]

    def text(self) -> str:
        return "\n".join(self.parts)


class Body:
    """One function's instructions."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.stack: list[str] = []  # allocations, which must come first
        self.lines: list[str] = []
        self.block: str | None = "start"  # None where no path leads
        self.place = ""  # the file and line in hand
        self._numbers = count()

    def new_name(self, prefix: str = "%v") -> str:
        return f"{prefix}{next(self._numbers)}"

    def open(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def close(self, instruction: str) -> None:
        self.lines.append(instruction)
        self.block = None

    def branch(self, condition: str) -> str:
        """Go on where the condition holds, and give the block that is taken where it does not."""
        then, otherwise = self.new_name("b"), self.new_name("b")
        self.close(f"br i1 {condition}, label %{then}, label %{otherwise}")
        self.open(then)
        return otherwise

    def require(self, condition: str, complaint: str | None) -> None:
        """With bounds checks: unless it holds, note the complaint and leave the function."""
        failed = self.branch(condition)
        lines = [f"{failed}:", "br label %fault"]
        if complaint:
            text = f"{self.place}: {complaint}\0".encode()
            spelled = "".join(f"\\{byte:02X}" for byte in text)
            message = self.module.define(
                "@text", f'private constant [{len(text)} x i8] c"{spelled}"'
            )
            lines.insert(1, f"store ptr {message}, ptr @fault")
        self.lines[-1:-1] = lines


def body() -> Body:
    found: Body = _this_thread.body
    return found


def is_compiling() -> bool:
    return getattr(_this_thread, "body", None) is not None


@contextmanager
def writing(module: Module) -> Iterator[Body]:
    outer, _this_thread.body = getattr(_this_thread, "body", None), Body(module)
    try:
        yield _this_thread.body
    finally:
        _this_thread.body = outer


def emit(instruction: str) -> str:
    """Add an instruction, and give the name of its result."""
    code: Body = _this_thread.body
    name = code.new_name()
    code.lines.append(f"{name} = {instruction}")
    return name


def perform(instruction: str) -> None:
    body().lines.append(instruction)


def typed(value: Value) -> str:
    return f"{value.type} {value.name}"


def call(function: str, result: str, *operands: Value) -> str:
    """Call a function from outside, such as one of LLVM's own."""
    types = ", ".join(operand.type for operand in operands)
    body().module.parts[f"declare {result} @{function}({types})"] = None
    instruction = f"call {result} @{function}({', '.join(map(typed, operands))})"
    if result != "void":
        return emit(instruction)
    perform(instruction)
    return ""

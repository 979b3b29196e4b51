"""Where paths meet. A variable that differs between them becomes a phi node.

A variable may be a tuple or a list of values, to any depth. What is the same on every path stays
known, so it can still unroll a loop or choose a branch while compiling.
"""

from collections.abc import Callable
from copy import copy
from typing import Any

from .assembly import Value, body
from .bits import Bits
from .integers import as_int
from .pointers import Pointer, Reference

Variables = dict[str, Any]


class MismatchError(TypeError):
    pass


def mapped(change: Callable[..., Any], *variables: Any) -> Any:
    """Variables of one shape, with each leaf replaced by `change` of theirs."""
    first = variables[0]
    if len({_shape(each) for each in variables}) > 1:
        raise MismatchError
    if isinstance(first, tuple | list):
        parts = [mapped(change, *column) for column in zip(*variables, strict=True)]
        return getattr(first, "_make", type(first))(parts)
    if isinstance(first, Reference):
        return Reference(change(*(each._address for each in variables)).name, first._record)
    if isinstance(first, Pointer):
        pointer = copy(first)
        pointer.name = change(*(Value("ptr", each.name) for each in variables)).name
        pointer.length = change(*(each.length for each in variables))
        return pointer
    return change(*variables)


def _shape(variable: Any) -> Any:
    if isinstance(variable, tuple | list):
        return len(variable)
    if isinstance(variable, Reference):
        return variable._record
    return (variable.item, variable.family) if isinstance(variable, Pointer) else None


def in_common(*leaves: Any) -> list[Value]:
    """The leaves as run-time values of one type."""
    if not all(isinstance(leaf, Value | int) for leaf in leaves):
        raise MismatchError
    like = next((leaf.like for leaf in leaves if isinstance(leaf, Bits)), as_int)
    values: list[Value] = [leaf if isinstance(leaf, Value) else like(leaf) for leaf in leaves]
    if len({value.type for value in values}) > 1:
        raise MismatchError
    return values


def _is_same(a: Any, b: Any) -> bool:
    if isinstance(a, Value) or isinstance(b, Value):
        return isinstance(a, Value) and isinstance(b, Value) and a.name == b.name
    return a is b or (isinstance(a, int | str) and isinstance(b, int | str) and a == b)


class Join:
    """A block that several paths jump forward to."""

    def __init__(self) -> None:
        self._block = body().new_name("b")
        self._arrivals: dict[str, Variables] = {}

    def arrive(self, variables: Variables) -> None:
        code = body()
        if code.block:
            self._arrivals[code.block] = dict(variables)
            code.close(f"br label %{self._block}")

    def enter(self) -> Variables:
        """Go on from here, if any path leads here, with the variables that all paths agree on."""
        if not self._arrivals:
            return {}
        body().open(self._block)
        first, *others = self._arrivals.values()
        merged = {}
        for name, variable in first.items():
            versions = [other[name] for other in others if name in other]
            if len(versions) == len(others):
                try:
                    is_same = all(version is variable for version in versions)
                    merged[name] = variable if is_same else mapped(self._phi, variable, *versions)
                except MismatchError:
                    continue  # it is an error only if it is used
        return merged

    def _phi(self, *leaves: Any) -> Any:
        if all(_is_same(leaves[0], leaf) for leaf in leaves):
            return leaves[0]
        values, name = in_common(*leaves), body().new_name()
        paths = (f"[{v.name}, %{block}]" for v, block in zip(values, self._arrivals, strict=True))
        body().lines.append(f"{name} = phi {values[0].type} {', '.join(paths)}")
        return values[0].renamed(name)


class LoopHead:
    """A block that a loop jumps back to. The variables that the loop sets become phi nodes."""

    def __init__(self, variables: Variables, assigned: set[str]) -> None:
        code = body()
        self._before, self._block = code.block, code.new_name("b")
        code.close(f"br label %{self._block}")
        code.open(self._block)
        self._lines: dict[str, int] = {}  # where each phi node is
        self.variables = {
            name: mapped(self._phi, v) for name, v in variables.items() if name in assigned
        }

    def repeat(self, variables: Variables) -> None:
        code = body()
        if not code.block:
            return
        for name, first in self.variables.items():
            try:
                mapped(self._add_path, first, variables[name])
            except (MismatchError, KeyError):
                raise TypeError(f"{name!r} must keep its type all through this loop") from None
        code.close(f"br label %{self._block}")

    def _phi(self, leaf: Any) -> Any:
        if not isinstance(leaf, Value | int):
            return leaf
        code, (value,) = body(), in_common(leaf)
        self._lines[name := code.new_name()] = len(code.lines)
        code.lines.append(f"{name} = phi {value.type} [{value.name}, %{self._before}]")
        return value.renamed(name)

    def _add_path(self, phi: Any, leaf: Any) -> Any:
        if isinstance(phi, Value):
            path = f", [{in_common(phi, leaf)[1].name}, %{body().block}]"
            body().lines[self._lines[phi.name]] += path
        elif not _is_same(phi, leaf):
            raise MismatchError
        return phi

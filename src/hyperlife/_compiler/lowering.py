"""Runs a function's syntax tree, so that it emits itself.

An expression is worked out as in Python. Known values fold, since they are Python's own, and
run-time values emit instructions through their operators. Only control flow needs more.
"""

import ast
import builtins
import inspect
import linecache
import operator
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from .._base.errors import KernelError
from .assembly import Value, body
from .integers import BUILTINS, as_int, condition_of
from .joins import Join, LoopHead, Variables

_MOST_UNROLLED = 256
_RESULT, _NEXT = "the result", "the next index"  # variables that no program can name

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.LShift: operator.lshift, ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.USub: operator.neg, ast.Invert: operator.invert,
    ast.Not: lambda value: as_int(value) == 0 if isinstance(value, Value) else not value,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items, ast.NotIn: lambda item, items: item not in items,
}  # fmt: skip


class _RuntimeRange(NamedTuple):
    start: Any
    stop: Any
    step: Any = 1


def _range(*bounds: Any) -> Any:
    if not any(isinstance(bound, Value) for bound in bounds):
        return range(*bounds)
    return _RuntimeRange(*bounds) if len(bounds) > 1 else _RuntimeRange(0, *bounds)


_BUILTINS = {**vars(builtins), **BUILTINS, "range": _range}


def lower(function: Any, arguments: Variables) -> Any:
    """Emit a function's body at the present place, and give its result."""
    code = function.__code__
    definition = _definitions(code.co_filename)[code.co_firstlineno]
    frame, place = _CallFrame(function, arguments), body().place
    frame.run(definition.body)
    frame.returns.arrive({_RESULT: None})
    results = frame.returns.enter()
    if _RESULT not in results:
        raise KernelError(f"{frame.place(definition)}: every path must return one type.")
    body().place = place
    return results[_RESULT]


@cache
def _definitions(file: str) -> dict[int, ast.FunctionDef]:
    """By the line of their first decorator."""
    found, waiting = {}, list(ast.parse("".join(linecache.getlines(file))).body)
    while waiting:
        if isinstance(node := waiting.pop(), ast.FunctionDef):
            found[min([node.lineno, *(each.lineno for each in node.decorator_list)])] = node
        waiting += [*getattr(node, "body", ()), *getattr(node, "orelse", ())]
    return found


class _CallFrame:
    """One call of one function."""

    def __init__(self, function: Any, variables: Variables) -> None:
        self._function, self.variables = function, variables
        self.returns = Join()
        self._loops: list[tuple[Join, Join]] = []  # where `continue` and `break` go

    def place(self, node: ast.stmt) -> str:
        return f"{os.path.basename(self._function.__code__.co_filename)}, line {node.lineno}"

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if not body().block:
                return
            body().place = place = self.place(statement)
            try:
                self._statement(statement)
            except (KernelError, MemoryError):
                raise
            except Exception as error:
                raise KernelError(f"{place}: {error or type(error).__name__}.") from error

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.value(value)
            case ast.Assign(targets, value):
                result = self.value(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AnnAssign(target, _, value):
                if value:
                    self._assign(target, self.value(value))
            case ast.AugAssign(target, op, value):
                get, put = self._access(target)
                put(_OPERATORS[type(op)](get(), self.value(value)))
            case ast.If(test, then, otherwise):
                self._either(self.value(test), lambda: self.run(then), lambda: self.run(otherwise))
            case ast.While(test, statements, []):
                self._loop(statements, _assigned(node), lambda: self.value(test))
            case ast.For(target, items, statements, []):
                self._for(node, self.value(items))
            case ast.Return(value):
                self.returns.arrive({_RESULT: self.value(value) if value else None})
            case ast.Continue() | ast.Break():
                self._loops[-1][isinstance(node, ast.Break)].arrive(self.variables)
            case ast.Assert(test):
                self._assert(lambda: self.value(test), "an assertion failed")
            case ast.Pass():
                pass
            case _:
                raise SyntaxError(f"a kernel cannot use this {type(node).__name__} statement")

    def _assert(self, test: Callable[[], Any], complaint: str) -> None:
        """A run-time test counts only with bounds checks on."""
        if not isinstance(holds := test(), Value):
            if not holds:
                raise AssertionError(complaint)
        elif body().module.checks_bounds:
            body().require(condition_of(holds), complaint)

    def _either(self, test: Any, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        """Take one of two paths, and give its result."""
        if not isinstance(test, Value):
            return then() if test else otherwise()
        before, join = self.variables, Join()
        other_block = body().branch(condition_of(test))
        for path in (then, otherwise):
            if path is otherwise:
                body().open(other_block)
            self.variables = dict(before)
            result = path()
            join.arrive({**self.variables, _RESULT: result})
        self.variables = join.enter()
        if body().block and _RESULT not in self.variables:
            raise TypeError("the two choices differ in type")
        return self.variables.pop(_RESULT, None)

    def _for(self, node: ast.For, items: Any) -> None:
        if isinstance(items, _RuntimeRange):
            self._count(node, items)
            return
        items, end = list(items), Join()
        if len(items) > _MOST_UNROLLED:
            raise ValueError(f"{len(items)} turns are too many to unroll; use range(runtime(n))")
        for item in items:
            if body().block:
                self._assign(node.target, item)
                self._turn(node.body, end)
        end.arrive(self.variables)
        self.variables = end.enter()

    def _count(self, node: ast.For, items: _RuntimeRange) -> None:
        """A step that is only known at run time must be positive."""
        index, (start, stop, step) = f"{_NEXT} {id(node)}", items
        is_down = isinstance(step, int) and step < 0
        self._assert(lambda: is_down or step > 0, "a step is not positive")
        self.variables[index] = as_int(start)

        def begin_turn() -> None:
            self._assign(node.target, self.variables[index])
            self.variables[index] += step

        before_stop = operator.gt if is_down else operator.lt
        assigned = {index, *_assigned(node)}
        self._loop(
            node.body, assigned, lambda: before_stop(self.variables[index], stop), begin_turn
        )
        self.variables.pop(index, None)

    def _loop(
        self,
        statements: list[ast.stmt],
        assigned: set[str],
        test: Callable[[], Any],
        begin_turn: Callable[[], None] = lambda: None,
    ) -> None:
        head, end = LoopHead(self.variables, assigned), Join()
        self.variables |= head.variables
        self._either(test(), begin_turn, lambda: end.arrive(self.variables))
        self._turn(statements, end)
        head.repeat(self.variables)
        self.variables = end.enter()

    def _turn(self, statements: list[ast.stmt], end: Join) -> None:
        self._loops.append((Join(), end))
        self.run(statements)
        following, _ = self._loops.pop()
        following.arrive(self.variables)
        self.variables = following.enter()

    def _assign(self, target: ast.expr, value: Any) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self._access(target)[1](value)
            return
        values = list(value)
        for index, part in enumerate(target.elts):
            if isinstance(part, ast.Starred):
                stop = len(values) - len(target.elts) + index + 1
                values[index:stop] = [values[index:stop]]
        for part, item in zip(target.elts, values, strict=True):
            self._assign(part.value if isinstance(part, ast.Starred) else part, item)

    def _access(self, target: ast.expr) -> tuple[Callable[[], Any], Callable[[Any], None]]:
        """How to read and how to write what a target names."""
        if isinstance(target, ast.Name):
            name = target.id
            return lambda: self._named(name), lambda value: self.variables.update({name: value})
        assert isinstance(target, ast.Attribute | ast.Subscript)
        owner = self.value(target.value)
        if isinstance(owner, list | dict):
            raise TypeError("a kernel cannot change a list in place; make a new one")
        if isinstance(target, ast.Attribute):
            field = target.attr
            return lambda: getattr(owner, field), lambda value: setattr(owner, field, value)
        index = self.value(target.slice)
        return lambda: owner[index], lambda value: operator.setitem(owner, index, value)

    def _named(self, name: str) -> Any:
        if name in self.variables:
            return self.variables[name]
        code = self._function.__code__
        if name in code.co_freevars:
            return self._function.__closure__[code.co_freevars.index(name)].cell_contents
        if name in code.co_varnames or name in code.co_cellvars:
            raise NameError(f"{name!r} is not set, or not to one type, on every path to here")
        if name in self._function.__globals__:
            return self._function.__globals__[name]
        if name not in _BUILTINS:
            raise NameError(f"{name!r} is not defined")
        return _BUILTINS[name]

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(name):
                return self._named(name)
            case ast.Constant(constant):
                return constant
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.UnaryOp(op, operand):
                return _OPERATORS[type(op)](self.value(operand))
            case ast.Attribute(owner, name):
                return getattr(self.value(owner), name)
            case ast.Subscript(owner, index):
                return self.value(owner)[self.value(index)]
            case ast.Slice(start, stop, step):
                return slice(*(part and self.value(part) for part in (start, stop, step)))
            case ast.Call(function, arguments, keywords):
                callee, values = self.value(function), self._values(arguments)
                return callee(*values, **{str(k.arg): self.value(k.value) for k in keywords})
            case ast.Tuple(items):
                return tuple(self._values(items))
            case ast.List(items):
                return self._values(items)
            case ast.Compare(left, ops, others):
                return self._compare(self.value(left), ops, others)
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.And), operands)
            case ast.IfExp(test, then, otherwise):
                choices = (lambda: self.value(then)), (lambda: self.value(otherwise))
                return self._either(self.value(test), *choices)
            case ast.NamedExpr(target, value):
                self._assign(target, result := self.value(value))
                return result
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                inner = _CallFrame(self._function, dict(self.variables))
                return [inner.value(item) for _ in inner._bindings(loops)]
            case ast.Lambda(parameters, result):
                names, seen = [each.arg for each in parameters.args], dict(self.variables)
                return lambda *values: _CallFrame(
                    self._function, seen | dict(zip(names, values, strict=True))
                ).value(result)
        raise SyntaxError(f"a kernel cannot use this {type(node).__name__} expression")

    def _values(self, nodes: list[ast.expr]) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            values += (
                self.value(node.value) if isinstance(node, ast.Starred) else [self.value(node)]
            )
        return values

    def _compare(self, left: Any, ops: list[ast.cmpop], others: list[ast.expr]) -> Any:
        right = self.value(others[0])
        holds = _OPERATORS[type(ops[0])](left, right)
        if len(ops) == 1:
            return holds
        return self._either(holds, lambda: self._compare(right, ops[1:], others[1:]), lambda: False)

    def _short_circuit(self, is_and: bool, operands: list[ast.expr]) -> Any:
        first = self.value(operands[0])
        if len(operands) == 1:
            return first
        paths = (lambda: self._short_circuit(is_and, operands[1:])), (lambda: first)
        return self._either(first, *(paths if is_and else paths[::-1]))

    def _bindings(self, loops: list[ast.comprehension]) -> Iterator[None]:
        if not loops:
            yield
            return
        if isinstance(items := self.value(loops[0].iter), _RuntimeRange):
            raise TypeError("a comprehension must loop over what is known while compiling")
        for item in items:
            self._assign(loops[0].target, item)
            if all(self.value(test) for test in loops[0].ifs):
                yield from self._bindings(loops[1:])


@cache
def _assigned(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id} - {"_"} if isinstance(node.ctx, ast.Store) else set()
    if isinstance(node, ast.comprehension):
        return set()
    return set().union(*map(_assigned, ast.iter_child_nodes(node)))


def bound(function: Any, arguments: tuple[Any, ...], keywords: Variables) -> Variables:
    found = _signature(function).bind(*arguments, **keywords)
    found.apply_defaults()
    return dict(found.arguments)


_signature = cache(inspect.signature)

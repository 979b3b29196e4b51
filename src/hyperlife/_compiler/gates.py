"""Functions of three bit planes: vectors in a kernel, NumPy arrays or Python integers."""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any, TypeVar

Plane = TypeVar("Plane", bound=Any)

XOR, MAJORITY, ANY = 0x96, 0xE8, 0xFE
SELECT = 0xCA  # b if a else c
XOR_AND = 0x78  # a ^ (b & c)


def gate(table: int, a: Plane, b: Plane, c: Plane) -> Plane:
    """The function of three planes whose value at bits a, b, c is bit 4a + 2b + c of `table`."""
    result: Plane = a.gate(table, b, c) if hasattr(a, "gate") else plain_gate(table, a, b, c)
    return result


def plain_gate(table: int, a: Plane, b: Plane, c: Plane) -> Plane:
    result: Plane = (_COMMON.get(table) or _cheapest_formulas()[table])(a, b, c)
    return result


GateFormula = Callable[[Any, Any, Any], Any]

# The first two share a ^ b, which the compiler then computes once for an adder.
_COMMON: dict[int, GateFormula] = {
    XOR: lambda a, b, c: a ^ b ^ c,
    MAJORITY: lambda a, b, c: (a & b) | ((a ^ b) & c),
    XOR_AND: lambda a, b, c: a ^ (b & c),
}


@cache
def _cheapest_formulas() -> dict[int, GateFormula]:
    """For each table, a formula with the fewest two-input operations (AND-NOT counts as one)."""

    def joined(
        operation: Callable[[Any, Any], Any], left: GateFormula, right: GateFormula
    ) -> GateFormula:
        return lambda a, b, c: operation(left(a, b, c), right(a, b, c))

    operations: tuple[Callable[[Any, Any], Any], ...] = (
        lambda x, y: x ^ y,
        lambda x, y: x & y,
        lambda x, y: x | y,
        lambda x, y: x & ~y,
        lambda x, y: ~(x | y),
    )
    found: dict[int, GateFormula] = {
        0xF0: lambda a, b, c: a,
        0xCC: lambda a, b, c: b,
        0xAA: lambda a, b, c: c,
    }
    by_cost = [list(found)]
    while len(found) < 256:
        new = []
        for index, operation in enumerate(operations):
            spend = len(by_cost) - (2 if index == len(operations) - 1 else 1)
            for cost in range(spend + 1):
                for left, right in product(by_cost[cost], by_cost[spend - cost]):
                    if (table := operation(left, right) & 0xFF) not in found:
                        found[table] = joined(operation, found[left], found[right])
                        new.append(table)
        by_cost.append(new)
    return found

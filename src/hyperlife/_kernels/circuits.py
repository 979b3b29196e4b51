"""Bit-sliced arithmetic: each bit position of a plane is one cell, and all are worked at once.

A number is a list of planes, lowest bit first. A plane is anything with `& | ^ ~`: a vector in a
kernel, a NumPy array or a Python integer. Block sums count the cell itself.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any, TypeVar

from .._rule import Rule, saturation
from .synthesis import Circuit, synthesise

Plane = TypeVar("Plane", bound=Any)

XOR, MAJORITY, ANY = 0x96, 0xE8, 0xFE


def gate(table: int, a: Plane, b: Plane, c: Plane) -> Plane:
    """The function of three planes whose value at bits a, b, c is bit 4a + 2b + c of `table`."""
    result: Plane = a.gate(table, b, c) if hasattr(a, "gate") else plain_gate(table, a, b, c)
    return result


def plain_gate(table: int, a: Plane, b: Plane, c: Plane) -> Plane:
    result: Plane = _cheapest_formulas()[table](a, b, c)
    return result


def add3(a: Plane, b: Plane, c: Plane) -> tuple[Plane, Plane]:
    """Add three planes: the ones and the twos."""
    return gate(XOR, a, b, c), gate(MAJORITY, a, b, c)


def sum_planes(rule: Rule) -> int:
    """How many planes hold every block sum that the rule tells apart."""
    return max(2, saturation(rule).bit_length())


def add_numbers(
    a: Sequence[Plane], b: Sequence[Plane], c: Sequence[Plane], planes: int
) -> list[Plane]:
    """Add three numbers of equal length. A sum too large for `planes` becomes all ones."""
    total: list[Plane] = []
    carries: list[Plane] = []
    for place in range(planes):
        column = [number[place] for number in (a, b, c) if place < len(number)] + carries
        carries = []
        while len(column) > 1:
            if len(column) > 2:
                ones, twos = add3(*column[:3])
            else:
                ones, twos = column[0] ^ column[1], column[0] & column[1]
            column = [ones, *column[3:]]
            carries.append(twos)
        total.append(column[0] if column else a[0] ^ a[0])
    if not carries:
        return total
    return [gate(ANY, plane, carries[0], carries[-1]) for plane in total]


def next_from_sum(rule: Rule, alive: Plane, total: Sequence[Plane]) -> Plane:
    """The next state, from the block sum in `sum_planes(rule)` planes."""
    weights = tuple(1 << place for place in range(len(total)))
    return _evaluate(_rule_circuit(rule, weights, None), [alive, *total])


def next_from_rows(
    rule: Rule, alive: Plane, above: Sequence[Plane], level: Sequence[Plane], below: Sequence[Plane]
) -> Plane:
    """The next state in 2-D, from the ones and twos of the three-cell sums of three rows."""
    ones, carry = add3(above[0], level[0], below[0])
    twos, fours = add3(above[1], level[1], below[1])
    return _evaluate(_rule_circuit(rule, (1, 2, 2, 4), 9), [alive, ones, carry, twos, fours])


@cache
def _rule_circuit(rule: Rule, weights: tuple[int, ...], block: int | None) -> Circuit:
    """The rule as gates on the cell and on planes of these weights, in a block of so many cells."""
    totals = [0]
    for weight in weights:
        totals += [total + weight for total in totals]
    # A live cell's sum is not 0, nor is a dead cell's the whole block: any result will do there.
    outputs: list[bool | None] = []
    for total in totals:
        outputs.append(None if total == block else total in rule.birth)
        outputs.append(None if total == 0 else total - 1 in rule.survival)
    return synthesise(outputs)


def _evaluate(circuit: Circuit, inputs: list[Plane]) -> Plane:
    signals = list(inputs)
    for table, *operands in circuit:
        signals.append(gate(table, *(signals[operand] for operand in operands)))
    return signals[-1]


Formula = Callable[[Any, Any, Any], Any]


@cache
def _cheapest_formulas() -> dict[int, Formula]:
    """For each table, a formula with the fewest two-input operations (AND-NOT counts as one)."""

    def joined(operation: Callable[[Any, Any], Any], left: Formula, right: Formula) -> Formula:
        return lambda a, b, c: operation(left(a, b, c), right(a, b, c))

    operations: tuple[Callable[[Any, Any], Any], ...] = (
        lambda x, y: x ^ y,
        lambda x, y: x & y,
        lambda x, y: x | y,
        lambda x, y: x & ~y,
        lambda x, y: ~(x | y),
    )
    found: dict[int, Formula] = {
        0xF0: lambda a, b, c: a,
        0xCC: lambda a, b, c: b,
        0xAA: lambda a, b, c: c,
    }
    by_cost = [list(found)]
    # These two share a ^ b, which the compiler then computes once for an adder.
    shared: dict[int, Formula] = {
        XOR: lambda a, b, c: a ^ b ^ c,
        MAJORITY: lambda a, b, c: (a & b) | ((a ^ b) & c),
    }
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
    return found | shared

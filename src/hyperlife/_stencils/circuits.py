"""Bit-sliced arithmetic: each bit position of a plane is one cell, and all are worked at once.

A number is a list of planes, lowest bit first. A plane is anything with `& | ^ ~`: a vector in a
kernel, a NumPy array or a Python integer. Block sums count the cell itself.
"""

from collections.abc import Sequence
from functools import cache

from .._jit.gates import ANY, MAJORITY, XOR, Plane, gate
from .._rules import Rule, saturation
from .synthesis import Circuit, synthesise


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

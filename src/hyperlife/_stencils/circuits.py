"""Bit-sliced arithmetic: each bit position of a plane is one cell, and all are worked at once.

A number is a list of planes, lowest bit first. A plane is anything with `& | ^ ~`: a vector in a
kernel, a NumPy array or a Python integer. Block sums count the cell itself.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Any

from .._compiler.gates import ANY, MAJORITY, XOR, XOR_AND, Plane, gate

# A rule as data: for an index, a plane that is all ones or all zeros for each board.
Masks = Callable[[Any], Any]
Offset = tuple[int, ...]
# Each gate is (table, a, b, c). Operands number the inputs, then the gates; the last is the output.
Circuit = tuple[tuple[int, int, int, int], ...]


def no_masks(index: int) -> Any:
    """The masks of a stencil that holds its rule."""
    raise IndexError(index)


def add3(a: Plane, b: Plane, c: Plane) -> tuple[Plane, Plane]:
    """Add three planes: the ones and the twos."""
    return gate(XOR, a, b, c), gate(MAJORITY, a, b, c)


def any_of(planes: Sequence[Plane]) -> Plane:
    return reduce(or_, planes)


def add_numbers(
    a: Sequence[Plane], b: Sequence[Plane], c: Sequence[Plane], planes: int
) -> list[Plane]:
    """Add three numbers of equal length. A sum too large for `planes` becomes all ones."""
    total, carries = add_columns([list(column) for column in zip(a, b, c, strict=True)], planes)
    if not carries:
        return total
    return [gate(ANY, plane, carries[0], carries[-1]) for plane in total]


def add_columns(columns: Sequence[list[Plane]], planes: int) -> tuple[list[Plane], list[Plane]]:
    """The sum, where the planes of column i are each worth 2^i, and the carries out of its top."""
    total: list[Plane] = []
    carries: list[Plane] = []
    for place in range(planes):
        column = (columns[place] if place < len(columns) else []) + carries
        column, carries = _compressed(column)
        if len(column) == 2:
            column, carries = [column[0] ^ column[1]], [*carries, column[0] & column[1]]
        total.append(column[0] if column else columns[0][0] ^ columns[0][0])
    return total, carries


def compress(planes: list[Plane]) -> list[list[Plane]]:
    """Columns of at most two planes each that have the same sum as these."""
    columns = []
    while planes:
        column, planes = _compressed(planes)
        columns.append(column)
    return columns


def polynomial(inputs: Sequence[Plane], masks: Masks, count: int, first: Any = 0) -> Plane:
    """A function given as data, for inputs that, read as a binary number, are below `count`.

    It is the XOR, over each n, of mask `first + n` AND the inputs that the bits of n name. That
    takes two operations a mask, where a multiplexer takes three.
    """
    if count == 1:
        constant: Plane = masks(first)
        return constant
    top = (count - 1).bit_length() - 1
    low = polynomial(inputs, masks, 1 << top, first)
    high = polynomial(inputs, masks, count - (1 << top), first + (1 << top))
    return gate(XOR_AND, low, inputs[top], high)


def evaluate(circuit: Circuit, inputs: Sequence[Plane]) -> Plane:
    signals = list(inputs)
    for table, *operands in circuit:
        signals.append(gate(table, *(signals[operand] for operand in operands)))
    return signals[-1]


def _compressed(column: list[Plane]) -> tuple[list[Plane], list[Plane]]:
    carries = []
    while len(column) > 2:
        ones, twos = add3(*column[:3])
        column = [*column[3:], ones]
        carries.append(twos)
    return column, carries

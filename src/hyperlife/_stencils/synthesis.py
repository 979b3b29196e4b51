"""Finds a short circuit of three-input gates for a truth table.

A signal is its own truth table, one bit a row. A goal is two such masks: the rows that must give 1,
and those that must give 0.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from .._compiler.gates import SELECT
from .circuits import Circuit

MOST_SEARCHED_INPUTS = 5


def synthesise(outputs: Sequence[bool | None]) -> Circuit:
    """Gates that give `outputs[row]` where input i is bit i of `row`. None allows either."""
    inputs = len(outputs).bit_length() - 1
    ones, zeros = (
        int("".join("01"[output is wanted] for output in reversed(outputs)), 2)
        for wanted in (True, False)
    )
    gates: list[tuple[int, int, int, int]] = []
    built: dict[tuple[int, int, int], int] = {}

    def build(ones: int, zeros: int, count: int) -> int:
        """Add gates for a goal on the first `count` inputs, and give the output's number."""
        if (ones, zeros, count) not in built:
            found = _search(ones, zeros, count, most_gates=3 if count == inputs else 2)
            if found is None:  # split on the last input
                half = 1 << (count - 1)
                low = build(ones % (1 << half), zeros % (1 << half), count - 1)
                high = build(ones >> half, zeros >> half, count - 1)
                gates.append((SELECT, count - 1, high, low))
            else:
                shift = inputs + len(gates) - count
                for table, *operands in found:
                    a, b, c = (n if n < count else n + shift for n in operands)
                    gates.append((table, a, b, c))
            built[ones, zeros, count] = inputs + len(gates) - 1
        return built[ones, zeros, count]

    build(ones, zeros, inputs)
    return tuple(gates)


def _search(ones: int, zeros: int, count: int, most_gates: int) -> Circuit | None:
    """The shortest circuit, by trying all of them."""
    if not ones or not zeros:
        return ((0xFF if ones else 0, 0, 0, 0),)
    if count > MOST_SEARCHED_INPUTS:
        return None
    rows = range(1 << count)
    inputs = [
        np.array([sum((row >> i & 1) << row for row in rows)], np.uint32) for i in range(count)
    ]
    for gates in range(1, most_gates + 1):
        if found := _extend(ones, zeros, inputs, gates, gates == 1):
            return found[1]
    return None


def _extend(
    ones: int, zeros: int, signals: list[Any], gates: int, is_only: bool = False
) -> tuple[int, Circuit] | None:
    """Try to finish many partial circuits at once: entry k of each signal belongs to circuit k.

    Gives a k that can be finished with so many more gates, and those gates.
    """
    triples = list(combinations(range(len(signals)), 3))
    if gates == 1:
        # A shortest circuit's last gate reads the gate before it.
        for triple in (each for each in triples if is_only or each[2] == len(signals) - 1):
            terms = _minterms(*(signals[n] for n in triple))
            mixed = np.any([np.minimum(term & ones, term & zeros) != 0 for term in terms], axis=0)
            if not mixed.all():
                k = int(mixed.argmin())
                table = sum(bool(term[k] & ones) << row for row, term in enumerate(terms))
                return k, ((table, *triple),)
        return None
    # A later gate can undo a negation, so tables with bit 0 set add nothing.
    tables = np.arange(2, 256, 2, dtype=np.uint32)
    for triple in triples:
        terms = _minterms(*(signals[n] for n in triple))
        new = sum(term[:, None] * (tables >> row & 1) for row, term in enumerate(terms))
        wider = [np.repeat(signal, len(tables)) for signal in signals] + [np.ravel(new)]
        if found := _extend(ones, zeros, wider, gates - 1):
            k, choice = divmod(found[0], len(tables))
            return k, ((int(tables[choice]), *triple), *found[1])
    return None


def _minterms(a: Any, b: Any, c: Any) -> list[Any]:
    return [x & y & z for x in (~a, a) for y in (~b, b) for z in (~c, c)]

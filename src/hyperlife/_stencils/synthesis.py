"""Circuits of three-input gates for a truth table: by search, or as a decision diagram.

A signal or a function is its own truth table, one bit a row, where input i is bit i of the row's
number. A goal is two such masks: the rows that must give 1, and those that must give 0.
"""

from collections.abc import Sequence
from functools import cache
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


class _TruthTables:
    def __init__(self, inputs: int) -> None:
        rows = range(1 << inputs)
        self.true = (1 << len(rows)) - 1
        self.inputs = [sum((row >> i & 1) << row for row in rows) for i in range(inputs)]

    def plain(self, function: int) -> int:
        """The function or its negation, whichever is 0 at row 0."""
        return function ^ self.true if function & 1 else function

    def halves(self, function: int, i: int) -> tuple[int, int]:
        """What it becomes with input i clear, and set."""
        low, high = function & ~self.inputs[i], function & self.inputs[i]
        return low | low << (1 << i), high | high >> (1 << i)


@cache
def diagram_circuit(function: int, inputs: int) -> Circuit:
    """The smallest decision diagram of a function that is too wide to search.

    A gate negates its operands for nothing, so of a function and its negation only one is built.
    """
    tables = _TruthTables(inputs)
    order = _best_order(function, tables)
    signals = list(tables.inputs)
    gates: list[tuple[int, int, int, int]] = []

    def add_gate(wanted: int) -> int:
        used = [i for i in order if len(set(tables.halves(wanted, i))) == 2]
        if len(used) > 3:
            used = [used[0], *map(signal_of, filter(tables.plain, tables.halves(wanted, used[0])))]
        a, b, c = [*used, *[used[0] if used else 0] * 3][:3]
        x, y, z = ((~signals[n], signals[n]) for n in (a, b, c))
        table = sum(bool(x[n >> 2] & y[n >> 1 & 1] & z[n & 1] & wanted) << n for n in range(8))
        gates.append((table, a, b, c))
        signals.append(wanted)
        return len(signals) - 1

    def signal_of(wanted: int) -> int:
        wanted = tables.plain(wanted)
        return signals.index(wanted) if wanted in signals else add_gate(wanted)

    add_gate(function)
    return tuple(gates)


def _best_order(function: int, tables: _TruthTables) -> tuple[int, ...]:
    """The gates at a level depend only on the set of inputs above it, so each set is tried once."""
    inputs = range(len(tables.inputs))
    # For each set of inputs: the fewest gates, the order that gives them, and the functions left.
    best: dict[frozenset[int], tuple[int, tuple[int, ...], set[int]]]
    best = {frozenset(): (0, (), {tables.plain(function)})}
    for _ in inputs[3:]:
        above, best = best, {}
        for chosen, (cost, order, left) in above.items():
            for i in sorted(set(inputs) - chosen):
                halves = [tables.halves(each, i) for each in left]
                total = cost + sum(low != high for low, high in halves)
                if chosen | {i} not in best or total < best[chosen | {i}][0]:
                    parts = {tables.plain(half) for pair in halves for half in pair}
                    best[chosen | {i}] = (total, (*order, i), parts)
    # Any function of the last three inputs is one gate.
    _, order = min((n + len(left - {0, *tables.inputs}), at) for n, at, left in best.values())
    return (*order, *(i for i in inputs if i not in order))

"""A circuit for a truth table that is too wide to search: its smallest decision diagram.

A function is its truth table, one bit a row, where input i is bit i of the row's number. A gate
can negate its operands for nothing, so of a function and its negation only one is ever built.
"""

from functools import cache

from .circuits import Circuit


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

"""Writes an object's code. `_formats.plain.apgcode` has the notation, and reads it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import mul

from ..._formats.plain.apgcode import DIGITS, LONGEST_GAP, STRIP, layer_values
from ..._space import Cell
from .automaton import Automaton

# Here a cell is its coordinates, and then its state.
CellTuples = tuple[Cell, ...]


def encode(
    phases: Sequence[Collection[Cell]], automaton: Automaton, *, moves: bool
) -> tuple[str, list[int]]:
    """The code of an object, given each phase of its least period, and those that it spells."""
    if moves or len(phases) > 1:
        prefix = f"x{'q' if moves else 'p'}{len(phases)}"
    else:
        prefix = f"xs{len(phases[0])}"
    bodies = [_body(phase, automaton) for phase in phases[:: automaton.background_period]]
    body = min(bodies, key=_shortlex)
    spelled = [
        index * automaton.background_period for index, other in enumerate(bodies) if other == body
    ]
    return f"{prefix}{_dimension_mark(automaton)}_{body}", spelled


def _body(cells: Collection[Cell], automaton: Automaton) -> str:
    """The least spelling of one phase, among the orientations that the rule cannot tell apart."""
    if not cells:
        return "0"
    values = layer_values(automaton.transition)
    return min((_layers(view, values) for view in _views(cells, automaton)), key=_shortlex)


def growth_code(populations: Sequence[int], automaton: Automaton) -> str:
    """apgsearch's code for linear growth, from three periods of the population."""
    import hashlib  # few patterns grow

    third = len(populations) // 3

    def gains(lag: int) -> list[int]:
        return [b - a for a, b in zip(populations, populations[lag:], strict=False)]

    def repeats(series: list[int], lag: int) -> bool:
        return series[lag:] == series[:-lag]

    divisors = [lag for lag in range(1, third + 1) if third % lag == 0]
    period = next(lag for lag in divisors if repeats(gains(lag), lag))
    debris_period = next(lag for lag in divisors if repeats(gains(period), lag))
    total, squares, cubes = (sum(g**k for g in gains(debris_period)[:period]) for k in (1, 2, 3))
    digest = hashlib.md5(f"{squares}#{cubes}".encode(), usedforsecurity=False).hexdigest()
    return f"yl{period}{_dimension_mark(automaton)}_{debris_period}_{total}_{digest}"


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], len(item[0]), item[0])))


def _shortlex(text: str) -> tuple[int, str]:
    return len(text), text


def _dimension_mark(automaton: Automaton) -> str:
    return "" if automaton.dimensions == 2 else f"d{automaton.dimensions}"


def _views(cells: Collection[Cell], automaton: Automaton) -> Iterator[Iterable[Cell]]:
    """Each orientation, with its corner at 0."""
    if automaton.turns is None:
        yield from _upright(cells)
        return
    states = [cell[-1] for cell in cells]
    rows = {row for turn in automaton.turns for row in turn}
    axes = {row: _both_ways([sum(map(mul, row, cell)) for cell in cells])[0] for row in rows}
    for turn in automaton.turns:
        flat = [[0] * len(states)] * (len(turn) == 1)  # a line is written as one row
        yield zip(*map(axes.__getitem__, turn), *flat, states, strict=True)


def _both_ways(values: Sequence[int]) -> tuple[list[int], list[int]]:
    """Coordinates counted from their low end, and from their high end."""
    low, high = min(values), max(values)
    return [value - low for value in values], [high - value for value in values]


def _upright(cells: Collection[Cell]) -> Iterator[CellTuples]:
    """One orientation of the shape, less its flat axes, with each way that its states can lie.

    Axes are chosen in turn, x first: the longest, in the direction that makes the sorted list of
    the cells' coordinates so far least. All ties go on, and those that look alike become one, so
    the 2^d d! orientations are never listed.
    """
    *axes, states = zip(*cells, strict=True)
    axes = [axis for axis in axes if min(axis) < max(axis)]
    views = {tuple(sorted(zip(*(_both_ways(axis)[0] for axis in axes), states, strict=True)))}
    for chosen in range(len(axes)):
        ranked: dict[tuple[int, CellTuples], set[CellTuples]] = {}
        for view in views:
            columns = list(zip(*view, strict=True))
            for pick in range(chosen, len(axes)):
                rest = columns[chosen:pick] + columns[pick + 1 :]
                for column in _both_ways(columns[pick]):
                    turned = tuple(sorted(zip(*columns[:chosen], column, *rest, strict=True)))
                    rank = -max(column), tuple(cell[: chosen + 1] for cell in turned)
                    ranked.setdefault(rank, set()).add(turned)
        views = ranked[min(ranked)]
    padding = (0,) * (2 - len(axes))
    for view in views:
        yield tuple(cell[:-1] + padding + cell[-1:] for cell in view)


def _layers(view: Iterable[Cell], values: Sequence[int]) -> str:
    cells = list(view)
    if len(values) == 2:
        return _slices(cells)
    bits = max(values[cell[-1]] for cell in cells).bit_length()
    return "_".join(_slices([c for c in cells if values[c[-1]] >> bit & 1]) for bit in range(bits))


def _slices(cells: Sequence[Cell]) -> str:
    if not cells:
        return "0"
    if len(cells[0]) == 3:
        return _plane(cells)
    slices: list[list[Cell]] = [[] for _ in range(1 + max(cell[-2] for cell in cells))]
    for cell in cells:
        slices[cell[-2]].append(cell[:-2] + cell[-1:])
    return ("-" * (len(cells[0]) - 3)).join(map(_slices, slices))


def _plane(cells: Iterable[Cell]) -> str:
    columns: dict[tuple[int, int], int] = {}
    for x, y, _ in cells:
        place = y // STRIP, x
        columns[place] = columns.get(place, 0) | 1 << y % STRIP
    text = []
    at_strip = at_x = 0
    for (strip, x), bits in sorted(columns.items()):
        if strip > at_strip:
            text.append("z" * (strip - at_strip))
            at_strip, at_x = strip, 0
        if x > at_x:
            text.append(_gap(x - at_x))
        text.append(DIGITS[bits])
        at_x = x + 1
    return "".join(text)


def _gap(columns: int) -> str:
    full, rest = divmod(columns, LONGEST_GAP)
    return "yz" * full + (("", "0", "w", "x")[rest] if rest < 4 else "y" + DIGITS[rest - 4])

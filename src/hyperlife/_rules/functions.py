"""A rule that is given as a Python function, tabulated and written in a notation of Golly's."""

import hashlib
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.arguments import whole_number
from .._base.errors import BadValueError
from .._base.text import brief, loosely, quoted
from .._space import Cell
from .lookup import bit_of, from_blocks, spell_map
from .neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from .notations import spell
from .rule_file import TREE_ORDER
from .transition import MAX_STATES, aged

MAX_ENTRIES = 2**21
_SHAPES = {"moore": MOORE, "vonneumann": VON_NEUMANN, "hexagonal": HEXAGONAL}
_HORIZONTAL = Neighbourhood("horizontal")


def spell_function(function: Any, states: int, neighbourhood: str, dimensions: int) -> str:
    """The plainest text that holds it, since plainer rules have quicker engines."""
    if not callable(function):
        raise BadValueError(f"A rule's function cannot be {type(function).__name__}.")
    states = whole_number(states, "The number of states", 2, MAX_STATES)
    shape = _SHAPES.get(loosely(str(neighbourhood)))
    if shape is None:
        raise BadValueError(
            "A function's neighbourhood is moore, von neumann or hexagonal, "
            f"not {quoted(str(neighbourhood))}."
        )
    if whole_number(dimensions, "The number of dimensions of a function", 1, 2) == 1:
        if shape == HEXAGONAL:
            raise BadValueError("A hexagonal neighbourhood has 2 dimensions, not 1.")
        shape = _HORIZONTAL
    cells = ((0, 0), *shape.offsets(2))
    table = _tabulated(function, states, len(cells))
    if shape == _HORIZONTAL and states == 2:
        return f"W{sum(int(n) << place for place, n in enumerate(table.swapaxes(0, 1).flat))}"
    if shape != _HORIZONTAL and _only_ages(table):
        return _as_blocks(table, cells, shape)
    return _as_rule_file(table, cells, shape)


def _tabulated(function: Callable[..., Any], states: int, cells: int) -> NDArray[np.uint8]:
    """The next state, indexed by the cell's own and then by each neighbour's."""
    if states**cells > MAX_ENTRIES:
        most = max(n for n in range(2, states) if n**cells <= MAX_ENTRIES)
        raise BadValueError(
            f"{states} states and {cells - 1} neighbours make a table of {brief(states**cells)} "
            f"entries, past the limit of {MAX_ENTRIES:,}. This neighbourhood takes {most} states."
        )
    # A float, a NumPy number or a truth value finds the state that it equals.
    known = {state: state for state in range(states)}
    entries = bytearray()
    for cell in range(states):
        for around in product(range(states), repeat=cells - 1):
            after = function(cell, around)
            try:
                entries.append(known[after])
            except (KeyError, TypeError):
                raise BadValueError(
                    f"The function gives {quoted(repr(after))} for the cell {cell} with {around} "
                    f"around it, but the states are 0 to {states - 1}."
                ) from None
    return np.frombuffer(entries, np.uint8).reshape([states] * cells)


def _only_ages(table: NDArray[np.uint8]) -> bool:
    """Whether it has two states, or its others are those of Generations."""
    states = len(table)
    if states == 2:
        return True
    is_alive = (np.arange(states) == 1).astype(np.intp)
    lives = table[np.ix_(*[is_alive] * table.ndim)] == 1
    own = np.arange(states, dtype=np.uint8).reshape(-1, *[1] * (table.ndim - 1))
    return not table.flat[0] and np.array_equal(table, aged(own, lives, states))


def _as_blocks(table: NDArray[np.uint8], cells: tuple[Cell, ...], shape: Neighbourhood) -> str:
    def lives(block: int) -> bool:
        return bool(table[tuple(int(bool(block & bit_of(cell))) for cell in cells)] == 1)

    rule = from_blocks(lives, len(table), shape)
    return spell(rule) or spell_map(rule.block_table, shape, len(table))


def _as_rule_file(table: NDArray[np.uint8], cells: tuple[Cell, ...], shape: Neighbourhood) -> str:
    """A `@TREE`, named after its content so that no other file can pass for it."""
    states, order = len(table), TREE_ORDER[4 * (shape in (VON_NEUMANN, _HORIZONTAL)) :]
    axes = [cells.index(cell) for cell in order if cell in cells]
    below: NDArray[Any] = table.transpose(axes).reshape(-1)
    lines: list[str] = []
    for level, cell in enumerate(reversed(order), 1):
        branches = below.reshape(-1, states) if cell in cells else below[:, None]
        nodes, numbers = np.unique(branches, axis=0, return_inverse=True)
        below = numbers.reshape(-1) + len(lines)
        rows = np.broadcast_to(nodes, (len(nodes), states)).tolist()
        lines += (" ".join(map(str, [level, *row])) for row in rows)
    header = f"num_states={states}\nnum_neighbors={len(order) - 1}\nnum_nodes={len(lines)}"
    narrowed = f"@NEIGHBOURHOOD {shape.shape}\n" * (len(cells) < len(order))
    body = "\n".join([f"{narrowed}@TREE", header, *lines, ""])
    return f"@RULE Function_{hashlib.sha256(body.encode()).hexdigest()[:10]}\n{body}"

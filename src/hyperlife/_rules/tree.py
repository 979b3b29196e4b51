"""Rules as decision trees, which rule files become, and any other 2-D rule of range 1 can."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._space import Cell
from .counts import Counts
from .lookup import bit_of, compass
from .marked import BLOCKERS, COUNTED_BY, KILLERS, LABELS, LIVE, MAKERS, SPREADING, WALL, Marked
from .sums import interior
from .transition import Explanation, Transition

if TYPE_CHECKING:
    from .transition import States

Memories = NDArray[Any]
# From the centres, their memories, and a neighbour's offset and states, to the next memories.
Remember = Callable[[Memories, Memories, Cell, Memories], Memories]

_MOST_ENTRIES = 2**22
_NODE_SHIFT = 26


@dataclass(frozen=True, kw_only=True)
class Tree(Transition):
    """Start at the last node, and for each input go to `entries[node, state of that cell]`.

    The entry that the last input picks is the next state. Inputs are offsets, the centre included.
    """

    effort = 12

    inputs: tuple[Cell, ...]
    nodes: bytes = field(repr=False)  # 32-bit entries, `states` for each node

    @property
    def family(self) -> str:
        return "a rule table"

    @property
    def has_b0(self) -> bool:
        entries = memoryview(self.nodes).cast("I")
        node = len(entries) // self.states - 1
        for _ in self.inputs:
            node = entries[node * self.states]
        return node != 0

    @property
    def dimensions(self) -> int:
        return len(self.inputs[0])

    @property
    def entries(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.nodes, np.uint32).reshape(-1, self.states)

    def apply(self, blocks: States, dimensions: int) -> States:
        entries = self.entries
        nodes = entries[-1].take(interior(blocks, dimensions, 1, self.inputs[0]))
        for offset in self.inputs[1:]:
            nodes *= self.states
            nodes += interior(blocks, dimensions, 1, offset)
            nodes = entries.take(nodes)
        return np.asarray(nodes, np.uint8)

    def explain(self, block: States) -> Explanation:
        state, after = self._next_of_middle(block)
        around = ", ".join(
            f"{compass((*offset, 0))} {block[tuple(1 + step for step in offset[::-1])]}"
            for offset in self.neighbourhood.offsets(self.dimensions)
            if offset in self.inputs
        )
        fate = "stays as it is" if after == state else f"goes to state {after}"
        return Explanation(after, f"in state {state} with {around}", fate, "its table says so")

    def meaning(self) -> list[str]:
        return [
            "A table gives each cell's next state from its own and those of "
            f"{len(self.inputs) - 1} neighbours."
        ]


class Nodes:
    """Collects a tree's nodes from the bottom up, and keeps equal ones once."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, bytes], int] = {}

    def add(self, depth: int, entries: Sequence[int]) -> int:
        return self._numbers.setdefault((depth, array("I", entries).tobytes()), len(self._numbers))

    def packed(self) -> bytes:
        return b"".join(entries for _, entries in self._numbers)


@lru_cache(8)
def tree_of(transition: Transition) -> Tree | None:
    """None if the rule reaches further than one cell, is not 2-D, or would need a huge tree.

    The tree reads the centre, and then each neighbour. A *memory* is one integer that keeps all
    that matters of the cells read so far. Blocks with the same memory share a node, and `apply` on
    any one of them gives the leaf.
    """
    if transition.neighbourhood.range > 1 or transition.dimensions not in (None, 2):
        return None
    if isinstance(transition, Tree):
        return transition
    if not (transition.ages or isinstance(transition, Counts | Marked)):
        return None  # `_remembering` does not know what matters to it
    remember, states = _remembering(transition), np.arange(transition.states)
    offsets = transition.neighbourhood.offsets(2)
    blocks = np.zeros((len(states), 3, 3), np.uint8)
    blocks[:, 1, 1], memories = states, np.zeros_like(states)
    levels = [states[None]]
    for x, y in offsets:
        if len(blocks) * len(states) > _MOST_ENTRIES:
            return None
        centres = blocks[:, 1, 1, None].astype(np.int64)
        keys = remember(centres, memories[:, None], (x, y), states) * 256 + centres
        keys, samples, children = np.unique(keys, return_index=True, return_inverse=True)
        levels.append(children.reshape(len(blocks), -1))
        blocks, memories = blocks[samples // len(states)], keys >> 8
        blocks[:, 1 + y, 1 + x] = samples % len(states)
    nodes, below = Nodes(), transition.apply(blocks, 2).reshape(-1)
    for depth, level in enumerate(reversed(levels)):
        rows, places = np.unique(below[level], axis=0, return_inverse=True)
        below = np.array([nodes.add(depth, row) for row in rows.tolist()])[places.reshape(-1)]
    return Tree(
        states=transition.states,
        neighbourhood=transition.neighbourhood,
        colours=transition.colours,
        inputs=((0, 0), *offsets),
        nodes=nodes.packed(),
    )


def _remembering(rule: Transition) -> Remember:
    if isinstance(rule, Marked):
        return _remembering_marks(rule)
    weights = np.arange(rule.states) == 1
    weigh: Callable[[Cell], int] = bit_of
    if isinstance(rule, Counts):
        weights, weigh = np.array(rule.state_weights or weights), rule.neighbourhood.weight
    return lambda centres, memories, offset, states: (
        (memories + weights[states] * weigh(offset)) * (centres <= 1)
    )


def _remembering_marks(rule: Marked) -> Remember:
    """The memory is a node of the base rule's tree, above the set of states touched."""
    base = tree_of(rule.base)
    assert base is not None
    entries = base.entries.astype(np.int64)

    def remember(centres: Memories, memories: Memories, offset: Cell, states: Memories) -> Memories:
        is_first = offset == base.inputs[1]
        nodes = entries[-1, centres & 1] if is_first else memories >> _NODE_SHIFT
        touched = memories % 2**_NODE_SHIFT | 1 << states
        if rule.kind == "Investigator":
            alive = np.where(centres, COUNTED_BY[1], COUNTED_BY[0]) >> states & 1
            groups = (2, KILLERS, MAKERS, BLOCKERS)
            # The probes that were touched are kept as one bit for each role, past the states' own.
            roles = sum((1 << states & group != 0) << 21 + n for n, group in enumerate(groups))
            kept = (touched | roles) >> 21 << 21
            return np.where(centres <= 1, entries[nodes, alive] << _NODE_SHIFT | kept, 0)
        kept = touched & 1 << WALL
        if rule.kind == "Super":
            kept |= np.where(centres % 2, 0, _fewest_parents(touched & LIVE))
            for state, (_, by) in SPREADING.items():
                kept |= touched & by & ~LIVE * (centres == state)
        return np.asarray(entries[nodes, states & 1] << _NODE_SHIFT | kept)

    return remember


def _fewest_parents(parents: Memories) -> Memories:
    """One set of live states for all those that give the same newborn, whatever joins them."""
    are_many = np.bitwise_count(parents) > 2
    are_labels = parents & ~(LABELS | 1 << 7) == 0
    plain = np.where((parents & (1 << 1 | 1 << 5) != 0) | are_many & ~are_labels, 1 << 1, parents)
    return np.where(are_many & are_labels, 1 << 7 | 1 << 13 | 1 << 15, plain)

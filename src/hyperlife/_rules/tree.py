"""Rules as decision trees, which is what rule files become."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._space import Cell
from .lookup import compass
from .transition import Explanation, Transition

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from .transition import States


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
        import numpy as np

        return np.frombuffer(self.nodes, np.uint32).reshape(-1, self.states)

    def apply(self, blocks: States, dimensions: int) -> States:
        import numpy as np

        from .sums import interior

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

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, depth: int, entries: Sequence[int]) -> int:
        return self._numbers.setdefault((depth, array("I", entries).tobytes()), len(self._numbers))

    def packed(self) -> bytes:
        return b"".join(entries for _, entries in self._numbers)

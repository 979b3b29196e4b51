"""What the proofs need to know of a rule: how far it reaches, and which turns it ignores."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from .._base.lazy import cached_property
from .._rules import Counts, Transition
from .._space import Cell

# A rotation or reflection: each row gives a new coordinate from the old ones.
TurnMatrix = tuple[Cell, ...]

_MOST_BLOCKS_TRIED = 2**21


@dataclass(frozen=True)
class Automaton:
    """A transition in some number of dimensions. Get one from `automaton_of`, which remembers."""

    transition: Transition
    dimensions: int
    # A background that blinks lets cells repeat only after an even number of generations.
    background_period: int = 1

    @cached_property
    def reach(self) -> int:
        """Cells further apart than this on some axis have no neighbour in common."""
        return 2 * self.transition.neighbourhood.range

    @cached_property
    def turns(self) -> tuple[TurnMatrix, ...] | None:
        """The rule's symmetries. None stands for all those of a cube, in other than 2-D."""
        shape, is_linear = self.transition.neighbourhood.shape, self.transition.dimensions == 1
        if self.dimensions != 2 and shape != "hexahedral" and not is_linear:
            return None
        lattices = [_cube_turns(self.dimensions)] + [_hexagon_turns()] * (self.dimensions == 2)
        kept = (tuple(turn for turn in turns if self.ignores(turn)) for turns in lattices)
        return max(kept, key=len)

    def ignores(self, turn: TurnMatrix) -> bool:
        """Whether a pattern that is turned evolves as it would have, turned."""
        transition = self.transition.unmarked
        neighbourhood, matrix = transition.neighbourhood, np.array(turn)
        if np.array_equal(matrix, np.eye(len(turn))):
            return True
        if neighbourhood.shape in ("Moore", "von Neumann") and isinstance(transition, Counts):
            return bool(abs(matrix).sum() == len(turn))
        offsets = neighbourhood.offsets(self.dimensions)
        turned = list(map(tuple, (np.array(offsets).reshape(-1, len(turn)) @ matrix.T).tolist()))
        if list(map(neighbourhood.weight, offsets)) != list(map(neighbourhood.weight, turned)):
            return False
        if isinstance(transition, Counts):
            return True
        fates = _fates(transition, self.dimensions)
        order = [0, *(1 + offsets.index(offset) for offset in turned)]
        return fates is not None and np.array_equal(fates, fates.transpose(order))


@lru_cache(maxsize=256)
def automaton_of(transition: Transition, dimensions: int, background_period: int = 1) -> Automaton:
    return Automaton(transition, dimensions, background_period)


def _cube_turns(dimensions: int) -> list[TurnMatrix]:
    return [
        tuple(
            tuple(sign * (i == axis) for i in range(dimensions))
            for axis, sign in zip(axes, signs, strict=True)
        )
        for axes in permutations(range(dimensions))
        for signs in product((1, -1), repeat=dimensions)
    ]


def _hexagon_turns() -> list[TurnMatrix]:
    """A hexagon's three axes are x, y and x - y."""
    ring = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]
    return [(ring[k], ring[(k + step) % 6]) for k in range(6) for step in (1, -1)]


@lru_cache(maxsize=1)
def _fates(transition: Transition, dimensions: int) -> np.ndarray | None:
    """The next state, by a cell's own and each neighbour's, unless there are too many to try."""
    offsets = ((0,) * dimensions, *transition.neighbourhood.offsets(dimensions))
    # Ageing cells are no neighbours, so two states show all that a turn could change.
    states = 2 if transition.ages else transition.states
    if states ** len(offsets) > _MOST_BLOCKS_TRIED:
        return None
    shape = (states,) * len(offsets)
    blocks = np.zeros((*shape, *[3] * dimensions), np.uint8)
    for offset, values in zip(offsets, np.indices(shape, np.uint8, sparse=True), strict=True):
        blocks.T[tuple(1 + step for step in offset)] = values.T
    return transition.apply(blocks, dimensions).reshape(shape)

"""The HashLife engine: long runs of regular patterns on the infinite plane."""

from time import perf_counter
from typing import NamedTuple

from ..._cells import Cells
from ..._cells.quadtree import Quadtree
from ..._jit import load_kernels
from ..base import SECONDS_A_CALL, Settings
from . import KERNEL, layout
from .arena import Arena

_FIRST_JUMP = 16
_RESULTS_A_CALL = 2**15


class _Generation(NamedTuple):
    elapsed: int
    root: int
    level: int


class HashLifeEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        kernels = load_kernels(KERNEL, settings.rule)
        self._jump = kernels["jump"]
        tree = Quadtree.of(cells, settings.memory)
        if tree.level == layout.LEAF_LEVEL:
            tree = tree.reframed(tree.origin, tree.level + 1)
        # The root grows about its centre.
        self._centre = tuple(start + (1 << tree.level - 1) for start in tree.origin)
        self._arena = Arena(kernels, settings.memory)
        self._now = _Generation(0, self._arena.enter(tree.tables), tree.level)
        self._snapshot = (self._now, tree)
        self._longest_jump = _FIRST_JUMP

    @property
    def elapsed(self) -> int:
        return self._now.elapsed

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        while self.elapsed < goal and perf_counter() < deadline:
            if not self._now.root:
                self._now = self._now._replace(elapsed=goal)
            elif self._arena.needs_room:
                self._arena.make_room(self._now.root)
            else:
                # Jumps double, so a run has a whole generation to show that is not far behind its
                # work. The low bits of the count go first, while the pattern is small.
                left = goal - self.elapsed
                self._try_jump(min(left & -left, self._longest_jump))

    def population(self) -> int:
        return self.cells().population

    def cells(self) -> Cells:
        now = self._now
        if self._snapshot[0] != now:
            origin = tuple(middle - (1 << now.level - 1) for middle in self._centre)
            self._snapshot = (now, Quadtree(self._arena.tables(now.root, now.level), origin))
        return self._snapshot[1]

    def _try_jump(self, generations: int) -> None:
        elapsed, root, level = self._now
        state = self._arena.state
        state[layout.ROOT], state[layout.LEVEL] = root, level
        state[layout.STEP], state[layout.WORK] = generations.bit_length() - 1, _RESULTS_A_CALL
        after = self._jump(*self._arena.arrays)
        if after != layout.STOPPED:
            self._now = _Generation(elapsed + generations, after, int(state[layout.LEVEL]))
            self._longest_jump = max(self._longest_jump, 2 * generations)

"""The HashLife engine: long runs of regular patterns on the infinite plane."""

from time import perf_counter
from typing import NamedTuple

from ..._cells import Cells
from ..base import SECONDS_A_CALL, Settings
from . import layout
from .arena import Arena
from .leaves import leaves_for

_FIRST_JUMP = 16
_RESULTS_A_CALL = 2**15


class _Generation(NamedTuple):
    elapsed: int
    root: int
    level: int


class HashLifeEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        phases = settings.phases
        self._leaves = leaves = leaves_for(phases)
        tables, origin = leaves.tables(cells, settings.memory)
        level = leaves.level + len(tables) - 1
        # The root grows about its centre.
        self._centre = tuple(start + (1 << level - 1) for start in origin)
        self._arena = Arena(leaves, settings.memory)
        self._arena.state[layout.LAST_TURN] = len(phases) - 1
        self._turns = len(phases)
        self._now = _Generation(0, self._arena.enter(tables), level)
        self._snapshot: Cells | None = cells
        self._longest_jump = _FIRST_JUMP

    @property
    def elapsed(self) -> int:
        return self._now.elapsed

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        started = perf_counter()
        while self.elapsed < goal and perf_counter() < started + SECONDS_A_CALL:
            if not self._now.root:
                self._now = self._now._replace(elapsed=goal)
            elif self._arena.needs_room:
                self._arena.make_room(self._now.root)
            else:
                self._try_jump(self._next_jump(goal - self.elapsed))
        self._leaves.review(perf_counter() - started)

    def population(self) -> int:
        return self.cells().population

    def cells(self) -> Cells:
        now = self._now
        if self._snapshot is None:
            origin = tuple(middle - (1 << now.level - 1) for middle in self._centre)
            tables = self._arena.tables(now.root, now.level)
            self._snapshot = self._leaves.cells(tables, origin)
        return self._snapshot

    def _next_jump(self, left: int) -> int:
        """Jumps double, so a run has a whole generation to show that is not far behind its work.

        The low bits of the count go first, while the pattern is small. But where two rules take
        turns, only a single generation may start on the second.
        """
        left -= left % self._turns
        if not left or self.elapsed % self._turns:
            return 1
        return min(left & -left, self._longest_jump)

    def _try_jump(self, generations: int) -> None:
        elapsed, root, level = self._now
        state = self._arena.state
        state[layout.ROOT], state[layout.LEVEL] = root, level
        state[layout.STEP], state[layout.WORK] = generations.bit_length() - 1, _RESULTS_A_CALL
        state[layout.TURN] = elapsed % self._turns
        after = self._leaves.kernels["jump"](self._leaves.rules, *self._arena.arrays)
        if after != layout.STOPPED:
            self._snapshot = None
            self._now = _Generation(elapsed + generations, after, int(state[layout.LEVEL]))
            self._longest_jump = max(self._longest_jump, 2 * generations)

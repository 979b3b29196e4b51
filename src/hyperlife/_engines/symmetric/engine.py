"""Runs moves, and keeps the cells whole and the caller responsive meanwhile."""

from time import perf_counter

from ..._base.threads import BackgroundWork
from ..._cells import Cells, place
from ..base import SECONDS_A_CALL, Settings
from .moves import Planner, SymmetricState
from .seed import centred

_QUICK = SECONDS_A_CALL / 2  # shorter moves need no thread


class SymmetricEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        form, self._offset = centred(cells)
        self._state = SymmetricState(form, 0)
        self._planner = Planner(settings)
        self._expected_until = 0
        self._task: BackgroundWork[SymmetricState] | None = (
            None  # a long move, which may outlast a call
        )

    @property
    def elapsed(self) -> int:
        return self._state.elapsed

    def population(self) -> int:
        return self._state.cells.population

    def cells(self) -> Cells:
        return place(self._state.cells, self._offset)

    def expect(self, generations: int) -> None:
        """Say that this many more generations will be asked for, however small the steps."""
        self._expected_until = self.elapsed + generations

    def advance(self, generations: int) -> None:
        goal = self.elapsed + generations
        deadline = perf_counter() + SECONDS_A_CALL
        try:
            while self.elapsed < goal and perf_counter() < deadline:
                if self._task is None:
                    self._start_move(goal)
                else:
                    self._await_move(self._task, deadline - perf_counter())
        except BaseException:
            self._abandon_move()
            raise

    def _start_move(self, goal: int) -> None:
        if self._state.workspace is None and self._state.cells.bounds is None:
            self._state = self._state._replace(elapsed=goal)  # nothing is born from nothing
            return
        move = self._planner.next_move(self._state, max(goal, self._expected_until) - self.elapsed)
        if move.seconds < _QUICK:
            self._state = move.make()
        else:
            self._task = BackgroundWork(move.make)

    def _await_move(self, task: BackgroundWork[SymmetricState], seconds: float) -> None:
        if state := task.wait(seconds):
            self._state, self._task = state, None
        elif task.is_lost:
            self._abandon_move()

    def _abandon_move(self) -> None:
        """Let go of the work in hand, and of buffers that it may still be writing to."""
        if self._task is not None:
            self._task.cancel()
        self._state, self._task = self._state._replace(workspace=None), None

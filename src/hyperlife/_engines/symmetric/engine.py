"""Chooses and runs moves, and keeps the cells whole and the caller responsive meanwhile.

A run starts as a diagram, whose cost does not depend on the dimension but climbs steeply with the
generation. Once orbit planes are cheaper it moves to them for good: in NumPy at first, and in the
compiled kernel when that is worth loading.
"""

from collections.abc import Callable, Hashable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from ..._base.errors import MemoryLimitError
from ..._base.lazy import loading
from ..._base.threads import BackgroundWork, stop_if_cancelled
from ..._cells import Cells, place
from ..._cells.symmetric import DiagramCells, OrbitPlanes, SymmetricCells
from ..._compiler import load_kernels, readiness
from ..._compiler.demand import demand_for
from ..._rules import is_life_like
from ..base import SECONDS_A_CALL, Settings
from . import costs
from .costs import Extent
from .seed import centred
from .steps import DiagramStep, step_planes

if TYPE_CHECKING:  # a short run never loads what the kernel needs
    from .workspace import Workspace, WorkspaceSize


_KERNEL = "_engines.symmetric.kernel"
_LOOK_AHEAD = 6  # generations
_SLOW_TO_COUNT = 2**16  # bytes of a diagram

_QUICK = SECONDS_A_CALL / 2  # shorter moves need no thread


class SymmetricState(NamedTuple):
    cells: SymmetricCells
    elapsed: int
    workspace: "Workspace | None" = None  # holds the cells, while it has room for the next ones


class Move(NamedTuple):
    """Work that gives the next state: a generation on, or the same cells kept another way."""

    make: Callable[[], SymmetricState]
    seconds: float  # by estimate


class Planner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._demand = demand_for("symmetric", str(settings.rule), settings.space.dimensions)
        self._uses_kernel = False

    def next_move(self, state: SymmetricState, coming: int) -> Move:
        """What to do with live cells, when at least so many generations are still to come."""
        cells, elapsed, workspace = state
        if workspace is not None:
            seconds = costs.kernel_seconds(workspace.extent)
            return Move(partial(self._kernel_step, workspace, elapsed), seconds)
        extent = Extent.of(cells)
        if isinstance(cells, DiagramCells):
            if self._planes_beat(cells):
                return Move(partial(self._to_planes, cells, elapsed), costs.kernel_seconds(extent))
            seconds = costs.diagram_seconds(cells, self._settings.rule)
            return Move(partial(self._diagram_step, cells, elapsed), seconds)
        assert isinstance(cells, OrbitPlanes)
        if self._has_kernel(extent) and (self._uses_kernel or self._kernel_pays(extent, coming)):
            return self._workspace_move(cells, elapsed)
        self._reserve(costs.numpy_bytes(extent, self._settings.rule))
        seconds = costs.numpy_seconds(extent)
        self._demand.lose(seconds)
        return Move(
            lambda: SymmetricState(step_planes(cells, self._settings.rule), elapsed + 1), seconds
        )

    def _planes_beat(self, cells: DiagramCells) -> bool:
        """There is no way back to a diagram, so planes must win for some generations ahead."""
        cheaper = all(self._planes_are_cheaper(cells, ahead) for ahead in range(_LOOK_AHEAD))
        return cheaper and self._planes_fit(Extent.of(cells))

    def _planes_are_cheaper(self, cells: DiagramCells, ahead: int) -> bool:
        to_beat = costs.diagram_seconds(cells, self._settings.rule, ahead)
        extent = Extent.of(cells).after(ahead)
        if costs.numpy_seconds(extent) < to_beat:
            return True
        spare = to_beat - costs.kernel_seconds(extent)
        if not self._has_kernel(extent) or not self._demand.may_pay(spare):
            return False
        return self._demand.price(readiness(_KERNEL, self._stencil())) < spare

    def _planes_fit(self, extent: Extent) -> bool:
        if self._numpy_fits(extent):
            return True
        has_kernel = self._has_kernel(extent)
        return has_kernel and self._settings.memory.fits(self._size(extent).nbytes)

    def _has_kernel(self, extent: Extent) -> bool:
        return extent.axes > 0 and is_life_like(self._settings.phases[0])

    def _kernel_pays(self, extent: Extent, coming: int) -> bool:
        """Whether NumPy's time, spent and to come, pays for the kernel, or it has no room."""
        to_come = costs.numpy_seconds(extent) * min(coming, 10**9)
        if self._demand.may_pay(to_come) and self._demand.kernels(
            _KERNEL, self._stencil(), to_come
        ):
            return True
        return not self._numpy_fits(extent)

    def _size(self, extent: Extent) -> "WorkspaceSize":
        with loading():
            from .workspace import WorkspaceSize
        return WorkspaceSize(extent, self._settings)

    def _stencil(self) -> Hashable:
        with loading():
            from ..._stencils.choice import special_stencil

        return special_stencil(self._settings.phases[0], self._settings.space.dimensions)

    def _numpy_fits(self, extent: Extent) -> bool:
        return self._settings.memory.fits(costs.numpy_bytes(extent, self._settings.rule))

    def _workspace_move(self, cells: OrbitPlanes, elapsed: int) -> Move:
        with loading():
            from .workspace import Workspace, whole_bytes
        extent = Extent(cells.axes, cells.reach, whole_bytes(cells))
        size = self._size(extent)
        self._reserve(size.nbytes)
        kernel = load_kernels(_KERNEL, self._stencil())["step"]
        self._uses_kernel = True

        def make() -> SymmetricState:
            workspace = Workspace(cells, size, kernel)
            return SymmetricState(workspace.cells, elapsed, workspace)

        return Move(make, costs.kernel_seconds(extent))

    def _diagram_step(self, cells: DiagramCells, elapsed: int) -> SymmetricState:
        step = DiagramStep(self._settings.rule, self._reserve, cells.axes)
        try:
            diagram, (dx, dy) = step(cells.diagram)
        except MemoryLimitError:
            if self._planes_fit(Extent.of(cells)):
                return self._to_planes(cells, elapsed)
            raise
        origin = (cells.frame[0].start + dx, cells.frame[1].start + dy)
        after = DiagramCells(diagram, cells.axes, origin)
        if diagram.nbytes > _SLOW_TO_COUNT:  # better now than after a Ctrl-C
            _ = after.population, after.bounds
        return SymmetricState(after, elapsed + 1)

    @staticmethod
    def _to_planes(cells: DiagramCells, elapsed: int) -> SymmetricState:
        return SymmetricState(OrbitPlanes.of(cells), elapsed)

    @staticmethod
    def _kernel_step(workspace: "Workspace", elapsed: int) -> SymmetricState:
        cells = workspace.step()
        return SymmetricState(cells, elapsed + 1, workspace if workspace.has_room else None)

    def _reserve(self, size: int) -> None:
        stop_if_cancelled()
        self._settings.memory.require(size, "The next generation")


class SymmetricEngine:
    def __init__(self, cells: Cells, settings: Settings) -> None:
        form, self._offset = centred(cells)
        self._state = SymmetricState(form, 0)
        self._planner = Planner(settings)
        self._expected_until = 0
        # A long move, which may outlast a call.
        self._task: BackgroundWork[SymmetricState] | None = None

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

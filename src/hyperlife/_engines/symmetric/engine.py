"""Chooses and runs moves, and keeps the cells whole and the caller responsive meanwhile.

A run starts as a diagram, whose cost does not depend on the dimension but climbs steeply with the
generation. Once orbit planes are cheaper it moves to them for good: in NumPy at first, and in the
compiled kernel when that is worth loading.

Each estimate of time is a fixed overhead plus a price for each piece of work, measured on one
machine. Only their proportions matter, and a poor one costs time but never changes a result.
"""

from collections.abc import Callable, Hashable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from ..._base.errors import MemoryLimitError
from ..._base.lazy import loading
from ..._base.threads import BackgroundWork, stop_if_cancelled
from ..._cells import Cells, Placed, orbits, place
from ..._cells.diagram import constant
from ..._cells.symmetric import DiagramCells, OrbitPlanes, SymmetricCells, symmetric_base
from ..._compiler import load_kernels, readiness
from ..._compiler.demand import demand_for
from ..._rules import is_life_like, saturation
from ..._space import Box, Cell, corner, grown, volume
from ..base import SECONDS_A_CALL, Settings, finite
from .steps import BlockSums, DiagramStep, step_planes

if TYPE_CHECKING:  # a short run never loads what the kernel needs
    from .workspace import Workspace, WorkspaceSize

_KERNEL = "_engines.symmetric.kernel"
_LOOK_AHEAD = 6  # generations
_SLOW_TO_COUNT = 2**16  # bytes of a diagram
_QUICK = SECONDS_A_CALL / 2  # shorter moves need no thread
_COPIES_OF_SUMS = 7  # that NumPy holds at once
_NODE_GROWTH = 2.5  # each generation, in a diagram of Life


class Extent(NamedTuple):
    """All that the cost of a generation of orbit planes depends on."""

    axes: int
    reach: int
    frame: Box

    @classmethod
    def of(cls, cells: SymmetricCells) -> "Extent":
        assert cells.bounds is not None
        return cls(cells.axes, cells.reach, cells.bounds[:2])

    def after(self, generations: int) -> "Extent":
        """As large as it can be by then."""
        return Extent(self.axes, self.reach + generations, grown(self.frame, generations))

    def numpy_seconds(self) -> float:
        return 3e-4 + 5e-5 * self.axes + 3e-10 * (self.axes + 4) * finite(self.most_sums())

    def kernel_seconds(self) -> float:
        axes, reach, frame = self.after(1)
        slots = finite(axes * orbits.count(axes, reach + 1))
        return 1e-4 * (axes + 1) + 1.5e-11 * slots * (volume(frame) + 600)

    def most_sums(self) -> int:
        """The cells in NumPy's largest array, which comes when half of the axes are done."""
        axes, reach, frame = self.after(1)
        planes = orbits.count(axes // 2, reach) * orbits.count(axes - axes // 2, reach)
        return planes * (volume(frame) + 16)


class SymmetricState(NamedTuple):
    cells: SymmetricCells
    elapsed: int
    workspace: "Workspace | None" = None  # holds the cells, while it has room for the next ones


# Work that gives the next state (a generation on, or the cells kept another way), and its seconds.
Move = tuple[Callable[[], SymmetricState], float]


class Planner:
    """Apart from the engine, so that work on another thread does not keep the engine alive."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._rule = settings, settings.rule
        self._demand = demand_for("symmetric", str(settings.rule), settings.space.dimensions)
        self._has_kernel = settings.space.dimensions > 2 and is_life_like(settings.phases[0])
        self._uses_kernel = False

    def next_move(self, state: SymmetricState, coming: int) -> Move:
        """What to do with live cells, when at least so many generations are still to come."""
        cells, elapsed, workspace = state
        if workspace is not None:
            seconds = Extent(cells.axes, workspace.reach, cells.frame).kernel_seconds()
            return partial(_kernel_step, workspace, elapsed), seconds
        extent = Extent.of(cells)
        if isinstance(cells, DiagramCells):
            if self._planes_beat(cells):
                return partial(_as_planes, cells, elapsed), extent.kernel_seconds()
            return partial(self._diagram_step, cells, elapsed), self._diagram_seconds(cells)
        assert isinstance(cells, OrbitPlanes)
        if self._has_kernel and (self._uses_kernel or self._kernel_pays(extent, coming)):
            return self._workspace_move(cells, elapsed), extent.kernel_seconds()
        self._reserve(self._numpy_bytes(extent))
        self._demand.lose(seconds := extent.numpy_seconds())
        return lambda: SymmetricState(step_planes(cells, self._rule), elapsed + 1), seconds

    def _diagram_seconds(self, cells: DiagramCells, ahead: int = 0) -> float:
        """For the next generation, or one so many later."""
        levels = len(cells.diagram.levels) + ahead
        nodes = sum(map(len, cells.diagram.levels)) * _NODE_GROWTH**ahead
        a_node = 6e-6 * saturation(self._rule) * levels + 1e-8 * volume(cells.frame)
        return float(2.5e-4 * (levels + 1) ** 2 + nodes * a_node)

    def _numpy_bytes(self, extent: Extent) -> int:
        return _COPIES_OF_SUMS * extent.most_sums() * BlockSums(self._rule).dtype.itemsize

    def _planes_beat(self, cells: DiagramCells) -> bool:
        """There is no way back to a diagram, so planes must win for some generations ahead."""
        for ahead in range(_LOOK_AHEAD):
            to_beat, extent = self._diagram_seconds(cells, ahead), Extent.of(cells).after(ahead)
            if extent.numpy_seconds() < to_beat:
                continue
            spare = to_beat - extent.kernel_seconds()
            if not self._has_kernel or not self._demand.may_pay(spare):
                return False
            if self._demand.price(readiness(_KERNEL, self._stencil())) >= spare:
                return False
        return self._planes_fit(Extent.of(cells))

    def _planes_fit(self, extent: Extent) -> bool:
        fits = self._settings.memory.fits
        if fits(self._numpy_bytes(extent)):
            return True
        return self._has_kernel and fits(self._size(extent).nbytes)

    def _kernel_pays(self, extent: Extent, coming: int) -> bool:
        """Whether NumPy's time, spent and to come, pays for the kernel, or it has no room."""
        demand, to_come = self._demand, extent.numpy_seconds() * min(coming, 10**9)
        if demand.may_pay(to_come) and demand.kernels(_KERNEL, self._stencil(), to_come):
            return True
        return not self._settings.memory.fits(self._numpy_bytes(extent))

    def _size(self, extent: Extent) -> "WorkspaceSize":
        with loading():
            from .workspace import WorkspaceSize
        return WorkspaceSize(*extent, self._settings)

    def _stencil(self) -> Hashable:
        with loading():
            from ..._stencils.choice import special_stencil
        return special_stencil(self._settings.phases[0], self._settings.space.dimensions)

    def _workspace_move(self, cells: OrbitPlanes, elapsed: int) -> Callable[[], SymmetricState]:
        with loading():
            from .workspace import Workspace, whole_bytes
        size = self._size(Extent(cells.axes, cells.reach, whole_bytes(cells)))
        self._reserve(size.nbytes)
        kernel = load_kernels(_KERNEL, self._stencil())["step"]
        self._uses_kernel = True

        def make() -> SymmetricState:
            workspace = Workspace(cells, size, kernel)
            return SymmetricState(workspace.cells, elapsed, workspace)

        return make

    def _diagram_step(self, cells: DiagramCells, elapsed: int) -> SymmetricState:
        try:
            diagram, (dx, dy) = DiagramStep(self._rule, self._reserve, cells.axes)(cells.diagram)
        except MemoryLimitError:
            if self._planes_fit(Extent.of(cells)):
                return _as_planes(cells, elapsed)
            raise
        origin = (cells.frame[0].start + dx, cells.frame[1].start + dy)
        after = DiagramCells(diagram, cells.axes, origin)
        if diagram.nbytes > _SLOW_TO_COUNT:  # better now than after a Ctrl-C
            _ = after.population, after.bounds
        return SymmetricState(after, elapsed + 1)

    def _reserve(self, size: int) -> None:
        stop_if_cancelled()
        self._settings.memory.require(size, "The next generation")


def _as_planes(cells: DiagramCells, elapsed: int) -> SymmetricState:
    return SymmetricState(OrbitPlanes.of(cells), elapsed)


def _kernel_step(workspace: "Workspace", elapsed: int) -> SymmetricState:
    cells = workspace.step()
    return SymmetricState(cells, elapsed + 1, workspace if workspace.has_room else None)


def centred(cells: Cells) -> tuple[SymmetricCells, Cell]:
    """A symmetric form of flat or symmetric cells, and the offset that puts it in their place."""
    if base := symmetric_base(cells):
        return base, cells.offset if isinstance(cells, Placed) else (0,) * cells.dimensions
    box = cells.bounds or (range(1),) * cells.dimensions
    return DiagramCells(constant(cells.window(box)[0]), cells.dimensions - 2, (0, 0)), corner(box)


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
                elif state := self._task.wait(deadline - perf_counter()):
                    self._state, self._task = state, None
                elif self._task.is_lost:
                    self._abandon_move()
        except BaseException:
            self._abandon_move()
            raise

    def _start_move(self, goal: int) -> None:
        if self._state.workspace is None and self._state.cells.bounds is None:
            self._state = self._state._replace(elapsed=goal)  # nothing is born from nothing
            return
        coming = max(goal, self._expected_until) - self.elapsed
        make, seconds = self._planner.next_move(self._state, coming)
        if seconds < _QUICK:
            self._state = make()
        else:
            self._task = BackgroundWork(make)

    def _abandon_move(self) -> None:
        """Let go of the work in hand, and of buffers that it may still be writing to."""
        if self._task is not None:
            self._task.cancel()
        self._state, self._task = self._state._replace(workspace=None), None

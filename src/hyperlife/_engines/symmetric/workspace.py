"""Buffers and tables for stepping orbit planes with the compiled kernel."""

import weakref
from collections.abc import Callable
from functools import partial
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..._base.threads import BackgroundWork
from ..._cells import orbits
from ..._cells.base import index_of
from ..._cells.symmetric import OrbitPlanes, PackedPlanes
from ..._compiler.records import aligned_zeros, rounded_up
from ..._space import Box, corner
from ..._stencils import sum_planes
from ..base import Settings
from .records import VECTOR, OrbitStep

_GENERATIONS = range(1, 9)  # that there may be room for: one byte is then margin enough in x
_LEAST_SHARED = 2**20  # bytes of planes that are worth a thread


class WorkspaceSize:
    """The sizes of a workspace: room for the cells to spread for a few generations."""

    def __init__(self, axes: int, reach: int, frame: Box, settings: Settings) -> None:
        # As many as add no more than a quarter to the orbits, or leave them few anyway.
        most = max(500, orbits.count(axes, reach + 1) * 5 // 4)
        generations = max(n for n in _GENERATIONS if orbits.count(axes, reach + n) <= most)
        x, y = frame
        self.reach = reach + generations
        self.frame = (
            range(x.start - 8, x.start + rounded_up(len(x), 8) + 8),
            range(y.start - generations, y.stop + generations),
        )
        self.row, self.height = len(self.frame[0]) // 8, len(self.frame[1])
        self.pitch = rounded_up(self.row * self.height, VECTOR)
        self.planes = orbits.count(axes, self.reach)
        # The orbits of 0, 1, ..., axes - 1 axes add up to those of axes - 1 with one more reach.
        self.slots = 1 + axes + orbits.count(axes - 1, self.reach)
        self.slot_bytes = sum_planes(settings.phases[0]) * self.pitch
        self.sum_bytes = self.slots * self.slot_bytes
        self.threads = max(1, min(settings.threads, self.planes * self.pitch // _LEAST_SHARED))
        plan = 2 * self.slots * (self.reach + 2) * 8  # it is copied once as it is made
        self.nbytes = 2 * self.planes * self.pitch + self.threads * self.sum_bytes + plan


class Workspace:
    """Steps `cells` in two buffers, which take turns as source and target."""

    def __init__(self, cells: OrbitPlanes, size: WorkspaceSize, kernel: Callable[..., int]) -> None:
        self._size = size
        self._kernel = kernel
        self._axes, self.reach = cells.axes, cells.reach
        self._job = _plan(cells.axes, size)
        self._sums = [aligned_zeros(size.sum_bytes, np.uint8) for _ in range(size.threads)]
        self._source = self._new_buffer()
        _copy(cells, self._bits(self._source), size.frame)
        self.cells = self._as_cells(self._source)
        # The other buffer, and the generation that lay in it, which a snapshot may still hold.
        self._spare: tuple[PackedPlanes, weakref.ref[OrbitPlanes]] | None = None

    @property
    def has_room(self) -> bool:
        return self.reach < self._size.reach

    def step(self) -> OrbitPlanes:
        target = self._spare[0] if self._spare and not self._spare[1]() else self._new_buffer()
        self.reach += 1
        job = self._job
        job.source, job.target, job.reach = self._source, target, self.reach
        job.taken.set(0)
        ours, *others = (
            partial(self._kernel, job, sums, aligned_zeros(self._axes, np.int64))
            for sums in self._sums
        )
        helpers = [BackgroundWork(work) for work in others]
        ours()
        for helper in helpers:
            helper.wait()
        self._spare = self._source, weakref.ref(self.cells)
        self._source, self.cells = target, self._as_cells(target)
        return self.cells

    def _new_buffer(self) -> PackedPlanes:
        return aligned_zeros(self._size.planes * self._size.pitch, np.uint8)

    def _bits(self, buffer: PackedPlanes) -> PackedPlanes:
        """The planes within the present reach. The rest of a buffer is still zero."""
        size = self._size
        planes = buffer.reshape(-1, size.pitch)[: orbits.count(self._axes, self.reach)]
        return planes[:, : size.height * size.row].reshape(-1, size.height, size.row)

    def _as_cells(self, buffer: PackedPlanes) -> OrbitPlanes:
        return OrbitPlanes(self._bits(buffer), self._axes, corner(self._size.frame))


def _plan(axes: int, size: WorkspaceSize) -> OrbitStep:
    """With the tables for every step that there is room for."""
    reach = size.reach - 1
    tables = orbits.joining_tables(axes, reach)[::-1]
    first_slots = list(accumulate(map(len, tables), initial=1))
    tables[0] *= size.pitch  # the first axis adds the source's planes, and each other adds slots
    for table, previous_run in zip(tables[1:], first_slots, strict=False):
        table += previous_run
        table *= size.slot_bytes
    # Later coordinates are no larger than this one, so they see at most one further.
    slot_counts = [
        [orbits.count(later, min(value + 1, reach)) for value in range(reach + 3)]
        for later in reversed(range(axes))
    ]
    return OrbitStep(
        axes=axes,
        row=size.row,
        pitch=size.pitch,
        values=reach + 3,
        first_orbits=orbits.firsts(axes, reach + 2),
        first_slots=np.array(first_slots, np.int64),
        slot_counts=np.array(slot_counts, np.int64),
        parts=np.vstack([tables[0][:1], *tables]),
    )


def whole_bytes(cells: OrbitPlanes) -> Box:
    """The smallest frame around the cells that starts and ends where their bytes do."""
    assert cells.bounds is not None
    x, y = cells.bounds[:2]
    start = x.start - (x.start - cells.frame[0].start) % 8
    return range(start, start + rounded_up(x.stop - start, 8)), y


def _copy(cells: OrbitPlanes, bits: PackedPlanes, frame: Box) -> None:
    """Copy the cells into planes over another frame, whose bytes line up with theirs."""
    used = whole_bytes(cells)

    def rows(planes: PackedPlanes, planes_frame: Box) -> NDArray[np.void]:
        y, x = index_of(used, planes_frame)
        # NumPy copies rows several times faster when each is one element.
        return planes[: len(bits), y, x.start // 8 : x.stop // 8].view(f"V{len(used[0]) // 8}")

    rows(bits, frame)[:] = rows(cells.bits, cells.frame)

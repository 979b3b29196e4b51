"""Which cells the engine can start from."""

from ..._cells import Cells, Placed
from ..._cells.diagram import constant
from ..._cells.symmetric import DiagramCells, SymmetricCells
from ..._space import Box, Cell, Space, corner, lengths, volume

# A seed's frame may always hold this many cells for each live one.
_ROOM_A_CELL = 2**10


def applies(cells: Cells, space: Space) -> bool:
    """Whether the engine can run these cells. In two dimensions it can, but gains nothing."""
    if space.size is not None or space.dimensions < 2:
        return False
    if _symmetric_base(cells) or cells.bounds is None:
        return True
    # Other engines slow down with each added axis, so each one makes empty room more affordable.
    affordable = 2**16 * 4 ** min(4, space.dimensions - 2)
    room = max(affordable, _ROOM_A_CELL * cells.population)
    return is_flat(cells.bounds) and volume(cells.bounds) <= room


def is_flat(bounds: Box) -> bool:
    return all(length == 1 for length in lengths(bounds[2:]))


def centred(cells: Cells) -> tuple[SymmetricCells, Cell]:
    """A symmetric form of flat or symmetric cells, and the offset that puts it in their place."""
    if base := _symmetric_base(cells):
        return base, cells.offset if isinstance(cells, Placed) else (0,) * cells.dimensions
    box = cells.bounds or (range(1),) * cells.dimensions
    seed = constant(cells.window(box)[0])
    return DiagramCells(seed, cells.dimensions - 2, (0, 0)), corner(box)


def _symmetric_base(cells: Cells) -> SymmetricCells | None:
    base = cells.base if isinstance(cells, Placed) else cells
    # Axes that `Placed` adds are not symmetric with the form's own.
    if isinstance(base, SymmetricCells) and base.dimensions == cells.dimensions:
        return base
    return None

"""What a tab's window shows: the view, the camera and the layers, and which cell is where."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ..._cells import Cells
from ..._document import Document
from ..._drawing.film import is_hexagonal
from ..._drawing.sampling import cube_side, four_axes, home_layer, layers_around
from ..._space import Box, Cell, Space, axis_name, corner, hull, lengths
from ..camera import Camera, HexagonalCamera
from ..playback import PastRow

_MARGIN = 12
_SMALLEST_PITCH = 10


@dataclass(frozen=True)
class TileLayout:
    """Tiles in reading order, z fastest, each `width` by `height` pixels."""

    z: range
    w: range
    columns: int
    width: int
    height: int
    left: int = 0
    top: int = 0
    across: int = 0  # from one tile to the next
    down: int = 0
    label: int = 0  # the size of the labels' text

    def corner(self, z: int, w: int) -> tuple[int, int]:
        row, column = divmod((w - self.w.start) * len(self.z) + z - self.z.start, self.columns)
        return self.left + column * self.across, self.top + row * self.down

    def find(self, x: int, y: int) -> tuple[int, int, int, int] | None:
        """The pixel within its tile, and the tile's z and w."""
        column, inner_x = divmod(x - self.left, self.across or self.width)
        row, inner_y = divmod(y - self.top, self.down or self.height)
        w, z = divmod(row * self.columns + column, len(self.z))
        is_on_tile = inner_x < self.width and inner_y < self.height
        if is_on_tile and 0 <= column < self.columns and 0 <= w < len(self.w):
            return inner_x, inner_y, self.z[z], self.w[w]
        return None


def one_layer(z: int, w: int, width: int, height: int) -> TileLayout:
    return TileLayout(range(z, z + 1), range(w, w + 1), 1, width, height)


def rows_of_layers(extent: range, z: int, w: int, width: int, height: int) -> TileLayout:
    """Labelled tiles, wrapped into the rows that make them largest."""
    label = _label_size(width, height)
    room_x, room_y, heading = max(1, width - 2 * _MARGIN), max(1, height - _MARGIN), 2 * label
    smallest = 4 * label  # room for the label
    layers = layers_around(z, extent, max(1, room_x // smallest * (room_y // (smallest + heading))))

    def pitch_with(rows: int) -> int:
        return min(room_x // -(-len(layers) // rows), room_y // rows - heading)

    # One row reads best, so it wins unless wrapping makes the tiles much larger.
    rows = max(range(1, len(layers) + 1), key=pitch_with)
    if 4 * pitch_with(1) >= 3 * pitch_with(rows):
        rows = 1
    columns, pitch = -(-len(layers) // rows), max(_SMALLEST_PITCH, pitch_with(rows))
    side, down = _side(pitch), pitch + heading
    left = (width - (columns - 1) * pitch - side) // 2
    top = (height - rows * down + pitch - side) // 2 + heading
    return TileLayout(layers, range(w, w + 1), columns, side, side, left, top, pitch, down, label)


def table_of_layers(
    extent: tuple[range, ...], z: int, w: int, width: int, height: int
) -> TileLayout:
    """z across and w down, with labels along the top and the left."""
    label = _label_size(width, height)
    beside, heading = 4 * label + 4, 2 * label
    room_x, room_y = max(1, width - beside - _MARGIN), max(1, height - heading - _MARGIN // 2)
    across = layers_around(z, extent[0], max(1, room_x // _SMALLEST_PITCH))
    down = layers_around(w, extent[1], max(1, room_y // _SMALLEST_PITCH))
    pitch = max(_SMALLEST_PITCH, min(room_x // len(across), room_y // len(down)))
    left = max(beside, (width - len(across) * pitch) // 2)
    top = heading + (room_y - len(down) * pitch) // 2
    side = _side(pitch)
    return TileLayout(across, down, len(across), side, side, left, top, pitch, pitch, label)


def _label_size(width: int, height: int) -> int:
    """From 12 pixels on a phone, to 22 on a projector."""
    return max(12, min(width // 62, height // 36))


def _side(pitch: int) -> int:
    return pitch - max(1, min(18, pitch // 14))


_MOST_NOTCHES = 1001
_MOST_COORDINATES_SEARCHED = 2 * 10**7
# How many axes each view shows.
VIEWS = {"plane": 2, "cubes": 3, "layers": 4}
# In pixels. A click on anything smaller would hit a cell by luck.
_SMALLEST_DRAWN_CELL = {"plane": 3, "layers": 8}
_FEWEST_CELLS_A_WINDOW = 22
_FEWEST_CELLS_A_TILE = 7
_MOST_CELLS_A_SIDE = 256
_FEWEST_ROWS_FOLLOWED = 24


@dataclass(frozen=True)
class Depth:
    """Which layer is chosen along each axis from z on, and which layers a slider offers.

    Each tuple has an entry for every axis. Those for x and y are unused.
    """

    space: Space
    chosen: Cell
    # They only grow until the next pattern, so that a slider holds still under the pointer.
    offered: Box

    @classmethod
    def of(cls, cells: Cells, space: Space, extent: Box) -> "Depth":
        chosen = tuple(map(home_layer, cells.bounds or extent[: space.dimensions]))
        depth = cls(space, chosen, tuple(range(at, at + 1) for at in chosen))
        return depth.offering(extent)

    @property
    def z_and_w(self) -> tuple[int, int]:
        z, w, *_ = *self.chosen[2:4], 0, 0
        return z, w

    def fixed(self, first: int) -> Box:
        """The chosen layer of each axis from this one on."""
        return tuple(range(at, at + 1) for at in self.chosen[first:])

    def offering(self, extent: Box) -> "Depth":
        """Also these layers, and the next on each side, where cells may be born."""
        wider = tuple(
            range(side) if side else range(axis.start - 1, axis.stop + 1)
            for axis, side in zip(extent, self.space.sides, strict=False)
        )
        return self._with(self.chosen, wider)

    def at(self, axis: int, layer: int) -> "Depth":
        """With another layer chosen: any that the space has."""
        if side := self.space.sides[axis]:
            layer = min(max(layer, 0), side - 1)
        return self._with((*self.chosen[:axis], layer, *self.chosen[axis + 1 :]))

    def occupied(self, cells: Cells, first: int) -> "Depth":
        """The nearest layer that has a cell, by moves along the axes from `first` on."""
        is_searched = 0 < cells.population * cells.dimensions <= _MOST_COORDINATES_SEARCHED
        if first >= cells.dimensions or not is_searched:
            return self
        places, here = cells.coordinates()[:, first:], np.array(self.chosen[first:])
        nearest = places[abs(places - here).astype(np.float64).sum(axis=1).argmin()].tolist()
        return self._with((*self.chosen[:first], *nearest))

    def _with(self, chosen: Cell, also_offered: Box = ()) -> "Depth":
        wanted = hull(self.offered, also_offered or tuple(range(at, at + 1) for at in chosen))
        offered = tuple(
            old
            if at in old and len(old) == _MOST_NOTCHES
            else layers_around(at, new, _MOST_NOTCHES)
            for at, old, new in zip(chosen, self.offered, wanted, strict=True)
        )
        return replace(self, chosen=chosen, offered=offered)


class Viewport:
    def __init__(self, document: Document, space: Space) -> None:
        self.width, self.height = 800, 600
        self.view = _usual_view(space)
        self.space = space
        # While the pointer edits, the picture holds still.
        self.is_held = False
        self.begin(document, space, ())

    def copy(self) -> "Viewport":
        twin = copy(self)
        twin.camera = copy(self.camera)
        return twin

    def begin(self, document: Document, space: Space, rows: tuple[PastRow, ...]) -> None:
        """Take in another pattern."""
        if space.dimensions != self.space.dimensions:
            self.view = _usual_view(space)
        self.document, self.space, self.rows = document, space, rows
        self.camera = HexagonalCamera() if is_hexagonal(document) else Camera()
        # With at least four axes. It mostly grows, so that the picture holds still.
        self.extent = four_axes(
            space.frame(document.cells.bounds or (range(1),) * space.dimensions)
        )
        self.depth = Depth.of(document.cells, space, self.extent)
        self._find_cells()
        self.is_following = True
        self.fit()

    def track(self, document: Document, rows: tuple[PastRow, ...]) -> None:
        """Take in another generation, or an edit."""
        before, self.document, self.rows = self.document, document, rows
        if document is before or not (now := self._used()):
            return
        self.depth = self.depth.offering(now)
        is_edit = document.generation == before.generation
        if is_edit and self.is_held and self.view != "cubes":
            return
        is_earlier = document.generation < before.generation
        wider = hull(self.extent, now)
        slack = zip(lengths(wider), lengths(now), strict=True)
        is_loose = is_earlier or (not is_edit and any(both > 2 * own + 16 for both, own in slack))
        old_grid = self.grid
        self.extent = now if is_loose else wider
        grid = self.grid
        is_in_sight = self.camera.shows(now[:2], grid.width, grid.height)
        if self.is_following and (is_earlier or grid != old_grid or not is_in_sight):
            self._fit_to(self.extent if self.view == "layers" else now)

    def fit(self) -> None:
        self.extent = self._used() or self.extent
        self._fit_to(self.extent)

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        if self.is_following:
            self.fit()

    def choose_view(self, view: str) -> None:
        if self.space.dimensions > 2:
            is_new, self.view, self.is_following = view != self.view, view, True
            if is_new:
                self._find_cells()
            self.fit()

    def choose_layer(self, axis: int, layer: int) -> None:
        old_grid = self.grid
        self.depth = self.depth.at(axis, layer)
        if self.is_following and self.grid.width != old_grid.width:
            self._fit_to(self.extent)

    def open_layer(self, x: int, y: int) -> None:
        """Show by itself the layer under a pixel."""
        if self.view == "layers" and (found := self.grid.find(x, y)):
            for axis, layer in enumerate(found[2 : self.space.dimensions], 2):
                self.depth = self.depth.at(axis, layer)
            self.view, self.is_following = "plane", True
            self.fit()

    def magnify(self, octaves: float, x: int, y: int) -> None:
        grid = self.grid
        inner_x, inner_y, *_ = grid.find(x, y) or (grid.width // 2, grid.height // 2)
        self.camera.magnify(octaves, inner_x - grid.width // 2, inner_y - grid.height // 2)

    @property
    def grid(self) -> TileLayout:
        z, w = self.depth.z_and_w
        if self.view != "layers":
            return one_layer(z, w, self.width, self.height)
        if self.space.dimensions == 3:
            return rows_of_layers(self.span(2), z, w, self.width, self.height)
        return table_of_layers((self.span(2), self.span(3)), z, w, self.width, self.height)

    @property
    def can_draw(self) -> bool:
        return self.view != "cubes" and self.camera.scale >= _SMALLEST_DRAWN_CELL[self.view]

    @property
    def cube_box(self) -> Box:
        solid = (
            layers_around((axis.start + axis.stop) // 2, axis, _MOST_CELLS_A_SIDE)
            for axis in self.extent[:3]
        )
        return (*solid, *self.depth.fixed(3))

    def middle(self) -> tuple[int, int]:
        """The pixel in the middle of the chosen layer."""
        grid = self.grid
        left, top = grid.corner(*self.depth.z_and_w)
        return left + grid.width // 2, top + grid.height // 2

    def cell_at(self, x: int, y: int) -> Cell | None:
        """The cell under a pixel, unless that holds several."""
        grid = self.grid
        if self.camera.zoom or not (found := grid.find(x, y)):
            return None
        place = self.camera.cell_at(*found[:2], grid.width, grid.height)
        if any(side and not 0 <= at < side for at, side in zip(place, self.sides, strict=True)):
            return None
        return (*place, *found[2:], *self.depth.chosen[4:])[: self.space.dimensions]

    def nearest_cell(self, x: int, y: int) -> Cell | None:
        """As `cell_at`, but at any zoom, and for a pixel past the board's or the window's edge."""
        grid = self.grid
        if self.view == "plane":
            x, y = min(max(x, 0), grid.width - 1), min(max(y, 0), grid.height - 1)
        if self.view == "cubes" or not (found := grid.find(x, y)):
            return None
        place = self.camera.cell_at(*found[:2], grid.width, grid.height)
        inside = (
            min(max(at, 0), n - 1) if n else at for at, n in zip(place, self.sides, strict=True)
        )
        return (*inside, *found[2:], *self.depth.chosen[4:])[: self.space.dimensions]

    def middle_cell(self) -> Cell:
        return self.nearest_cell(*self.middle()) or tuple(
            (axis.start + axis.stop) // 2 for axis in self.cube_box
        )

    def middle_of(self, cell: Cell) -> tuple[float, float]:
        """Where in the window a cell is, given that it is shown."""
        grid, (x, y, z, w, *_) = self.grid, (*cell, 0, 0, 0)
        left, top = grid.corner(z, w)
        right, down = self.camera.middle_of((x, y), grid.width, grid.height)
        return float(left + right), float(top + down)

    def cube_at(self, index: Cell) -> Cell | None:
        """The cell that is a cube, unless each cube stands for several."""
        box = self.cube_box
        if cube_side(box) > 1:
            return None
        return (*(a + b for a, b in zip(corner(box), index, strict=False)), *corner(box[3:]))

    def middle_cube(self) -> Cell:
        return tuple(length // 2 for length in lengths(self.cube_box[:3]))

    def slice(self) -> str | None:
        """The layers that the view holds fixed, as a drawing names them."""
        fixed = list(enumerate(self.depth.chosen))[VIEWS[self.view] :]
        return ",".join(f"{axis_name(axis)}={layer}" for axis, layer in fixed) or None

    @property
    def sides(self) -> tuple[int | None, ...]:
        """The length of x and of y, where they end."""
        return (*self.space.sides, 1)[:2]

    def span(self, axis: int) -> range:
        """The layers to lay out along an axis: with the chosen one, and the three that a flat
        pattern reaches in a step."""
        used, chosen = self.extent[axis], self.depth.chosen[axis]
        spare = self.space.sides[axis] is None and lengths((used,)) == (1,)
        return range(min(used.start - spare, chosen), max(used.stop + spare, chosen + 1))

    def _find_cells(self) -> None:
        self.depth = self.depth.occupied(self.document.cells, VIEWS[self.view])

    def _used(self) -> Box | None:
        """The board, or as much of the space as has cells."""
        bounds = self.space.board or self.document.cells.bounds
        if len(self.rows) > 1:
            ends = [end for row in self.rows for end in (row.cells[0], row.cells[-1])]
            [across] = self.space.board or (range(min(ends), max(ends) + 1),)
            # Time runs down, to the present at y=0.
            shown = min(len(self.rows), max(_FEWEST_ROWS_FOLLOWED, lengths((across,))[0] * 2 // 3))
            return four_axes((across, range(1 - shown, 1)))
        return bounds and four_axes(self.space.frame(bounds))

    def _fit_to(self, box: Box) -> None:
        grid, plane, is_board = self.grid, box[:2], self.space.board is not None
        longest, window = max(lengths(plane)), min(self.width, self.height)
        if self.view == "layers":
            share = 1.0 if is_board else longest / max(_FEWEST_CELLS_A_TILE, longest + 1)
            closest = window
        else:
            # A board leaves room for the arrows on its edges, and a small pattern soon grows.
            share = 0.88 if is_board else 0.7 if longest < 512 else 0.84
            closest = max(28, window // _FEWEST_CELLS_A_WINDOW) * (4 if is_board else 1)
        self.camera.fit(plane, grid.width * share, grid.height * share, min(closest, 128))


def _usual_view(space: Space) -> str:
    return {1: "plane", 2: "plane", 3: "cubes"}.get(space.dimensions, "layers")

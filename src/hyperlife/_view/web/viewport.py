"""What a tab's window shows: the view, the camera and the layers, and which cell is where."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._document import Document, frame_of, space_of
from ..._drawing.film import is_hexagonal
from ..._drawing.sampling import cube_side, four_axes, home_layer, layers_around, middle
from ..._space import Box, Cell, axis_name, corner, grown, hull, lengths
from ..camera import Camera
from ..playback import PastRow

_MARGIN = 12
_SMALLEST_PITCH = 10
_MOST_NOTCHES = 1001
_MOST_COORDINATES_SEARCHED = 2 * 10**7
# How many axes each view shows.
VIEWS = {"plane": 2, "cubes": 3, "layers": 4}
_USUAL_VIEWS = {1: "plane", 2: "plane", 3: "cubes"}  # by dimensions
# In pixels. A click on anything smaller would hit a cell by luck.
_SMALLEST_DRAWN_CELL = {"plane": 3, "layers": 8}
_FEWEST_CELLS_A_WINDOW = 22
_FEWEST_CELLS_A_TILE = 7
_MOST_CELLS_A_SIDE = 256
_FEWEST_ROWS_FOLLOWED = 24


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


def _rows_of_layers(extent: range, z: int, w: int, width: int, height: int) -> TileLayout:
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


def _table_of_layers(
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


class Viewport:
    """No field is changed in place, so a shallow copy stands apart."""

    def __init__(self, document: Document) -> None:
        self.width, self.height = 800, 600
        self.space = space_of(document)
        self.view = _USUAL_VIEWS.get(self.space.dimensions, "layers")
        # While the pointer edits, the picture holds still.
        self.is_held = False
        self.begin(document, ())

    def begin(self, document: Document, rows: tuple[PastRow, ...]) -> None:
        """Take in another pattern."""
        space, frame = space_of(document), frame_of(document)
        if space.dimensions != self.space.dimensions:
            self.view = _USUAL_VIEWS.get(space.dimensions, "layers")
        self.document, self.space, self.rows = document, space, rows
        self.camera = Camera(is_hexagonal=is_hexagonal(document))
        # With at least four axes. It mostly grows, so that the picture holds still.
        self.extent = four_axes(frame)
        # For each axis, the chosen layer and those that a slider offers; x and y are unused.
        # The offer only grows, so that a slider holds still under the pointer.
        self.chosen = tuple(map(home_layer, document.cells.bounds or frame))
        self.offered = self.fixed(0)
        self._offer_around(frame)
        self._find_cells()
        self.is_following = True
        self.fit()

    def track(self, document: Document, rows: tuple[PastRow, ...]) -> None:
        """Take in another generation, or an edit."""
        before, self.document, self.rows = self.document, document, rows
        if document is before or not (now := self._used()):
            return
        self._offer_around(now)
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
        """Any that the space has."""
        old_grid = self.grid
        if side := self.space.sides[axis]:
            layer = min(max(layer, 0), side - 1)
        self._choose(axis, [layer])
        if self.is_following and self.grid.width != old_grid.width:
            self._fit_to(self.extent)

    def open_layer(self, x: int, y: int) -> None:
        """Show by itself the layer under a pixel."""
        if self.view == "layers" and (found := self.grid.find(x, y)):
            self._choose(2, found[2 : self.space.dimensions])
            self.view, self.is_following = "plane", True
            self.fit()

    def magnify(self, octaves: float, x: int, y: int) -> None:
        grid = self.grid
        inner_x, inner_y, *_ = grid.find(x, y) or (grid.width // 2, grid.height // 2)
        right, down = inner_x - grid.width // 2, inner_y - grid.height // 2
        self.camera = self.camera.magnified(octaves, right, down)

    @property
    def z_and_w(self) -> tuple[int, int]:
        z, w, *_ = *self.chosen[2:4], 0, 0
        return z, w

    def fixed(self, first: int) -> Box:
        """The chosen layer of each axis from this one on."""
        return tuple(range(at, at + 1) for at in self.chosen[first:])

    @property
    def grid(self) -> TileLayout:
        z, w = self.z_and_w
        if self.view != "layers":
            return TileLayout(range(z, z + 1), range(w, w + 1), 1, self.width, self.height)
        if self.space.dimensions == 3:
            return _rows_of_layers(self.span(2), z, w, self.width, self.height)
        return _table_of_layers((self.span(2), self.span(3)), z, w, self.width, self.height)

    @property
    def can_draw(self) -> bool:
        return self.view != "cubes" and self.camera.scale >= _SMALLEST_DRAWN_CELL[self.view]

    @property
    def cube_box(self) -> Box:
        solid = (
            layers_around((axis.start + axis.stop) // 2, axis, _MOST_CELLS_A_SIDE)
            for axis in self.extent[:3]
        )
        return (*solid, *self.fixed(3))

    def pixel(self, place: tuple[int, ...] = ()) -> tuple[int, int]:
        """Where the pointer is. The keyboard's is in the middle of the chosen layer."""
        if place:
            return place[0], place[1]
        grid = self.grid
        left, top = grid.corner(*self.z_and_w)
        return left + grid.width // 2, top + grid.height // 2

    def cube(self, place: tuple[int, ...]) -> Cell:
        """Likewise among the cubes."""
        return place if len(place) == 3 else tuple(n // 2 for n in lengths(self.cube_box[:3]))

    def cell_at(self, x: int, y: int, *, or_nearest: bool = False) -> Cell | None:
        """The cell under a pixel. Past the board's or the window's edge, perhaps the nearest."""
        grid = self.grid
        if or_nearest and self.view == "plane":
            x, y = min(max(x, 0), grid.width - 1), min(max(y, 0), grid.height - 1)
        if self.view == "cubes" or not (found := grid.find(x, y)):
            return None
        place = self.camera.cell_at(*found[:2], grid.width, grid.height)
        nearest = tuple(
            min(max(at, 0), n - 1) if n else at for at, n in zip(place, self.sides, strict=True)
        )
        if nearest != place and not or_nearest:
            return None
        return (*nearest, *found[2:], *self.chosen[4:])[: self.space.dimensions]

    def middle_cell(self) -> Cell:
        return self.cell_at(*self.pixel(), or_nearest=True) or middle(self.cube_box)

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

    def slice(self) -> str | None:
        """The layers that the view holds fixed, as a drawing names them."""
        fixed = list(enumerate(self.chosen))[VIEWS[self.view] :]
        return ",".join(f"{axis_name(axis)}={layer}" for axis, layer in fixed) or None

    @property
    def sides(self) -> tuple[int | None, ...]:
        """The length of x and of y, where they end."""
        return (*self.space.sides, 1)[:2]

    def span(self, axis: int) -> range:
        """The layers to lay out along an axis: with the chosen one, and the three that a flat
        pattern reaches in a step."""
        used, chosen = self.extent[axis], self.chosen[axis]
        spare = self.space.sides[axis] is None and lengths((used,)) == (1,)
        return range(min(used.start - spare, chosen), max(used.stop + spare, chosen + 1))

    def _find_cells(self) -> None:
        """Choose the nearest layer that has a cell, along the axes that the view holds fixed."""
        cells, first = self.document.cells, VIEWS[self.view]
        is_searched = 0 < cells.population * cells.dimensions <= _MOST_COORDINATES_SEARCHED
        if first < cells.dimensions and is_searched:
            places = cells.coordinates()[:, first:]
            distances = abs(places - np.array(self.chosen[first:])).astype(np.float64).sum(axis=1)
            self._choose(first, places[distances.argmin()].tolist())

    def _choose(self, first: int, layers: Sequence[int]) -> None:
        self.chosen = (*self.chosen[:first], *layers, *self.chosen[first + len(layers) :])
        self._offer(self.fixed(0))

    def _offer_around(self, used: Box) -> None:
        """These layers, and the next on each side, where cells may be born."""
        self._offer(self.space.frame(grown(used[: self.space.dimensions], 1)))

    def _offer(self, layers: Box) -> None:
        wanted = hull(self.offered, layers)
        self.offered = tuple(
            old
            if at in old and len(old) == _MOST_NOTCHES
            else layers_around(at, new, _MOST_NOTCHES)
            for at, old, new in zip(self.chosen, self.offered, wanted, strict=True)
        )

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
        room = grid.width * share, grid.height * share
        self.camera = self.camera.fitted(plane, *room, min(closest, 128))

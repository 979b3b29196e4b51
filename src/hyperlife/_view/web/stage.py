"""What a tab's window shows, and the frames that show it. Their size follows the window."""

import math
from fractions import Fraction

import numpy as np

from ..._base.text import brief
from ..._drawing.cubes import MOST_CUBES_A_SIDE
from ..._drawing.sampling import (
    blocks,
    four_axes,
    home_layer,
    layers_around,
    pixels_of,
    sample,
    tones,
)
from ..._space import Box, Cell, axis_name, hull, lengths, overlap, spell_size, volume
from ..._universe import Universe, inside
from ..camera import Camera
from .grid import Grid, one_layer, rows_of_layers, table_of_layers
from .messages import Header

VIEWS = ("plane", "layers", "cubes")
_MOST_SLIDERS = 6
_CLOSEST = {"plane": 28, "layers": 48}
_FEWEST_CELLS_A_TILE = 7
_MOST_CELLS_A_SIDE = 256
_SLIDER_REACH = 500


class Stage:
    def __init__(self, universe: Universe) -> None:
        self.camera = Camera()
        self.width, self.height = 800, 600
        self.view = "plane"
        # One coordinate an axis. Those from z on choose what is shown; x and y are unused.
        self._layer: list[int] = []
        self.begin(universe)

    def begin(self, universe: Universe) -> None:
        """Take in a pattern from its start."""
        self._extent = _extent_of(universe) or (range(1),) * max(4, universe.dimensions)
        if universe.dimensions != len(self._layer):
            self.view = {1: "plane", 2: "plane", 3: "cubes"}.get(universe.dimensions, "layers")
        self._universe = universe
        self._generation = universe.generation
        used = universe.pattern.bounds or self._extent[: universe.dimensions]
        self._layer = [home_layer(axis) for axis in used]
        self.is_following = True
        self.fit()

    def track(self, universe: Universe) -> None:
        """Take in a later generation. The extent mostly grows, so that the picture holds still."""
        self._universe = universe
        if universe.generation == self._generation:
            return
        is_earlier = universe.generation < self._generation
        self._generation = universe.generation
        if now := _extent_of(universe):
            wider = hull(self._extent, now)
            slack = zip(lengths(wider), lengths(now), strict=True)
            is_loose = is_earlier or any(both > 2 * own + 16 for both, own in slack)
            before = self.grid
            self._extent = now if is_loose else wider
            grid = self.grid
            is_in_sight = overlap(now[:2], self.camera.visible(grid.width, grid.height)) == now[:2]
            if self.is_following and (is_earlier or grid != before or not is_in_sight):
                self._fit_to(self._extent if self.view == "layers" else now)

    def fit(self) -> None:
        if now := _extent_of(self._universe):
            self._extent = now
        self._fit_to(self._extent)

    def resize(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        if self.is_following:
            self.fit()

    def choose_view(self, view: str) -> None:
        if self._universe.dimensions > 2:
            self.view, self.is_following = view, True
            self.fit()

    def move_layer(self, axis: int, steps: int) -> None:
        if 2 <= axis < len(self._layer):
            self._layer[axis] = _nearest(self._layer[axis] + steps, self._reach(axis))

    def slide_layer(self, axis: int, notch: int) -> None:
        if 2 <= axis < len(self._layer):
            self.move_layer(axis, self._reach(axis).start + notch - self._layer[axis])

    def open_layer(self, x: int, y: int) -> None:
        """Show by itself the layer under a pixel."""
        if found := self.grid.find(x, y):
            self._layer[2:4] = found[2 : len(self._layer)]
            self.choose_view("plane")

    def magnify(self, octaves: float, x: int, y: int) -> None:
        grid = self.grid
        inner_x, inner_y, *_ = grid.find(x, y) or (grid.width // 2, grid.height // 2)
        self.camera.magnify(octaves, inner_x - grid.width // 2, inner_y - grid.height // 2)

    @property
    def grid(self) -> Grid:
        z, w = [*self._layer[2:4], 0, 0][:2]
        if self.view != "layers":
            return one_layer(z, w, self.width, self.height)
        if len(self._layer) == 3:
            return rows_of_layers(self._span(2), z, w, self.width, self.height)
        return table_of_layers((self._span(2), self._span(3)), z, w, self.width, self.height)

    def middle(self) -> tuple[int, int]:
        """The pixel in the middle of the chosen layer."""
        grid = self.grid
        z, w = [*self._layer[2:4], 0, 0][:2]
        z, w = _nearest(z, grid.z), _nearest(w, grid.w)
        left, top = grid.corner(z, w)
        return left + grid.width // 2, top + grid.height // 2

    def cell_at(self, x: int, y: int) -> tuple[Cell, list[float]] | None:
        """The cell under a pixel, and its square in the window, if cells are large enough."""
        grid, scale = self.grid, self.camera.scale
        if self.camera.zoom or not (found := grid.find(x, y)):
            return None
        inner_x, inner_y, z, w = found
        left, top = self.camera.corner(grid.width, grid.height)
        half = Fraction(1, 2)  # a pixel shows the cell under its middle
        at_x = math.floor(left + (inner_x + half) / scale)
        at_y = math.floor(top + (inner_y + half) / scale)
        room = self._room()
        if room and not (at_x in room[0] and at_y in room[1]):
            return None
        cell = (at_x, at_y, z, w, *self._layer[4:])[: len(self._layer)]
        square = (x - inner_x + (at_x - left) * scale, y - inner_y + (at_y - top) * scale, scale)
        return cell, list(map(float, square))

    def cube_at(self, *index: int) -> Cell | None:
        """The cell that is a cube, unless each cube stands for several."""
        box = self._cube_box()
        if max(lengths(box)) > MOST_CUBES_A_SIDE:
            return None
        return (*(axis.start + at for axis, at in zip(box, index, strict=False)), *self._layer[3:])

    def slice(self) -> str | None:
        """The layers that the view holds fixed, as a drawing names them."""
        fixed = range({"plane": 2, "cubes": 3, "layers": 4}[self.view], len(self._layer))
        return ",".join(f"{axis_name(axis)}={self._layer[axis]}" for axis in fixed) or None

    def frame(self) -> tuple[Header, bytes]:
        header, body = self._cubes() if self.view == "cubes" else self._tiles()
        first_slid = {"plane": 2, "cubes": 3, "layers": 2 if header["remark"] else 4}[self.view]
        if len(self._layer) > 2 and self._universe.population and not body.strip(b"\0"):
            header["remark"] = header["remark"] or "The live cells are elsewhere"
        sliders = [
            {
                "axis": axis,
                "name": axis_name(axis),
                "value": brief(self._layer[axis]),
                "notch": self._layer[axis] - self._reach(axis).start,
                "notches": len(self._reach(axis)),
            }
            for axis in range(first_slid, len(self._layer))[:_MOST_SLIDERS]
        ]
        header.update(view=self.view, following=self.is_following, sliders=sliders)
        return header, body

    def _tiles(self) -> tuple[Header, bytes]:
        """Tones indexed [w, z, y, x], for the part of a tile that may hold live cells.

        If they are mirrored along w, as from any flat seed, those past the middle are left out.
        """
        grid, camera, zoom = self.grid, self.camera, self.camera.zoom
        cells = self._universe.pattern._cells
        visible = camera.visible(grid.width, grid.height)
        pixels = tuple(pixels_of(axis, zoom) for axis in visible)

        def within_tile(box: Box) -> list[list[int]]:
            """For x and for y, the first sample of a box and the one after its last."""
            return [
                [min(max(edge - seen.start, 0), len(seen)) for edge in (own.start, own.stop)]
                for own, seen in zip((pixels_of(axis, zoom) for axis in box), pixels, strict=False)
            ]

        used = overlap(visible, four_axes(cells.bounds)[:2]) if cells.bounds else (range(0),) * 2
        body, is_mirrored = b"", False
        if volume(used):
            box = (*used, grid.z, grid.w, *(range(at, at + 1) for at in self._layer[4:]))
            samples = sample(cells, box[: cells.dimensions], zoom)
            half = samples[: (len(samples) + 1) // 2]
            is_mirrored = len(samples) > 1 and np.array_equal(half, samples[::-1][: len(half)])
            body = tones(half if is_mirrored else samples).tobytes()
        corner = camera.corner(grid.width, grid.height)
        tiled_axes = range(2, min(4, len(self._layer))) if self.view == "layers" else ()
        cut = [
            f"{axis_name(axis)}={brief(shown.start)}..{brief(shown.stop - 1)}"
            for axis, shown in zip(tiled_axes, (grid.z, grid.w), strict=False)
            if shown != self._span(axis)
        ]
        header = {
            "grid": {
                **vars(grid),
                "z": [brief(at) for at in grid.z],
                "w": [brief(at) for at in grid.w],
            },
            "step": float(camera.scale * 2**zoom),
            "offset": [
                float((Fraction(seen.start << zoom) - start) * camera.scale)
                for seen, start in zip(pixels, corner, strict=True)
            ],
            "used": within_tile(used) if body else [[0, 0], [0, 0]],
            "mirrored": is_mirrored,
            "room": within_tile(self._room() or visible),
            "shading": f"Shaded by density: {_side_in_words(zoom)} cells a dot" if zoom else "",
            "remark": f"Only {' and '.join(cut)} fit" if cut else "",
        }
        return header, body

    def _cubes(self) -> tuple[Header, bytes]:
        """One bit a cube, indexed [z, y, x], lowest bit first."""
        box = self._cube_box()
        voxels, side = blocks(self._universe.pattern._cells.window(box), MOST_CUBES_A_SIDE)
        header = {
            "size": voxels.shape[::-1],
            "shading": f"Each cube stands for {spell_size([side] * 3)} cells" if side > 1 else "",
            "remark": "" if box[:3] == self._extent[:3] else "Only part of the pattern fits",
        }
        return header, np.packbits(voxels, bitorder="little").tobytes()

    def _cube_box(self) -> Box:
        solid = (
            layers_around((axis.start + axis.stop) // 2, axis, _MOST_CELLS_A_SIDE)
            for axis in self._extent[:3]
        )
        return (*solid, *(range(at, at + 1) for at in self._layer[3:]))

    def _room(self) -> Box | None:
        """Where in the xy plane cells can be, if not everywhere."""
        if board := inside(self._universe).settings.space.board:
            return four_axes(board)[:2]
        if self._universe.dimensions == 1:
            return self.camera.visible(self.width, self.height)[0], range(1)
        return None

    def _span(self, axis: int) -> range:
        """The layers along an axis: on infinite space, at least the three that a step reaches."""
        used = self._extent[axis]
        is_thin = self._universe.size is None and lengths((used,)) == (1,)
        return range(used.start - 1, used.stop + 1) if is_thin else used

    def _reach(self, axis: int) -> range:
        """The layers that a slider offers."""
        at, span = self._layer[axis], self._span(axis)
        both = range(min(at, span.start), max(at + 1, span.stop))
        return layers_around(at, both, 2 * _SLIDER_REACH + 1)

    def _fit_to(self, box: Box) -> None:
        grid, plane = self.grid, box[:2]
        if self._universe.size is not None:
            share = 1.0 if self.view == "layers" else 0.84
        elif self.view == "layers":
            longest = max(lengths(plane))
            share = longest / max(_FEWEST_CELLS_A_TILE, longest + 1)
        else:
            share = 0.7 if max(lengths(plane)) < 512 else 0.84  # a small pattern soon grows
        closest = _CLOSEST.get(self.view, 1) * (4 if self._universe.size else 1)
        self.camera.fit(plane, grid.width * share, grid.height * share, closest)


def _extent_of(universe: Universe) -> Box | None:
    """The board or the cells' bounds, with at least four axes."""
    box = inside(universe).settings.space.board or universe.pattern.bounds
    return box and (*four_axes(box), *box[4:])


def _nearest(layer: int, layers: range) -> int:
    return min(max(layer, layers.start), layers.stop - 1)


def _side_in_words(zoom: int) -> str:
    side = f"{2**zoom:,}" if zoom <= 10 else f"2^{zoom}"
    return f"{side}×{side}"

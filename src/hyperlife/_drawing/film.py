"""Generations drawn in one frame, which holds them all and so never jumps."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base.errors import BadValueError
from .._base.text import brief, printable
from .._cells.base import index_of
from .._document import Document
from .._space import Box, axis_name, hull, lengths, overlap, spell_size, volume
from .cubes import MOST_CUBES_A_SIDE, cube_scene, cubes_span
from .layers import grid_of, layer_scene
from .look import Look, parse_slice
from .sampling import (
    Samples,
    blocks,
    coarsened,
    four_axes,
    home_layer,
    layers_around,
    pixel_box,
    sample,
    tones,
)
from .scene import BLACK, PALETTES, WHITE, Scene, Tile

MOST_PIXELS = 2**26
LONGEST_SIDE = 32_000
_COMFORTABLE_SIDE = 1024
_MOST_AXES_SAID = 6
_MOST_LAYERS = 256
_MOST_LAYERS_A_GRID_SIDE = 64


@dataclass(frozen=True)
class Frame:
    """A scene, and the words that go above and below it."""

    scene: Scene
    heading: str
    population: str
    details: str


@dataclass(frozen=True)
class _Shot:
    """One generation, sampled just finely enough for the frame as it was then."""

    box: Box
    zoom: int
    compressed: bytes
    dtype: np.dtype[np.generic]
    shape: tuple[int, ...]
    heading: str
    population: str

    def samples(self) -> Samples:
        return np.frombuffer(zlib.decompress(self.compressed), self.dtype).reshape(self.shape)


class Film:
    """Cells are drawn one by one up to `exact_side` pixels, and shaded by density beyond."""

    def __init__(self, first: Document, look: Look, exact_side: int = _COMFORTABLE_SIDE) -> None:
        self.style = look.style or "layers"
        self.theme = PALETTES[look.theme or "light"]
        self.name = printable(first.name or "")
        self._scale = look.scale
        self._exact_side = exact_side
        self._dimensions = first.cells.dimensions
        self._about = _settings_in_words(first)
        self._chosen = parse_slice(look.slice, self._dimensions)
        self._whole = _extent(first)
        self._allowed = self._choose_layers(self._whole or (range(1),) * self._dimensions)
        self._box = self._shown(self._whole)
        self._shots: list[_Shot] = []
        self._has_cells = self._shows_cells = False
        self._zoom = self._zoom_for(self.box)

    def __len__(self) -> int:
        return len(self._shots)

    @property
    def box(self) -> Box:
        """The cells in the frame."""
        return self._box or tuple(
            self._chosen.get(axis, range(8 if axis < 2 else 1)) for axis in range(self._dimensions)
        )

    @property
    def scale(self) -> int:
        """Pixels to the side of a cell, or of what stands for several."""
        if self._scale is not None:
            return self._scale
        if self.style == "cubes":
            size = lengths(four_axes(self.box))[:3]
            side = 1 << ((max(size) - 1) // MOST_CUBES_A_SIDE).bit_length()
            return min(48, int(720 / cubes_span(tuple(-(-length // side) for length in size))))
        width, height = self._sheet_size(self.box, self._zoom)
        return max(1, min(24, _COMFORTABLE_SIDE // width, 720 // height))

    @property
    def is_exact(self) -> bool:
        """Whether every cell is in the frame, and drawn by itself."""
        whole = self._whole is None or overlap(self._whole, self.box) == self._whole
        return whole and self._zoom == 0

    def add(self, document: Document, heading: str | None = None) -> None:
        extent = _extent(document)
        shown = self._shown(extent)
        if shown is not None:
            box = hull(self._box or shown, shown)
            self._zoom = max(self._zoom, self._zoom_for(box))
            self._box = box
        if extent is not None:
            self._whole = hull(self._whole or extent, extent)
        box = shown or self.box
        samples = sample(document.cells, box, self._zoom)
        population = document.cells.population
        self._has_cells |= population > 0
        self._shows_cells |= bool(samples.any())
        self._shots.append(
            _Shot(
                box,
                self._zoom,
                zlib.compress(samples.tobytes(), 1),
                samples.dtype,
                samples.shape,
                heading or f"Generation {brief(document.generation)}",
                "1 cell" if population == 1 else f"{brief(population)} cells",
            )
        )

    def frames(self) -> Iterator[Frame]:
        for shot in self._shots:
            samples = self._placed(shot)
            remarks = [*self._about, self._frame_in_words()]
            if self.style == "cubes":
                voxels, side = blocks(samples[0], MOST_CUBES_A_SIDE)
                scene = cube_scene(voxels, self.scale, self.theme)
                if side > 1:
                    remarks.append(f"{spell_size([side] * 3)} cells a cube")
            elif self.style == "plain":
                tile = Tile((0, 0), tones(samples)[0, 0], self.scale, WHITE, BLACK, None)
                scene = Scene(
                    tile.tones.shape[1] * tile.scale, len(tile.tones) * tile.scale, WHITE, [tile]
                )
            else:
                scene = layer_scene(
                    tones(samples), self.box, self.scale, self.theme, ruled=not self._zoom
                )
            if self._zoom:
                remarks.append(f"shaded by density in squares of 2^{self._zoom} cells a side")
            if self._has_cells and not self._shows_cells:
                remarks.append("no live cell is in this slice")
            yield Frame(scene, shot.heading, shot.population, "; ".join(remarks))

    def headlines(self) -> list[tuple[str, str]]:
        """Each frame's heading and population, for finding the room that the longest needs."""
        return [(shot.heading, shot.population) for shot in self._shots]

    def _choose_layers(self, start: Box) -> dict[int, range]:
        """How far the frame may grow along each axis that has a limit."""
        if self.style == "cubes":
            limits = dict.fromkeys(range(3), _MOST_LAYERS)
        elif self.style == "plain":
            limits = {}
        elif self._dimensions == 3 or lengths((self._chosen.get(3, range(0)),)) == (1,):
            limits = {2: _MOST_LAYERS}
        else:
            limits = dict.fromkeys((2, 3), _MOST_LAYERS_A_GRID_SIDE)
        allowed = {}
        for axis, (used, length) in enumerate(zip(start, lengths(start), strict=True)):
            if axis < 2 and axis not in limits:
                continue
            most = limits.get(axis, 1)
            if axis in self._chosen:
                if lengths((self._chosen[axis],))[0] > most:
                    raise BadValueError(
                        f"The {self.style} style shows at most {most} "
                        f"{'value' if most == 1 else 'values'} of {axis_name(axis)}."
                    )
            else:
                spare = max(0, most - length)
                room = range(used.start - spare // 2, used.stop + spare - spare // 2)
                allowed[axis] = layers_around(home_layer(used), room, most)
        return allowed

    def _shown(self, extent: Box | None) -> Box | None:
        if extent is None:
            return None
        allowed = tuple(self._allowed.get(axis, used) for axis, used in enumerate(extent))
        shared = overlap(extent, allowed)
        box = tuple(self._chosen.get(axis, used) for axis, used in enumerate(shared))
        return box if volume(box) else None

    def _zoom_for(self, box: Box) -> int:
        if self.style == "cubes":
            if self._scale is not None:
                size = (min(length, MOST_CUBES_A_SIDE) for length in lengths(four_axes(box))[:3])
                side = math.ceil(cubes_span(tuple(size)))
                _check_size(side * self._scale, side * self._scale, self._scale)
            return 0
        width, height = self._sheet_size(box, 0)
        if self._scale is not None:
            _check_size(width * self._scale, height * self._scale, self._scale)
            return 0
        if max(width, height) <= self._exact_side:
            return 0
        return (max(width, height) // _COMFORTABLE_SIDE).bit_length()

    @staticmethod
    def _sheet_size(box: Box, zoom: int) -> tuple[int, int]:
        width, height = lengths(pixel_box(box, zoom)[:2])
        columns, rows = grid_of(box)
        return columns * width, rows * height

    def _placed(self, shot: _Shot) -> Samples:
        """A shot's samples in the final frame, which may be wider and coarser than its own."""
        frame = pixel_box(self.box, self._zoom)
        samples = shot.samples()
        placed = np.zeros(lengths(frame)[::-1], np.float32 if self._zoom else np.uint8)
        if samples.any():
            if coarser := self._zoom - shot.zoom:
                samples = coarsened(samples, pixel_box(shot.box, shot.zoom), coarser)
            placed[index_of(pixel_box(shot.box, self._zoom), frame)] = samples
        return placed

    def _frame_in_words(self) -> str:
        """The ranges that no label gives, and those that leave cells out."""
        parts, is_any_unsaid = [], False
        for axis, (shown, whole) in enumerate(zip(self.box, self._whole or self.box, strict=True)):
            words = f"{axis_name(axis)}={_range_in_words(shown)}"
            if axis >= _MOST_AXES_SAID and shown == range(1):
                is_any_unsaid = True
            elif whole.start < shown.start or whole.stop > shown.stop:
                parts.append(f"{words} of {_range_in_words(whole)}")
            elif self.style != "layers" or axis < 2 or (axis > 2 and len(shown) == 1):
                parts.append(words)
        return ", ".join(parts + ["other axes at 0"] * is_any_unsaid)


def _extent(document: Document) -> Box | None:
    return tuple(map(range, document.size)) if document.size else document.cells.bounds


def _check_size(width: int, height: int, scale: int) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise BadValueError(
            f"At scale {brief(scale)} the picture would be {spell_size((width, height))} pixels, "
            f"past the limit of {MOST_PIXELS:,} in all or {LONGEST_SIDE:,} a side. "
            "Leave the scale out, or choose a slice."
        )


def _range_in_words(cells: range) -> str:
    last = cells.stop - 1
    return brief(last) if last == cells.start else f"{brief(cells.start)}..{brief(last)}"


def _settings_in_words(document: Document) -> list[str]:
    space = f"{document.cells.dimensions}-D"
    words = [f"{document.rule} in {space}" if document.rule else space]
    return [*words, f"{document.edges} edges"] if document.size else words

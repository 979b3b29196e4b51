"""Generations drawn in one frame, which holds them all and so never jumps."""

import math
import pickle
import zlib
from dataclasses import replace
from operator import sub
from typing import NamedTuple

import numpy as np

from .._base.errors import BadValueError
from .._base.text import brief, printable
from .._cells import Cells, from_listed, place
from .._cells.base import index_of
from .._document import Document, settings_in_words, space_of
from .._rules import transition_of
from .._rules.transition import Colour
from .._space import (
    Box,
    Space,
    axis_name,
    corner,
    grown,
    hull,
    lengths,
    opposite,
    overlap,
    spell_size,
    volume,
)
from .colours import BLACK, PALETTES, WHITE, has_state_colours, known_rule, state_colours
from .layouts import (
    Arrow,
    Brush,
    cube_scene,
    cubes_span,
    grid_of,
    joined_edges,
    layer_scene,
    plane_scene,
)
from .look import ANIMATIONS, Look, parse_slice
from .sampling import (
    Samples,
    Tones,
    as_cubes,
    coarsened,
    four_axes,
    home_layer,
    layers_around,
    middle,
    pixel_box,
    sample,
    sample_states,
    tones,
    unit_power,
)
from .scene import Scene

MOST_PIXELS = 2**26
LONGEST_SIDE = 32_000
_COMFORTABLE_SIDE, _COMFORTABLE_HEIGHT = 1024, 720
# A still picture draws its cells one by one up to this many a side, and shades them beyond.
_EXACT_SIDE = 4096
_FEWEST_MERGED_ROWS = 256
_ROOM_AROUND = 2  # cells
_MOST_SHOTS = {"frames": 2000, "pictures": 100, "rows": 10_001}
_MOST_LAYERS = 256
_MOST_LAYERS_A_GRID_SIDE = 64


class Shot(NamedTuple):
    """One generation, sampled just finely enough for the frame as it was then."""

    box: Box
    zoom: int
    compressed_samples: bytes
    generation: int
    population: int
    background: int


class Film:
    """It gets a run's first generation, each `every` after that, and the last.

    Unless it is animated they share one picture: as a strip, or in 1-D as the rows of a diagram.
    """

    def __init__(
        self, first: Document, kind: str, look: Look, generations: int = 0, every: int | None = None
    ) -> None:
        """An empty one, for a kind of file. All that can be refused before the run is refused."""
        self.look, self.theme = look, PALETTES[look.theme or "light"]
        self.name, self.rule = printable(first.name or ""), known_rule(first.rule)
        self.settings = settings_in_words(first)
        self._dimensions = first.cells.dimensions

        self.is_animated = kind in ANIMATIONS
        is_line = self._dimensions == 1 and look.style != "cubes"
        shots = "frames" if self.is_animated else "rows" if is_line else "pictures"
        self.every = _checked_every(generations, every, shots)
        self._planned_shots = -(-generations // self.every) + 1
        self.is_diagram = is_line and generations > 0
        self.is_strip = generations > 0 and not (self.is_animated or is_line)

        has_states = self.rule.states > 2 or first.cells.top_state > 1
        # A PNG is plain, unless asked otherwise, if it would read back.
        is_flat = self._dimensions == 2 and not (has_states or first.background)
        reads_back = is_flat and not (look.theme or generations or is_hexagonal(first))
        self.style = look.style or ("plain" if kind == "png" and reads_back else "layers")
        self._is_hexagonal = self.style == "layers" and is_hexagonal(first)
        # Each state's colour, unless cells are coloured by their layer.
        self.states: tuple[Colour, ...] = ()
        if has_states or (has_state_colours(self.rule) and self.style != "plain"):
            count = first.cells.top_state + 1
            self.states = tuple(state_colours(self.rule, count, look.theme or "light"))

        # The pictures of a strip share the room of one.
        self._shrink = math.sqrt(self._planned_shots) if self.is_strip else 1
        self._side = int(_COMFORTABLE_SIDE / self._shrink)
        self._space = Space(self._dimensions) if look.follow else space_of(first)
        self._chosen = parse_slice(look.slice, self._dimensions)
        self.whole = self._extent(_centred(first) if look.follow else first)
        self._allowed = self._choose_layers(self.whole or (range(1),) * self._dimensions)
        self._box = self._shown(self.whole)
        self.zoom = self._zoom_for(self.box)

        self.shots: list[Shot] = []
        self.states_seen: set[int] = set()
        self.shows_cells = False
        self._diagram: Tones | None = None

    @property
    def box(self) -> Box:
        """The cells in the frame."""
        return self._box or tuple(
            self._chosen.get(axis, range(8 if axis < 2 else 1)) for axis in range(self._dimensions)
        )

    @property
    def scale(self) -> int:
        """Pixels to the side of a cell, or of what stands for several."""
        if self.look.scale is not None:
            return self.look.scale
        if self.style == "cubes":
            span = cubes_span(self.box, self.look)
            return min(48, int(_COMFORTABLE_HEIGHT / self._shrink / (1 + self.is_strip / 2) / span))
        width, height = self._sheet_size(self.box, self.zoom)
        return max(
            1, min(24, self._side // width, int(_COMFORTABLE_HEIGHT / self._shrink) // height)
        )

    @property
    def is_exact(self) -> bool:
        """Whether it is one generation on a dead ground, each cell in its place and by itself."""
        whole = self.whole is None or overlap(self.whole, self.box) == self.whole
        is_one = self._planned_shots == 1 and not self.shots[0].background
        return whole and is_one and not (self.zoom or self.look.follow)

    def add(self, document: Document) -> None:
        if self.look.follow:
            document = _centred(document)
        extent = self._extent(document)
        shown = self._shown(extent)
        if shown is not None:
            box = hull(self._box or shown, shown)
            self.zoom = max(self.zoom, self._zoom_for(box))
            self._box = box
        if extent is not None:
            self.whole = hull(self.whole or extent, extent)
        box = shown or self.box
        if self.states and not self.zoom:
            samples = sample_states(document.cells, box)
            self.states_seen.update(np.flatnonzero(np.bincount(samples.ravel())).tolist())
        else:
            samples = sample(document.cells, box, self.zoom)
        self.shows_cells |= bool(samples.any())
        compressed, population = zlib.compress(pickle.dumps(samples), 1), document.cells.population
        self.shots.append(
            Shot(box, self.zoom, compressed, document.generation, population, document.background)
        )

    def scene(self, index: int) -> Scene:
        """A shot's picture, with no caption. A diagram has the rows up to that shot's."""
        shot, states = self.shots[index], self.states
        background = 0 if self.is_diagram else shot.background
        by_state = bool(states) and not self.zoom and not background
        if self.style == "plain":
            ground, *others = states or (WHITE, BLACK)
            states = (WHITE if ground == self.theme.tile else ground, *others)
        is_ruled = self.style == "layers" and not self.zoom
        brush = Brush(
            self.theme, states, by_state, background, self.scale, is_ruled, self._is_hexagonal
        )
        if self.style == "cubes":
            voxels = as_cubes(self._placed(shot)[0])
            return cube_scene(voxels, four_axes(self.box)[:3], brush, self.look)
        if self.is_diagram:
            values = self._space_time(by_state).copy()
            values[:, :, index // self._rows_merged(self.zoom) + 1 :] = 0
        else:
            values = self._placed(shot) if by_state else tones(self._placed(shot))
        if self.style == "layers" and self._dimensions > 2:
            return layer_scene(values, self.box, brush, labelled=not self.look.bare)
        return plane_scene(values[0, 0], brush, self._arrows())

    def _arrows(self) -> list[Arrow]:
        """On joined edges, each with a sample in place of its cell."""
        if self._space.is_plain or self._chosen or self.look.bare or self.style == "plain":
            return []
        first = corner(pixel_box(self.box, self.zoom))
        return [
            arrow._replace(cell=tuple(map(sub, (at >> self.zoom for at in arrow.cell), first)))
            for arrow in joined_edges(self._space, middle(self.box))
        ]

    def _space_time(self, by_state: bool) -> Tones:
        """Every shot as a row of true cells, whatever its background."""
        if self._diagram is None:
            rows = np.concatenate([self._placed(shot) for shot in self.shots], axis=2)
            is_inverted = np.array([shot.background for shot in self.shots], bool)
            if self.zoom:
                # As shares of a pixel's cells, whatever zoom each was sampled at.
                powers = [unit_power(shot.zoom) - self.zoom for shot in self.shots]
                rows = np.ldexp(rows, np.clip(powers, -100, 100)[:, None]).clip(0, 1)
                rows[:, :, is_inverted] = 1 - rows[:, :, is_inverted]
                cuts = np.arange(0, len(self.shots), self._rows_merged(self.zoom))
                heights = np.diff(cuts, append=len(self.shots))[:, None]
                rows = np.add.reduceat(rows, cuts, axis=2) / heights
            else:
                rows[:, :, is_inverted] ^= 1
            self._diagram = rows if by_state else tones(rows)
        return self._diagram

    def _extent(self, document: Document) -> Box | None:
        bounds = self._space.board or document.cells.bounds
        if (document.background or self.look.follow) and self.style != "cubes":
            used = bounds or (range(1),) * self._dimensions
            bounds = (*grown(used[:2], _ROOM_AROUND), *used[2:])
        return bounds and self._space.frame(bounds)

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
        """How far out a frame must be seen to fit. With a scale, one that does not is refused."""
        width, height = self._sheet_size(box, 0)
        if (scale := self.look.scale) is None:
            longest = width if self.is_diagram else max(width, height)
            exact_side = self._side if self.is_animated or self.is_strip else _EXACT_SIDE
            is_exact = longest <= exact_side or self.style == "cubes"
            return 0 if is_exact else (longest // self._side).bit_length()
        size = width * scale, height * scale * (self._planned_shots if self.is_strip else 1)
        if math.prod(size) > MOST_PIXELS or max(size) > LONGEST_SIDE:
            raise BadValueError(
                f"At scale {brief(scale)} the picture would be {spell_size(size)} "
                f"pixels, past the limit of {MOST_PIXELS:,} in all or {LONGEST_SIDE:,} a side. "
                "Leave the scale out, or choose a slice."
            )
        return 0

    def _rows_merged(self, zoom: int) -> int:
        """A diagram that is shaded shrinks in time as in space, while it has rows to spare."""
        return max(1, min(1 << zoom, self._planned_shots // _FEWEST_MERGED_ROWS))

    def _sheet_size(self, box: Box, zoom: int) -> tuple[int, int]:
        if self.style == "cubes":
            side = math.ceil(cubes_span(box, self.look))
            return side, side
        width, height = lengths(pixel_box(box, zoom)[:2])
        if self.is_diagram:
            return width, -(-self._planned_shots // self._rows_merged(zoom))
        width += height // 2 * self._is_hexagonal
        columns, rows = grid_of(box)
        return columns * width, rows * height

    def _placed(self, shot: Shot) -> Samples:
        """A shot's samples in the final frame, which may be wider and coarser than its own."""
        frame = pixel_box(self.box, self.zoom)
        samples = pickle.loads(zlib.decompress(shot.compressed_samples))
        placed = np.zeros(lengths(frame)[::-1], np.float32 if self.zoom else np.uint8)
        if samples.any():
            if coarser := self.zoom - shot.zoom:
                samples = samples != 0 if not shot.zoom else samples
                samples = coarsened(samples, pixel_box(shot.box, shot.zoom), coarser)
            placed[index_of(pixel_box(shot.box, self.zoom), frame)] = samples
        return placed


def _checked_every(generations: int, every: int | None, shots: str) -> int:
    least = max(1, -(-generations // (_MOST_SHOTS[shots] - 1)))
    if every is None:
        # For a diagram, a jump that HashLife makes in one go.
        every = 1 << (least - 1).bit_length() if shots == "rows" else 1
    if every < least:
        raise BadValueError(
            f"{brief(-(-generations // every) + 1)} {shots} is past the limit of "
            f"{_MOST_SHOTS[shots]:,}. Set every to at least {brief(least)}."
        )
    return every


def is_hexagonal(document: Document) -> bool:
    shape = transition_of(known_rule(document.rule)).neighbourhood.shape
    return shape in ("hexagonal", "asterisk", "tripod") and document.cells.dimensions == 2


def _centred(document: Document) -> Document:
    """With its cells around the origin, and in one piece if they straddle a torus's edges."""
    cells = document.cells
    if cells.bounds and document.edges == "wrap":
        cells = _unwrapped(cells, space_of(document))
    offset = opposite(middle(cells.bounds or ()))
    return replace(document, cells=place(cells, offset) if offset else cells)


def _unwrapped(cells: Cells, space: Space) -> Cells:
    """Cut along the widest empty band of each wrapped axis, in place of the edge."""
    places = cells.coordinates().copy()
    for axis in reversed(range(space.dimensions)):
        if side := space.sides[axis]:
            used = np.unique(places[:, axis])
            first = used[np.diff(used, prepend=used[-1] - side).argmax()]
            places[places[:, axis] < first, axis] += side
    return from_listed(places, cells.listed_states())

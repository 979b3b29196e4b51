"""Generations drawn in one frame, which holds them all and so never jumps."""

import math
import zlib
from dataclasses import dataclass, replace
from operator import sub
from typing import NamedTuple

import numpy as np

from .._base.errors import BadValueError
from .._base.text import brief, printable
from .._cells import Cells, from_listed, place
from .._cells.base import index_of
from .._document import Document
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
    overlap,
    spell_size,
    volume,
)
from .captions import frame_in_words, population_in_words, settings_in_words
from .colours import (
    BLACK,
    PALETTES,
    WHITE,
    Colouring,
    has_state_colours,
    known_rule,
    state_colours,
    state_names,
)
from .layouts import (
    MOST_CUBES_A_SIDE,
    cube_scene,
    cube_side,
    cubes_span,
    grid_of,
    joined_edges,
    layer_key,
    layer_scene,
    plane_scene,
)
from .look import Look, parse_slice
from .sampling import (
    Samples,
    Tones,
    blocks,
    coarsened,
    four_axes,
    home_layer,
    layers_around,
    pixel_box,
    sample,
    sample_states,
    tones,
    unit_power,
)
from .scene import Legend, Scene, evenly

MOST_PIXELS = 2**26
LONGEST_SIDE = 32_000
_COMFORTABLE_SIDE, _COMFORTABLE_HEIGHT = 1024, 720
# A still picture draws its cells one by one up to this many a side, and shades them beyond.
_EXACT_SIDE = 4096
_FEWEST_MERGED_ROWS = 256
_ROOM_AROUND = 2  # cells
_MOST_STATES_IN_A_KEY = 32
_MOST_LAYERS = 256
_MOST_LAYERS_A_GRID_SIDE = 64


class Schedule(NamedTuple):
    """Which generations a film gets: the first, each `every` after it, and the last."""

    generations: int = 0
    every: int = 1
    # Otherwise they share one picture: as a strip, or in 1-D as the rows of a diagram.
    is_animated: bool = False

    @property
    def shots(self) -> int:
        return -(-self.generations // self.every) + 1


@dataclass(frozen=True)
class _Shot:
    """One generation, sampled just finely enough for the frame as it was then."""

    box: Box
    zoom: int
    compressed: bytes
    dtype: np.dtype[np.generic]
    shape: tuple[int, ...]
    generation: int
    population: str
    background: int

    def samples(self) -> Samples:
        return np.frombuffer(zlib.decompress(self.compressed), self.dtype).reshape(self.shape)


class Film:
    def __init__(self, first: Document, look: Look, schedule: Schedule) -> None:
        self.look, self.schedule = look, schedule
        self.style = look.style or "layers"
        self.theme = PALETTES[look.theme or "light"]
        self.name = printable(first.name or "")
        self.is_diagram = is_diagram(first, look) and schedule.shots > 1
        self.is_strip = schedule.shots > 1 and not (schedule.is_animated or self.is_diagram)
        self._scale = look.scale
        # The pictures of a strip share the room of one.
        self._shrink = math.sqrt(schedule.shots) if self.is_strip else 1
        self._side = int(_COMFORTABLE_SIDE / self._shrink)
        self._exact_side = self._side if schedule.is_animated or self.is_strip else _EXACT_SIDE
        self._diagram: Tones | None = None
        self._dimensions = first.cells.dimensions
        self._space = _space_of(first)
        self._about = settings_in_words(first, self._space)
        if look.follow:
            first, self._space = _centred(first), Space(self._dimensions)
        self._is_hexagonal = self.style == "layers" and is_hexagonal(first)
        rule = known_rule(first.rule)
        # Each state's colour, unless cells are coloured by their layer.
        self.states: tuple[Colour, ...] = ()
        if has_states(first) or (has_state_colours(rule) and self.style != "plain"):
            self.states = tuple(
                state_colours(rule, first.cells.top_state + 1, look.theme or "light")
            )
        self._state_names = dict(enumerate(state_names(rule) if rule.states > 2 else ()))
        self.states_seen: set[int] = set()
        self._chosen = parse_slice(look.slice, self._dimensions)
        self._whole = self._extent(first)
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
            size, side = lengths(four_axes(self.box))[:3], cube_side(self.box)
            span = cubes_span(tuple(-(-length // side) for length in size), self.look)
            return min(48, int(_COMFORTABLE_HEIGHT / self._shrink / (1 + self.is_strip / 2) / span))
        width, height = self._sheet_size(self.box, self._zoom)
        return max(
            1, min(24, self._side // width, int(_COMFORTABLE_HEIGHT / self._shrink) // height)
        )

    @property
    def is_exact(self) -> bool:
        """Whether it is one generation on a dead ground, each cell in its place and by itself."""
        whole = self._whole is None or overlap(self._whole, self.box) == self._whole
        is_one = self.schedule.shots == 1 and not self._shots[0].background
        return whole and is_one and not (self._zoom or self.look.follow)

    def add(self, document: Document) -> None:
        if self.look.follow:
            document = _centred(document)
        extent = self._extent(document)
        shown = self._shown(extent)
        if shown is not None:
            box = hull(self._box or shown, shown)
            self._zoom = max(self._zoom, self._zoom_for(box))
            self._box = box
        if extent is not None:
            self._whole = hull(self._whole or extent, extent)
        box = shown or self.box
        if self.states and not self._zoom:
            samples = sample_states(document.cells, box)
            self.states_seen.update(np.flatnonzero(np.bincount(samples.ravel())).tolist())
        else:
            samples = sample(document.cells, box, self._zoom)
        self._has_cells |= document.cells.population > 0
        self._shows_cells |= bool(samples.any())
        self._shots.append(
            _Shot(
                box,
                self._zoom,
                zlib.compress(samples.tobytes(), 1),
                samples.dtype,
                samples.shape,
                document.generation,
                population_in_words(document),
                document.background,
            )
        )

    def details(self) -> str:
        is_labelled = self.style == "layers"
        ranges = frame_in_words(self.box, self._whole or self.box, is_labelled=is_labelled)
        remarks = [*self._about, ranges + " from the pattern's middle" * self.look.follow]
        if self.is_diagram:
            every = self.schedule.every
            remarks.append("time runs down" + f", {brief(every)} generations a row" * (every > 1))
        if self.style == "cubes" and cube_side(self.box) > 1:
            remarks.append(f"{spell_size([cube_side(self.box)] * 3)} cells a cube")
        if self.style == "cubes" and any(shot.background for shot in self._shots):
            remarks.append("cubes are the cells that differ from the background")
        if self._zoom:
            remarks.append(f"shaded by density in squares of 2^{self._zoom} cells a side")
        if self._has_cells and not self._shows_cells:
            remarks.append("no live cell is in this slice")
        return "; ".join(remarks)

    def headline(self, index: int) -> tuple[str, str]:
        """A shot's heading, and its population."""
        first, shot = self._shots[0], self._shots[index]
        if self.is_diagram and shot is not first:
            heading = f"Generations {brief(first.generation)} to {brief(shot.generation)}"
            return heading, f"{shot.population} in the last"
        return f"Generation {brief(shot.generation)}", shot.population

    def scene(self, index: int) -> Scene:
        """A shot's picture, with no caption. A diagram has the rows up to that shot's."""
        shot, scale, zoom = self._shots[index], self.scale, self._zoom
        background = 0 if self.is_diagram else shot.background
        by_state = bool(self.states) and not zoom and not background
        colouring = Colouring(self.theme, self.states or None, by_state, background)
        if self.style == "cubes":
            voxels, _ = blocks(self._placed(shot)[0], MOST_CUBES_A_SIDE)
            return cube_scene(voxels, four_axes(self.box)[:3], scale, colouring, self.look)
        if self.is_diagram:
            values = self._space_time(by_state).copy()
            values[:, :, index // self._rows_merged(zoom) + 1 :] = 0
        else:
            values = self._placed(shot) if by_state else tones(self._placed(shot))
        if self.style == "plain":
            colours = self.states or (WHITE, BLACK)
            ground = WHITE if colours[0] == self.theme.tile else colours[0]
            colouring = replace(colouring, states=(ground, *colours[1:]))
            return plane_scene(values[0, 0], scale, colouring, [], ruled=False, hexagonal=False)
        if self._dimensions > 2:
            is_labelled = not self.look.bare
            return layer_scene(
                values, self.box, scale, colouring, ruled=not zoom, labelled=is_labelled
            )
        is_marked = not (self._space.is_plain or self._chosen or self.look.bare)
        middle = tuple((axis.start + axis.stop) // 2 for axis in self.box)
        first = corner(pixel_box(self.box, zoom))
        arrows = [
            arrow._replace(cell=tuple(map(sub, (at >> zoom for at in arrow.cell), first)))
            for arrow in (joined_edges(self._space, middle) if is_marked else ())
        ]
        return plane_scene(
            values[0, 0], scale, colouring, arrows, ruled=not zoom, hexagonal=self._is_hexagonal
        )

    def _space_time(self, by_state: bool) -> Tones:
        """Every shot as a row of true cells, whatever its background."""
        if self._diagram is None:
            rows = np.concatenate([self._placed(shot) for shot in self._shots], axis=2)
            is_inverted = np.array([shot.background for shot in self._shots], bool)
            if self._zoom:
                # As shares of a pixel's cells, whatever zoom each was sampled at.
                powers = [unit_power(shot.zoom) - self._zoom for shot in self._shots]
                rows = np.ldexp(rows, np.clip(powers, -100, 100)[:, None]).clip(0, 1)
                rows[:, :, is_inverted] = 1 - rows[:, :, is_inverted]
                cuts = np.arange(0, len(self), self._rows_merged(self._zoom))
                heights = np.diff(cuts, append=len(self))[:, None]
                rows = np.add.reduceat(rows, cuts, axis=2) / heights
            else:
                rows[:, :, is_inverted] ^= 1
            self._diagram = rows if by_state else tones(rows)
        return self._diagram

    def legend(self) -> Legend:
        if len(self.states) > 2 and not self._zoom:
            return [
                (self.states[state], f"{state} {self._state_names.get(state, '')}".strip())
                for state in evenly(sorted(self.states_seen - {0}), _MOST_STATES_IN_A_KEY)
            ]
        if self.style == "cubes" and not self.states:
            return layer_key(four_axes(self.box)[2], cube_side(self.box), self.theme)
        return []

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
        if self.style == "cubes":
            if self._scale is not None:
                size = (min(length, MOST_CUBES_A_SIDE) for length in lengths(four_axes(box))[:3])
                side = math.ceil(cubes_span(tuple(size), self.look))
                self._check_size(side, side, self._scale)
            return 0
        width, height = self._sheet_size(box, 0)
        if self._scale is not None:
            self._check_size(width, height, self._scale)
            return 0
        longest = width if self.is_diagram else max(width, height)
        return 0 if longest <= self._exact_side else (longest // self._side).bit_length()

    def _check_size(self, width: int, height: int, scale: int) -> None:
        width, height = (
            width * scale,
            height * scale * (self.schedule.shots if self.is_strip else 1),
        )
        if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
            raise BadValueError(
                f"At scale {brief(scale)} the picture would be {spell_size((width, height))} "
                f"pixels, past the limit of {MOST_PIXELS:,} in all or {LONGEST_SIDE:,} a side. "
                "Leave the scale out, or choose a slice."
            )

    def _rows_merged(self, zoom: int) -> int:
        """A diagram that is shaded shrinks in time as in space, while it has rows to spare."""
        return max(1, min(1 << zoom, self.schedule.shots // _FEWEST_MERGED_ROWS))

    def _sheet_size(self, box: Box, zoom: int) -> tuple[int, int]:
        width, height = lengths(pixel_box(box, zoom)[:2])
        if self.is_diagram:
            return width, -(-self.schedule.shots // self._rows_merged(zoom))
        width += height // 2 * self._is_hexagonal
        columns, rows = grid_of(box)
        return columns * width, rows * height

    def _placed(self, shot: _Shot) -> Samples:
        """A shot's samples in the final frame, which may be wider and coarser than its own."""
        frame = pixel_box(self.box, self._zoom)
        samples = shot.samples()
        placed = np.zeros(lengths(frame)[::-1], np.float32 if self._zoom else np.uint8)
        if samples.any():
            if coarser := self._zoom - shot.zoom:
                samples = samples != 0 if not shot.zoom else samples
                samples = coarsened(samples, pixel_box(shot.box, shot.zoom), coarser)
            placed[index_of(pixel_box(shot.box, self._zoom), frame)] = samples
        return placed


def has_states(document: Document) -> bool:
    return max(known_rule(document.rule).states - 1, document.cells.top_state) > 1


def is_hexagonal(document: Document) -> bool:
    shape = transition_of(known_rule(document.rule)).neighbourhood.shape
    return shape in ("hexagonal", "asterisk", "tripod") and document.cells.dimensions == 2


def _space_of(document: Document) -> Space:
    if document.size is None:
        return Space(document.cells.dimensions)
    return Space(document.cells.dimensions, document.edges or "dead", document.size, document.seam)


def is_diagram(document: Document, look: Look) -> bool:
    """Whether a run from here is drawn as a space-time diagram."""
    return document.cells.dimensions == 1 and look.style != "cubes"


def _centred(document: Document) -> Document:
    """With its cells around the origin, and in one piece if they straddle a torus's edges."""
    cells = document.cells
    if cells.bounds and document.edges == "wrap":
        cells = _unwrapped(cells, _space_of(document))
    offset = tuple(-((axis.start + axis.stop) // 2) for axis in cells.bounds or ())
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

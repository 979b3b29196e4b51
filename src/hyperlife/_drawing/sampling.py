"""Cells as arrays whose size follows the picture, not the population."""

from collections.abc import Iterator
from operator import sub
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._cells import Cells, Placed, orbits
from .._cells.base import index_of, share_of_pixel
from .._cells.symmetric import SymmetricCells
from .._cells.tables import Ids, distinct
from .._space import Box, Cell, box_at, corner, lengths, overlap, volume

# Indexed [w, z, y, x]. Proportional to the live cells in each pixel, and never 0 if there is one.
Samples = NDArray[Any]
# 0 for a dead pixel, and FAINTEST_TONE to 255 for a live one.
Tones = NDArray[np.uint8]

FAINTEST_TONE = 80
_GAMMA = 0.7  # lifts thin regions, which are most of any settled pattern
_MOST_UNPACKED = 2**25
_MOST_CACHED = 2**20  # unpacked cells that are counted while still in the processor's cache
_MOST_CELLS_A_SMALL_LAYER = 2**17
_MOST_CUBES_A_SIDE = 64
_MOST_BYTE_ZOOM = 3  # a byte holds the count of 8 by 8 cells


def four_axes(box: Box) -> Box:
    """With at least x, y, z and w: those that it lacks are one cell thick."""
    return (*box, *[range(1)] * (4 - len(box)))


def middle(box: Box) -> Cell:
    return tuple((axis.start + axis.stop) // 2 for axis in box)


def pixels_of(cells: range, zoom: int) -> range:
    """The pixels that hold these cells. Pixel i starts at cell i * 2^zoom."""
    return range(cells.start >> zoom, ((cells.stop - 1) >> zoom) + 1)


def sample(cells: Cells, box: Box, zoom: int) -> Samples:
    """The pixels that hold a box, which is one cell thick along every axis after w."""
    frame = pixel_box(box, zoom)
    samples = np.zeros(lengths(frame)[::-1], np.uint8 if zoom <= _MOST_BYTE_ZOOM else np.float32)
    if cells.bounds is None or not volume(shared := overlap(box, cells.bounds)):
        return samples
    columns, rows, z, w = used_pixels = pixel_box(shared, zoom)
    used = samples[index_of(used_pixels, frame)]

    # Many small layers are quicker unpacked together than shaded one by one.
    is_small = volume(shared[:2]) <= _MOST_CELLS_A_SMALL_LAYER
    if cells.dimensions == 1 or not (zoom <= _MOST_BYTE_ZOOM or is_small):
        plane = tuple(range(axis.start << zoom, axis.stop << zoom) for axis in (columns, rows))
        shades = cells.shades((*plane, z, w, *box[4:])[: cells.dimensions], zoom)
        used[:] = (shades if zoom > _MOST_BYTE_ZOOM else shades * 4**zoom).reshape(used.shape)
        return samples

    byte_zoom = min(zoom, _MOST_BYTE_ZOOM)
    fine = pixel_box(shared, byte_zoom)
    plane = tuple(range(axis.start << byte_zoom, axis.stop << byte_zoom) for axis in fine[:2])
    for layers, counts, which in _counted(cells, (*plane, z, w, *box[4:]), byte_zoom):
        if zoom > byte_zoom:
            counts = share_of_pixel(coarsened(counts, fine, zoom - byte_zoom), zoom)
        used[layers] = counts[which].reshape(-1, *used.shape[1:])
    return samples


def unit_power(zoom: int) -> int:
    """A sample of 1 at this zoom stands for 2 to this power of cells."""
    return 2 * zoom if zoom > _MOST_BYTE_ZOOM else 0


def sample_states(cells: Cells, box: Box) -> NDArray[np.uint8]:
    """As `sample` with a cell to a pixel, but each is the cell's state."""
    return cells.state_window(box).reshape(lengths(pixel_box(box, 0))[::-1])


def pixel_box(box: Box, zoom: int) -> Box:
    """The columns, rows, z and w of a box's samples."""
    x, y, z, w, *_ = four_axes(box)
    return pixels_of(x, zoom), pixels_of(y, zoom), z, w


def coarsened(samples: Samples, pixels: Box, zoom: int) -> Samples:
    """Samples that cover `pixels`, summed in squares of 2^zoom."""
    for axis, own in zip((-1, -2), pixels, strict=False):
        cuts = [max(0, (pixel << zoom) - own.start) for pixel in pixels_of(own, zoom)]
        samples = np.add.reduceat(samples, cuts, axis=axis, dtype=np.float32)
    return samples


def _counted(cells: Cells, box: Box, zoom: int) -> Iterator[tuple[slice, Samples, slice | Ids]]:
    """In slabs along w: which w, the distinct planes' counts, and the plane of each layer."""
    base, offset = cells, (0,) * cells.dimensions
    if isinstance(cells, Placed):
        base, offset = cells.base, cells.offset
    if isinstance(base, SymmetricCells) and 2 < base.dimensions == cells.dimensions:
        # Mirrored layers are equal, so a grid has an eighth as many planes as tiles.
        inner = box_at(map(sub, corner(box), offset), lengths(box[: cells.dimensions]))
        layers = np.tile(corner(inner[2:]), (volume(inner[2:]), 1))
        steps = np.indices(lengths(inner[2:4])[::-1])
        layers[:, :2] += steps.reshape(len(steps), -1).T[:, ::-1]
        wanted, which = distinct(np.ascontiguousarray(orbits.holding(layers)))
        most = max(1, _MOST_CACHED // volume(inner[:2]))
        counts = [
            _in_squares(base.planes(wanted[first : first + most], inner[:2]), zoom)
            for first in range(0, len(wanted), most)
        ]
        yield slice(None), np.concatenate(counts), which
        return
    thickness = max(1, _MOST_UNPACKED // volume(box[:3]))
    for first in range(0, len(box[3]), thickness):
        slab = slice(first, first + thickness)
        part = (*box[:3], box[3][slab], *box[4:])
        yield slab, _in_squares(cells.window(part[: cells.dimensions]), zoom), slice(None)


def _in_squares(planes: NDArray[np.bool_], zoom: int) -> NDArray[np.uint8]:
    """The live cells in each square of 2^zoom, indexed [plane, y, x]."""
    counts = planes.view(np.uint8)
    if not zoom:
        return counts
    for _ in range(zoom):
        counts = counts[:, 0::2] + counts[:, 1::2]
    # A square's columns are the bytes of one word, and this product sums them in its top byte.
    side = 2**zoom
    words = counts.view(f"u{side}")
    words *= int.from_bytes(bytes([1] * side), "little")
    words >>= 8 * (side - 1)
    return words.astype(np.uint8)


def tones(samples: Samples) -> Tones:
    """Shade the fullest pixel darkest, and keep a lone cell visible however far out the view."""
    fullest = samples.max(initial=0)
    if samples.dtype == np.uint8 and fullest <= 1:
        return samples * np.uint8(255)
    if samples.dtype == np.uint8:
        return _tones_of(np.arange(int(fullest) + 1) / fullest).take(samples)
    return _tones_of(samples / (fullest or 1))


def _tones_of(shares: Samples) -> Tones:
    shaded = FAINTEST_TONE + (255 - FAINTEST_TONE) * shares**_GAMMA
    return np.where(shares > 0, shaded, 0).astype(np.uint8)


def cube_side(box: Box) -> int:
    """How many cells a cube stands for, along each axis."""
    return 1 << ((max(lengths(box)[:3]) - 1) // _MOST_CUBES_A_SIDE).bit_length()


def as_cubes(states: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Merge cells until they are few enough. A cube takes the lowest state above 0 in it."""
    merged = states - np.uint8(1)  # 0 wraps round to the top
    while max(merged.shape) > _MOST_CUBES_A_SIDE:
        merged = np.pad(merged, [(0, length % 2) for length in merged.shape], constant_values=255)
        merged = np.minimum(merged[0::2], merged[1::2])
        merged = np.minimum(merged[:, 0::2], merged[:, 1::2])
        merged = np.minimum(merged[..., 0::2], merged[..., 1::2])
    return merged + np.uint8(1)


def home_layer(extent: range) -> int:
    """The layer to show when nobody has chosen one."""
    return 0 if 0 in extent else extent.start


def layers_around(layer: int, extent: range, most: int) -> range:
    """As many layers of an extent as may be shown, with `layer` as near their middle as can be."""
    first = max(extent.start, min(layer - most // 2, extent.stop - most))
    return range(first, min(first + most, extent.stop))

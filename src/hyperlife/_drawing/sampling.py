"""Cells as arrays whose size follows the picture, not the population."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._cells import Cells
from .._space import Box, lengths, overlap, volume

# Indexed [w, z, y, x]. Proportional to the live cells in each pixel, and never 0 if there is one.
Samples = NDArray[Any]
# 0 for a dead pixel, and FAINTEST_TONE to 255 for a live one.
Tones = NDArray[np.uint8]

FAINTEST_TONE = 72
_MOST_UNPACKED = 2**25
_MOST_BYTE_ZOOM = 3  # a byte holds the count of 8 by 8 cells


def four_axes(box: Box) -> Box:
    """The x, y, z and w of a box in any number of dimensions."""
    return (*box, range(1), range(1), range(1))[:4]


def pixels_of(cells: range, zoom: int) -> range:
    """The pixels that hold these cells. Pixel i starts at cell i * 2^zoom."""
    return range(cells.start >> zoom, ((cells.stop - 1) >> zoom) + 1)


def sample(cells: Cells, box: Box, zoom: int) -> Samples:
    """The pixels that hold a box, which is one cell thick along every axis after w."""
    x, y, z, w = four_axes(box)
    columns, rows = pixels_of(x, zoom), pixels_of(y, zoom)
    samples = np.zeros(
        lengths((w, z, rows, columns)), np.uint8 if zoom <= _MOST_BYTE_ZOOM else np.float32
    )
    if cells.bounds is None or not volume(shared := overlap(box, cells.bounds)):
        return samples

    used_x, used_y, used_z, used_w = four_axes(shared)
    used_columns, used_rows = pixels_of(used_x, zoom), pixels_of(used_y, zoom)
    used = samples[
        tuple(
            slice(part.start - whole.start, part.stop - whole.start)
            for part, whole in (
                (used_w, w),
                (used_z, z),
                (used_rows, rows),
                (used_columns, columns),
            )
        )
    ]
    plane = tuple(range(p.start << zoom, p.stop << zoom) for p in (used_columns, used_rows))
    if zoom > _MOST_BYTE_ZOOM or (zoom and cells.dimensions == 1):
        for (i, at_w), (j, at_z) in product(enumerate(used_w), enumerate(used_z)):
            origin = (plane[0].start, plane[1].start, at_z, at_w, *(a.start for a in box[4:]))
            shades = cells.shades(origin[: cells.dimensions], used.shape[3], used.shape[2], zoom)
            used[i, j] = shades if zoom > _MOST_BYTE_ZOOM else shades * 4**zoom
        return samples

    thickness = max(1, _MOST_UNPACKED // volume((*plane, used_z)))
    for first in range(0, len(used_w), thickness):
        slab = (*plane, used_z, used_w[first : first + thickness], *box[4:])
        counts = cells.window(slab[: cells.dimensions]).view(np.uint8)
        for _ in range(zoom):
            counts = _halved(counts)
        used[first : first + thickness] = counts.reshape(-1, *used.shape[1:])
    return samples


def _halved(counts: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Sum blocks of 2 by 2. Reading two bytes as one word avoids a slow stride along x."""
    pairs = (counts[:, 0::2] + counts[:, 1::2]).view(np.uint16)
    return (pairs + (pairs >> 8)).astype(np.uint8)


def tones(samples: Samples) -> Tones:
    """Shade the fullest pixel darkest, and keep a lone cell visible however far out the view."""
    fullest = samples.max(initial=0)
    if samples.dtype == np.uint8 and fullest <= 1:
        return samples * np.uint8(255)
    if samples.dtype == np.uint8:
        shares = samples.astype(np.uint16) * np.uint16(255 - FAINTEST_TONE) // fullest
    else:
        shares = samples / (fullest or 1) * (255 - FAINTEST_TONE)
    shaded: Tones = (shares.astype(np.uint8) + np.uint8(FAINTEST_TONE)) * (samples > 0)
    return shaded


def blocks(voxels: NDArray[Any], most: int) -> tuple[NDArray[np.bool_], int]:
    """Merge cubes until no side has more than `most`. Also gives the cells to a block's side."""
    merged, side = voxels.astype(np.bool_), 1
    while max(merged.shape) > most:
        merged = np.pad(merged, [(0, length % 2) for length in merged.shape])
        merged = merged[0::2] | merged[1::2]
        merged = merged[:, 0::2] | merged[:, 1::2]
        merged = merged[..., 0::2] | merged[..., 1::2]
        side *= 2
    return merged, side


def home_layer(extent: range) -> int:
    """The layer to show when nobody has chosen one."""
    return 0 if 0 in extent else extent.start


def layers_around(layer: int, extent: range, most: int) -> range:
    """As many layers of an extent as may be shown, with `layer` as near their middle as can be."""
    first = max(extent.start, min(layer - most // 2, extent.stop - most))
    return range(first, min(first + most, extent.stop))

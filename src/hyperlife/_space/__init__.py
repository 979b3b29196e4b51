"""Where cells live: boxes, axes and surfaces."""

from .boxes import Box, Cell, box_at, corner, grown, hull, lengths, overlap, volume
from .space import (
    MAX_DIMENSIONS,
    Space,
    axis_name,
    board_size,
    dimension_count,
    space_size,
    spell_size,
)
from .surface import EDGES, LONGEST_GOLLY_SIDE, PLAIN_SEAM, Seam, Size, Surface, parse_surface

__all__ = [
    "EDGES",
    "LONGEST_GOLLY_SIDE",
    "MAX_DIMENSIONS",
    "PLAIN_SEAM",
    "Box",
    "Cell",
    "Seam",
    "Size",
    "Space",
    "Surface",
    "axis_name",
    "board_size",
    "box_at",
    "corner",
    "dimension_count",
    "grown",
    "hull",
    "lengths",
    "overlap",
    "parse_surface",
    "space_size",
    "spell_size",
    "volume",
]

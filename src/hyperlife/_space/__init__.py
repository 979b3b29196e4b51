"""Where cells live: boxes, axes and surfaces."""

from .boxes import Box, Cell, box_at, corner, hull, lengths, overlap, volume
from .space import EDGES, MAX_DIMENSIONS, Space, axis_name, board_size, dimension_count, spell_size

__all__ = [
    "EDGES",
    "MAX_DIMENSIONS",
    "Box",
    "Cell",
    "Space",
    "axis_name",
    "board_size",
    "box_at",
    "corner",
    "dimension_count",
    "hull",
    "lengths",
    "overlap",
    "spell_size",
    "volume",
]

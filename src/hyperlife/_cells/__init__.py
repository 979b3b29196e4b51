"""Immutable sets of cells, each kept in the form that suits the engine or file that made it."""

from .base import MAX_LISTED, CellList, Cells, Coordinates, Grid, Shades, States, Words
from .bitmap import Bitmap
from .field import Field, from_listed, from_planes, from_states
from .placed import Placed, place

__all__ = [
    "MAX_LISTED",
    "Bitmap",
    "CellList",
    "Cells",
    "Coordinates",
    "Field",
    "Grid",
    "Placed",
    "Shades",
    "States",
    "Words",
    "from_listed",
    "from_planes",
    "from_states",
    "place",
]

"""Immutable sets of cells, each kept in the form that suits the engine or file that made it."""

from .base import MAX_LISTED, Cells, Coordinates, Grid, Shades, Words
from .bitmap import Bitmap
from .listed import CellList
from .placed import Placed, place

__all__ = [
    "MAX_LISTED",
    "Bitmap",
    "CellList",
    "Cells",
    "Coordinates",
    "Grid",
    "Placed",
    "Shades",
    "Words",
    "place",
]

"""Cells that stay the same when the added axes (all but x and y) are swapped or mirrored.

A flat seed has that symmetry, and every rule keeps it. The words used throughout:

layer      The xy plane at one choice of added coordinates.
orbit      All layers whose added coordinates have the same absolute values, in any order. They
           hold the same cells. An orbit is written as those values, largest first: (3, 1, 1, 0).
histogram  The same thing counted. Its bin v says how many of the values are v: [1, 2, 0, 1].
reach      The largest added coordinate of a live cell.
frame      A box in x and y.
"""

from .base import SymmetricCells
from .diagram_cells import DiagramCells
from .planes import OrbitPlanes

__all__ = ["DiagramCells", "OrbitPlanes", "SymmetricCells"]

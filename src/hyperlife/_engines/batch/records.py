"""What the lane kernels and their caller agree on.

A *vector* is one register, and holds one bit of one cell of each board in a group. A buffer holds a
board with its margin: a vector for each plane of each place. All offsets count bytes.
"""

from typing import Annotated, NamedTuple

from ..._compiler.records import Array, Record
from ..._stencils.stencil import Stencil

TILE = 16  # bytes are transposed in squares of this side


class LaneForm(NamedTuple):
    """The kernels' constant."""

    stencil: Stencil
    dimensions: int

    @property
    def line_axis(self) -> int:
        """The axis that a step walks along, whose cells lie side by side in a buffer."""
        return 1 if self.dimensions == 2 else 0


class BufferMap(Record):
    """Where a board's places lie in a buffer."""

    lanes: LaneForm
    buffer_bytes: int
    strides: Annotated[Array[int], lambda lanes: lanes.dimensions]  # x first
    cells: int
    places: Array[int]  # of each cell, and then one to waste up to a whole tile
    lines: Array[int]  # where each line of cells starts
    line_count: int
    line_bytes: int
    copies: Array[int]  # for each place of the margin: itself, and the place that it shows
    copy_count: int

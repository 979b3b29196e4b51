"""What the lane kernels and their caller agree on.

A *vector* is one register, and holds one bit of one cell of each board in a group. A buffer holds a
board with its margin: a vector for each plane of each place. All offsets count bytes.
"""

from typing import NamedTuple

from ..._stencils.stencil import Stencil

TILE = 16  # bytes are transposed in squares of this side


class Lanes(NamedTuple):
    """The kernels' constant."""

    stencil: Stencil
    dimensions: int

    @property
    def line_axis(self) -> int:
        """The axis that a step walks along, whose cells lie side by side in a buffer."""
        return 1 if self.dimensions == 2 else 0


# The entries of the array `sizes`. The offset of a step along each axis follows them, x first.
LINE_BYTES, LINE_COUNT, COPY_COUNT, BUFFER_BYTES, STRIDES = range(5)

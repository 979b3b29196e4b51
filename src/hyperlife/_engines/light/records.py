"""What the light engine and its kernel pass to each other."""

from typing import Annotated

from ..._cells.bitmap import SIDE
from ..._compiler.records import U32, Array, Record

FIELDS_A_ROW = SIDE // 32


class Exchange(Record):
    """Cells as in `WordCells`, before and after a step. The host reads the numbers in order."""

    generations: int  # asked for, and then done
    width: int
    height: int
    left: int  # of the result, from the corner of the start
    top: int
    population: int
    rows: Annotated[Array[U32], SIDE * FIELDS_A_ROW + 1]  # one spare, for reading in pairs

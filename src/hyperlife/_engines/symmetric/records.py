"""What the kernel and its workspace share.

A plane is `pitch` bytes: rows of `row` bytes end to end, one bit a cell, and then zeros. Its
outermost cells are dead, so no sum minds where one row or plane runs on into the next.

A *slot* holds one block sum for each cell of a plane: as many planes as a sum has bits. Each added
axis has a run of slots, one for each orbit of the later axes and then one that stays empty. A blank
slot before them all takes reads that start a row early.
"""

from ..._compiler.records import LANES, U8, Array, Atomic, Record
from ..._stencils.stencil import Stencil

VECTOR = 8 * LANES  # bytes


class OrbitStep(Record):
    stencil: Stencil
    source: Array[U8]
    target: Array[U8]
    axes: int
    reach: int  # of the target
    row: int
    pitch: int
    taken: Atomic[int]  # how many first coordinates threads have taken, from `reach` down
    values: int  # of a coordinate: the columns of the tables
    first_orbits: Array[int]  # [v]: the first orbit that starts with v
    first_slots: Array[int]  # [axis]: where its run begins
    slot_counts: Array[int]  # [axis, v]: how many of them are needed when its value is v
    parts: Array[int]  # [slot, v]: the byte offset of the slot or plane with v joined

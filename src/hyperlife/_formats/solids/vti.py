"""VTK's image data, which ParaView opens. Each cell is a unit cube with a `state`."""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import brief
from ..._cells import Cells
from ..._cells.base import slices
from ..._document import Document
from ..._space import Box, corner, lengths, volume
from . import check_one_slice, palette, solid_of

_MOST_CELLS = 10**9
_FARTHEST = 2**52  # the origin is read in double precision
_BLOCK = 2**20
_FILE = """\
<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64"
         compressor="vtkZLibDataCompressor">
  <ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="1 1 1">
    <FieldData>
      <DataArray type="UInt8" Name="colours" NumberOfComponents="3" NumberOfTuples="{states}"
                 format="ascii">{colours}</DataArray>
    </FieldData>
    <Piece Extent="{extent}">
      <CellData Scalars="state">
        <DataArray type="UInt8" Name="state" format="binary">{data}</DataArray>
      </CellData>
    </Piece>
  </ImageData>
</VTKFile>
"""


def check(document: Document) -> None:
    check_one_slice(document)


def write(document: Document, stream: BinaryIO) -> None:
    cells, frame = solid_of(document)
    frame = tuple(range(axis.start, max(axis.stop, axis.start + 1)) for axis in frame)
    if volume(frame) > _MOST_CELLS:
        raise BadValueError(
            f"The vti format cannot hold a box of {brief(volume(frame))} cells, past the limit of "
            "10^9. Choose a part with --slice, or crop the pattern."
        )
    if max(map(abs, corner(frame[:3]))) > _FARTHEST:
        raise BadValueError("The vti format cannot hold cells so far out. Shift the pattern.")
    blocks = list(map(zlib.compress, _blocks(cells, frame)))
    # The header is encoded apart. A last block of size 0 is a whole one.
    header = np.array([len(blocks), _BLOCK, volume(frame) % _BLOCK, *map(len, blocks)], "<u8")
    colours = palette(document)[: cells.top_state + 1, :3]
    text = _FILE.format(
        extent=" ".join(f"0 {length}" for length in lengths(frame[:3])),
        origin=" ".join(map(str, corner(frame[:3]))),
        states=len(colours),
        colours=" ".join(map(str, colours.flat)),
        data=(b64encode(header.tobytes()) + b64encode(b"".join(blocks))).decode(),
    )
    stream.write(text.encode())


def _blocks(cells: Cells, frame: Box) -> Iterator[bytes]:
    """The states in reading order, in blocks of one size but for the last."""
    pending = b""
    for part in slices(frame):
        pending += cells.state_window(part).tobytes()
        whole = len(pending) - len(pending) % _BLOCK
        yield from (pending[start : start + _BLOCK] for start in range(0, whole, _BLOCK))
        pending = pending[whole:]
    if pending:
        yield pending

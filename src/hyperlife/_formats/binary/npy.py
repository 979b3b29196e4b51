"""NumPy's `.npy`: an array of states, indexed `[..., z, y, x]`."""

import io
import math
import warnings
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import brief
from ..._cells import from_states
from ..._cells.base import slices, words_shape
from ..._document import Document, frame_of
from ..._space import lengths, volume
from ..._text.decoding import MAX_BYTES
from ..writing import cannot_hold

_ROOM_FOR_HEADER = 1024


def read(data: bytes, origin: str) -> Document:
    array = array_in(data, origin)
    if not array.ndim or not array.size:
        raise BadValueError(f"{origin} holds no cells: its array has the shape {array.shape}.")
    size = array.shape[::-1]
    are_states = 0 <= array.min() <= (top := array.max()) <= 255
    planes = 1 + int(top).bit_length() if are_states and top > 1 else 1
    needed = len(data) + 2 * array.size + 8 * planes * math.prod(words_shape(size))
    Memory().require(needed, f"Reading {origin}")
    if not are_states or (array.dtype.kind == "f" and (array.astype(np.uint8) != array).any()):
        raise BadValueError(
            f"{origin} holds values other than 0 and 1, or states up to 255. "
            "Save coordinates as CSV under x,y,z."
        )
    return Document(from_states(array), extent=size)


def array_in(data: bytes, origin: str) -> NDArray[Any]:
    """A view of the array. Unlike `np.load`, it allocates nothing on the header's word."""
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):  # of headers from Python 2
            is_first = npy_format.read_magic(stream) == (1, 0)
            shape, by_column, dtype = (
                npy_format.read_array_header_1_0 if is_first else npy_format.read_array_header_2_0
            )(stream)
    except (ValueError, TypeError, SyntaxError, IndexError, TokenError, RecursionError):
        raise BadValueError(f"{origin} has a damaged .npy header.") from None
    if dtype.kind not in "biuf":
        kind = "pickled objects, which are never loaded" if dtype.hasobject else "no plain numbers"
        raise BadValueError(f"{origin} holds {kind}.")
    if math.prod(shape) * dtype.itemsize == len(data) - stream.tell():
        try:
            flat = np.frombuffer(data, dtype, offset=stream.tell())
            return flat.reshape(shape, order="F" if by_column else "C")
        except (ValueError, TypeError):
            pass
    raise BadValueError(f"{origin} is cut short or damaged: its length does not fit its header.")


def write(document: Document, stream: BinaryIO) -> None:
    box = frame_of(document)
    if volume(box) > MAX_BYTES - _ROOM_FOR_HEADER:
        what = f"a box of {brief(volume(box))} cells, past the limit of 1 GiB"
        raise cannot_hold(what, document, large=True)
    header = {"descr": "|u1", "fortran_order": False, "shape": lengths(box)[::-1]}
    npy_format.write_array_header_1_0(stream, header)
    for part in slices(box):
        stream.write(document.cells.state_window(part).tobytes())

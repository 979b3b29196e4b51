"""Black-and-white PNG, read only: a black pixel is a live cell."""

import io
import json
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.machine import Memory
from ..._cells import MAX_LISTED, Bitmap
from ..._document import Document, Doubt
from ..._space import Cell

_BYTES_A_PIXEL = 5  # Pillow's four, and our one
_PIXELS_A_BAND = 2**20
_NOTES = (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
_OUR_NOTES = (b"hyperlife\0", b"Software\0")
_LONGEST_NOTE = 2**20


def read(data: bytes, origin: str) -> Document:
    with _refusing_damage(origin):
        data, clear = _without_notes(data)
        PngImageFile(io.BytesIO(data)).verify()
        image = PngImageFile(io.BytesIO(data))
        width, height = image.size
        if width * height > MAX_LISTED:
            raise BadValueError(f"{origin} has {width}x{height} pixels, past the limit of 10^8.")
        if image.n_frames > 1:
            raise BadValueError(f"{origin} is an animation. Save one frame of it.")
        Memory().require((_BYTES_A_PIXEL * width + 16) * height, f"Reading {origin}")
        scale, corner = _placement(image.text, origin)
        black = _black_pixels(image, origin)
        if clear is not None and (black == clear).any():
            raise _impure(origin, black == clear, 0)

    grid = black[::scale, ::scale]
    if scale > 1 and (
        width % scale
        or height % scale
        or (black.reshape(len(grid), scale, -1, scale) != grid[:, None, :, None]).any()
    ):
        raise BadValueError(f"{origin} was edited: its cells are not squares of {scale} pixels.")
    cells = Bitmap.of(grid, corner)
    inverted = Doubt(
        f"{origin} is mostly black, so its live cells may be the black pixels or the white ones. "
        "Take the black with --from png, or invert the image."
    )
    is_sure = 4 * cells.population <= 3 * grid.size or "hyperlife" in image.text
    return Document(
        cells,
        extent=None if any(corner) else grid.shape[::-1],
        doubt=None if is_sure else inverted,
    )


@contextmanager
def _refusing_damage(origin: str) -> Iterator[None]:
    damage = (OSError, SyntaxError, ValueError, EOFError, LookupError, struct.error, zlib.error)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except HyperlifeError:
        raise
    except damage:
        raise BadValueError(f"{origin} is a PNG that is cut short or damaged.") from None


def _without_notes(data: bytes) -> tuple[bytes, bool | None]:
    """The file less other programs' notes, whose length Pillow limits, and its transparent colour.

    That colour is True for black and False for white. Pillow misses it at depths other than 8.
    """
    depth, colour_type = data[24:26]
    kept, clear, at = [data[:8]], None, 8
    while at < len(data) and kept[-1][4:8] != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        chunk = data[at : at + length + 12]
        at += len(chunk)
        if kind == b"tRNS" and colour_type in (0, 2):
            levels = set(struct.unpack(f">{length // 2}H", chunk[8:-4]))
            clear = True if levels == {0} else False if levels == {2**depth - 1} else None
        elif kind not in _NOTES or (chunk.startswith(_OUR_NOTES, 8) and length < _LONGEST_NOTE):
            kept.append(chunk)
        elif zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            raise zlib.error
    return b"".join(kept), clear


def _placement(chunks: dict[str, str], origin: str) -> tuple[int, Cell]:
    """Pixels to a cell's side, and the top-left cell. Our plain drawings record both."""
    if "hyperlife" not in chunks:
        if chunks.get("Software") == "hyperlife":
            raise BadValueError(
                f"{origin} was drawn by hyperlife, and does not hold the exact cells. "
                "Save the pattern in a format such as rle."
            )
        return 1, (0, 0)
    try:
        match json.loads(chunks["hyperlife"]):
            case {"version": 1, "scale": int(scale), "x": str(x), "y": str(y)} if 0 < scale < 2**31:
                return int(scale), (int(x), int(y))
    except (ValueError, RecursionError):
        pass
    raise BadValueError(f"{origin} was drawn by a later version of hyperlife, or is damaged.")


def _black_pixels(image: PngImageFile, origin: str) -> NDArray[np.bool_]:
    width, height = image.size
    black = np.empty((height, width), np.bool_)
    rows = max(1, _PIXELS_A_BAND // width)
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height)))
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
            pixels, dark, light = np.asarray(band), 0, 0xFFFF
        else:
            pixels = np.asarray(band.convert("RGBA")).view("<u4")[..., 0]
            dark, light = 0xFF000000, 0xFFFFFFFF
        black[top : top + rows] = pixels == dark
        if (other := (pixels != dark) & (pixels != light)).any():
            raise _impure(origin, other, top)
    return black


def _impure(origin: str, faulty: NDArray[np.bool_], top: int) -> BadValueError:
    y, x = divmod(int(faulty.argmax()), faulty.shape[1])
    return BadValueError(
        f"{origin} is not purely black and white: "
        f"the pixel at ({x}, {top + y}) is grey, coloured or transparent."
    )

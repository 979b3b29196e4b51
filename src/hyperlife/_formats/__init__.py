"""Reading and writing pattern files."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from .._cells import Bitmap
from .._document import Document
from .._files import AnyPath


def read_named(name: str) -> Document | None:
    """The built-in pattern or object code of this name, if there is one."""
    return read_text(".#. ..# ###") if name == "glider" else None


def read_text(text: str, origin: str = "pattern", format: str | None = None) -> Document:
    rows = np.array([[cell == "#" for cell in row] for row in text.split()])
    return Document(Bitmap.of(rows), extent=rows.shape[::-1])


def read_stream(stream: BinaryIO, origin: str, format: str | None = None) -> Document:
    return read_text(stream.read().decode(), origin, format)


def read_file(path: AnyPath, format: str | None = None) -> Document:
    return read_text(Path(path).read_text(), str(path), format)


def output_format(path: AnyPath | None, format: str | None, document: Document) -> str:
    """The format to write, checked before a run to hold the document's settings."""
    raise NotImplementedError


def write_stream(document: Document, stream: BinaryIO, format: str) -> None:
    raise NotImplementedError


def write_file(document: Document, path: AnyPath, format: str | None = None) -> None:
    raise NotImplementedError

"""Our own format, which holds any universe without expanding it.

A file is an uncompressed zip archive. Its first member, `hyperlife.json`, has the version, the
settings and the name of the cells' form; the others are that form's arrays, as `.npy`. Numbers
that may be long are strings of hexadecimal digits.
"""

import io
import json
import struct
import zipfile
from dataclasses import replace
from typing import BinaryIO, cast

from numpy.lib.format import write_array

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import printable
from ..._cells import place
from ..._document import Document
from ..._space import dimension_count
from .. import settings
from ..holding import rule_of
from ..registry import NATIVE_MEMBER
from ..settings import field
from . import forms
from .npy import array_in

VERSION = 3
_DAMAGE = (
    *(zipfile.BadZipFile, NotImplementedError, RuntimeError, EOFError, struct.error),
    *(ValueError, TypeError, LookupError, OverflowError),
)


class _LaterVersionError(Exception):
    pass


def read(data: bytes, origin: str) -> Document:
    document, start = read_checkpoint(data, origin)
    return replace(document, left_out=("its place in a run",)) if start else document


def read_checkpoint(data: bytes, origin: str) -> tuple[Document, str | None]:
    """The document, and the fingerprint of the start of its run if it is a checkpoint."""
    Memory().require(2 * len(data), f"Reading {origin}")
    try:
        return _unpack(data)
    except _LaterVersionError:
        raise BadValueError(f"{origin} was saved by a later version. Upgrade hyperlife.") from None
    except _DAMAGE as error:
        cause = f" {printable(str(error))}" if isinstance(error, BadValueError) else ""
        raise BadValueError(
            f"{origin} is a hyperlife file that is cut short or damaged.{cause}"
        ) from None


def check_settings(document: Document) -> None:
    rule_of(document)


def write(document: Document, stream: BinaryIO, start: str | None = None) -> None:
    """`start`, the fingerprint of the start of a run, makes the file a checkpoint."""
    form, offset, arrays = forms.pack(document.cells)
    version = 1 if settings.fit_version_1(document) else 2
    stated = {
        "version": 3 if forms.needs_version_3(form, arrays) else version,
        **settings.of(document, hex),
        "form": form,
        "offset": [hex(shift) for shift in offset],
        "start": start,
    }
    with zipfile.ZipFile(cast(BinaryIO, _OneWay(stream)), "w") as archive:
        archive.writestr(zipfile.ZipInfo(NATIVE_MEMBER), json.dumps(stated))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                write_array(member, array, allow_pickle=False)


class _OneWay:
    """Hides `seek`, so that a file, a pipe and gzip all get the same bytes."""

    def __init__(self, stream: BinaryIO) -> None:
        self.write = stream.write
        self.flush = stream.flush


def _unpack(data: bytes) -> tuple[Document, str | None]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        # Compressed or overlapping members could be far larger than the file.
        total = sum(max(member.file_size, member.compress_size) for member in members)
        if total > len(data) or members[0].compress_type:
            raise zipfile.BadZipFile
        stated = json.loads(archive.read(members[0]))
        if field(stated, "version", int) > VERSION:
            raise _LaterVersionError
        if stated["version"] < 1 or any(member.compress_type for member in members):
            raise zipfile.BadZipFile
        arrays = {
            member.filename.removesuffix(".npy"): array_in(archive.read(member), "An array")
            for member in members[1:]
        }
    if stated.get("form") not in forms.NAMES:
        raise _LaterVersionError
    cells = forms.unpack(stated["form"], arrays)
    offset = tuple(map(_hexadecimal, field(stated, "offset", list)))
    if dimension_count(len(offset)) < cells.dimensions:
        raise zipfile.BadZipFile
    document = settings.document(place(cells, offset), stated, _hexadecimal)
    return document, field(stated, "start", str | None)


def _hexadecimal(number: str) -> int:
    return int(number, 16)

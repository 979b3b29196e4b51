"""Our own format, which holds any universe without expanding it.

A file is an uncompressed zip archive. Its first member, `hyperlife.json`, has the version, the
settings and the name of the cells' form; the others are that form's arrays, as `.npy`. Numbers
that may be long are strings of hexadecimal digits.
"""

import io
import json
import struct
import zipfile
from typing import Any, BinaryIO, cast

from numpy.lib.format import write_array

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import generation_count, printable
from ..._cells import place
from ..._document import Document
from ..._rules import Rule
from ..._space import Space, board_size, dimension_count
from ..detection import NATIVE_MEMBER
from ..holding import rule_of
from . import forms
from .npy import array_in

VERSION = 1
_DAMAGE = (
    *(zipfile.BadZipFile, NotImplementedError, RuntimeError, EOFError, struct.error),
    *(ValueError, TypeError, LookupError, OverflowError),
)


class _LaterVersionError(Exception):
    pass


def read(data: bytes, origin: str) -> Document:
    return read_checkpoint(data, origin)[0]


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
    settings = {
        "version": VERSION,
        "rule": str(rule_of(document)),
        "edges": (document.edges or "dead") if document.size else "infinite",
        "size": [hex(length) for length in document.size or ()],
        "generation": hex(document.generation),
        "name": document.name,
        "comments": document.comments,
        "form": form,
        "offset": [hex(shift) for shift in offset],
        "start": start,
    }
    with zipfile.ZipFile(cast(BinaryIO, _OneWay(stream)), "w") as archive:
        archive.writestr(zipfile.ZipInfo(NATIVE_MEMBER), json.dumps(settings))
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
        stated = sum(max(member.file_size, member.compress_size) for member in members)
        if stated > len(data) or members[0].compress_type:
            raise zipfile.BadZipFile
        settings = json.loads(archive.read(members[0]))
        if _field(settings, "version", int) > VERSION:
            raise _LaterVersionError
        if settings["version"] != VERSION or any(member.compress_type for member in members):
            raise zipfile.BadZipFile
        arrays = {
            member.filename.removesuffix(".npy"): array_in(archive.read(member), "An array")
            for member in members[1:]
        }
    if _field(settings, "form", str) not in forms.NAMES:
        raise _LaterVersionError
    cells = forms.unpack(settings["form"], arrays)
    offset, size = (
        tuple(int(number, 16) for number in _field(settings, key, list))
        for key in ("offset", "size")
    )
    if len(offset) < cells.dimensions:
        raise zipfile.BadZipFile
    space = Space(dimension_count(len(offset)), settings["edges"], board_size(size) or None)
    document = Document(
        place(cells, offset),
        rule=Rule(_field(settings, "rule", str)),
        edges=space.edges,
        size=space.size,
        generation=generation_count(int(settings["generation"], 16)),
        name=_field(settings, "name", str | None),
        comments=tuple(map(str, _field(settings, "comments", list))),
    )
    return document, _field(settings, "start", str | None)


def _field(settings: Any, key: str, kind: Any) -> Any:
    if not isinstance(settings[key], kind):
        raise TypeError(key)
    return settings[key]

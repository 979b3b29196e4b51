"""The formats by name and by suffix. Each has a module, imported when first needed."""

import os
from importlib import import_module
from typing import Any, BinaryIO, Protocol, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath
from .._base.text import quoted
from .._document import Document

NATIVE = "hyperlife"
BINARY = ("npy", "png", NATIVE)
NAMES = (
    *("picture", "printout", "board", "rle", "cells", "life105", "life106"),
    *("rle3", "ndrle", "csv", "macrocell", *BINARY),
)
# The formats that can lose something, though never a cell, the rule or the board.
WITHOUT_POSITION = ("picture", "cells", "npy")
WITHOUT_GENERATION = (*WITHOUT_POSITION, "board", "life105", "life106", "csv")
_MODULES = {
    **{name: f"golly.{name}" for name in ("rle", "rle3", "ndrle", "macrocell")},
    **{name: f"golly.{name}" for name in ("life105", "life106")},
    **{name: f"text.{name}" for name in ("picture", "board")},
    **{name: f"binary.{name}" for name in ("npy", "png")},
    "cells": "text.plaintext",
    "csv": "text.table",
    "printout": "printout.printout",
    NATIVE: "binary.native",
}
_SUFFIXES = {
    **{name: name for name in ("rle", "cells", "rle3", "ndrle", "csv", *BINARY)},
    "tsv": "csv",
    "lif": "life105",
    "life": "life105",
    "mc": "macrocell",
}
# A file of such a name would not open in the programs that expect it.
FOREIGN_SUFFIXES = (
    *("jpg", "jpeg", "bmp", "webp", "tif", "tiff", "apng", "gif", "svg", "pdf", "mp4", "webm"),
    *("xls", "xlsx", "ods", "doc", "docx", "tsv", "json", "html", "npz", "zip", "bz2", "xz"),
)


class Format(Protocol):
    """What the module of a format offers."""

    def read(self, content: Any, origin: str) -> Document:
        """Parse clean text, or the bytes of a binary format. `origin` starts every message."""

    def check_settings(self, document: Document) -> None:
        """Refuse dimensions, a rule or a board that the format cannot hold."""

    def write(self, document: Document, stream: BinaryIO) -> None:
        """Write the document, or refuse it before the first byte."""


def module_of(name: str) -> Format:
    return cast(Format, import_module(f"{__package__}.{_MODULES[name]}"))


def format_named(name: str) -> str:
    """The format that a user's word means: its name or its suffix, in any letter case."""
    word = str(name).lower().lstrip(".")
    if word in NAMES:
        return word
    if word in _SUFFIXES:
        return _SUFFIXES[word]
    raise BadValueError(f"{quoted(str(name))} is not a format. Choose from {', '.join(NAMES)}.")


def suffix_of(path: AnyPath) -> str:
    """The suffix before any `.gz`, in lower case and with no dot."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1][1:]


def format_by_suffix(path: AnyPath) -> str | None:
    return _SUFFIXES.get(suffix_of(path))

"""Reading and writing pattern files. Each format has a module; `registry` lists them."""

import os
from dataclasses import replace
from typing import BinaryIO

from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.text import printable
from .._document import Document
from . import decoding, detection
from .registry import (
    BINARY,
    FOREIGN_SUFFIXES,
    WITHOUT_GENERATION,
    WITHOUT_POSITION,
    format_by_suffix,
    format_named,
    module_of,
    suffix_of,
)


def read_named(name: str) -> Document | None:
    """The built-in pattern or object code of this name, if there is one."""
    from . import builtins

    found = builtins.find(name)
    if found is None and name.startswith("x"):
        from .text import apgcode

        return apgcode.read(name)
    return found


def read_text(text: str, origin: str = "pattern", format: str | None = None) -> Document:
    """The pattern that some text spells. This never opens a file."""
    decoding.check_length(len(text), origin)
    name = format and format_named(format)
    if name in BINARY:
        raise BadValueError(f"{origin} is text, and the {name} format is not.")
    return _parse_text(text, origin, name, None)


def read_stream(stream: BinaryIO, origin: str, format: str | None = None) -> Document:
    """The pattern in a stream. If `origin` is a file's name, its suffix counts."""
    name = format and format_named(format)
    return _parse(decoding.all_bytes(stream, origin), origin, name)


def read_file(path: AnyPath, format: str | None = None) -> Document:
    name = format and format_named(format)
    origin = printable(os.fsdecode(path))
    return _parse(decoding.file_bytes(path, origin), origin, name)


def output_format(path: AnyPath | None, format: str | None, document: Document) -> str:
    """The format to write, checked before a run to hold the document's settings."""
    if path and not format and suffix_of(path) in FOREIGN_SUFFIXES:
        raise BadValueError(
            f"Cannot write {printable(os.fsdecode(path))}: its suffix is not one of ours. Use "
            ".txt, .rle, .csv or .hyperlife for the cells, or .png, .svg or .gif for a drawing."
        )
    name = format_named(format) if format else (path and format_by_suffix(path)) or "printout"
    module_of(name).check_settings(document)
    return name


def loss_notice(document: Document, format: str) -> str | None:
    """A remark for the command to show, if writing drops the position or the generation."""
    if format == "board":  # a reply in the challenge, which nobody expects to hold more
        return None
    moved = format in WITHOUT_POSITION and any(axis.start for axis in document.cells.bounds or ())
    lost = ["position"] * moved
    lost += ["generation"] * (format in WITHOUT_GENERATION and document.generation > 0)
    return f"The {format} format does not keep the {' or the '.join(lost)}." if lost else None


def write_stream(document: Document, stream: BinaryIO, format: str) -> None:
    module_of(output_format(None, format, document)).write(document, stream)


def write_file(document: Document, path: AnyPath, format: str | None = None) -> None:
    """Replace a file whole. A name that ends in `.gz` gets gzip."""
    writer = module_of(output_format(path, format, document))
    with replacing(path) as stream:
        if not os.fspath(path).lower().endswith(".gz"):
            writer.write(document, stream)
            return
        import gzip

        # No name and no time, so that the same pattern gives the same bytes.
        with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
            writer.write(document, packed)  # type: ignore[arg-type]


def _parse(data: bytes, origin: str, name: str | None) -> Document:
    data = decoding.unpacked(data, origin)
    found = detection.binary_format(data, origin)
    if name and name != found and (found or name in BINARY):
        raise BadValueError(f"{origin} is not in the {name} format.")
    if found:
        return replace(module_of(found).read(data, origin), format=found)
    return _parse_text(decoding.decoded(data, origin), origin, name, format_by_suffix(origin))


def _parse_text(text: str, origin: str, name: str | None, by_suffix: str | None) -> Document:
    text = decoding.clean(text)
    name = name or detection.text_format(text, origin, by_suffix)
    document = module_of(name).read(text, origin)
    return document if document.format else replace(document, format=name)

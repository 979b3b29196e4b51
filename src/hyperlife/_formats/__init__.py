"""Reading and writing pattern files. Each format has a module; `registry` lists them."""

import os
import stat
from dataclasses import replace
from typing import BinaryIO

from .._document import Document
from .._errors import BadValueError
from .._files import AnyPath, file_error, replacing
from .._memory import Memory
from .._text import printable
from . import decoding, detection
from .registry import BINARY, format_by_suffix, format_named, module_of


def read_named(name: str) -> Document | None:
    """The built-in pattern or object code of this name, if there is one."""
    from . import builtins

    return builtins.find(name)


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
    try:
        with open(path, "rb") as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                return read_stream(stream, origin, name)
            # Whatever fitted in memory can be saved in our format, so it must open again.
            if not detection.is_native(stream.peek(64)):
                decoding.check_length(status.st_size, origin)
            Memory().require(status.st_size, f"Reading {origin}")
            data = stream.read()
    except OSError as error:
        raise file_error(error, "read", path) from None
    return _parse(data, origin, name)


def output_format(path: AnyPath | None, format: str | None, document: Document) -> str:
    """The format to write, checked before a run to hold the document's settings."""
    name = format_named(format) if format else (path and format_by_suffix(path)) or "printout"
    module_of(name).check_settings(document)
    return name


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

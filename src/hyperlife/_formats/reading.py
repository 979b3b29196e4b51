"""From a name, a text, a stream or a file to a document."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath
from .._base.text import printable
from .._text import decoding
from .._text.lines import line_error, split_title
from . import builtins, detection
from .registry import FORMATS, Format, format_by_suffix, format_named

if TYPE_CHECKING:
    from .._document import Document
    from .._rules import Rule


_LONGEST_RETRIED = 2**17

# Programming exercises put a size above a picture or a grid: `3 4`, `3x4` or `3`.
_SIZE = re.compile(
    r"\s*+([0-9]{1,9})(?:(?:[ \t]*+(?:[x×*,;\n]|by)[ \t]*+|[ \t]++)([0-9]{1,9}))?[ \t,;]*+\n",
    re.IGNORECASE,
)
_TWO_ROWS = re.compile(r"[ \t]*+\n([01]++)[ \t]*+\n([01]++)\s")


def read_named(name: str, rule: Rule | str | None = None) -> Document | None:
    """The built-in pattern, named object or object code of this name. A code may need the rule."""
    found = builtins.find(name)
    if found is None and name.lstrip()[:1].isalnum() and "\n" not in name.strip():
        from .plain import apgcode

        return apgcode.read(name, rule)
    return found


def read_text(text: str, origin: str = "pattern", format: str | None = None) -> Document:
    """The pattern that some text spells. This never opens a file."""
    decoding.check_length(len(text), origin)
    named = _reader_named(format)
    if named and named.is_binary:
        raise BadValueError(f"{origin} is text, and the {named.name} format is not.")
    return _parse_text(text, origin, named, None)


def read_stream(stream: BinaryIO, origin: str, format: str | None = None) -> Document:
    """The pattern in a stream. If `origin` is a file's name, its suffix counts."""
    named = _reader_named(format)
    return _parse(decoding.all_bytes(stream, origin), origin, named)


def read_file(path: AnyPath, format: str | None = None) -> Document:
    named = _reader_named(format)
    origin = printable(os.fsdecode(path))
    return _parse(decoding.file_bytes(path, origin), origin, named)


def _reader_named(name: str | None) -> Format | None:
    named = format_named(name) if name else None
    if named and not named.reads:
        raise BadValueError(f"The {named.name} format is written, but not read.")
    return named


def _parse(data: bytes, origin: str, named: Format | None) -> Document:
    data = decoding.unpacked(data, origin)
    found = detection.binary_format(data, origin)
    if named and named != found and (found or named.is_binary):
        advice = f" --from {found.name} would read it." if found else ""
        raise BadValueError(f"{origin} is not in the {named.name} format.{advice}")
    if found:
        return _settled(_read_as(found, data, origin), named)
    return _parse_text(decoding.decoded(data, origin), origin, named, format_by_suffix(origin))


def _parse_text(text: str, origin: str, named: Format | None, by_suffix: Format | None) -> Document:
    return _settled(_read_clean(decoding.clean(text), origin, named, by_suffix), named)


def _settled(document: Document, named: Format | None) -> Document:
    """A doubt that only some rules raise is left for whoever knows the rule."""
    if document.doubt and named:
        return replace(document, doubt=None)
    if document.doubt and document.doubt.states == 2:
        raise BadValueError(document.doubt.message)
    return document


def _read_clean(text: str, origin: str, named: Format | None, by_suffix: Format | None) -> Document:
    chosen = named
    try:
        chosen = named or detection.text_format(text, origin, by_suffix)
        return _read_as(chosen, text, origin)
    except BadValueError as refusal:

        def read_rest(rest: str) -> Document:
            return _read_as(named or detection.text_format(rest, origin, by_suffix), rest, origin)

        if document := _read_below_size(text, origin, read_rest):
            return document
        if hint := "built-in name" in str(refusal) and builtins.did_you_mean(text):
            raise BadValueError(f"{refusal}{hint}") from None
        if not (other := _another_reader(text, chosen, str(refusal))):
            raise
        raise BadValueError(f"{refusal} --from {other} would read it as it is.") from None


def _read_as(format: Format, content: str | bytes, origin: str) -> Document:
    document: Document = format.function("read")(content, origin)
    return document if document.format else replace(document, format=format.name)


def _another_reader(text: str, failed: Format | None, refusal: str) -> str | None:
    """The name of a format in which a refused text has live cells."""
    if len(text) > _LONGEST_RETRIED or "--from" in refusal:
        return None
    # The printout's reader passes over words, so it takes texts that it does not understand.
    # The RLE reader takes NDCell's too.
    left_out = ("printout", "ndrle", failed and failed.name)
    for format in sorted(FORMATS, key=lambda format: bool(format.header)):
        if format.reads and not format.is_binary and format.name not in left_out:
            with suppress(HyperlifeError):
                found = format.function("read")(text, "")
                # To take the faulty line for a title is not to read it.
                skips_fault = ", line 1:" in refusal and (found.name or found.comments)
                # Any rows of small numbers are a grid of states, which Life would then refuse.
                lacks_rule = format.name == "csv" and found.cells.top_state > 1 and not found.rule
                if found.cells.population and not (skips_fault or lacks_rule):
                    return format.name
    return None


def _read_below_size(text: str, origin: str, read: Callable[[str], Document]) -> Document | None:
    """The rows under a size, which may be height first. None if the text is no such thing."""
    size = _SIZE.match(text) or _SIZE.match(text, split_title(text)[1])
    if size and (rows := _TWO_ROWS.match(text, size.end(1))) and len(rows[1]) == len(rows[2]):
        size = _SIZE.match(text, size.start(), rows.start(1))  # no second side, but a row
    if size is None or max(int(side) for side in size.groups("0")) < 2:  # or else it is cells
        return None
    start, stop = size.span()
    try:
        document = read(text[:start] + "\n" * size[0].count("\n") + text[stop:])
    except BadValueError:
        if re.compile(r"\s*+[.#*Oo]{2}").match(text, stop):
            raise  # the fault is in the picture
        return None
    if document.format not in ("picture", "csv", "cells") or not document.extent:
        return None
    first, second = int(size[1]), int(size[2] or size[1])
    width, height = document.extent
    if size[2] is None and first in (width, height):
        return document
    for stated in ((first, second), (second, first)):
        if width <= stated[0] and height == stated[1]:
            return replace(document, extent=stated)
    raise line_error(
        origin,
        text.count("\n", 0, size.start(1)) + 1,
        f"the size here is {first} by {second}, but {height} rows of {width} cells follow.",
    )

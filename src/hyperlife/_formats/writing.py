"""From a document to a file, a stream or a text."""

import io
import os
import warnings
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import takewhile
from typing import IO, TYPE_CHECKING, Any, BinaryIO, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error, is_stream, path_text, replacing
from .._base.text import printable
from .registry import FOREIGN_SUFFIXES, HOLD_COMMENTS, format_by_suffix, format_named, suffix_of

if TYPE_CHECKING:
    from .._document import Document

# A program gets a warning for these alone, because without them the cells evolve differently.
_SETTINGS = ("rule", "board", "background")
_DRAWING_SUFFIXES = (".png", ".svg", ".pdf", ".gif", ".webp", ".mp4")


def output_format(path: AnyPath | None, format: str | None, document: "Document") -> str:
    """The name of the format to write, checked before a run to hold the document's settings."""
    if path and not format and suffix_of(path) in FOREIGN_SUFFIXES:
        raise BadValueError(
            f"Cannot write {printable(os.fsdecode(path))}: its suffix is not one of ours. Use "
            ".txt, .rle, .csv or .hyperlife for the cells, or .png, .svg or .gif for a drawing."
        )
    by_suffix = format_by_suffix(path) if path else None
    chosen = format_named(format or (by_suffix.name if by_suffix else "printout"), to_write=True)
    if chosen.name == "png":
        raise BadValueError(
            "A PNG is a drawing, not a format to save in. "
            "Name a .png file, and no format, to draw one."
        )
    if not chosen.writes:
        raise BadValueError(
            f"The {chosen.name} format is read, but not written. Use rle, csv or hyperlife."
        )
    from .holding import check_settings

    check_settings(replace(document, format=chosen.name), chosen)
    return chosen.name


def loss_notice(document: "Document", format: str) -> str | None:
    """A remark for the command to show, if writing drops anything."""
    return _notice(format, _losses(document, format))


def lost_in_place(original: "Document", start: "Document", format: str) -> list[str]:
    """What a file that was read as `original`, and opened as `start`, would lose if rewritten."""
    from .._document import rule_of
    from .holding import needs_its_file

    if not format_named(format).reads:
        return ["it"]
    held = replace(start, rule=original.rule and start.rule, size=original.size)
    lost = [*original.left_out, *(f"its {_spoken(part)}" for part in _losses(held, format))]
    if (original.name or original.comments) and format not in HOLD_COMMENTS:
        lost.append("its title and comments")
    if original.cells.top_state > start.cells.top_state:
        lost.append("its states")
    with suppress(BadValueError):
        if needs_its_file(own := rule_of(original)) and own != rule_of(start):
            lost.append("its rule file")
    return lost


def write_stream(document: "Document", stream: BinaryIO, format: str) -> None:
    chosen = format_named(output_format(None, format, document))
    chosen.function("write")(replace(document, format=chosen.name), stream)


def write_file(document: "Document", path: AnyPath, format: str | None = None) -> AnyPath | None:
    """Replace a file whole. A name that ends in `.gz` gets gzip.

    Returns the rule file that had to be written beside it, if any.
    """
    chosen = format_named(output_format(path, format, document))
    with replacing(path) as stream:
        if os.fspath(path).lower().endswith(".gz"):
            import gzip

            # No name and no time, so that the same pattern gives the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                write_stream(document, cast(BinaryIO, packed), chosen.name)
        else:
            write_stream(document, stream, chosen.name)
        if "table" in chosen.drops and not is_stream(path):
            from .._document import rule_of
            from .holding import needs_its_file
            from .rule_files import keep_beside

            if needs_its_file(rule := rule_of(document)):
                return keep_beside(rule, path)
    return None


def to_text(document: "Document", format: str, warns: bool = True) -> str:
    """The document in a text format, for a public method to return."""
    name = output_format(None, format, document)
    text = _spelled(document, name)
    if warns:
        _warn_of_losses(document, name)
    return text


def to_bytes(document: "Document", format: str) -> bytes:
    write_stream(document, stream := io.BytesIO(), format)
    return stream.getvalue()


def save(
    document: "Document", target: AnyPath | IO[Any], format: str | None = None, warns: bool = True
) -> None:
    """Write or draw to a path or an open file, for a public method. An open file is left open."""
    file = cast(IO[Any], target) if hasattr(target, "write") else None
    path = path_text(cast(AnyPath, target)) if file is None else getattr(file, "name", "")
    path = path if isinstance(path, str) else ""
    if is_drawing(drawn := f".{format}" if format else path):
        with replacing(path) if file is None else nullcontext(file) as stream:
            _draw(document, cast(BinaryIO, stream), drawn)
        return
    name = output_format(path, format, document)
    if file is None:
        write_file(document, path, name)
    else:
        try:
            if _takes_text(file):
                file.write(_spelled(document, name))
            else:
                write_stream(document, cast(BinaryIO, file), name)
        except io.UnsupportedOperation:
            raise BadValueError("The file is not open for writing.") from None
        except OSError as error:
            raise file_error(error, "write", path or "the file") from None
    if warns:
        _warn_of_losses(document, name)


def is_drawing(path: str | None) -> bool:
    return path is not None and path.lower().endswith(_DRAWING_SUFFIXES)


def _draw(document: "Document", stream: BinaryIO, path: str) -> None:
    from .._drawing.images import write_image
    from .._drawing.look import Look, image_kind

    try:
        stream.write(b"")
    except (TypeError, ValueError):
        raise BadValueError("A drawing needs a path, or a file that is open with 'wb'.") from None
    write_image(document, stream, image_kind(path), Look())


def _takes_text(file: IO[Any]) -> bool:
    """Asked of the file itself, since wrappers such as `tempfile`'s belong to neither class."""
    if getattr(file, "closed", False):
        raise BadValueError("The file is closed.")
    try:
        file.write(b"")
    except TypeError:
        return True
    return False


def _spelled(document: "Document", format: str) -> str:
    if format_named(format).is_binary:
        raise BadValueError(
            f"The {format} format is not text. Save it to a path, or to a file opened with 'wb'."
        )
    return to_bytes(document, format).decode()


def _losses(document: "Document", format: str) -> list[str]:
    from .holding import losses

    return losses(document, format_named(format).drops.split())


def _spoken(part: str) -> str:
    return part.replace("table", "rule file")


def _notice(format: str, lost: list[str]) -> str | None:
    if not lost:
        return None
    *others, last = (f"the {_spoken(part)}" for part in lost)
    listed = f"{', '.join(others)} or {last}" if others else last
    return f"The {format} format does not keep {listed}."


def _warn_of_losses(document: "Document", format: str) -> None:
    lost = _losses(document, format)
    if any(part in _SETTINGS for part in lost):
        from inspect import currentframe
        from traceback import walk_stack

        names = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(currentframe()))
        ours = takewhile(lambda name: name.startswith("hyperlife."), names)
        warnings.warn(str(_notice(format, lost)), stacklevel=1 + len(list(ours)))

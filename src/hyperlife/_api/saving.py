"""What `Universe` and `Pattern` share in saving."""

import io
from typing import IO, Any, BinaryIO, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath, path_text, replacing
from .._document import Document

DRAWING_SUFFIXES = (".png", ".svg", ".pdf", ".gif", ".webp", ".mp4")


def file_bytes(document: Document) -> bytes:
    """A `.hyperlife` file. A pickle holds this, so that it depends on no private name."""
    from .._formats.binary import native

    native.write(document, stream := io.BytesIO())
    return stream.getvalue()


def read_file_bytes(data: bytes) -> Document:
    from .._formats.binary import native

    return native.read(data, "The pickle")


def saved_as_drawing(document: Document, target: AnyPath | IO[Any], format: str | None) -> bool:
    """Draw to a path or an open file if the format, or else the name, is a picture's."""
    is_open = hasattr(target, "write")
    name = getattr(target, "name", "") if is_open else path_text(cast(AnyPath, target))
    suffix = "." + str(format or name).rpartition(".")[2].lower()
    if suffix not in DRAWING_SUFFIXES or not (format or "." in str(name)):
        return False
    from .._drawing.images import write_image
    from .._drawing.look import Look

    if not is_open:
        with replacing(name) as stream:
            write_image(document, stream, suffix[1:], Look())
        return True
    try:
        cast(BinaryIO, target).write(b"")
    except (TypeError, ValueError):
        raise BadValueError("A drawing needs a path, or a file that is open with 'wb'.") from None
    write_image(document, cast(BinaryIO, target), suffix[1:], Look())
    return True

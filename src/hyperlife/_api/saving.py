"""Whether a call to `save` asks for a drawing, which `_formats` does not make."""

from typing import IO, Any, BinaryIO, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath, path_text, replacing
from .._document import Document

DRAWING_SUFFIXES = (".png", ".svg", ".gif")


def saved_as_drawing(document: Document, target: AnyPath | IO[Any], format: str | None) -> bool:
    """Draw to a path or an open file if the format, or else the name, is a picture's."""
    is_open = hasattr(target, "write")
    name = getattr(target, "name", "") if is_open else path_text(cast(AnyPath, target))
    suffix = (f".{str(format).lstrip('.')}" if format else str(name)[-4:]).lower()
    if suffix not in DRAWING_SUFFIXES:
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

"""Pictures for notebooks and consoles. The HTML is one image, so it needs no script or trust."""

from html import escape
from io import BytesIO

from .._cells import Cells
from .._document import Document
from .figure import Figure, figures
from .film import Film
from .look import Look
from .raster import paint, write_png
from .svg import data_address, svg_text


def cells_html(cells: Cells) -> str:
    return _html(_still(Document(cells), "Pattern"))


def cells_png(cells: Cells) -> bytes:
    return _png(_still(Document(cells), "Pattern"))


def document_html(document: Document) -> str:
    return _html(_still(document, None))


def document_png(document: Document) -> bytes:
    # Pillow's own font has little beyond ASCII.
    return _png(_still(document, None, named=(document.name or "").isascii()))


def image_html(media_type: str, content: bytes, description: str) -> str:
    address = data_address(media_type, content)
    return f'<img src="{address}" alt="{escape(description)}" style="max-width:100%;height:auto">'


def _still(document: Document, heading: str | None, *, named: bool = True) -> Figure:
    film = Film(document, Look())
    film.add(document, heading)
    return next(figures(film, named=named))


def _html(figure: Figure) -> str:
    return image_html("image/svg+xml", svg_text(figure).encode(), figure.description)


def _png(figure: Figure) -> bytes:
    stream = BytesIO()
    write_png(paint(figure), stream, {"Software": "hyperlife"})
    return stream.getvalue()

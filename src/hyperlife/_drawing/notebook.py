"""HTML for notebooks: one image, so that it needs no script and no trust."""

from html import escape

from .._cells import Cells
from .._document import Document
from .film import Film
from .look import Look
from .page import pages
from .svg import data_address, svg_text


def cells_html(cells: Cells) -> str:
    return _still_html(Document(cells), "Pattern")


def document_html(document: Document) -> str:
    return _still_html(document, None)


def image_html(media_type: str, content: bytes, description: str) -> str:
    address = data_address(media_type, content)
    return f'<img src="{address}" alt="{escape(description)}" style="max-width:100%;height:auto">'


def _still_html(document: Document, heading: str | None) -> str:
    film = Film(document, Look())
    film.add(document, heading)
    page = next(pages(film))
    return image_html("image/svg+xml", svg_text(page).encode(), page.description)

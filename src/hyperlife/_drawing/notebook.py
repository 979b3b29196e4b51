"""Pictures for notebooks and consoles. The HTML is one image, so it needs no script or trust."""

from html import escape
from io import BytesIO

from .._cells import Cells
from .._document import Document
from .figure import Captioner
from .film import Film, Schedule
from .look import Look
from .raster import paint, write_png
from .scene import Scene
from .svg import data_address, svg_text


def cells_html(cells: Cells) -> str:
    return scene_html(_still(Document(cells), "Pattern"))


def cells_png(cells: Cells) -> bytes:
    return _png(_still(Document(cells), "Pattern"))


def document_html(document: Document) -> str:
    return scene_html(_still(document, None))


def document_png(document: Document) -> bytes:
    return _png(_still(document, None, only_ascii=True))


def image_html(media_type: str, content: bytes, description: str) -> str:
    address = data_address(media_type, content)
    return f'<img src="{address}" alt="{escape(description)}" style="max-width:100%;height:auto">'


def scene_html(scene: Scene) -> str:
    return image_html("image/svg+xml", svg_text(scene).encode(), scene.description)


def _still(document: Document, heading: str | None, *, only_ascii: bool = False) -> Scene:
    film = Film(document, Look(), Schedule(is_animated=True))  # whose frames are kept small
    film.add(document)
    return Captioner(film, only_ascii=only_ascii).frame(0, heading)


def _png(scene: Scene) -> bytes:
    stream = BytesIO()
    write_png(paint(scene), stream, {"Software": "hyperlife"})
    return stream.getvalue()

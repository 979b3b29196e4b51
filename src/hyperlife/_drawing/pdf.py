"""Scenes as PDF, drawn by ReportLab: shapes and embedded type, a point to a pixel."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import count, pairwise
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from .hexagons import CORNERS, middle
from .raster import hexagon_image, tile_image
from .scene import (
    Colour,
    Element,
    Inset,
    LayerImage,
    Polygon,
    Polyline,
    Scene,
    Stamps,
    Text,
    are_outlined,
)

_Outline = Iterable[tuple[float, float]]

_FONT = "Aileron"  # Pillow's own, so that a PDF looks like its PNG
_ANCHOR_SHARES = {"start": 0, "middle": 0.5, "end": 1}
_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


def write_pdf(scene: Scene, stream: BinaryIO) -> None:
    font: Any = ImageFont.load_default(12)
    registerFont(TTFont(_FONT, BytesIO(font.font_bytes)))
    canvas = Canvas(stream, (scene.width, scene.height), invariant=True, initialFontName=_FONT)
    canvas.setTitle(scene.description)
    canvas.setCreator("hyperlife")
    canvas.transform(1, 0, 0, -1, 0, scene.height)  # y runs down
    _fill(canvas, [[(x * scene.width, y * scene.height) for x, y in _SQUARE]], scene.paper)
    _draw(canvas, scene.elements, count())
    canvas.save()


def _draw(canvas: Canvas, elements: list[Element], ids: Iterator[int]) -> None:
    outlined = are_outlined(elements)
    for shape in elements:
        canvas.saveState()
        match shape:
            case Inset():
                canvas.translate(*shape.at)
                _draw(canvas, shape.elements, ids)
            case Text():
                canvas.transform(1, 0, 0, -1, *shape.at)
                canvas.setFont(_FONT, shape.size)
                canvas.setFillColorRGB(*_shares(shape.colour))
                left = -_ANCHOR_SHARES[shape.anchor] * canvas.stringWidth(shape.text)
                canvas.drawString(left, 0, shape.text)
            case LayerImage():
                canvas.transform(shape.scale, 0, 0, shape.scale, *shape.at)
                (_hexagons if shape.is_hexagonal else _squares)(canvas, shape, outlined)
            case Polyline(points=points):
                canvas.setStrokeColorRGB(*_shares(shape.colour))
                canvas.lines([(*a, *b) for a, b in pairwise(points)])
            case Polygon():
                _fill(canvas, [shape.corners], shape.colour)
            case Stamps():
                _stamps(canvas, shape, next(ids))
        canvas.restoreState()


def _stamps(canvas: Canvas, stamps: Stamps, number: int) -> None:
    for which, glyph in enumerate(stamps.glyphs):
        canvas.beginForm(f"s{number}-{which}")
        for face in glyph:
            _fill(canvas, [face.corners], face.colour)
        canvas.endForm()
    moves = np.diff(stamps.places[:, :2], axis=0, prepend=0).tolist()
    for move, which in zip(moves, stamps.places[:, 2].tolist(), strict=True):
        canvas.translate(*move)
        canvas.doForm(f"s{number}-{which}")


def _squares(canvas: Canvas, tile: LayerImage, outlined: bool) -> None:
    """One unit is one cell, here and for hexagons."""
    height, width = tile.tones.shape
    if outlined:
        _fill(canvas, [[(x * width, y * height) for x, y in _SQUARE]], tile.colours[0])
        for tone in filter(None, np.unique(tile.tones).tolist()):
            cells = np.argwhere(tile.tones == tone).tolist()
            squares = ([(x + i, y + j) for i, j in _SQUARE] for y, x in cells)
            _fill(canvas, squares, tile.colours[tone])
    else:
        _embed(canvas, tile_image(tile).convert("RGB"), 1)
    if tile.ruling is not None:
        canvas.setStrokeColorRGB(*_shares(tile.ruling))
        canvas.setLineWidth(1 / tile.scale)
        canvas.lines([(x, 0, x, height) for x in range(1, width)])
        canvas.lines([(0, y, width, y) for y in range(1, height)])


def _hexagons(canvas: Canvas, tile: LayerImage, outlined: bool) -> None:
    if not outlined:
        _embed(canvas, hexagon_image(tile), tile.scale)
        return
    size = 1 - (tile.ruling is not None) / tile.scale
    for tone in np.unique(tile.tones).tolist():
        cells = np.argwhere(tile.tones == tone).tolist()
        middles = (middle(x, y, len(tile.tones)) for y, x in cells)
        hexagons = ([(x + size * i, y + size * j) for i, j in CORNERS] for x, y in middles)
        _fill(canvas, hexagons, tile.colours[tone])


def _embed(canvas: Canvas, image: Image.Image, pixels_a_unit: int) -> None:
    width, height = (side / pixels_a_unit for side in image.size)
    canvas.drawImage(ImageReader(image), 0, height, width, -height, mask="auto")


def _fill(canvas: Canvas, outlines: Iterable[_Outline], colour: Colour) -> None:
    path = canvas.beginPath()
    for first, *others in outlines:
        path.moveTo(*first)
        for corner in others:
            path.lineTo(*corner)
        path.close()
    canvas.setFillColorRGB(*_shares(colour))
    canvas.drawPath(path, stroke=0, fill=1)


def _shares(colour: Colour) -> list[float]:
    return [channel / 255 for channel in colour]

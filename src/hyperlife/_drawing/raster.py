"""Scenes painted with Pillow."""

from dataclasses import replace
from functools import cache, lru_cache
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from .hexagons import cell_map
from .scene import Colour, Element, Inset, LayerImage, Point, Polygon, Polyline, Scene, Stamps, Text

_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_SMOOTHING = 4


def paint(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (scene.width, scene.height), scene.paper)
    _paint_elements(image, scene.elements, (0, 0))
    return image


def write_png(image: Image.Image, stream: BinaryIO, notes: dict[str, str]) -> None:
    chunks = PngImagePlugin.PngInfo()
    for key, text in notes.items():
        chunks.add_text(key, text)
    image.save(stream, "PNG", pnginfo=chunks)


def png_bytes(image: Image.Image) -> bytes:
    write_png(image, stream := BytesIO(), {"Software": "hyperlife"})
    return stream.getvalue()


def tile_image(tile: LayerImage) -> Image.Image:
    """A tile at one pixel a cell."""
    image = Image.fromarray(tile.tones)
    image.putpalette(_channels(tile.colours))
    return image


def hexagon_image(tile: LayerImage) -> Image.Image:
    """At full size, and clear between and around the cells."""
    rows, columns = tile.tones.shape
    places = cell_map(columns, rows, tile.scale, int(tile.ruling is not None))
    image = tile_image(replace(tile, tones=tile.tones.ravel()[places])).convert("RGB")
    image.putalpha(Image.fromarray(places >= 0))
    return image


def _paint_elements(image: Image.Image, elements: list[Element], origin: Point) -> None:
    draw = ImageDraw.Draw(image)
    left, top = origin
    for shape in elements:
        match shape:
            case Inset(at=(x, y)):
                _paint_elements(image, shape.elements, (left + x, top + y))
            case Text(at=(x, y)):
                font, anchor = _font(shape.size), _ANCHORS[shape.anchor]
                draw.text((left + x, top + y), shape.text, shape.colour, font, anchor)
            case LayerImage(at=(x, y), is_hexagonal=True):
                hexagons = hexagon_image(shape)
                image.paste(hexagons, (left + x, top + y), hexagons)
            case LayerImage(at=(x, y), scale=scale):
                x, y = left + x, top + y
                height, width = (scale * length for length in shape.tones.shape)
                image.paste(
                    tile_image(shape).resize((width, height), Image.Resampling.NEAREST), (x, y)
                )
                if shape.ruling is not None:
                    for line in range(x + scale - 1, x + width, scale):
                        draw.line((line, y, line, y + height - 1), shape.ruling)
                    for line in range(y + scale - 1, y + height, scale):
                        draw.line((x, line, x + width - 1, line), shape.ruling)
            case Polyline():
                draw.line([(left + x, top + y) for x, y in shape.points], shape.colour)
            case Polygon():
                draw.polygon([(left + x, top + y) for x, y in shape.corners], shape.colour)
            case Stamps():
                sprites = list(map(_sprite, shape.glyphs))
                for x, y, which in shape.places.tolist():
                    colour, mask = sprites[which]
                    image.paste(colour, (left + x, top + y), mask)


@lru_cache(300)
def _sprite(glyph: tuple[Polygon, ...]) -> tuple[Image.Image, Image.Image]:
    """Drawn large and then shrunk, because Pillow does not smooth a polygon's edges."""
    width, height = np.max([face.corners for face in glyph], axis=(0, 1)).tolist()
    smoothing = _SMOOTHING if width < 200 else 1
    large = Image.new("RGBA", (smoothing * (width + 1), smoothing * (height + 1)))
    for face in glyph:
        corners = [(smoothing * x, smoothing * y) for x, y in face.corners]
        ImageDraw.Draw(large).polygon(corners, face.colour)
    small = large.reduce(smoothing)
    return small.convert("RGB"), small.getchannel("A")


@lru_cache(64)
def _channels(colours: tuple[Colour, ...]) -> bytes:
    return b"".join(map(bytes, colours))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)

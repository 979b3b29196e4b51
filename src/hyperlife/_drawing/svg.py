"""Scenes as SVG."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from itertools import count

import numpy as np
from PIL import Image

from .hexagons import CORNERS, middle
from .raster import hexagon_image, png_bytes, tile_image
from .scene import (
    Colour,
    Element,
    Inset,
    LayerImage,
    Point,
    Polygon,
    Polyline,
    Scene,
    Stamps,
    Text,
    are_outlined,
)


def svg_text(scene: Scene) -> str:
    width, height = scene.width, scene.height
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" '
            'font-family="Helvetica, Arial, sans-serif">',
            f"<title>{escape(scene.description)}</title>",
            f'<rect width="{width}" height="{height}" fill="{hex_colour(scene.paper)}"/>',
            *_elements(scene.elements, count()),
            "</svg>\n",
        ]
    )


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _elements(elements: list[Element], ids: Iterator[int]) -> Iterator[str]:
    outlined = are_outlined(elements)
    for shape in elements:
        match shape:
            case Inset(at=(x, y)):
                yield f'<g transform="translate({x} {y})">'
                yield from _elements(shape.elements, ids)
                yield "</g>"
            case Text(at=(x, y)):
                yield (
                    f'<text x="{x}" y="{y}" font-size="{shape.size}" text-anchor="{shape.anchor}" '
                    f'fill="{hex_colour(shape.colour)}">{escape(shape.text)}</text>'
                )
            case LayerImage(is_hexagonal=True):
                yield "".join(_hexagons(shape, outlined=outlined))
            case LayerImage():
                yield "".join(_squares(shape, outlined=outlined))
            case Polyline():
                yield (
                    f'<polyline points="{_points(shape.points)}" fill="none" '
                    f'stroke="{hex_colour(shape.colour)}"/>'
                )
            case Polygon():
                yield _polygon(shape)
            case Stamps():
                number = next(ids)
                for which, glyph in enumerate(shape.glyphs):
                    faces = "".join(map(_polygon, glyph))
                    yield f'<defs><g id="s{number}-{which}">{faces}</g></defs>'
                for x, y, which in shape.places.tolist():
                    yield f'<use href="#s{number}-{which}" x="{x}" y="{y}"/>'


def _points(points: tuple[Point, ...]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


def _polygon(polygon: Polygon) -> str:
    return f'<polygon points="{_points(polygon.corners)}" fill="{hex_colour(polygon.colour)}"/>'


def _squares(tile: LayerImage, *, outlined: bool) -> Iterator[str]:
    """One unit is one cell."""
    height, width = tile.tones.shape
    size = f'width="{width}" height="{height}"'
    yield f'<g transform="translate({tile.at[0]} {tile.at[1]}) scale({tile.scale})">'
    yield f'<rect {size} fill="{hex_colour(tile.colours[0])}"/>'
    live = [tone for tone in np.unique(tile.tones).tolist() if tone]
    if outlined:
        for tone in live:
            squares = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(tile.tones == tone))
            yield f'<path class="live" d="{squares}" fill="{hex_colour(tile.colours[tone])}"/>'
    elif live:
        yield _embedded(tile_image(tile), size)
    if tile.ruling is not None:
        lines = [f"M{i} 0v{height}" for i in range(1, width)]
        lines += [f"M0 {j}h{width}" for j in range(1, height)]
        yield (
            f'<path d="{"".join(lines)}" stroke="{hex_colour(tile.ruling)}" '
            f'stroke-width="{1 / tile.scale:.3g}"/>'
        )
    yield "</g>"


def _hexagons(tile: LayerImage, *, outlined: bool) -> Iterator[str]:
    yield f'<g transform="translate({tile.at[0]} {tile.at[1]})">'
    if not outlined:
        image = hexagon_image(tile)
        yield _embedded(image, f'width="{image.width}" height="{image.height}"')
    else:
        side = tile.scale - (tile.ruling is not None)
        steps = (side * np.diff([(0, 0), *CORNERS], axis=0)).round(2)
        outline = f"m{' '.join(map(str, steps.ravel().tolist()))}z"
        for tone in np.unique(tile.tones).tolist():
            cells = np.argwhere(tile.tones == tone).tolist()
            middles = (middle(x, y, len(tile.tones)) for y, x in cells)
            path = "".join(f"M{x * tile.scale:g} {y * tile.scale:g}{outline}" for x, y in middles)
            yield f'<path d="{path}" fill="{hex_colour(tile.colours[tone])}"/>'
    yield "</g>"


def _embedded(image: Image.Image, size: str) -> str:
    address = data_address("image/png", png_bytes(image))
    return f'<image {size} style="image-rendering:pixelated" href="{address}"/>'

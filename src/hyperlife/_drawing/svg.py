"""Pages as SVG."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from io import BytesIO

import numpy as np

from .page import Page
from .raster import tile_image, write_png
from .scene import Colour, Polygon, Scene, Stamps, Text, Tile

# With more live cells than this, layers are embedded as images, which stay small.
_MOST_OUTLINED = 50_000


def svg_text(page: Page) -> str:
    width, height = page.words.width, page.words.height
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" '
            'font-family="Helvetica, Arial, sans-serif">',
            f"<title>{escape(page.description)}</title>",
            f'<rect width="{width}" height="{height}" fill="{hex_colour(page.words.paper)}"/>',
            *_elements(page.words),
            f'<g transform="translate({page.at[0]} {page.at[1]})">',
            *_elements(page.picture),
            "</g>",
            "</svg>\n",
        ]
    )


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _elements(scene: Scene) -> Iterator[str]:
    live = sum(np.count_nonzero(shape.tones) for shape in scene.shapes if isinstance(shape, Tile))
    for number, shape in enumerate(scene.shapes):
        match shape:
            case Text(at=(x, y)):
                yield (
                    f'<text x="{x}" y="{y}" font-size="{shape.size}" text-anchor="{shape.anchor}" '
                    f'fill="{hex_colour(shape.colour)}">{escape(shape.text)}</text>'
                )
            case Tile():
                yield "".join(_tile(shape, outlined=int(live) <= _MOST_OUTLINED))
            case Polygon():
                yield _polygon(shape)
            case Stamps() if len(shape.places):
                yield f'<defs><g id="s{number}">{"".join(map(_polygon, shape.figure))}</g></defs>'
                for x, y in shape.places.tolist():
                    yield f'<use href="#s{number}" x="{x}" y="{y}"/>'


def _polygon(polygon: Polygon) -> str:
    points = " ".join(f"{x},{y}" for x, y in polygon.corners)
    return f'<polygon points="{points}" fill="{hex_colour(polygon.colour)}"/>'


def _tile(tile: Tile, *, outlined: bool) -> Iterator[str]:
    """One unit is one cell."""
    height, width = tile.tones.shape
    size = f'width="{width}" height="{height}"'
    yield f'<g transform="translate({tile.at[0]} {tile.at[1]}) scale({tile.scale})">'
    yield f'<rect {size} fill="{hex_colour(tile.dead)}"/>'
    y, x = np.nonzero(tile.tones)
    if len(x) and outlined and tile.tones[y, x].min() == 255:
        squares = "".join(f"M{i} {j}h1v1h-1z" for i, j in zip(x.tolist(), y.tolist(), strict=True))
        yield f'<path class="live" d="{squares}" fill="{hex_colour(tile.live)}"/>'
    elif len(x):
        stream = BytesIO()
        write_png(tile_image(tile), stream, {"Software": "hyperlife"})
        address = data_address("image/png", stream.getvalue())
        yield f'<image {size} style="image-rendering:pixelated" href="{address}"/>'
    if tile.ruling is not None:
        lines = [f"M{i} 0v{height}" for i in range(1, width)]
        lines += [f"M0 {j}h{width}" for j in range(1, height)]
        yield (
            f'<path d="{"".join(lines)}" stroke="{hex_colour(tile.ruling)}" '
            f'stroke-width="{1 / tile.scale:.3g}"/>'
        )
    yield "</g>"

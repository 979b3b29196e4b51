"""A scene painted: in pixels by Pillow, as SVG, or as PDF by ReportLab."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from html import escape
from io import BytesIO
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

from .._rules.transition import Colour
from .colours import hex_colour
from .scene import (
    CORNERS,
    ROW_PITCH,
    Element,
    Inset,
    LayerImage,
    Point,
    Polygon,
    Polyline,
    Scene,
    Stamps,
    Text,
    hexagon_middle,
    hexagons_span,
)

if TYPE_CHECKING:
    from reportlab.pdfgen.canvas import Canvas

_Outline = Iterable[tuple[float, float]]

_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_ANCHOR_SHARES = {"start": 0, "middle": 0.5, "end": 1}
_SMOOTHING = 4
_MOST_OUTLINED = 50_000
_PDF_FONT = "Aileron"  # Pillow's own, so that a PDF looks like its PNG
_SQUARE = ((0, 0), (1, 0), (1, 1), (0, 1))


def paint(scene: Scene) -> Image.Image:
    image = Image.new("RGB", (scene.width, scene.height), scene.paper)
    _paint_elements(image, scene.elements, (0, 0))
    return image


def png_bytes(image: Image.Image, **notes: str) -> bytes:
    chunks = PngImagePlugin.PngInfo()
    for key, text in {"Software": "hyperlife", **notes}.items():
        chunks.add_text(key, text)
    image.save(stream := BytesIO(), "PNG", pnginfo=chunks)
    return stream.getvalue()


def _image_of(tile: LayerImage) -> Image.Image:
    """A pixel to each square. Hexagons are at full size, and clear between and around them."""
    tones = tile.tones
    if tile.is_hexagonal:
        places = _cell_map(*tones.shape, tile.scale, int(tile.ruling is not None))
        tones = tones.ravel()[places]
    image = Image.fromarray(tones)
    image.putpalette(_channels(tile.colours))
    if tile.is_hexagonal:
        image = image.convert("RGB")
        image.putalpha(Image.fromarray(places >= 0))
    return image


@lru_cache(1)
def _cell_map(rows: int, columns: int, scale: int, gap: int) -> NDArray[np.int32]:
    """For each pixel, its cell's place in reading order, or -1 between and around them."""
    width, height = (round(scale * length) for length in hexagons_span(columns, rows))
    x = (np.arange(width, dtype=np.float32) + 0.5) / scale
    found = np.full((height, width), -1, np.int32)
    for line, places in enumerate(found):
        y = (line + 0.5) / scale / ROW_PITCH - 2 / 3
        for row in range(max(0, int(y // 1)), min(rows, int(y // 1) + 2)):
            along = x - hexagon_middle(0, row, rows)[0]
            column = np.rint(along)
            half = min(0.5, 1 - 1.5 * abs(y - row) - gap / scale / 2) - gap / scale / 2
            is_inside = (abs(along - column) <= half) & (column >= 0) & (column < columns)
            places[is_inside] = row * columns + column[is_inside].astype(np.int32)
    return found


def _paint_elements(image: Image.Image, elements: list[Element], origin: Point) -> None:
    draw = ImageDraw.Draw(image)
    left, top = origin
    for shape in elements:
        match shape:
            case Inset(at=(x, y)):
                _paint_elements(image, shape.elements, (left + x, top + y))
            case Text(at=(x, y)):
                font, anchor = font_of(shape.size), _ANCHORS[shape.anchor]
                draw.text((left + x, top + y), shape.text, shape.colour, font, anchor)
            case LayerImage(at=(x, y), is_hexagonal=True):
                hexagons = _image_of(shape)
                image.paste(hexagons, (left + x, top + y), hexagons)
            case LayerImage(at=(x, y), scale=scale):
                x, y = left + x, top + y
                height, width = (scale * length for length in shape.tones.shape)
                image.paste(
                    _image_of(shape).resize((width, height), Image.Resampling.NEAREST), (x, y)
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
def font_of(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _are_outlined(elements: list[Element]) -> bool:
    """Whether a vector file gives these tiles' cells as shapes. Many, or shaded, are an image."""
    tiles = [element for element in elements if isinstance(element, LayerImage)]
    shapes = sum(5 * t.tones.size if t.is_hexagonal else np.count_nonzero(t.tones) for t in tiles)
    is_shaded = any(len(t.colours) == 256 and (t.tones % 255).any() for t in tiles)
    return bool(shapes <= _MOST_OUTLINED) and not is_shaded


def _outlined_cells(tile: LayerImage) -> Iterator[tuple[Colour, _Outline]]:
    """Each colour with its hexagons' middles, or its squares' corners, in cell widths."""
    for tone in np.unique(tile.tones).tolist():
        cells = np.argwhere(tile.tones == tone)
        if tile.is_hexagonal:
            rows = len(tile.tones)
            yield tile.colours[tone], [hexagon_middle(x, y, rows) for y, x in cells.tolist()]
        elif tone:  # dead squares are one rectangle, under the others
            yield tile.colours[tone], cells[:, ::-1].tolist()


def svg_text(scene: Scene) -> str:
    width, height = scene.width, scene.height
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{escape(scene.description)}</title>",
        f'<rect width="{width}" height="{height}" fill="{hex_colour(scene.paper)}"/>',
        *_svg_elements(scene.elements, count()),
    ]
    return "\n".join(lines) + "\n</svg>\n"


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _svg_elements(elements: list[Element], ids: Iterator[int]) -> Iterator[str]:
    outlined = _are_outlined(elements)
    for shape in elements:
        match shape:
            case Inset(at=(x, y)):
                yield f'<g transform="translate({x} {y})">'
                yield from _svg_elements(shape.elements, ids)
                yield "</g>"
            case Text(at=(x, y)):
                yield (
                    f'<text x="{x}" y="{y}" font-size="{shape.size}" text-anchor="{shape.anchor}" '
                    f'fill="{hex_colour(shape.colour)}">{escape(shape.text)}</text>'
                )
            case LayerImage(is_hexagonal=True):
                yield "".join(_svg_hexagons(shape, outlined=outlined))
            case LayerImage():
                yield "".join(_svg_squares(shape, outlined=outlined))
            case Polyline():
                yield (
                    f'<polyline points="{_svg_points(shape.points)}" fill="none" '
                    f'stroke="{hex_colour(shape.colour)}"/>'
                )
            case Polygon():
                yield _svg_polygon(shape)
            case Stamps():
                number = next(ids)
                for which, glyph in enumerate(shape.glyphs):
                    faces = "".join(map(_svg_polygon, glyph))
                    yield f'<defs><g id="s{number}-{which}">{faces}</g></defs>'
                for x, y, which in shape.places.tolist():
                    yield f'<use href="#s{number}-{which}" x="{x}" y="{y}"/>'


def _svg_points(points: tuple[Point, ...]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)


def _svg_polygon(polygon: Polygon) -> str:
    return f'<polygon points="{_svg_points(polygon.corners)}" fill="{hex_colour(polygon.colour)}"/>'


def _svg_squares(tile: LayerImage, *, outlined: bool) -> Iterator[str]:
    """One unit is one cell."""
    height, width = tile.tones.shape
    yield f'<g transform="translate({tile.at[0]} {tile.at[1]}) scale({tile.scale})">'
    yield f'<rect width="{width}" height="{height}" fill="{hex_colour(tile.colours[0])}"/>'
    if outlined:
        for colour, corners in _outlined_cells(tile):
            squares = "".join(f"M{x} {y}h1v1h-1z" for x, y in corners)
            yield f'<path class="live" d="{squares}" fill="{hex_colour(colour)}"/>'
    elif tile.tones.any():
        yield _svg_image(tile)
    if tile.ruling is not None:
        lines = [f"M{i} 0v{height}" for i in range(1, width)]
        lines += [f"M0 {j}h{width}" for j in range(1, height)]
        yield (
            f'<path d="{"".join(lines)}" stroke="{hex_colour(tile.ruling)}" '
            f'stroke-width="{1 / tile.scale:.3g}"/>'
        )
    yield "</g>"


def _svg_hexagons(tile: LayerImage, *, outlined: bool) -> Iterator[str]:
    yield f'<g transform="translate({tile.at[0]} {tile.at[1]})">'
    if not outlined:
        yield _svg_image(tile)
    else:
        side = tile.scale - (tile.ruling is not None)
        steps = (side * np.diff([(0, 0), *CORNERS], axis=0)).round(2)
        outline = f"m{' '.join(map(str, steps.ravel().tolist()))}z"
        for colour, middles in _outlined_cells(tile):
            path = "".join(f"M{x * tile.scale:g} {y * tile.scale:g}{outline}" for x, y in middles)
            yield f'<path d="{path}" fill="{hex_colour(colour)}"/>'
    yield "</g>"


def _svg_image(tile: LayerImage) -> str:
    image = _image_of(tile)
    size = f'width="{image.width}" height="{image.height}"'
    address = data_address("image/png", png_bytes(image))
    return f'<image {size} style="image-rendering:pixelated" href="{address}"/>'


def write_pdf(scene: Scene, stream: BinaryIO) -> None:
    from reportlab.pdfbase.pdfmetrics import registerFont
    from reportlab.pdfbase.ttfonts import TTFont
    from reportlab.pdfgen.canvas import Canvas

    font: Any = ImageFont.load_default(12)
    registerFont(TTFont(_PDF_FONT, BytesIO(font.font_bytes)))
    canvas = Canvas(stream, (scene.width, scene.height), invariant=True, initialFontName=_PDF_FONT)
    canvas.setTitle(scene.description)
    canvas.setCreator("hyperlife")
    canvas.transform(1, 0, 0, -1, 0, scene.height)  # y runs down
    _fill(canvas, [[(x * scene.width, y * scene.height) for x, y in _SQUARE]], scene.paper)
    _pdf_elements(canvas, scene.elements, count())
    canvas.save()


def _pdf_elements(canvas: "Canvas", elements: list[Element], ids: Iterator[int]) -> None:
    outlined = _are_outlined(elements)
    for shape in elements:
        canvas.saveState()
        match shape:
            case Inset():
                canvas.translate(*shape.at)
                _pdf_elements(canvas, shape.elements, ids)
            case Text():
                canvas.transform(1, 0, 0, -1, *shape.at)
                canvas.setFont(_PDF_FONT, shape.size)
                canvas.setFillColorRGB(*_shares(shape.colour))
                left = -_ANCHOR_SHARES[shape.anchor] * canvas.stringWidth(shape.text)
                canvas.drawString(left, 0, shape.text)
            case LayerImage():
                canvas.transform(shape.scale, 0, 0, shape.scale, *shape.at)
                _pdf_tile(canvas, shape, outlined)
            case Polyline(points=points):
                canvas.setStrokeColorRGB(*_shares(shape.colour))
                canvas.lines([(*a, *b) for a, b in pairwise(points)])
            case Polygon():
                _fill(canvas, [shape.corners], shape.colour)
            case Stamps():
                _pdf_stamps(canvas, shape, next(ids))
        canvas.restoreState()


def _pdf_stamps(canvas: "Canvas", stamps: Stamps, number: int) -> None:
    for which, glyph in enumerate(stamps.glyphs):
        canvas.beginForm(f"s{number}-{which}")
        for face in glyph:
            _fill(canvas, [face.corners], face.colour)
        canvas.endForm()
    moves = np.diff(stamps.places[:, :2], axis=0, prepend=0).tolist()
    for move, which in zip(moves, stamps.places[:, 2].tolist(), strict=True):
        canvas.translate(*move)
        canvas.doForm(f"s{number}-{which}")


def _pdf_tile(canvas: "Canvas", tile: LayerImage, outlined: bool) -> None:
    """One unit is one cell."""
    from reportlab.lib.utils import ImageReader

    height, width = tile.tones.shape
    if outlined:
        outline: _Outline = _SQUARE
        if tile.is_hexagonal:
            size = 1 - (tile.ruling is not None) / tile.scale
            outline = [(size * i, size * j) for i, j in CORNERS]
        else:
            _fill(canvas, [[(x * width, y * height) for x, y in _SQUARE]], tile.colours[0])
        for colour, places in _outlined_cells(tile):
            _fill(canvas, ([(x + i, y + j) for i, j in outline] for x, y in places), colour)
    else:
        image = _image_of(tile) if tile.is_hexagonal else _image_of(tile).convert("RGB")
        across, down = (side / (tile.scale if tile.is_hexagonal else 1) for side in image.size)
        canvas.drawImage(ImageReader(image), 0, down, across, -down, mask="auto")
    if tile.ruling is not None and not tile.is_hexagonal:
        canvas.setStrokeColorRGB(*_shares(tile.ruling))
        canvas.setLineWidth(1 / tile.scale)
        canvas.lines([(x, 0, x, height) for x in range(1, width)])
        canvas.lines([(0, y, width, y) for y in range(1, height)])


def _fill(canvas: "Canvas", outlines: Iterable[_Outline], colour: Colour) -> None:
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

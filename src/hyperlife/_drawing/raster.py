"""Figures painted with Pillow, as PNG and GIF."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw, ImageFont, PngImagePlugin

from .cubes import face_colours, shadow_colour
from .figure import Figure
from .hexagons import cell_map
from .scene import HUES, Colour, Point, Polygon, Polyline, Scene, Stamps, Text, Theme, Tile, mix

_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_SMOOTHING = 4
_CLEAR = 255  # the palette's last entry
_KEEP_FRAME = 1


def paint(figure: Figure) -> Image.Image:
    image = Image.new("RGB", (figure.words.width, figure.words.height), figure.words.paper)
    _paint_scene(image, figure.words, (0, 0))
    _paint_scene(image, figure.picture, figure.at)
    return image


def write_png(image: Image.Image, stream: BinaryIO, notes: dict[str, str]) -> None:
    chunks = PngImagePlugin.PngInfo()
    for key, text in notes.items():
        chunks.add_text(key, text)
    image.save(stream, "PNG", pnginfo=chunks)


def write_gif(
    figures: Iterable[Figure], stream: BinaryIO, colours: list[Colour], fps: float
) -> None:
    """Frame by frame: `Image.save` would hold them all in memory, and merge equal ones."""
    palette = Image.new("P", (1, 1))
    channels = b"".join(map(bytes, colours))
    palette.putpalette(channels)
    options: dict[str, Any] = {"duration": 10 * round(100 / fps), "disposal": _KEEP_FRAME}
    before = None
    for figure in figures:
        frame = paint(figure).quantize(palette=palette, dither=Image.Dither.NONE)
        indices = np.asarray(frame)
        if before is None:
            frame.putpalette(channels.ljust(3 * (_CLEAR + 1), b"\0"))
            header, _ = GifImagePlugin.getheader(frame, info={"loop": 0, "optimize": False})
            stream.writelines([*header, *GifImagePlugin.getdata(frame, **options)])
        else:
            # What has not changed shows through from the frame before, and packs into little.
            changes = Image.fromarray(np.where(indices == before, np.uint8(_CLEAR), indices))
            stream.writelines(GifImagePlugin.getdata(changes, transparency=_CLEAR, **options))
        before = indices
    stream.write(b";")


def gif_colours(theme: Theme, states: Sequence[Colour], *, are_cubes: bool) -> list[Colour]:
    """One palette for every frame, so that nothing flickers. `states` are those in use, from 0."""
    colours = [theme.paper, mix(theme.paper, theme.tile, 0.45), theme.tile, shadow_colour(theme)]
    for text in (theme.ink, theme.muted):
        colours += [mix(theme.paper, text, step / 10) for step in range(3, 11)]
    if states:
        dead, live, *_ = states
        colours += [theme.hue(0), dead, mix(theme.paper, dead, 0.45), mix(dead, theme.paper, 0.14)]
        colours += [mix(dead, live, step / 12) for step in range(3, 12)]
        faces = [face_colours(state) if are_cubes else (state,) for state in states[1:]]
        room = (_CLEAR - len(colours)) // len(faces[0])
        return colours + [face for kept in faces[:: -(-len(faces) // room)] for face in kept]
    for hue in (theme.hue(step / (HUES - 1)) for step in range(HUES)):
        top, front, side = face_colours(hue)
        colours += [top, side, mix(top, front, 0.5), mix(front, side, 0.5)]
        colours += [mix(theme.tile, hue, step / 16) for step in range(3, 17)]
    return colours


def tile_image(tile: Tile) -> Image.Image:
    """A tile at one pixel a cell."""
    image = Image.fromarray(tile.tones)
    image.putpalette(_channels(tile.colours))
    return image


def hexagon_image(tile: Tile) -> Image.Image:
    """At full size, and clear between and around the cells."""
    rows, columns = tile.tones.shape
    places = cell_map(columns, rows, tile.scale, int(tile.ruling is not None))
    image = tile_image(replace(tile, tones=tile.tones.ravel()[places])).convert("RGB")
    image.putalpha(Image.fromarray(places >= 0))
    return image


def _paint_scene(image: Image.Image, scene: Scene, origin: Point) -> None:
    draw = ImageDraw.Draw(image)
    left, top = origin
    for shape in scene.elements:
        match shape:
            case Text(at=(x, y)):
                font, anchor = _font(shape.size), _ANCHORS[shape.anchor]
                draw.text((left + x, top + y), shape.text, shape.colour, font, anchor)
            case Tile(at=(x, y), is_hexagonal=True):
                hexagons = hexagon_image(shape)
                image.paste(hexagons, (left + x, top + y), hexagons)
            case Tile(at=(x, y), scale=scale):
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

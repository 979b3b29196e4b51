"""A film written as a still or an animation, or shown in a notebook."""

import json
from collections.abc import Callable, Sequence
from fractions import Fraction
from html import escape
from importlib.util import find_spec
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from .._base.arguments import real_number
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath, replacing
from .._base.text import digits
from .._document import Document
from .._rules.transition import Colour
from .colours import HUES, Theme, mix
from .figure import Captioner
from .film import Film
from .layouts import face_colours, shadow_colour
from .look import ANIMATIONS, Look, image_kind
from .painters import data_address, paint, png_bytes, svg_text, write_pdf
from .scene import Scene

_Painter = Callable[[int], Image.Image]

_CLEAR = 255  # the palette's last entry
_KEEP_FRAME = 1
_LONGEST_SIDE = 16_383  # of WebP, and of H.264 in x264


def save_image(document: Document, path: AnyPath, look: Look | None = None) -> None:
    with replacing(path) as stream:
        write_image(document, stream, image_kind(path), look or Look())


def write_image(document: Document, stream: BinaryIO, kind: str, look: Look) -> None:
    film = Film(document, kind, look)
    film.add(document)
    write_film(film, stream, kind)


def check_animation(kind: str, fps: float | None) -> None:
    """Fail before a run for any reason that writing its film would fail after it."""
    if kind == "mp4" and find_spec("av") is None:
        raise HyperlifeError("An .mp4 needs PyAV: install hyperlife with its [video] extra.")
    if fps is not None:
        real_number(fps, "An animation's frames a second", 0.1, 50)


def write_film(film: Film, stream: BinaryIO, kind: str, fps: float | None = None) -> None:
    if kind in ANIMATIONS:
        _write_animation(film, stream, kind, fps)
        return
    # Pillow's own font has little beyond ASCII.
    scene = Captioner(film, only_ascii=kind != "svg").still()
    if kind == "svg":
        stream.write(svg_text(scene).encode())
    elif kind == "pdf":
        write_pdf(scene, stream)
    else:
        # The reader refuses a PNG of ours unless a note says where its cells are.
        image, notes = paint(scene), {}
        if film.style == "plain" and not film.states:
            image = image.convert("L")
            if film.is_exact and len(film.box) == 2:
                x, y = (digits(axis.start) for axis in film.box)
                notes["hyperlife"] = json.dumps({"version": 1, "scale": film.scale, "x": x, "y": y})
        stream.write(png_bytes(image, **notes))


def _write_animation(film: Film, stream: BinaryIO, kind: str, fps: float | None = None) -> None:
    """Frames are painted one at a time, so memory stays small.

    Unless told otherwise, short runs play slowly enough to be read.
    """
    check_animation(kind, fps)
    captioner = Captioner(film, only_ascii=True)
    first = captioner.frame(0)
    if kind != "gif" and max(first.width, first.height) >= _LONGEST_SIDE:
        raise BadValueError(
            f"A .{kind} frame has under {_LONGEST_SIDE:,} pixels a side. Choose a smaller scale."
        )
    write = {"gif": _write_gif, "webp": _write_webp, "mp4": _write_mp4}[kind]
    fps = fps or min(25, max(2, len(film.shots) / 5))
    write(film, lambda index: paint(captioner.frame(index)), stream, fps)


def _write_webp(film: Film, painter: _Painter, stream: BinaryIO, fps: float) -> None:
    # Pillow holds a list of frames in memory, but goes through one image's by `seek`.
    image: Any = painter(0)
    image.n_frames = len(film.shots)
    image.seek = lambda index: image.paste(painter(index))
    image.save(stream, "WEBP", save_all=True, lossless=True, duration=1000 / fps, loop=0)


def _write_mp4(film: Film, painter: _Painter, stream: BinaryIO, fps: float) -> None:
    """H.264 in 4:2:0, which every player takes, and which needs even sides."""
    import av

    width, height = (side + side % 2 for side in painter(0).size)
    content = BytesIO()  # the muxer seeks, and the stream may be a pipe
    with av.open(content, "w", format="mp4") as container:
        options = {"crf": "16", "tune": "animation", "x264-params": "colormatrix=smpte170m"}
        video = container.add_stream("libx264", Fraction(fps).limit_denominator(100), options)
        video.width, video.height, video.pix_fmt = width, height, "yuv420p"
        for index in range(len(film.shots)):
            pixels = np.asarray(painter(index))
            spare = ((0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0))
            frame = av.VideoFrame.from_ndarray(np.pad(pixels, spare, "edge"), "rgb24")
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    stream.write(content.getbuffer())


def _write_gif(film: Film, painter: _Painter, stream: BinaryIO, fps: float) -> None:
    """`Image.save` would hold every frame in memory, and merge equal ones."""
    used = [film.states[state] for state in sorted({0, 1, *film.states_seen}) if film.states]
    colours = _gif_colours(film.theme, used, are_cubes=film.style == "cubes")
    if film.style == "plain" and not film.states:
        colours = [(grey, grey, grey) for grey in range(0, 256, 15)]
    palette = Image.new("P", (1, 1))
    channels = b"".join(map(bytes, colours))
    palette.putpalette(channels)
    options: dict[str, Any] = {"duration": 10 * round(100 / fps), "disposal": _KEEP_FRAME}
    before = None
    for index in range(len(film.shots)):
        frame = painter(index).quantize(palette=palette, dither=Image.Dither.NONE)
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


def _gif_colours(theme: Theme, states: Sequence[Colour], *, are_cubes: bool) -> list[Colour]:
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


def document_html(document: Document, heading: str | None = None) -> str:
    """For a notebook. It is one image, so it needs no script or trust."""
    return scene_html(_still(document, heading))


def document_png(document: Document, heading: str | None = None) -> bytes:
    return png_bytes(paint(_still(document, heading, only_ascii=True)))


def image_html(media_type: str, content: bytes, description: str) -> str:
    address = data_address(media_type, content)
    return f'<img src="{address}" alt="{escape(description)}" style="max-width:100%;height:auto">'


def scene_html(scene: Scene) -> str:
    return image_html("image/svg+xml", svg_text(scene).encode(), scene.description)


def _still(document: Document, heading: str | None, *, only_ascii: bool = False) -> Scene:
    film = Film(document, "gif", Look())  # whose frames are kept small
    film.add(document)
    return Captioner(film, only_ascii=only_ascii).frame(0, heading)

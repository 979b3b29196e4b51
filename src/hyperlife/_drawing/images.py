"""PNG, SVG and GIF files."""

import json
import os
from dataclasses import replace
from typing import BinaryIO

from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.text import brief, digits, quoted
from .._document import Document
from .figure import figures
from .film import Film, has_states
from .hexagons import is_hexagonal
from .look import Look
from .raster import gif_colours, paint, write_gif, write_png
from .svg import svg_text

MOST_FRAMES = 2000
_EXACT_SIDE = 4096


def image_kind(path: AnyPath) -> str:
    """`png`, `svg` or `gif`."""
    return os.fspath(path).lower().rpartition(".")[2]


def save_image(document: Document, path: AnyPath, look: Look | None = None) -> None:
    with replacing(path) as stream:
        write_image(document, stream, image_kind(path), look or Look())


def write_image(document: Document, stream: BinaryIO, kind: str, look: Look) -> None:
    film = still_film(document, kind, look)
    film.add(document)
    if kind == "gif":
        write_film(film, stream)
    elif kind == "svg":
        stream.write(svg_text(next(figures(film))).encode())
    else:
        # The reader refuses a PNG of ours unless the second note says where its cells are.
        notes = {"Software": "hyperlife"}
        image = paint(next(figures(film, named=film.name.isascii())))
        if film.style == "plain" and not film.states:
            image = image.convert("L")
            if film.is_exact and document.cells.dimensions == 2 and not document.background:
                x, y = (digits(axis.start) for axis in film.box)
                notes["hyperlife"] = json.dumps({"version": 1, "scale": film.scale, "x": x, "y": y})
        write_png(image, stream, notes)


def still_film(document: Document, kind: str, look: Look) -> Film:
    """A film for one picture. A PNG is plain, unless asked otherwise, if it would read back."""
    is_flat = document.cells.dimensions == 2 and not (has_states(document) or document.background)
    if kind == "png" and is_flat and not (look.style or look.theme or is_hexagonal(document)):
        look = replace(look, style="plain")
    return Film(document, look, _EXACT_SIDE)


def write_film(film: Film, stream: BinaryIO, fps: float | None = None) -> None:
    """A looping GIF. Unless told otherwise, short runs play slowly enough to be read."""
    used = [film.states[state] for state in sorted({0, 1, *film.states_seen}) if film.states]
    colours = gif_colours(film.theme, used, are_cubes=film.style == "cubes")
    if film.style == "plain" and not film.states:
        colours = [(grey, grey, grey) for grey in range(0, 256, 15)]
    # Pillow's own font has little beyond ASCII.
    write_gif(
        figures(film, named=film.name.isascii()),
        stream,
        colours,
        fps or min(25, max(2, len(film) / 5)),
    )


def check_animation(generations: int, every: int, fps: float | None) -> None:
    if fps is not None and not (isinstance(fps, int | float) and 0.1 <= fps <= 50):
        raise BadValueError(f"A GIF plays 0.1 to 50 frames a second, not {quoted(str(fps))}.")
    frames = -(-generations // every) + 1
    if frames > MOST_FRAMES:
        raise BadValueError(
            f"{brief(frames)} frames is past the limit of {MOST_FRAMES:,}. "
            f"Set every to at least {brief(-(-generations // (MOST_FRAMES - 1)))}."
        )

"""Which film a kind of file takes, and the writing of it."""

import json
from dataclasses import replace
from importlib.util import find_spec
from typing import BinaryIO

from .._base.arguments import real_number
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath, replacing
from .._base.text import brief, digits
from .._document import Document
from .animations import write_animation
from .figure import Captioner
from .film import Film, Schedule, has_states, is_diagram
from .hexagons import is_hexagonal
from .look import ANIMATIONS, Look, image_kind
from .raster import paint, write_png
from .svg import svg_text

_MOST_SHOTS = {"frames": 2000, "pictures": 100, "rows": 10_001}


def save_image(document: Document, path: AnyPath, look: Look | None = None) -> None:
    with replacing(path) as stream:
        write_image(document, stream, image_kind(path), look or Look())


def write_image(document: Document, stream: BinaryIO, kind: str, look: Look) -> None:
    film = film_for(document, kind, look)
    film.add(document)
    write_film(film, stream, kind)


def film_for(
    first: Document, kind: str, look: Look, generations: int = 0, every: int | None = None
) -> Film:
    """An empty film for a run. All that can be refused before the run is refused here."""
    check_kind(kind)
    is_animated = kind in ANIMATIONS
    shots = "frames" if is_animated else "rows" if is_diagram(first, look) else "pictures"
    least_every = max(1, -(-generations // (_MOST_SHOTS[shots] - 1)))
    if every is None and shots == "rows":
        every = 1 << (least_every - 1).bit_length()  # a jump that HashLife makes in one go
    schedule = Schedule(generations, every or 1, is_animated)
    if schedule.every < least_every:
        raise BadValueError(
            f"{brief(schedule.shots)} {shots} is past the limit of {_MOST_SHOTS[shots]:,}. "
            f"Set every to at least {brief(least_every)}."
        )
    # A PNG is plain, unless asked otherwise, if it would read back.
    is_flat = first.cells.dimensions == 2 and not (has_states(first) or first.background)
    is_chosen = look.style or look.theme or generations
    if kind == "png" and is_flat and not (is_chosen or is_hexagonal(first)):
        look = replace(look, style="plain")
    return Film(first, look, schedule)


def check_kind(kind: str) -> None:
    if kind == "mp4" and find_spec("av") is None:
        raise HyperlifeError("An .mp4 needs PyAV: install hyperlife with its [video] extra.")


def check_fps(fps: float | None) -> None:
    if fps is not None:
        real_number(fps, "An animation's frames a second", 0.1, 50)


def write_film(film: Film, stream: BinaryIO, kind: str, fps: float | None = None) -> None:
    if kind in ANIMATIONS:
        write_animation(film, stream, kind, fps)
        return
    # Pillow's own font has little beyond ASCII.
    scene = Captioner(film, only_ascii=kind != "svg").still()
    if kind == "svg":
        stream.write(svg_text(scene).encode())
    elif kind == "pdf":
        from .pdf import write_pdf

        write_pdf(scene, stream)
    else:
        # The reader refuses a PNG of ours unless the second note says where its cells are.
        image, notes = paint(scene), {"Software": "hyperlife"}
        if film.style == "plain" and not film.states:
            image = image.convert("L")
            if film.is_exact and len(film.box) == 2:
                x, y = (digits(axis.start) for axis in film.box)
                notes["hyperlife"] = json.dumps({"version": 1, "scale": film.scale, "x": x, "y": y})
        write_png(image, stream, notes)

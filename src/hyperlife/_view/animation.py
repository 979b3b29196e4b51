"""Runs recorded as looping GIFs."""

import os
from dataclasses import dataclass, field
from io import BytesIO

from .._api.universe import Universe, inside
from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.text import brief, generation_count, printable, quoted, whole_number
from .._drawing.film import Film
from .._drawing.images import check_animation, image_kind, write_film
from .._drawing.look import Look
from .._drawing.notebook import image_html


@dataclass(frozen=True)
class Animation:
    """A looping GIF, which plays inline in a notebook."""

    frames: int
    gif: bytes = field(repr=False)

    def save(self, path: AnyPath) -> None:
        """Write a `.gif` file."""
        if image_kind(path) != "gif":
            raise BadValueError(f"{printable(os.fspath(path))}: an animation is a .gif file.")
        with replacing(path) as stream:
            stream.write(self.gif)

    def _repr_html_(self) -> str:
        return image_html("image/gif", self.gif, f"Life, in {brief(self.frames)} frames")


def animate(
    universe: Universe,
    generations: int,
    *,
    every: int = 1,
    fps: float | None = None,
    scale: int | None = None,
    style: str | None = None,
    theme: str | None = None,
    slice: str | None = None,
) -> Animation:
    """Draw the universe now, and then every `every` of its next `generations`.

    The universe itself stays where it is. `scale` is pixels to a cell; `style` is `layers`,
    `cubes` or `plain`; `theme` is `light` or `dark`; `slice` is text such as `"z=-2..2,w=0"`.
    """
    if not isinstance(universe, Universe):
        raise BadValueError(f"animate() takes a Universe, not {quoted(type(universe).__name__)}.")
    generations = generation_count(generations)
    every = whole_number(every, "The step between frames", least=1)
    check_animation(generations, every, fps)
    universe = universe.copy()
    film = Film(inside(universe).document(), Look(style, theme, scale, slice))
    film.add(inside(universe).document())
    for left in range(generations, 0, -every):
        inside(universe).stepper.expect(left)
        universe.step(min(every, left))
        film.add(inside(universe).document())
    stream = BytesIO()
    write_film(film, stream, fps)
    return Animation(len(film), stream.getvalue())

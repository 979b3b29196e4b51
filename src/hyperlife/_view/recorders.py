"""Runs recorded as pictures, animations and charts."""

import os
from dataclasses import dataclass, field
from io import BytesIO

from .._api.universe import Universe, inside
from .._base.errors import BadValueError
from .._base.files import AnyPath, check_writable, replacing
from .._base.text import brief, generation_count, printable, quoted, whole_number
from .._document import Document
from .._drawing.film import Film
from .._drawing.images import check_animation, image_kind, save_image, still_film, write_film
from .._drawing.look import Look
from .._drawing.notebook import image_html
from .._drawing.plot import check_plot, save_plot

_MOST_POINTS = 10**6
_POINTS_UNASKED = 10_000
_POINTS_OF_A_LONG_RUN = 1024


class StillRecorder:
    every: int | None = None

    def __init__(self, path: str, universe: Universe, look: Look) -> None:
        check_writable(path)
        still_film(inside(universe).document(), image_kind(path), look)  # refuses a bad look now
        self._path = path
        self._look = look
        self._last: Document | None = None

    def record(self, universe: Universe) -> None:
        self._last = inside(universe).document()

    def finish(self) -> None:
        if self._last is not None:
            save_image(self._last, self._path, self._look)


class GifRecorder:
    def __init__(
        self,
        path: str,
        universe: Universe,
        look: Look,
        generations: int,
        every: int | None,
        fps: float | None,
    ) -> None:
        check_animation(generations, every or 1, fps)
        check_writable(path)
        self.every: int | None = every or 1
        self._path = path
        self._fps = fps
        self._film = Film(inside(universe).document(), look)

    def record(self, universe: Universe) -> None:
        self._film.add(inside(universe).document())

    def finish(self) -> None:
        if len(self._film):
            with replacing(self._path) as stream:
                write_film(self._film, stream, self._fps)


class PlotRecorder:
    def __init__(
        self, path: str, universe: Universe, look: Look, generations: int, every: int | None
    ) -> None:
        check_plot(path)
        if every is None:
            # A power of two, because those are the jumps that HashLife makes in one go.
            long = generations > _POINTS_UNASKED
            every = 1 << (generations // _POINTS_OF_A_LONG_RUN).bit_length() if long else 1
        if generations // every > _MOST_POINTS:
            raise BadValueError(
                f"A plot of {brief(generations // every)} points is past the limit of "
                f"{_MOST_POINTS:,}. Set every higher, or leave it out."
            )
        self.every: int | None = every
        self._path = path
        self._theme = look.theme or "light"
        name = inside(universe).document().name
        self._title = f"{f'{name}: ' if name else ''}{universe.rule} in {universe.dimensions}-D"
        self._points: list[tuple[int, int]] = []

    def record(self, universe: Universe) -> None:
        self._points.append((universe.generation, universe.population))

    def finish(self) -> None:
        if self._points:
            save_plot(self._points, self._title, self._theme, self._path)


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

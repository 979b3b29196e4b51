"""`animate`: a run that shows in a notebook, and can be saved."""

import os
from io import BytesIO

from .._api.universe import Universe, inside
from .._base.arguments import generation_count, whole_number
from .._base.errors import BadValueError
from .._base.files import AnyPath, replacing
from .._base.lazy import cached_property
from .._base.text import brief, printable, quoted
from .._drawing.figure import Captioner
from .._drawing.film import Film
from .._drawing.images import check_animation, image_html, scene_html, write_film
from .._drawing.look import ANIMATIONS, STILLS, Look, image_kind, parse_angle


class Animation:
    """A run that shows inline in a notebook, and can be saved."""

    def __init__(
        self,
        start: Universe,
        generations: int,
        every: int,
        look: Look,
        fps: float | None,
        each: bool,
    ) -> None:
        self._start, self._generations, self._every = start, generations, every
        self._look, self._fps = look, fps
        self._film = self._filmed("svg" if each else "gif")
        self.frames = len(self._film.shots)

    @cached_property
    def gif(self) -> bytes:
        write_film(self._film_for("gif"), stream := BytesIO(), "gif", self._fps)
        return stream.getvalue()

    def save(self, path: AnyPath) -> None:
        """Write a `.gif`, `.webp` or `.mp4`; or as a strip, a `.png`, `.svg` or `.pdf`."""
        if (kind := image_kind(path)) not in (*ANIMATIONS, *STILLS):
            raise BadValueError(
                f"{printable(os.fspath(path))}: an animation is a .gif, .webp or .mp4 file, "
                "or as a strip, a .png, .svg or .pdf."
            )
        with replacing(path) as stream:
            write_film(self._film_for(kind), stream, kind, self._fps)

    def __repr__(self) -> str:
        return f"Animation(frames={self.frames})"

    def _repr_html_(self) -> str:
        if not self._film.is_animated:
            return scene_html(Captioner(self._film).still())
        return image_html("image/gif", self.gif, f"Life, in {brief(self.frames)} frames")

    def _film_for(self, kind: str) -> Film:
        """A still is sampled at another size, so it takes a run of its own."""
        is_same = (kind in ANIMATIONS) == self._film.is_animated
        return self._film if is_same else self._filmed(kind)

    def _filmed(self, kind: str) -> Film:
        universe = self._start.copy()
        film = Film(inside(universe).document(), kind, self._look, self._generations, self._every)
        film.add(inside(universe).document())
        for left in range(self._generations, 0, -self._every):
            inside(universe).stepper.expect(left)
            universe.step(min(self._every, left))
            film.add(inside(universe).document())
        return film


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
    follow: bool = False,
    angle: float | tuple[float, float] | None = None,
    bare: bool = False,
    each: bool = False,
) -> Animation:
    """Draw the universe now, and then every `every` of its next `generations`.

    The universe itself stays where it is. `scale` is pixels to a cell; `style` is `layers`,
    `cubes` or `plain`; `theme` is `light` or `dark`; `slice` is text such as `"z=-2..2,w=0"`.
    `follow` keeps a ship in the middle, `angle` turns the cubes by degrees, and `bare` leaves out
    words and axes. With `each`, a notebook shows the generations side by side.
    """
    if not isinstance(universe, Universe):
        raise BadValueError(f"animate() takes a Universe, not {quoted(type(universe).__name__)}.")
    generations = generation_count(generations)
    every = whole_number(every, "The step between frames", least=1)
    check_animation("gif", fps)
    look = Look(style, theme, scale, slice, bool(follow), parse_angle(angle), bool(bare))
    return Animation(universe.copy(), generations, every, look, fps, each)

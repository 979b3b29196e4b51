"""Pictures and charts, made while somebody else steps the universe."""

from .._api.universe import Universe, inside
from .._base.errors import BadValueError
from .._base.files import check_writable, replacing
from .._base.text import brief
from .._document import Document
from .._drawing.film import Film
from .._drawing.images import check_animation, image_kind, save_image, still_film, write_film
from .._drawing.look import Look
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

"""A universe: cells, the settings that they live under, and a generation number."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _formats
from ._base.errors import BadValueError, MemoryLimitError
from ._base.files import AnyPath, path_text
from ._base.memory import Memory
from ._base.processors import default_threads
from ._base.text import brief, digits, generation_count, quoted, whole_number
from ._cells import Bitmap
from ._document import Document
from ._engines import Settings, Stepper
from ._pattern import Pattern, binary_array, in_dimensions, window_of
from ._rules import LIFE, Rule
from ._space import Space, board_size, dimension_count, hull, volume

_MAX_THREADS = 1024
DRAWING_SUFFIXES = (".png", ".svg", ".gif")


class Options(TypedDict, total=False):
    """The keywords that `Universe` and `load` share."""

    dimensions: int | None
    rule: Rule | str | None
    size: Sequence[int] | None
    edges: str | None
    engine: str
    threads: int | None
    max_memory: int | str | None


class Universe:
    """Life from pattern text, a built-in name, an array or a `Pattern`; `load` reads files.

    What the caller gives beats what the source says, which beats the default: B3/S23 on infinite
    space in the pattern's own dimensions.
    """

    def __init__(
        self,
        source: str | Pattern | ArrayLike | Document,
        *,
        dimensions: int | None = None,
        rule: Rule | str | None = None,
        size: Sequence[int] | None = None,
        edges: str | None = None,
        engine: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        document = _read(source)
        rule = Rule((document.rule or LIFE) if rule is None else rule)
        space = _choose_space(document, dimensions, size, edges)
        cells = in_dimensions(document.cells, space.dimensions)
        space.check_rule(rule)
        if space.size is not None:
            space.check_inside(cells.bounds)
        threads = (
            default_threads()
            if threads is None
            else min(whole_number(threads, "Threads", 1), _MAX_THREADS)
        )
        self._settings = Settings(rule, space, threads, Memory(max_memory))
        self._stepper = Stepper(cells, document.generation, self._settings, engine)
        self._inside = Inside(self._settings, self._stepper, document.name, document.comments)

    @property
    def generation(self) -> int:
        """The number of the present generation."""
        return self._stepper.generation

    @property
    def population(self) -> int:
        """How many cells live now."""
        return self._stepper.population()

    @property
    def pattern(self) -> Pattern:
        """The live cells now. Later steps leave it as it is."""
        return Pattern._of(self._stepper.cells())

    @property
    def dimensions(self) -> int:
        return self._settings.space.dimensions

    @property
    def rule(self) -> Rule:
        return self._settings.rule

    @property
    def size(self) -> tuple[int | None, ...] | None:
        """The board's `(W, H, ...)`, or None on infinite space."""
        return self._settings.space.size

    @property
    def edges(self) -> str:
        """`infinite`, `dead` or `wrap`."""
        return self._settings.space.edges

    @property
    def engine(self) -> str:
        """The engine that was asked for."""
        return self._stepper.requested

    @property
    def threads(self) -> int:
        return self._settings.threads

    def step(
        self, generations: int = 1, *, progress: Callable[[int], object] | None = None
    ) -> None:
        """Advance. An interruption or an error leaves a whole, correctly numbered generation.

        `progress` is called about ten times a second with the generation reached. It may look at
        the universe, and may raise to stop the run.
        """
        goal = generation_count(self.generation + generation_count(generations))
        if progress is not None and not callable(progress):
            raise BadValueError("progress must be a function that takes the generation reached.")
        while self.generation < goal:
            try:
                self._stepper.advance(goal - self.generation)
            except (MemoryLimitError, MemoryError) as error:
                cause = error if isinstance(error, MemoryLimitError) else "Memory ran out."
                raise MemoryLimitError(
                    f"Stopped at generation {digits(self.generation)}. {cause}"
                ) from None
            if progress is not None:
                progress(self.generation)

    def populations(self, generations: int) -> list[int]:
        """Advance, and return the population now and after each generation."""
        series = [self.population]
        for left in range(generation_count(generations), 0, -1):
            self._stepper.expect(left)
            self.step()
            series.append(self.population)
        return series

    def history(
        self, generations: int, bounds: Sequence[range | int] | None = None
    ) -> NDArray[np.uint8]:
        """Advance, and return the cells now and after each generation as `[time, ..., y, x]`.

        All share one frame: `bounds`, or the board, or the smallest box that holds the whole run.
        """
        count = generation_count(generations) + 1
        if bounds is None:
            bounds = self._settings.space.board or self.copy()._frame(count - 1)
        box, shape = window_of(bounds, self.dimensions, outer_axes=1)
        self._settings.memory.require(count * max(1, volume(box)), "The history")
        frames = np.empty((count, *shape), np.uint8)
        for index in range(count):
            self._stepper.expect(count - index)
            self.step(min(index, 1))
            frames[index] = self._stepper.cells().window(box).reshape(shape)
        return frames

    def copy(self) -> "Universe":
        """An independent universe with the same cells, settings and generation."""
        return self._inside.again(self._inside.document())

    def save(self, path: AnyPath, format: str | None = None) -> None:
        """Write a file, in the format that its suffix names unless one is given."""
        path = path_text(path)
        if format is None and path.lower().endswith(DRAWING_SUFFIXES):
            from ._drawing.images import save_image

            save_image(self._inside.document(), path)
        else:
            _formats.write_file(self._inside.document(), path, format)

    def __reduce__(self) -> tuple[object, ...]:
        """Lets `copy` and `multiprocessing` leave the engine's machine code behind."""
        return self._inside.again, (self._inside.document(),)

    def __repr__(self) -> str:
        return (
            f"<Universe {self.rule} in {self.dimensions} dimensions, {self.edges}, "
            f"generation {brief(self.generation)}, {brief(self.population)} cells>"
        )

    def _repr_html_(self) -> str:
        from ._drawing.notebook import document_html

        return document_html(self._inside.document())

    def _frame(self, generations: int) -> tuple[range, ...]:
        """Advance, and return the smallest box that holds every generation on the way."""
        frame = self.pattern.bounds
        for left in range(generations, 0, -1):
            needed = (generations + 1) * (volume(frame) if frame else 1)
            self._settings.memory.require(needed, "The history")
            self._stepper.expect(left)
            self.step()
            if bounds := self.pattern.bounds:
                frame = hull(frame or bounds, bounds)
        return frame or (range(0),) * self.dimensions


class Inside(NamedTuple):
    """All that the rest of the package may know of a universe, past its public face."""

    settings: Settings
    stepper: Stepper
    name: str | None
    comments: tuple[str, ...]

    def document(self) -> Document:
        return Document(
            self.stepper.cells(),
            rule=self.settings.rule,
            edges=self.settings.space.edges,
            size=self.settings.space.size,
            generation=self.stepper.generation,
            name=self.name,
            comments=self.comments,
        )

    @property
    def again(self) -> Callable[[Document], Universe]:
        """Makes universes with this one's engine, threads and memory limit."""
        threads, limit = self.settings.threads, self.settings.memory.given
        return partial(Universe, engine=self.stepper.requested, threads=threads, max_memory=limit)


def inside(universe: Universe) -> Inside:
    return universe._inside


def load(path: AnyPath, *, format: str | None = None, **options: Unpack[Options]) -> Universe:
    """The universe in a file. It takes the keywords of `Universe`."""
    return Universe(_formats.read_file(path_text(path), format), **options)


def _read(source: object) -> Document:
    if isinstance(source, Document):
        return source
    if isinstance(source, Pattern):
        return Document(source._cells)
    if isinstance(source, str):
        if re.search(r"\w\.(rle|txt|csv|cells|lif|mc|gz|npy|hyperlife)$", source[-20:]) and (
            "\n" not in source
        ):
            raise BadValueError(f"{quoted(source)} is not a pattern. Use load() for a file.")
        return _formats.read_named(source) or _formats.read_text(source)
    if isinstance(source, os.PathLike):
        raise BadValueError("Universe() takes a pattern, not a path. Use load() for a file.")
    array = binary_array(source)  # type: ignore[arg-type]
    return Document(Bitmap.of(array), extent=array.shape[::-1])


def _choose_space(
    document: Document, dimensions: int | None, size: Sequence[int] | None, edges: str | None
) -> Space:
    own = document.cells.dimensions
    if size is not None:
        board = board_size(size)
        if edges is None:
            edges = document.edges if document.size else "dead"
        count = max(own, len(board)) if dimensions is None else dimensions
        return Space(dimension_count(count), edges or "dead", board)

    count = own if dimensions is None else dimension_count(dimensions)
    in_dimensions(document.cells, count)
    if edges is None:
        edges = document.edges or ("dead" if document.size else "infinite")
    if edges not in ("dead", "wrap"):
        return Space(count, edges)
    taken = document.size or document.extent
    if taken is None and (bounds := document.cells.bounds):
        taken = tuple(max(1, axis.stop) for axis in bounds)
    return Space(count, edges, board_size(taken + (1,) * (count - own)) if taken else None)

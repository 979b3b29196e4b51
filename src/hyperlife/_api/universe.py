"""A universe: cells, the settings that they live under, and a generation number."""

import os
from collections.abc import Iterator, Sequence
from typing import IO, Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._base.arguments import Progress, generation_count
from .._base.errors import BadValueError
from .._base.files import AnyPath, path_text
from .._base.text import brief
from .._cells import from_states
from .._document import Document
from .._formats import writing
from .._formats.reading import read_file
from .._rules import Rule
from .._space import Box, hull, volume
from .arguments import Bounds, converted, state_array, text_document, unpickled, window_of
from .pattern import Pattern
from .simulation import Options as Options
from .simulation import Resources, Simulation, choose_start, plain_start


class Universe:
    """Life from pattern text, a built-in name, an array or a `Pattern`; `load` reads files.

    What the caller gives beats what the source says, which beats the default: B3/S23 on infinite
    space in the pattern's own dimensions.
    """

    __module__ = "hyperlife"  # the name that a pickle holds

    def __init__(
        self,
        source: str | Pattern | ArrayLike | Document,
        *,
        dimensions: int | None = None,
        rule: Rule | str | None = None,
        size: Sequence[int | None] | None = None,
        edges: str | None = None,
        engine: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        is_plain = dimensions is None and size is None and edges is None
        start = plain_start(source, rule) if is_plain else None
        start = start or choose_start(document_of(source, rule), dimensions, rule, size, edges)
        self._inside = Inside(start, engine, threads, max_memory)
        self._settings, self._stepper = self._inside.settings, self._inside.stepper

    @property
    def generation(self) -> int:
        """The number of the present generation."""
        return self._stepper.generation

    @property
    def population(self) -> int:
        """How many cells are not in state 0, or differ from a live background."""
        return self._stepper.population()

    @property
    def pattern(self) -> Pattern:
        """The live cells now, with the rule. Later steps leave it as it is."""
        return Pattern._reached_by(self._inside)

    @property
    def background(self) -> int:
        """1 while B0 has filled endless space. The pattern is then the dead cells."""
        return self._stepper.background

    @property
    def dimensions(self) -> int:
        return self._settings.space.dimensions

    @property
    def rule(self) -> Rule:
        return self._settings.rule

    @property
    def size(self) -> tuple[int | None, ...] | None:
        """The board's `(W, H, ...)`, with None for an endless axis; or None on infinite space."""
        return self._settings.space.size

    @property
    def edges(self) -> str:
        """`infinite`, `dead`, `wrap`, `klein`, `cross` or `sphere`."""
        return self._settings.space.edges

    @property
    def engine(self) -> str:
        """The engine that was asked for."""
        return self._stepper.requested

    @property
    def threads(self) -> int:
        return self._settings.threads

    def step(self, generations: int = 1, *, progress: Progress | None = None) -> None:
        """Advance. An interruption or an error leaves a whole, correctly numbered generation.

        `progress` is called about ten times a second with the generation reached. It may look at
        the universe, and may raise to stop the run.
        """
        self._inside.step(generations, progress)

    def populations(self, generations: int) -> list[int]:
        """Advance, and return the population now and after each generation."""
        return [self.population for _ in self._visit(generation_count(generations))]

    def history(self, generations: int, bounds: Bounds | None = None) -> NDArray[np.uint8]:
        """Advance, and return the cells now and after each generation as `[time, ..., y, x]`.

        All share one frame: `bounds`, or the board, or the smallest box that holds the whole run.
        """
        generations, space = generation_count(generations), self._settings.space

        def whole() -> Box:
            return space.board or space.frame(self.copy()._frame(generations))

        box, shape = window_of(bounds, self.dimensions, whole, outer_axes=1)
        self._settings.memory.require((generations + 1) * max(1, volume(box)), "The history")
        frames = np.empty((generations + 1, *shape), np.uint8)
        for index in self._visit(generations):
            frames[index] = self._stepper.cells().state_window(box).reshape(shape)
        return frames

    def to_array(self, bounds: Bounds | None = None) -> NDArray[np.uint8]:
        """The states as `[..., y, x]`: the whole board, or on an endless axis the cells' bounds."""
        cells, space = self._stepper.cells(), self._settings.space
        box, shape = window_of(bounds, self.dimensions, lambda: space.frame(cells.bounds))
        return cells.state_window(box).reshape(shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return converted(self.to_array(), dtype, copy)

    def to_text(self, format: str = "rle") -> str:
        """What `save` would write, in any format that is text."""
        return writing.to_text(self._inside.document(), format)

    def copy(self) -> "Universe":
        """An independent universe with the same cells, settings and generation."""
        return self._inside.again(self._inside.document())

    def save(self, path: AnyPath | IO[Any], format: str | None = None) -> None:
        """Write to a path or an open file, in the format that its suffix names or the one given."""
        writing.save(self._inside.document(), path, format)

    def __getstate__(self) -> tuple[bytes, Resources]:
        return writing.to_bytes(self._inside.document(), "hyperlife"), self._inside.resources

    def __setstate__(self, state: tuple[bytes, Resources]) -> None:
        Universe.__init__(self, unpickled(state[0]), **state[1])

    def __repr__(self) -> str:
        return (
            f"<Universe {self.rule} in {self.dimensions} dimensions, {self.edges}, "
            f"generation {brief(self.generation)}, {brief(self.population)} cells>"
        )

    def _repr_html_(self) -> str:
        from .._drawing.images import document_html

        return document_html(self._inside.document())

    def _repr_png_(self) -> bytes:
        from .._drawing.images import document_png

        return document_png(self._inside.document())

    def _visit(self, generations: int) -> Iterator[int]:
        """Advance, and yield the number of steps taken, now and after each one."""
        yield 0
        for done in range(generations):
            self._stepper.expect(generations - done)
            self.step()
            yield done + 1

    def _frame(self, generations: int) -> Box | None:
        """Advance, and return the smallest box that holds every generation on the way."""
        frame: Box | None = None
        for _ in self._visit(generations):
            if bounds := self.pattern.bounds:
                frame = hull(frame or bounds, bounds)
            needed = (generations + 1) * (volume(frame) if frame else 1)
            self._settings.memory.require(needed, "The history")
        return frame


class Inside(Simulation):
    def again(self, document: Document) -> Universe:
        """Another universe with this one's engine, threads and memory limit."""
        return Universe(document, **self.resources)


def inside(universe: Universe) -> Inside:
    return universe._inside


def load(path: AnyPath, format: str | None = None, **options: Unpack[Options]) -> Universe:
    """The universe in a file. It takes the keywords of `Universe`, and finds rule files."""
    from .._formats.rule_files import with_rules

    path = path_text(path)
    document, options["rule"] = with_rules(read_file(path, format), options.get("rule"), path)
    return Universe(document, **options)


def document_of(source: object, rule: Rule | str | None = None) -> Document:
    """What a source of `Universe` says. This never opens a file."""
    if isinstance(source, Document):
        return source
    if isinstance(source, Universe):
        return source._inside.document()
    if isinstance(source, Pattern):
        return source._document()
    if isinstance(source, str):
        return text_document(source, rule)
    if isinstance(source, os.PathLike):
        raise BadValueError("Universe() takes a pattern, not a path. Use load() for a file.")
    array = state_array(source)  # type: ignore[arg-type]
    return Document(from_states(array), extent=array.shape[::-1], format="array")

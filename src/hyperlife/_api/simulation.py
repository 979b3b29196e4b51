"""Cells being stepped. `Universe` is the public face of this, and `Pattern.after` uses it too."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from .._base.errors import BadValueError, MemoryLimitError
from .._base.memory import Memory
from .._base.processors import default_threads
from .._base.text import digits, generation_count, whole_number
from .._document import Document
from .._engines import Settings, Stepper
from .._rules import Explanation, Rule, transition_of
from .._space import Cell
from .start import Start

_MAX_THREADS = 1024


class Resources(TypedDict, total=False):
    """The keywords that change a run's speed, and never its result."""

    engine: str
    threads: int | None
    max_memory: int | str | None


class Options(Resources, total=False):
    """The keywords of `Universe`."""

    dimensions: int | None
    rule: Rule | str | None
    size: Sequence[int | None] | None
    edges: str | None


class Simulation:
    """All that the rest of the package may know of a universe, past its public face."""

    def __init__(
        self,
        start: Start,
        engine: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        threads = default_threads() if threads is None else whole_number(threads, "Threads", 1)
        self.settings = Settings(
            start.rule, start.space, min(threads, _MAX_THREADS), Memory(max_memory)
        )
        self.stepper = Stepper(
            start.cells, start.generation, self.settings, engine, start.background
        )
        self.name, self.comments = start.name, start.comments

    @property
    def resources(self) -> Resources:
        settings, engine = self.settings, self.stepper.requested
        return Resources(engine=engine, threads=settings.threads, max_memory=settings.memory.given)

    def step(self, generations: int, progress: Callable[[int], object] | None = None) -> None:
        stepper = self.stepper
        goal = generation_count(stepper.generation + generation_count(generations))
        if progress is not None and not callable(progress):
            raise BadValueError("progress must be a function that takes the generation reached.")
        while (left := goal - stepper.generation) > 0:
            try:
                stepper.advance(left)
            except (MemoryLimitError, MemoryError) as error:
                cause = error if isinstance(error, MemoryLimitError) else "Memory ran out."
                raise MemoryLimitError(
                    f"Stopped at generation {digits(stepper.generation)}. {cause}"
                ) from None
            if progress is not None:
                progress(stepper.generation)

    def document(self) -> Document:
        return Document(
            self.stepper.cells(),
            rule=self.settings.rule,
            edges=self.settings.space.edges,
            size=self.settings.space.size,
            generation=self.stepper.generation,
            name=self.name,
            comments=self.comments,
            seam=self.settings.space.seam,
            background=self.stepper.background,
        )

    def explain(self, cell: Cell) -> Explanation | None:
        """What the next step does to a cell, unless there is too much around it to read."""
        from .._engines.general.around import explain

        stepper, settings = self.stepper, self.settings
        rule = transition_of(settings.rule)
        return explain(stepper.cells(), stepper.background, rule, settings.space, cell)

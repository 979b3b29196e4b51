"""Cells being stepped. `Universe` is the public face of this, and `Pattern.after` uses it too."""

from collections.abc import Sequence
from typing import TypedDict

from .._base.arguments import Progress, generation_count, progress_function
from .._base.errors import MemoryLimitError
from .._base.machine import Memory
from .._base.text import digits
from .._base.threads import thread_count
from .._document import Document
from .._engines.auto.stepper import Stepper
from .._engines.base import Settings
from .._rules import Explanation, Rule, transition_of
from .._space import Cell
from .start import Start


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
        self.settings = Settings(start.rule, start.space, thread_count(threads), Memory(max_memory))
        self.stepper = Stepper(
            start.cells, start.generation, self.settings, engine, start.background
        )
        self.name, self.comments = start.name, start.comments

    @property
    def resources(self) -> Resources:
        settings, engine = self.settings, self.stepper.requested
        return Resources(engine=engine, threads=settings.threads, max_memory=settings.memory.given)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        stepper = self.stepper
        goal = generation_count(stepper.generation + generation_count(generations))
        progress = progress_function(progress)
        while (left := goal - stepper.generation) > 0:
            try:
                stepper.advance(left)
            except (MemoryLimitError, MemoryError) as error:
                cause = error if isinstance(error, MemoryLimitError) else "Memory ran out."
                raise MemoryLimitError(
                    f"Stopped at generation {digits(stepper.generation)}. {cause}"
                ) from None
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

"""A run and its outputs. One that fails is named and dropped; the others still get the result."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .._api.universe import Universe, inside
from .._base.errors import HyperlifeError, MemoryLimitError
from .._base.signals import exit_status, uninterrupted
from .._base.text import digits
from . import stdio
from .group import FAILURES, fail, report
from .outputs import kept_beside
from .progress import ProgressBar

if TYPE_CHECKING:
    from .._api.checkpoint import Checkpoint


class Output(NamedTuple):
    # Called with the last generation, however the run ended.
    finish: Callable[[Universe], None]
    # Called at the start and at each multiple of `every` from it, short of the last generation.
    look: Callable[[Universe], None] | None = None
    every: int | None = None
    # Files are finished first, because a stream can block.
    is_file: bool = False
    # If `finish` fails, the cells are kept beside this path.
    spare_beside: str | None = None


class RunJob:
    def __init__(self, universe: Universe, outputs: list[Output], saver: "Checkpoint | None"):
        self._universe = universe
        self._outputs = [Output(saver.save, is_file=True), *outputs] if saver else outputs
        self._saver = saver
        self._saves_fail = False
        self._status = 0

    def run(self, goal: int) -> int:
        """Step to the goal and finish every output. Returns the status of the first trouble."""
        try:
            with ProgressBar("Generation", goal) as bar:
                self._advance(goal, bar)
        except KeyboardInterrupt as interruption:
            reached = digits(self._universe.generation)
            self._status = fail(f"Interrupted at generation {reached}.", exit_status(interruption))
        except MemoryLimitError as error:
            self._note(error)
        with uninterrupted(unless_repeated=True):
            self._finish(files=True)
        self._finish(files=False)
        return self._status

    def _advance(self, goal: int, bar: ProgressBar) -> None:
        def on_progress(generation: int) -> None:
            bar.update(generation)
            self._save_if_due()

        universe = self._universe
        start = universe.generation
        while universe.generation < goal:
            done, left = universe.generation - start, goal - universe.generation
            for output in self._outputs[:]:
                if output.look and output.every and done % output.every == 0:
                    if not output.is_file:
                        bar.hide()
                    self._try(output, output.look)
            if not self._outputs:
                return
            inside(universe).stepper.expect(left)
            waits = (each.every - done % each.every for each in self._outputs if each.every)
            universe.step(min([left, *waits]), progress=on_progress)

    def _save_if_due(self) -> None:
        """A disk that is full now may have room later, so this is said once and tried again."""
        try:
            if self._saver:
                self._saver.tick(self._universe)
        except (HyperlifeError, MemoryError) as error:
            if not self._saves_fail:
                fail(f"{str(error) or 'Memory ran out.'} The run goes on, and will try again.", 0)
            self._saves_fail = True

    def _finish(self, files: bool) -> None:
        for output in self._outputs[:]:
            if output.is_file == files:
                self._try(output, output.finish)

    def _try(self, output: Output, action: Callable[[Universe], None]) -> None:
        try:
            action(self._universe)
        except FAILURES as error:
            self._outputs.remove(output)
            if isinstance(error, HyperlifeError) and output.spare_beside:
                with suppress(MemoryError, MemoryLimitError):  # the cells cannot even be gathered
                    document = inside(self._universe).document()
                    error = kept_beside(output.spare_beside, document, error)
            elif isinstance(error, OSError) and not output.is_file:
                try:
                    sys.stdout.flush()
                except OSError:
                    stdio.discard(sys.stdout)
            self._note(error)

    def _note(self, error: Exception) -> None:
        status = report(error)
        self._status = self._status or status

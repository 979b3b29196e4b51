"""`hyperlife run`."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

import click

from .._api.universe import Universe, inside
from .._base.arguments import generation_count
from .._base.errors import BadValueError, HyperlifeError, MemoryLimitError, PathError
from .._base.files import check_spares_inputs
from .._base.signals import exit_status, uninterrupted
from .._base.text import digits
from .._document import Document
from .._formats.writing import is_drawing
from .._rules import UnknownRuleError
from . import stdio
from .drawing import Drawing, drawing_options, drawn_outputs, printed_every
from .group import FAILURES, fail, path_option, report
from .outputs import CellWriter, Output, Report, check_distinct, kept_beside, slice_of
from .source import generations_option, read_source, source_options, universe_of
from .stdio import ProgressBar

if TYPE_CHECKING:
    from .._api.checkpoint import Checkpoint


@click.command("run")
@click.argument("source")
@generations_option(1, "Such as 1000, 1e6 or 2^20.")
@source_options
@click.option("--each", is_flag=True, help="Show every cycle, with its time.")
@click.option("--count", is_flag=True, help="Print only the totals.")
@click.option("--times", is_flag=True, help="Add the time. With --count, print a table.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a generation.")
@click.option("-o", "--output", metavar="FILE", help="Write the result, or draw it.")
@click.option("--to", "to_format", metavar="FORMAT", help="The format of -o, or of the output.")
@path_option("--checkpoint", help="Save now and then, and resume from there.")
@drawing_options
def run_command(
    source: str,
    generations: int,
    output: str | None,
    to_format: str | None,
    checkpoint: str | None,
    **options: Any,
) -> None:
    """Advance a pattern and print the result.

    SOURCE is a file, - for standard input, a built-in name (glider) or a picture ('.#. ..# ###').
    """
    drawing = Drawing(*map(options.pop, Drawing._fields))
    count, times, as_json = map(options.pop, ("count", "times", "as_json"))
    target = "-" if output is None and to_format else output
    check_distinct({"-o": target, "--checkpoint": checkpoint, "--plot": drawing.plot})
    if target == "-" and (drawing.each or count or times or as_json):
        raise BadValueError(
            "--each, --count, --times and --json need standard output. Add -o FILE."
        )
    if to_format and is_drawing(target):
        raise BadValueError("--to is not for drawings: the file's suffix says it all.")
    for path in filter(None, (drawing.plot, target if is_drawing(target) else None)):
        check_spares_inputs(path, [source])
    check_spares_inputs(target or "-", filter(None, [options["rule"]]))
    document = read_source(source, options.pop("from_format"), options["rule"])
    universe = start = _start(document, source, checkpoint, **options)
    goal = generation_count(universe.generation + generations)
    part = slice_of(None if is_drawing(target) else drawing.slice, universe)

    with ExitStack() as stack:
        saver = None
        if checkpoint is not None:
            from .._api.checkpoint import Checkpoint, sole_writer

            stack.enter_context(sole_writer(checkpoint))
            saver = Checkpoint(checkpoint, universe)
            universe = _resume(saver, universe, goal)
        outputs = []
        if target != "-":
            report = Report("json" if as_json else "count" if count else "printout", part, times)
            outputs.append(Output(report.show, report.show, printed_every(drawing, target)))
        if target is not None and not is_drawing(target):
            writer = CellWriter(target, to_format, universe, part)
            writer.check_spares(source, document, start)
            spare = target if writer.is_file else None
            outputs.append(Output(writer.write, is_file=writer.is_file, spare_beside=spare))
        outputs += drawn_outputs(drawing, target, universe, goal - universe.generation)
        raise click.exceptions.Exit(RunJob(universe, outputs, saver).run(goal))


def _start(document: Document, source: str, checkpoint: str | None, **options: Any) -> Universe:
    """The source's universe. If its rule file has gone, a checkpoint has a copy."""
    try:
        return universe_of(document, source, **options)
    except (UnknownRuleError, PathError):
        from .._api.checkpoint import saved_rule

        rule = checkpoint and saved_rule(checkpoint, str(options["rule"] or document.rule))
        if not rule:
            raise
    return Universe(document, **{**options, "rule": rule})


def _resume(saver: "Checkpoint", start: Universe, goal: int) -> Universe:
    universe = saver.resume()
    if universe.generation > goal:
        raise BadValueError(
            f"The checkpoint is at generation {digits(universe.generation)}, "
            f"past the {digits(goal)} asked for."
        )
    if universe is not start:
        click.echo(f"Resuming from generation {digits(universe.generation)}.", err=True)
    return universe


class RunJob:
    """A run and its outputs. One that fails is named and dropped; the others get the result."""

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

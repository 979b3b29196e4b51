"""hyperlife run"""

import json
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from ... import _formats
from ..._base.errors import BadValueError, HyperlifeError, MemoryLimitError
from ..._base.files import check_writable
from ..._base.signals import exit_status
from ..._base.text import digits, generation_count
from ..._formats.printout import printout
from ..._universe import DRAWING_SUFFIXES, Universe, inside
from .. import OUT_OF_RESOURCES, streams
from ..drawing import Drawing, Recorder, drawing_options, recorders
from ..group import fail
from ..progress import ProgressBar
from ..source import count_value, open_source, source_options

if TYPE_CHECKING:
    from ..._checkpoint import Checkpoint


@click.command("run")
@click.argument("source")
@click.option(
    "-n",
    "--generations",
    default="1",
    metavar="N",
    callback=count_value,
    help="Such as 1000, 1e6 or 2^20.  [default: 1]",
)
@source_options
@click.option("--each", is_flag=True, help="Show every cycle, with its time.")
@click.option("--count", is_flag=True, help="Print only the totals.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a generation.")
@click.option("-o", "--output", metavar="FILE", help="Write the result, or draw it.")
@click.option("--to", "to_format", metavar="FORMAT", help="The format of -o, or of the output.")
@click.option("--checkpoint", metavar="FILE", help="Save now and then, and resume from there.")
@drawing_options
def command(
    source: str,
    generations: int,
    each: bool,
    count: bool,
    as_json: bool,
    output: str | None,
    to_format: str | None,
    checkpoint: str | None,
    drawing: Drawing,
    **options: Any,
) -> None:
    """Advance a pattern and print the result.

    SOURCE is a file, - for standard input, a built-in name (glider) or a picture ('.#. ..# ###').
    """
    universe = open_source(source, **options)
    goal = generation_count(universe.generation + generations)
    saver = None
    if checkpoint is not None:
        if output and os.path.realpath(output) == os.path.realpath(checkpoint):
            raise BadValueError("-o and --checkpoint name the same file.")
        saver, universe = _resume(checkpoint, universe, goal)
    result = _Result(output, to_format, universe)
    if result.takes_standard_output and (each or count or as_json):
        raise BadValueError("--each, --count and --json need standard output. Add -o FILE.")
    feeds = recorders(drawing, output, universe, goal - universe.generation)
    has_files = bool(feeds or saver or output)
    report = _Report("json" if as_json else "count" if count else "printout", each, has_files)

    status = 0
    try:
        with ProgressBar("Generation", goal) as bar:
            _advance(universe, goal, report, feeds, saver, bar)
    except KeyboardInterrupt as interruption:
        status = fail(
            f"Interrupted at generation {digits(universe.generation)}.", exit_status(interruption)
        )
    except MemoryLimitError as error:
        status = fail(str(error), OUT_OF_RESOURCES)

    try:
        if saver:
            saver.save(universe)
        if not result.takes_standard_output:
            report.show(universe)
        result.write(universe)
        for feed in feeds:
            feed.record(universe)
            feed.finish()
    except HyperlifeError as error:
        if not status:
            raise
        fail(str(error), status)
    raise click.exceptions.Exit(status)


def _resume(path: str, start: Universe, goal: int) -> tuple["Checkpoint", Universe]:
    from ..._checkpoint import Checkpoint

    saver = Checkpoint(path, start)
    universe = saver.resume()
    if universe.generation > goal:
        raise BadValueError(
            f"The checkpoint is at generation {digits(universe.generation)}, "
            f"past the {digits(goal)} asked for."
        )
    if universe is not start:
        click.echo(f"Resuming from generation {digits(universe.generation)}.", err=True)
    return saver, universe


def _advance(
    universe: Universe,
    goal: int,
    report: "_Report",
    feeds: list[Recorder],
    saver: "Checkpoint | None",
    bar: ProgressBar,
) -> None:
    """Step to the goal, stopping wherever something wants a look. The last look is the caller's."""

    def on_progress(generation: int) -> None:
        bar.update(generation)
        if saver:
            saver.tick(universe)

    start = universe.generation
    while universe.generation < goal:
        done, left = universe.generation - start, goal - universe.generation
        if report.each:
            bar.hide()
            report.show(universe)
        for feed in feeds:
            if feed.every and done % feed.every == 0:
                feed.record(universe)
        inside(universe).stepper.expect(left)
        intervals = [feed.every for feed in feeds if feed.every] + [1] * report.each
        step = min([left, *(every - done % every for every in intervals)])
        universe.step(step, progress=on_progress)


class _Report:
    """Prints generations, each once."""

    def __init__(self, style: str, each: bool, has_files: bool) -> None:
        self.each = each
        self._style = style
        self._has_files = has_files
        self._shown: int | None = None
        self._seconds = 0.0

    def show(self, universe: Universe) -> None:
        if universe.generation == self._shown:
            return
        try:
            print(self._text(universe), flush=True)
        except BrokenPipeError:
            if not self._has_files:
                raise
            # The reader has left, but the files are still wanted.
            streams.discard(sys.stdout)
            self.each = False
        self._shown, self._seconds = universe.generation, inside(universe).stepper.seconds

    def _text(self, universe: Universe) -> str:
        seconds = inside(universe).stepper.seconds
        if self._style == "count":
            return f"Total active: {digits(universe.population)}"
        if self._style == "json":
            figures = {
                "generation": universe.generation,
                "population": universe.population,
                "dimensions": universe.dimensions,
                "rule": str(universe.rule),
                "edges": universe.edges,
                "size": universe.size,
                "engine": inside(universe).stepper.running,
                "seconds": round(seconds, 6),
            }
            return json.dumps(figures)
        if self._shown is None:
            return printout.render(inside(universe).document())
        return "\n" + printout.render(inside(universe).document(), seconds=seconds - self._seconds)


class _Result:
    """Where `-o` and `--to` send the cells, checked before the run. Recorders take drawings."""

    def __init__(self, path: str | None, format: str | None, universe: Universe) -> None:
        self.takes_standard_output = path == "-" or (path is None and format is not None)
        self._path = None if path == "-" else path
        self._format = None
        if path and path.lower().endswith(DRAWING_SUFFIXES):
            if format:
                raise BadValueError("--to is not for drawings: the file's suffix says it all.")
        elif path is not None or format is not None:
            self._format = _formats.output_format(self._path, format, inside(universe).document())
            if self._path is not None:
                check_writable(self._path)

    def write(self, universe: Universe) -> None:
        if self._format is None:
            return
        document = inside(universe).document()
        if self._path is None:
            _formats.write_stream(document, sys.stdout.buffer, self._format)
        else:
            _formats.write_file(document, self._path, self._format)
        if notice := _formats.loss_notice(document, self._format):
            click.echo(notice, err=True)

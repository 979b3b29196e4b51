"""hyperlife run"""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ..._api.universe import Universe
from ..._base.arguments import generation_count
from ..._base.errors import BadValueError, PathError
from ..._base.files import check_spares_inputs
from ..._base.text import digits
from ..._document import Document
from ..._rules import UnknownRuleError
from ..drawing import Drawing, drawing_options, drawn_outputs, printed_every
from ..group import path_option
from ..job import Output, RunJob
from ..outputs import CellWriter, Report, check_distinct, is_drawing, slice_of
from ..source import generations_option, read_source, source_options, universe_of

if TYPE_CHECKING:
    from ..._api.checkpoint import Checkpoint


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
def command(
    source: str,
    generations: int,
    output: str | None,
    to_format: str | None,
    checkpoint: str | None,
    drawing: Drawing,
    **options: Any,
) -> None:
    """Advance a pattern and print the result.

    SOURCE is a file, - for standard input, a built-in name (glider) or a picture ('.#. ..# ###').
    """
    each, count, times, as_json = map(options.pop, ("each", "count", "times", "as_json"))
    target = "-" if output is None and to_format else output
    check_distinct({"-o": target, "--checkpoint": checkpoint, "--plot": drawing.plot})
    if target == "-" and (each or count or times or as_json):
        raise BadValueError(
            "--each, --count, --times and --json need standard output. Add -o FILE."
        )
    if to_format and is_drawing(target):
        raise BadValueError("--to is not for drawings: the file's suffix says it all.")
    for path in filter(None, (drawing.plot, target if is_drawing(target) else None)):
        check_spares_inputs(path, [source])
    check_spares_inputs(target or "-", filter(None, [options["rule"]]))
    document = read_source(source, options.pop("from_format"))
    universe = start = _start(document, source, checkpoint, **options)
    goal = generation_count(universe.generation + generations)
    part = slice_of(None if is_drawing(target) else drawing.slice, universe)

    with ExitStack() as stack:
        saver = None
        if checkpoint is not None:
            from ..._api.checkpoint import Checkpoint

            saver = Checkpoint(checkpoint, universe)
            stack.enter_context(saver.claimed())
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
        from ..._api.checkpoint import saved_rule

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

"""`hyperlife search` and `hyperlife reverse`, and the printing of their solutions."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any

import click

from .._api.pattern import Pattern
from .._api.universe import inside
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import check_spares_inputs, check_writable, replacing
from .._base.text import quoted
from .._document import Document
from .._formats import writing
from .._formats.rule_files import find_rule
from .._formats.writing import is_drawing
from .._search.periodic import search
from .._search.predecessors import predecessors
from .._search.solutions import Solutions
from .group import NEGATIVE_ANSWER, path_option
from .outputs import check_distinct
from .source import (
    count_option,
    open_source,
    option_group,
    read_source,
    size_option,
    space_options,
    worker_options,
)
from .stdio import ProgressBar

_DRAWING = "drawing"
_PARTS = 10_000  # of the progress bar
_FORMATS_OF_MANY = ("rle", "printout", "json")  # whose patterns may follow each other in a file

# What `answer` takes.
solution_options = option_group(
    click.option("--all", "wants_all", is_flag=True, help="Print every solution, as it is found."),
    click.option("--count", "wants_count", is_flag=True, help="Print only how many there are."),
    click.option("--smallest", "wants_smallest", is_flag=True, help="One with the fewest cells."),
    count_option("--max-population", of="cells", help="At most so many cells."),
    click.option("--json", "as_json", is_flag=True, help="Print a line of JSON a solution."),
    click.option("-o", "--output", metavar="FILE", help="Save or draw, as the suffix says."),
    click.option(
        "--time-limit", type=float, metavar="SECONDS", help="Then give up, with status 3."
    ),
    path_option("--checkpoint", help="Save the search here, and resume from it."),
    worker_options,
)


def _shift(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    steps = text.strip("() ").split(",")
    if not all(re.fullmatch(r"\s*[-+]?[0-9]{1,100}\s*", step) for step in steps):
        raise BadValueError(f"{quoted(text)} is not a shift. Write it like 2,0 or 1,-1,0.")
    return list(map(int, steps))


@click.command("search")
@size_option("The box that every phase lies in.", required=True)
@click.option("--period", default=1, show_default=True, metavar="P", help="1 is a still life.")
@click.option(
    "--shift", metavar="X,Y[,Z...]", callback=_shift, help="How far it moves in a period."
)
@click.option("--rule", default="B3/S23", show_default=True, metavar="RULE")
@click.option("--symmetry", metavar="NAME", help="Of the whole box, such as y, x=y or C2_4.")
@click.option("--alive", metavar="SOURCE", help="Cells that generation 0 must have.")
@click.option("--dead", metavar="SOURCE", help="Cells that it must not have.")
@solution_options
def search_command(
    size: list[Any],
    period: int,
    shift: list[int] | None,
    rule: str,
    symmetry: str | None,
    **options: Any,
) -> None:
    """Find a still life, an oscillator or a spaceship that fits in a box.

    It is printed for `identify` or `run` to read. Exit status 1 is a proof that there is none.

    Try: hyperlife search --size 4x4 --period 4 --shift 1,1 | hyperlife identify -
    """
    if None in size:
        raise BadValueError("A search needs a box with no endless side.")
    sources = {name: path for name in ("alive", "dead") if (path := options.pop(name)) is not None}
    if options["output"]:
        check_spares_inputs(options["output"], [rule, *sources.values()])
    fixed: dict[str, Any] = {
        name: Pattern._of(read_source(path, None, rule).cells) for name, path in sources.items()
    }
    ask = partial(
        search, size, period=period, shift=shift, rule=find_rule(rule), symmetry=symmetry, **fixed
    )
    answer(ask, "There is no such pattern in the box.", **options)


@click.command("reverse")
@click.argument("source")
@count_option("-n", "--generations", default=1, help="How far back to go.")
@click.option(
    "--margin",
    type=int,
    metavar="M",
    help="Earlier generations stay so near the pattern's bounds.  [default: N + 1]",
)
@click.option(
    "--free",
    is_flag=True,
    help="Match only the bounds, and any --margin. Anything may lie outside.",
)
@space_options
@solution_options
def reverse_command(
    source: str, generations: int, margin: int | None, free: bool, **options: Any
) -> None:
    """Find a pattern that becomes this one.

    SOURCE is as for `run`, and a board is searched whole. Exit status 1 is a proof that there is
    none; with --free, that the pattern is a Garden of Eden.

    Try: hyperlife reverse glider -n 2 | hyperlife run - -n 2
    """
    if options["output"]:
        check_spares_inputs(options["output"], filter(None, [source, options["rule"]]))
    names = ("dimensions", "rule", "size", "edges", "from_format")
    universe = open_source(source, **{name: options.pop(name) for name in names})
    if not (free or inside(universe).settings.space.board):
        none = "There is no predecessor within the margin. --free shows whether there is any."
    elif generations == 1 and options["max_population"] is None:
        none = "There is no predecessor: it is a Garden of Eden."
    else:
        none = "There is no such predecessor."
    answer(partial(predecessors, universe, generations, margin=margin, free=free), none, **options)


def answer(ask: Callable[..., Solutions], no_solution: str, **options: Any) -> None:
    """Print or save what the flags want of `ask(**keywords)`."""
    goals = [goal for goal in ("all", "count", "smallest") if options.pop(f"wants_{goal}")]
    as_json, output = options.pop("as_json"), options.pop("output")
    output = None if output == "-" else output
    if len(goals) > 1:
        raise BadValueError(f"Give --{goals[0]} or --{goals[1]}, not both.")
    if goals == ["count"] and output:
        raise BadValueError("--count gives no pattern for -o to save.")
    check_distinct({"-o": output, "--checkpoint": options["checkpoint"]})
    with ProgressBar("Searched part", _PARTS) as bar:
        solutions = ask(progress=lambda share: bar.update(int(share * _PARTS)), **options)
        if goals == ["count"]:
            count = solutions.count()
            bar.hide()
            click.echo(json.dumps({"count": count}) if as_json else count)
            raise click.exceptions.Exit(0 if count else NEGATIVE_ANSWER)
        format = _format(solutions._document(), output, as_json)
        if goals == ["all"]:
            is_found = _write_all(map(solutions._document, solutions), output, format, bar)
        else:
            found = solutions.smallest() if goals else solutions.first()
            if is_found := found is not None:
                _write_one(solutions._document(found), output, format, bar)
    if not is_found:
        click.echo(no_solution, err=True)
        raise click.exceptions.Exit(NEGATIVE_ANSWER)


def _format(empty: Document, output: str | None, as_json: bool) -> str:
    """Checked before the search to hold the rule and the board."""
    if output:
        check_writable(output)
    if is_drawing(output) and not as_json:
        return _DRAWING
    if output or as_json:
        return writing.output_format(output, "json" if as_json else None, empty)
    try:
        return writing.output_format(None, "rle" if empty.cells.dimensions == 2 else None, empty)
    except BadValueError:
        return "printout"


def _write_one(document: Document, output: str | None, format: str, bar: ProgressBar) -> None:
    if not output:
        _write_all([document], None, format, bar)
    elif format == _DRAWING:
        writing.save(document, output)
    else:
        writing.write_file(document, output, format)
        if notice := writing.loss_notice(document, format):
            click.echo(notice, err=True)


def _write_all(
    documents: Iterable[Document], output: str | None, format: str, bar: ProgressBar
) -> bool:
    """Says whether there were any. If the search is broken off, a file keeps those so far."""
    if output and (format not in _FORMATS_OF_MANY or output.lower().endswith(".gz")):
        raise BadValueError(
            "With --all, -o takes a file of RLEs, printouts or JSON: .rle, .txt or .json."
        )
    stream = None
    with ExitStack() as file:
        try:
            for document in documents:
                if stream is None:
                    stream = file.enter_context(replacing(output)) if output else sys.stdout.buffer
                elif format == "printout":
                    stream.write(b"\n")
                if not output:
                    bar.hide()
                text = writing.to_text(document, format)
                stream.write((text.replace("\n", "") + "\n" if format == "json" else text).encode())
                stream.flush()
        except (KeyboardInterrupt, HyperlifeError):
            file.close()  # cleanly, since an error would discard what has been written
            raise
    return stream is not None

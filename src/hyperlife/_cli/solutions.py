"""What `search` and `reverse` share: their options, and the printing of solutions."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

import click

from .. import _formats
from .._api.saving import saved_as_drawing
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import check_writable, replacing
from .._document import Document
from .._search.solutions import Solutions
from .analysis import worker_options
from .group import NEGATIVE_ANSWER, path_option
from .outputs import check_distinct, is_drawing
from .progress import ProgressBar
from .source import count_option, option_group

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
        return _formats.output_format(output, "json" if as_json else None, empty)
    try:
        return _formats.output_format(None, "rle" if empty.cells.dimensions == 2 else None, empty)
    except BadValueError:
        return "printout"


def _write_one(document: Document, output: str | None, format: str, bar: ProgressBar) -> None:
    if not output:
        _write_all([document], None, format, bar)
    elif format == _DRAWING:
        saved_as_drawing(document, output, None)
    else:
        _formats.write_file(document, output, format)
        if notice := _formats.loss_notice(document, format):
            click.echo(notice, err=True)


def _write_all(
    documents: Iterable[Document], output: str | None, format: str, bar: ProgressBar
) -> bool:
    """Says whether there were any. If the search is broken off, a file keeps those so far."""
    if output and (format not in _FORMATS_OF_MANY or output.lower().endswith(".gz")):
        raise BadValueError(
            "With --all, -o takes a file of RLEs, printouts or JSON: .rle, .txt or .json."
        )
    documents, interruption = iter(documents), None
    if (document := next(documents, None)) is None:
        return False
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        try:
            while document is not None:
                if not output:
                    bar.hide()
                text = _formats.to_text(document, format)
                stream.write((text.replace("\n", "") + "\n" if format == "json" else text).encode())
                stream.flush()
                if (document := next(documents, None)) is not None and format == "printout":
                    stream.write(b"\n")
        except (KeyboardInterrupt, HyperlifeError) as error:
            interruption = error
    if interruption:
        raise interruption
    return True

"""`hyperlife check`: compare a program's printout with the truth."""

import json
from dataclasses import asdict
from typing import Any

import click

from .._base.errors import BadValueError
from .._teaching.check import Checker, Verdict
from .._text import decoding
from .group import BAD_INPUT, NEGATIVE_ANSWER
from .source import generations_option, read_bytes, read_source, source_options, universe_of


@click.command("check")
@click.argument("source")
@click.argument("printout")
@generations_option(
    None, "The cycle that PRINTOUT must reach. Needed for one picture or total with no heading."
)
@click.option(
    "--strict/--no-strict",
    default=True,
    help="Whether a line that may hold data, and was not read, makes PRINTOUT unreadable.  "
    "[default: strict]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one JSON object.")
@source_options
def check_command(
    source: str,
    printout: str,
    generations: int | None,
    strict: bool,
    as_json: bool,
    from_format: str | None,
    **options: Any,
) -> None:
    """Compare a program's printout with the truth.

    PRINTOUT is a file, or - for standard input, that holds the cells or just the totals that a
    program printed for SOURCE. The first wrong cycle and cell are named, with the rule that
    applies. The exit status is 0 if all was read and is right, 1 if something is wrong, and 2 if
    PRINTOUT or a line of it cannot be read.

    Try: python life.py | hyperlife check '.#. ..# ###' - -d 3
    """
    if source == printout == "-":
        raise BadValueError("Only one of SOURCE and PRINTOUT can be standard input.")
    document = read_source(source, from_format, options["rule"])
    checker = Checker(universe_of(document, source, **options), generations, document.extent)
    data, origin = read_bytes(printout)
    try:
        reading = checker.reading(decoding.decoded(decoding.unpacked(data, origin), origin), origin)
        verdict = checker.verdict(reading, strict)
    except BadValueError as error:
        if as_json:
            click.echo(_as_json(Verdict("unreadable", str(error))))
        raise
    if as_json:
        click.echo(_as_json(verdict))
    else:
        for notice in verdict.notices:
            click.echo(notice, err=True)
        click.echo(verdict.message)
    if not verdict:
        raise click.exceptions.Exit(NEGATIVE_ANSWER if verdict.verdict == "wrong" else BAD_INPUT)


def _as_json(verdict: Verdict) -> str:
    return json.dumps({**asdict(verdict), "correct": verdict.correct})

"""`hyperlife check`: compare a program's printout with the truth."""

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from ..._base.errors import BadValueError
from ..._base.text import printable
from ..._teaching.check import Judge, Verdict
from ..._text import decoding
from ..group import BAD_INPUT, NEGATIVE_ANSWER
from ..source import count_value, read_source, source_options, universe_of


@click.command("check")
@click.argument("source")
@click.argument("printout")
@click.option(
    "-n",
    "--generations",
    "--cycles",
    metavar="N",
    callback=count_value,
    help="The cycle that PRINTOUT must reach. Needed for one picture or total with no heading.",
)
@click.option(
    "--strict", is_flag=True, help="Exit with 2, not 0, if a line that may hold data was not read."
)
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one JSON object.")
@source_options
def command(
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
    applies. The exit status is 0 if all is right, 1 if not, and 2 if PRINTOUT cannot be read.

    Try: python life.py | hyperlife check '.#. ..# ###' - -d 3
    """
    if source == printout == "-":
        raise BadValueError("Only one of SOURCE and PRINTOUT can be standard input.")
    document = read_source(source, from_format)
    judge = Judge(universe_of(document, source, **options), generations, document.extent)
    origin = "standard input" if printout == "-" else printable(printout)
    if printout == "-":
        data = decoding.all_bytes(sys.stdin.buffer, origin)
    else:
        data = decoding.file_bytes(printout, origin)
    try:
        text = decoding.decoded(decoding.unpacked(data, origin), origin)
        del data
        verdict = judge.verdict(text, origin)
    except BadValueError as error:
        if as_json:
            click.echo(_as_json("unreadable", Verdict(False, str(error))))
        raise
    is_unsure = strict and verdict.correct and bool(verdict.passed_over)
    if as_json:
        word = "unreadable" if is_unsure else "correct" if verdict else "wrong"
        click.echo(_as_json(word, verdict))
    else:
        for notice in verdict.notices:
            click.echo(notice, err=True)
        click.echo(verdict.message)
    if is_unsure or not verdict:
        raise click.exceptions.Exit(BAD_INPUT if is_unsure else NEGATIVE_ANSWER)


def _as_json(word: str, verdict: Verdict) -> str:
    return json.dumps({"verdict": word, **asdict(verdict), "correct": word == "correct"})

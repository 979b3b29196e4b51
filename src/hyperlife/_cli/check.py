"""`hyperlife check` and `hyperlife mark`: one program's printout, or a whole class's."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from .._base.errors import BadValueError
from .._base.files import check_writable
from .._base.text import printable
from .._teaching.check import Checker, Verdict
from .._text import decoding
from .group import BAD_INPUT, NEGATIVE_ANSWER, path_option
from .source import generations_option, read_bytes, read_source, source_options, universe_of

_strict_option = click.option(
    "--strict/--no-strict",
    default=True,
    help="Whether a line that may hold data, and was not read, makes a printout unreadable.  "
    "[default: strict]",
)


@click.command("check")
@click.argument("source")
@click.argument("printout")
@generations_option(
    None, "The cycle that PRINTOUT must reach. Needed for one picture or total with no heading."
)
@_strict_option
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


@click.command("mark")
@click.argument("folder", type=Path)
@click.argument("submissions", type=Path)
@path_option("-o", "--output", default="marks.csv", show_default=True, type=Path)
@_strict_option
def mark_command(folder: Path, submissions: Path, output: Path, strict: bool) -> None:
    """Check a whole class's printouts.

    FOLDER is what `hyperlife assign` wrote. SUBMISSIONS is a folder or a zip, as a learning
    platform exports it: a file is the student's whose name, login or id is in its path. Each
    student gets a row: correct, wrong, unreadable or missing. No program is run.

    Try: hyperlife mark week-3 handed-in -o marks.csv
    """
    from .._teaching.marking import VERDICTS, StudentMark, mark
    from .._text.sheets import write_sheet

    check_writable(output)
    marks, notices = mark(folder, submissions, output, strict)
    write_sheet(output, StudentMark._fields, marks)
    for notice in notices:
        click.echo(printable(notice), err=True)
    counts = Counter(row.verdict for row in marks)
    click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS) + ".")
    if partly_read := sum(row.is_partly_read for row in marks):
        click.echo(f"Of the correct, {partly_read} had lines that may hold data and were not read.")
    if copied := sum(bool(row.answer_of) for row in marks):
        click.echo(
            f"Of the wrong, {copied} gave another's answer. A lone number may do so by chance."
        )

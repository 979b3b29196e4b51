"""`hyperlife mark`: check a whole class's printouts."""

from collections import Counter
from pathlib import Path

import click

from .._base.files import check_writable
from .._base.text import printable
from .._teaching.marking import VERDICTS, StudentMark, mark
from .._text.sheets import write_sheet
from .group import path_option


@click.command("mark")
@click.argument("folder", type=Path)
@click.argument("submissions", type=Path)
@path_option("-o", "--output", default="marks.csv", show_default=True, type=Path)
@click.option(
    "--strict/--no-strict",
    default=True,
    help="Whether a line that may hold data, and was not read, makes a file unreadable.  "
    "[default: strict]",
)
def mark_command(folder: Path, submissions: Path, output: Path, strict: bool) -> None:
    """Check a whole class's printouts.

    FOLDER is what `hyperlife assign` wrote. SUBMISSIONS is a folder or a zip, as a learning
    platform exports it: a file is the student's whose name, login or id is in its path. Each
    student gets a row: correct, wrong, unreadable or missing. No program is run.

    Try: hyperlife mark week-3 handed-in -o marks.csv
    """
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

"""`hyperlife mark`: check a whole class's printouts."""

import os
from collections import Counter
from pathlib import Path

import click

from ..._base.errors import BadValueError
from ..._base.files import check_writable
from ..._base.text import printable
from ..._teaching.classes.key import key_path
from ..._teaching.classes.marking import VERDICTS, Mark, mark
from ..._text.sheets import write_sheet


@click.command("mark")
@click.argument("folder", type=Path)
@click.argument("submissions", type=Path)
@click.option("-o", "--output", default="marks.csv", show_default=True, metavar="FILE", type=Path)
@click.option(
    "--strict",
    is_flag=True,
    help="Call a file unreadable if a line that may hold data was not read.",
)
def command(folder: Path, submissions: Path, output: Path, strict: bool) -> None:
    """Check a whole class's printouts.

    FOLDER is what `hyperlife assign` wrote, and SUBMISSIONS is a folder with a file NAME.* from
    each student. Each student gets a row: correct, wrong, unreadable or missing. No program is run.

    Try: hyperlife mark week-3 handed-in -o marks.csv
    """
    if os.path.realpath(output) == os.path.realpath(key_path(folder)):
        raise BadValueError("The marks would replace the key. Choose another file with -o.")
    check_writable(output)
    marks, strays = mark(folder, submissions, strict)
    write_sheet(output, Mark._fields, marks)
    for name in strays:
        if os.path.realpath(submissions / name) != os.path.realpath(output):
            click.echo(printable(f"{name} matches no name."), err=True)
    counts = Counter(row.verdict for row in marks)
    click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS) + ".")
    if partly_read := sum(row.is_partly_read for row in marks):
        click.echo(f"Of the correct, {partly_read} had lines that may hold data and were not read.")
    if copied := sum(bool(row.answer_of) for row in marks):
        click.echo(
            f"Of the wrong, {copied} gave another's answer. A lone number may do so by chance."
        )

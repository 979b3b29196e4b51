"""`hyperlife assign`: give each student an input of their own."""

from pathlib import Path

import click

from .._base.text import printable
from .._formats.rule_files import find_rule
from .._rules.transition import counted
from .._space import EDGES, dimension_count
from .._teaching.assigning import InputRecipe, Task, assign, key_path
from .._teaching.roster import read_roster
from .._teaching.soups import DEFAULT_DENSITY
from .._text.sheets import text_of
from .group import path_option
from .source import generations_option, read_bytes, size_option


@click.command("assign")
@click.argument("roster")
@path_option("-o", "--output", "folder", required=True, metavar="FOLDER", type=Path)
@click.option("--seed", required=True, metavar="TEXT", help="Any text. Keep it from the class.")
@click.option("-d", "--dimensions", default=3, show_default=True, metavar="D")
@generations_option(6)
@click.option("--rule", default="B3/S23", show_default=True, metavar="RULE")
@click.option(
    "--edges", type=click.Choice(EDGES, False), default="infinite", help="What lies past the input."
)
@size_option(
    "Of every input.  [default: 8x8, or larger where that keeps answers apart]", metavar="WxH"
)
@click.option(
    "--density", default=DEFAULT_DENSITY, show_default=True, help="The chance that a cell lives."
)
@click.option("--column", metavar="HEADER", help="The column of names, or its number from 1.")
def assign_command(
    roster: str,
    folder: Path,
    seed: str,
    dimensions: int,
    generations: int,
    rule: str,
    edges: str,
    size: list[int | None] | None,
    density: float,
    column: str | None,
) -> None:
    """Give each student an input of their own.

    ROSTER holds names, one a line or in a spreadsheet's CSV. FOLDER gets inputs/NAME.txt for each,
    and key.csv with the answers, which all differ. Run it again to add names: no input ever changes
    or leaves the key.

    Try: hyperlife assign roster.csv -d 3 -n 6 --seed autumn -o week-3
    """
    data, origin = read_bytes(roster)
    ids, notices = read_roster(text_of(data, origin), origin, column)
    task = Task(dimension_count(dimensions), generations, find_rule(rule), edges)
    added, kept = assign(ids, folder, task, InputRecipe(seed, size, density))
    for notice in notices:
        click.echo(printable(notice), err=True)
    others = f", and kept {kept}" if kept else ""
    click.echo(printable(f"Wrote {counted(added, 'input')} in {folder / 'inputs'}{others}."))
    click.echo(printable(f"The answers are in {key_path(folder)}."))

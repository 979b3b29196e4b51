"""`hyperlife assign` and `hyperlife soup`: a random input for each student, or just one."""

import os
import sys
from pathlib import Path

import click

from .._base.text import counted, printable
from .._cells import from_states
from .._document import Document
from .._formats.writing import write_stream
from .._space import EDGES, dimension_count
from .._teaching.soups import DEFAULT_DENSITY, DEFAULT_SIDE, drawn, soup
from .group import path_option
from .source import generations_option, read_bytes, size_option

_density_option = click.option(
    "--density", default=DEFAULT_DENSITY, show_default=True, help="The chance that a cell lives."
)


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
@_density_option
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
    from .._formats.rule_files import find_rule
    from .._teaching.assigning import InputRecipe, Task, assign, key_path
    from .._teaching.roster import read_roster
    from .._text.sheets import text_of

    data, origin = read_bytes(roster)
    ids, notices = read_roster(text_of(data, origin), origin, column)
    task = Task(dimension_count(dimensions), generations, find_rule(rule), edges)
    added, kept = assign(ids, folder, task, InputRecipe(seed, size, density))
    for notice in notices:
        click.echo(printable(notice), err=True)
    others = f", and kept {kept}" if kept else ""
    click.echo(printable(f"Wrote {counted(added, 'input')} in {folder / 'inputs'}{others}."))
    click.echo(printable(f"The answers are in {key_path(folder)}."))


@click.command("soup")
@size_option(default=f"{DEFAULT_SIDE}x{DEFAULT_SIDE}", show_default=True)
@click.option("--seed", metavar="TEXT", help="Any text.  [default: a new soup every time]")
@_density_option
def soup_command(size: list[int | None], seed: str | None, density: float) -> None:
    """Print a random picture, in layers past two dimensions.

    A seed gives the same picture on every machine.

    Try: hyperlife soup --seed monday | hyperlife run - -d 3 -n 6 --count
    """
    seed = os.urandom(16).hex() if seed is None else seed
    grid = soup(seed, size, density)
    if grid.ndim <= 2:
        click.echo(drawn(grid.reshape(-1, grid.shape[-1])), nl=False)
    else:
        whole = tuple(map(range, grid.shape[::-1]))
        write_stream(Document(from_states(grid), window=whole), sys.stdout.buffer, "printout")

"""`hyperlife soup`: print a random input."""

import os
import sys

import click

from .._cells import from_states
from .._document import Document
from .._formats.writing import write_stream
from .._teaching.soups import DEFAULT_DENSITY, DEFAULT_SIDE, drawn, soup
from .source import size_option


@click.command("soup")
@size_option(default=f"{DEFAULT_SIDE}x{DEFAULT_SIDE}", show_default=True)
@click.option("--seed", metavar="TEXT", help="Any text.  [default: a new soup every time]")
@click.option(
    "--density", default=DEFAULT_DENSITY, show_default=True, help="The chance that a cell lives."
)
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

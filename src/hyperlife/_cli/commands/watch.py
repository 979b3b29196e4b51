"""`hyperlife watch`."""

from typing import Any

import click

from ..source import open_source, source_options


@click.command("watch")
@click.argument("source")
@source_options
@click.option(
    "--speed",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Generations a second.  [default: 8, or 2 from 3-D up]",
)
@click.option("--paused", is_flag=True, help="Wait for a key before playing.")
def command(source: str, speed: int | None, paused: bool, **options: Any) -> None:
    """Play SOURCE live in the terminal.

    Space pauses, n steps, the arrows pan, [ ] and { } change layer, and q quits.
    """
    from ..._view.terminal import watch

    watch(open_source(source, **options), speed=speed, paused=paused)

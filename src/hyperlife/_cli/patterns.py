"""`hyperlife patterns`: list the built-in patterns."""

import click

from .._base.text import aligned
from .._formats.builtins import BUILT_INS


@click.command("patterns")
def patterns_command() -> None:
    """List the built-in patterns.

    Give a name in place of a file: hyperlife run gosper-gun -n 30
    """
    rows = [(each.name, f"{each.description} ({each.credit})") for each in BUILT_INS]
    click.echo(aligned(rows, "<"))

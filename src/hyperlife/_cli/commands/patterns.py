"""`hyperlife patterns`: list the built-in classics."""

import click

from ..._formats.builtins import CLASSICS


@click.command("patterns")
def command() -> None:
    """List the built-in patterns.

    Give a name in place of a file: hyperlife run gosper-gun -n 30
    """
    width = max(len(classic.name) for classic in CLASSICS)
    for classic in CLASSICS:
        click.echo(f"{classic.name:{width}}  {classic.description} ({classic.credit})")

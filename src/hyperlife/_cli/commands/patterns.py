"""`hyperlife patterns`: list the built-in patterns."""

import click

from ..._formats.builtins import BUILT_INS


@click.command("patterns")
def command() -> None:
    """List the built-in patterns.

    Give a name in place of a file: hyperlife run gosper-gun -n 30
    """
    width = max(len(each.name) for each in BUILT_INS)
    for each in BUILT_INS:
        click.echo(f"{each.name:{width}}  {each.description} ({each.credit})")

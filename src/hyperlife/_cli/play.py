"""`hyperlife play`."""

import sys
from typing import Any

import click

from .._base.text import counted
from .._challenge.player import play
from .._challenge.protocol import EDGES
from .._formats.rule_files import find_rule
from .group import NEGATIVE_ANSWER, path_option


@click.command("play")
@click.argument("host")
@click.argument("port", type=int)
@click.option(
    "--rule",
    metavar="RULE",
    default="B3/S23",
    show_default=True,
    help="The server's, in 2-D.",
)
@click.option(
    "--edges",
    type=click.Choice(EDGES, False),
    default="dead",
    show_default=True,
    help="What lies past the server's boards.",
)
@click.option("--rounds", type=int, metavar="N", help="A silent close after N answers is a win.")
@path_option("--transcript", help="Record all that both sides send.")
def play_command(host: str, port: int, rule: str, **options: Any) -> None:
    """Play the timed Life challenge.

    Prints the server's last message. Exits with 0 for a win, 1 for a loss, and 3 when it cannot
    connect.
    """
    on_terminal = sys.stderr.isatty()
    end = "\r" if on_terminal else "\n"  # on a terminal, each line is drawn over the last

    def show(number: int) -> None:
        click.echo(f"Answered round {number}{end}", nl=False, err=True)

    try:
        game = play(host, port, rule=find_rule(rule), progress=show, **options)
    finally:
        if on_terminal:
            click.echo(" " * 30 + "\r", nl=False, err=True)
    if game.won:
        click.echo(f"Won {counted(game.rounds, 'round')} in {game.seconds:.2f} seconds.", err=True)
    elif game.undecided:
        click.echo(game.cause, err=True)
    else:
        click.echo(f"Lost in round {game.rounds + 1}. {game.cause}", err=True)
    if game.message:
        click.echo(game.message)
    if not game.won:
        raise click.exceptions.Exit(NEGATIVE_ANSWER)

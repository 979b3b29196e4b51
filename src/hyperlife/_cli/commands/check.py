"""`hyperlife check`: compare a program's printout with the truth."""

import sys
from typing import Any

import click

from ..._base.errors import BadValueError
from ..._base.text import printable
from ..._check import judge
from ..._check.claims import read_claims
from ..._formats import decoding
from .. import NEGATIVE_ANSWER
from ..source import count_value, open_source, source_options


@click.command("check")
@click.argument("source")
@click.argument("printout")
@click.option(
    "-n",
    "--generations",
    metavar="N",
    callback=count_value,
    help="The cycle that PRINTOUT must reach. Needed for one picture or total with no heading.",
)
@source_options
def command(source: str, printout: str, generations: int | None, **options: Any) -> None:
    """Compare a program's printout with the truth.

    PRINTOUT is a file, or - for standard input, that holds the layers or just the totals that a
    program printed for SOURCE. The first wrong cycle and cell are named, with the rule that
    applies. The exit status is 0 if all is right, and 1 if not.

    Try: python life.py | hyperlife check '.#. ..# ###' - -d 3
    """
    if source == printout == "-":
        raise BadValueError("Only one of SOURCE and PRINTOUT can be standard input.")
    start = open_source(source, **options)
    origin = "standard input" if printout == "-" else printable(printout)
    if printout == "-":
        data = decoding.all_bytes(sys.stdin.buffer, origin)
    else:
        data = decoding.file_bytes(printout, origin)
    text = decoding.decoded(decoding.unpacked(data, origin), origin)
    verdict = judge(start, read_claims(text, origin), generations)
    for notice in verdict.notices:
        click.echo(notice, err=True)
    click.echo(verdict.message)
    if not verdict:
        raise click.exceptions.Exit(NEGATIVE_ANSWER)

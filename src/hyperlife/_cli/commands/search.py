"""`hyperlife search`."""

import re
from functools import partial
from typing import Any

import click

from ..._api.pattern import Pattern
from ..._base.errors import BadValueError
from ..._base.files import check_spares_inputs
from ..._base.text import quoted
from ..._formats.rule_files import find_rule
from ..._search.periodic import search
from ..solutions import answer, solution_options
from ..source import read_source, size_option


def _shift(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    steps = text.strip("() ").split(",")
    if not all(re.fullmatch(r"\s*[-+]?[0-9]{1,100}\s*", step) for step in steps):
        raise BadValueError(f"{quoted(text)} is not a shift. Write it like 2,0 or 1,-1,0.")
    return list(map(int, steps))


@click.command("search")
@size_option("The box that every phase lies in.", required=True)
@click.option("--period", default=1, show_default=True, metavar="P", help="1 is a still life.")
@click.option(
    "--shift", metavar="X,Y[,Z...]", callback=_shift, help="How far it moves in a period."
)
@click.option("--rule", default="B3/S23", show_default=True, metavar="RULE")
@click.option("--symmetry", metavar="NAME", help="Of the whole box, such as y, x=y or C2_4.")
@click.option("--alive", metavar="SOURCE", help="Cells that generation 0 must have.")
@click.option("--dead", metavar="SOURCE", help="Cells that it must not have.")
@solution_options
def command(
    size: list[Any],
    period: int,
    shift: list[int] | None,
    rule: str,
    symmetry: str | None,
    **options: Any,
) -> None:
    """Find a still life, an oscillator or a spaceship that fits in a box.

    It is printed for `identify` or `run` to read. Exit status 1 is a proof that there is none.

    Try: hyperlife search --size 4x4 --period 4 --shift 1,1 | hyperlife identify -
    """
    if None in size:
        raise BadValueError("A search needs a box with no endless side.")
    sources = {name: path for name in ("alive", "dead") if (path := options.pop(name)) is not None}
    if options["output"]:
        check_spares_inputs(options["output"], [rule, *sources.values()])
    fixed: dict[str, Any] = {
        name: Pattern._of(read_source(path).cells) for name, path in sources.items()
    }
    ask = partial(
        search, size, period=period, shift=shift, rule=find_rule(rule), symmetry=symmetry, **fixed
    )
    answer(ask, "There is no such pattern in the box.", **options)

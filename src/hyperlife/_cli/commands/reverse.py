"""`hyperlife reverse`."""

from functools import partial
from typing import Any

import click

from ..._api.universe import inside
from ..._base.files import check_spares_inputs
from ..._search.predecessors import predecessors
from ..solutions import answer, solution_options
from ..source import count_option, open_source, space_options


@click.command("reverse")
@click.argument("source")
@count_option("-n", "--generations", default=1, help="How far back to go.")
@click.option(
    "--margin",
    type=int,
    metavar="M",
    help="Earlier generations stay so near the pattern's bounds.  [default: N + 1]",
)
@click.option(
    "--free",
    is_flag=True,
    help="Match only the bounds, and any --margin. Anything may lie outside.",
)
@space_options
@solution_options
def command(source: str, generations: int, margin: int | None, free: bool, **options: Any) -> None:
    """Find a pattern that becomes this one.

    SOURCE is as for `run`, and a board is searched whole. Exit status 1 is a proof that there is
    none; with --free, that the pattern is a Garden of Eden.

    Try: hyperlife reverse glider -n 2 | hyperlife run - -n 2
    """
    if options["output"]:
        check_spares_inputs(options["output"], filter(None, [source, options["rule"]]))
    names = ("dimensions", "rule", "size", "edges", "from_format")
    universe = open_source(source, **{name: options.pop(name) for name in names})
    if not (free or inside(universe).settings.space.board):
        none = "There is no predecessor within the margin. --free shows whether there is any."
    elif generations == 1 and options["max_population"] is None:
        none = "There is no predecessor: it is a Garden of Eden."
    else:
        none = "There is no such predecessor."
    answer(partial(predecessors, universe, generations, margin=margin, free=free), none, **options)

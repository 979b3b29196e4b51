"""`hyperlife serve`."""

import inspect
import re
import sys
from collections.abc import Callable
from typing import Any

import click

from .._base.arguments import parse_count
from .._base.errors import BadValueError
from .._base.text import quoted
from .._challenge.protocol import EDGES
from .._challenge.referee import DEFAULTS
from .._challenge.server import serve
from .._formats.rule_files import find_rule
from . import stdio

_PARAMETERS = inspect.signature(serve).parameters


def _span(
    context: click.Context, option: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"([0-9][0-9e^]*)(?:(?:\.\.|-)([0-9][0-9e^]*))?", text.strip())
    if not match:
        raise BadValueError(f"--{option.name} takes a range like 8..32, not {quoted(text)}.")
    what = "generations" if option.name == "generations" else "cells"
    return parse_count(match[1], what), parse_count(match[2] or match[1], what)


def _option(flag: str, help: str, *short: str, **settings: Any) -> Callable[[Any], Any]:
    """An option whose default is that of `serve`."""
    default = _PARAMETERS[flag[2:].replace("-", "_")].default
    return click.option(*short, flag, default=default, show_default=True, help=help, **settings)


def _span_option(flag: str, help: str) -> Callable[[Any], Any]:
    """A range, whose default goes by the dimensions."""
    usual = (
        "{}..{} in {}-D".format(*(generations if flag == "--generations" else lengths), dimensions)
        for dimensions, (lengths, generations) in DEFAULTS.items()
        if dimensions >= {"--height": 2, "--depth": 3}.get(flag, 1)
    )
    help = f"{help}  [default: {', '.join(usual)}]"
    return click.option(flag, metavar="LOW..HIGH", callback=_span, help=help)


@click.command("serve")
@_option("--host", "0.0.0.0 lets other machines in.", metavar="HOST")
@_option("--port", "0 picks a free one.", metavar="PORT")
@_option("--stdio", "Play one game on standard input and output.", is_flag=True)
@_option("--flag-file", "[default: the FLAG variable, or a made-up flag]", metavar="FILE")
@_option("--rounds", "Boards in a game.", metavar="N")
@_option("--timeout", "For each whole reply.", metavar="SECONDS")
@_option("--pause", "Between a header and its board.", metavar="SECONDS")
@_option("--seed", "Deal the same boards in every game.", type=int, metavar="N")
@_option("--dimensions", "1 to 4.  [default: 2, or the rule's own]", "-d", type=int, metavar="D")
@_span_option("--width", "Of a board, in cells.")
@_span_option("--height", "Of a board, in cells.")
@_span_option("--depth", "Of a board, along z and w.")
@_span_option("--generations", "In a round.")
@_option("--density", "The share of live cells.  [default: 0.12, in clumps]", type=float)
@_option("--banner", "Sent before the first round.", metavar="TEXT")
@_option("--rule", "Any with two states, such as B36/S23.", type=str, metavar="RULE")
@_option("--edges", "What lies past the board.", type=click.Choice(EDGES, False))
@_option("--max-clients", "Games at once.", metavar="N")
@_option("--max-per-address", "Games at once from one address.", metavar="N")
def serve_command(rule: str, **options: Any) -> None:
    """Host the timed Life challenge.

    Logs one line a game to standard error. Stops on SIGTERM or Ctrl-C.
    """
    try:
        serve(rule=find_rule(rule), **options)
    finally:
        stdio.discard_if_stuck(sys.stderr)

"""SOURCE, and the options that commands share."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from .._api.universe import Universe
from .._base.arguments import parse_count
from .._base.errors import BadValueError, PathError
from .._base.text import printable, quoted
from .._document import Document
from .._engines import ENGINE_NAMES
from .._formats import reading
from .._rules import Rule
from .._space import EDGES
from .._text import decoding

AddOptions = Callable[[Callable[..., Any]], Callable[..., Any]]  # a decorator that adds some
_STDIN = "standard input"


def _size(
    context: click.Context, option: click.Parameter, text: str | None
) -> list[int | None] | None:
    if text is None:
        return None
    sides = re.split("[x×]", text.lower())
    if not all(re.fullmatch(r"[0-9]{1,1000}|inf", side) for side in sides):
        raise BadValueError(
            f"{quoted(text)} is not a size. Write it like 64x48, 16x16x16 or 64xinf."
        )
    return [None if side == "inf" else int(side) for side in sides]


def size_option(
    help: str | None = None, metavar: str = "WxH[xD...]", **settings: Any
) -> AddOptions:
    return click.option("--size", metavar=metavar, callback=_size, help=help, **settings)


def count_option(
    *flags: str, of: str = "generations", default: int | None = None, help: str | None = None
) -> AddOptions:
    """For a number such as `1000`, `1e6` or `2^20`."""
    return click.option(
        *flags,
        default=None if default is None else str(default),
        show_default=bool(default),
        metavar="N",
        callback=lambda context, option, text: None if text is None else parse_count(text, of),
        help=help,
    )


def generations_option(default: int | None, help: str | None = None) -> AddOptions:
    return count_option("-n", "--generations", "--cycles", default=default, help=help)


def option_group(*options: AddOptions) -> AddOptions:
    """Several options as one decorator."""

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def _silence_dask(
    context: click.Context, option: click.Parameter, address: str | None
) -> str | None:
    """It logs tracebacks for what the command reports in one line."""
    if address is not None:
        import logging

        with suppress(ImportError):
            import_module("distributed")
        for name in list(logging.root.manager.loggerDict):
            if name.startswith(("distributed", "asyncio", "tornado")):
                logging.getLogger(name).disabled = True
    return address


_threads_option = click.option("--threads", type=int, metavar="N", help="[default: every core]")
# What the pattern is and where it lives.
space_options = option_group(
    click.option("-d", "--dimensions", type=int, metavar="D", help="[default: the pattern's own]"),
    click.option(
        "--rule",
        metavar="RULE",
        help="Such as B36/S23, a name or a rule file.  [default: the file's, or Life]",
    ),
    size_option("Run on a board. inf is an endless axis."),
    click.option("--edges", type=click.Choice(EDGES, False), help="What lies past the board."),
    click.option("--from", "from_format", metavar="FORMAT", help="[default: found by content]"),
)
# What `open_source` takes. A command passes them on as `**options`.
source_options = option_group(
    space_options,
    click.option(
        "--engine",
        type=click.Choice(ENGINE_NAMES, False),
        default="auto",
        help="Changes the speed, never the result.",
    ),
    _threads_option,
    click.option("--max-memory", metavar="500MB", help="[default: half of what is available]"),
)
worker_options = option_group(
    _threads_option,
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        callback=_silence_dask,
        help="Run on this Dask scheduler's workers.",
    ),
)


def open_source(source: str, from_format: str | None = None, **options: Any) -> Universe:
    return universe_of(read_source(source, from_format, options.get("rule")), source, **options)


def universe_of(
    document: Document, source: str, rule: str | None = None, **options: Any
) -> Universe:
    """The document that `source` gave, under the options and with any rule file found."""
    if rule is not None or isinstance(document.rule, str):
        from .._formats.rule_files import with_rules

        document, options["rule"] = with_rules(
            document, rule, source if os.path.isfile(source) else None
        )
    return Universe(document, **options)


def read_source(source: str, from_format: str | None, rule: str | None) -> Document:
    """In this order: `-`, an existing file, a built-in name or code, a picture typed inline."""
    if source == "-":
        document = reading.read_stream(sys.stdin.buffer, _STDIN, from_format)
    elif os.path.exists(source):
        document = reading.read_file(source, from_format)
    elif named := reading.read_named(source, _rule_of_code(source, rule)):
        document = named
    elif _looks_typed(source):
        document = reading.read_text(source, "The pattern", from_format)
    else:
        from .._formats.builtins import did_you_mean

        raise PathError(
            f"{printable(source)}: no such file.{did_you_mean(source)} `hyperlife patterns` lists "
            "the built-in names."
        )
    for notice in document.notices:
        click.echo(printable(notice), err=True)
    return document


def read_bytes(path: str) -> tuple[bytes, str]:
    """What a file holds, or standard input for `-`, and its name for messages."""
    if path == "-":
        return decoding.all_bytes(sys.stdin.buffer, _STDIN), _STDIN
    return decoding.file_bytes(path, printable(path)), printable(path)


def _rule_of_code(source: str, rule: str | None) -> Rule | None:
    """A code of several layers has states, which its rule numbers. That may be in a file."""
    if rule is None or not re.match(r"\s*x[spq][0-9d]+_.*_", source):
        return None
    from .._formats.rule_files import find_rule

    return find_rule(rule)


def _looks_typed(source: str) -> bool:
    """Tell a picture, even one with a slip in it, from the name of a missing file."""
    marks = sum(character in ".#*O01 " for character in source)
    is_rle = re.fullmatch(r"[0-9bo$\s]+!", source) is not None
    has_words = re.search(r"[a-np-zA-NP-Z]{2}|[/\\]", source) is not None
    return "\n" in source or is_rle or (2 * marks > len(source) and not has_words)

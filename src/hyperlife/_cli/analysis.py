"""What the commands that identify, count and search share."""

import logging
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

import click

from .._base.text import aligned
from .._formats.plain.apgcode import common_name
from .source import AddOptions, count_option, option_group

_LONGEST_SHOWN = 200  # characters of a code


def budget_options(limit: int, limit_help: str, cells_help: str) -> AddOptions:
    generations = count_option("--limit", default=limit, help=limit_help)
    cells = count_option("--max-population", of="cells", help=cells_help)
    return option_group(generations, cells)


def _silence_dask(
    context: click.Context, option: click.Parameter, address: str | None
) -> str | None:
    """It logs tracebacks for what the command reports in one line."""
    if address is not None:
        with suppress(ImportError):
            import_module("distributed")
        for name in list(logging.root.manager.loggerDict):
            if name.startswith(("distributed", "asyncio", "tornado")):
                logging.getLogger(name).disabled = True
    return address


worker_options = option_group(
    click.option("--threads", type=int, metavar="N", help="[default: every core]"),
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        callback=_silence_dask,
        help="Run on this Dask scheduler's workers.",
    ),
)


def object_table(objects: Mapping[str, int], samples: Mapping[str, int] | None = None) -> str:
    """The code comes last, because it can be of any length."""
    total = sum(objects.values())
    rows = [["Count", "Share", "Sample", "Name", "Code"]]
    for code, count in objects.items():
        sample = str(samples[code]) if samples else ""
        rows.append(
            [f"{count:,}", f"{count / total:.2%}", sample, common_name(code) or "", shown(code)]
        )
    if samples:
        return aligned(rows, ">>><")
    return aligned([(count, name, code) for count, _, _, name, code in rows], "><")


def shown(code: str) -> str:
    """A code, cut short if it would fill a terminal. A pipe or a file gets all of it."""
    if len(code) <= _LONGEST_SHOWN or not sys.stdout.isatty():
        return code
    return f"{code[:24]}... ({len(code):,} characters; --json has all)"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

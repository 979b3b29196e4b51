"""Finds and runs a subcommand, and turns whatever goes wrong into a message and a status."""

import errno
import os
import re
import sys
from collections.abc import Callable
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from .._base.errors import BadValueError, HyperlifeError, ResourceError
from .._base.signals import exit_status
from .._base.text import data_text, printable
from .stdio import reader_has_left

# A command is the function `NAME_command` of the module that lists it here.
_MODULES = {
    "assign": ["assign", "soup"],
    "census": ["census"],
    "check": ["check", "mark"],
    "files": ["convert", "info"],
    "formula": ["formula"],
    "identify": ["identify"],
    "patterns": ["patterns"],
    "play": ["play"],
    "rules": ["rules"],
    "run": ["run"],
    "search": ["reverse", "search"],
    "serve": ["serve"],
    "survey": ["survey"],
    "viewing": ["view", "watch"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

# Exit statuses
NEGATIVE_ANSWER = 1
BAD_INPUT = 2
OUT_OF_RESOURCES = 3

# What can go wrong through no fault of the program.
FAILURES = (HyperlifeError, MemoryError, OSError)

_QUOTE_IT = (
    'Put a picture in quotes, like ".#. ..# ###": '
    "a shell splits it at the spaces, and drops the line from a # that starts a word."
)


class _Commands(click.Group):
    """Imports only the command that runs, so that start-up stays short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _HOMES:
            return None
        module = import_module(f".{_HOMES[cmd_name]}", __package__)
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])


def _summary(name: str) -> str:
    """The first line of a command's help, from its source: importing them all would be slow."""
    function = data_text(__file__, f"{_HOMES[name]}.py").partition(f"\ndef {name}_command(")[2]
    return function.split('"""')[1].splitlines()[0]


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hyperlife")
def hyperlife() -> None:
    """Conway's Game of Life in any number of dimensions.

    Try: hyperlife run glider -d 3 -n 2
    """


def dispatch(arguments: list[str]) -> int:
    """Run a command line, and turn whatever goes wrong into one line and an exit status."""
    try:
        _check_quoting(arguments)
        with hyperlife.make_context("hyperlife", arguments) as context:
            hyperlife.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as leaving:
        return leaving.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return BAD_INPUT
    except click.ClickException as error:
        return fail(_with_hint(error.format_message()), BAD_INPUT)
    except KeyboardInterrupt as interruption:
        return fail("Interrupted.", exit_status(interruption))
    except FAILURES as error:
        return report(error)
    return 0


def _with_hint(message: str) -> str:
    if message == "Missing argument 'SOURCE'.":
        return f"{message} {_QUOTE_IT}"
    if message.startswith("Got unexpected extra argument"):
        return f'{message}. Put a name or a picture that has spaces in quotes, like "Rule 30".'
    return message


def _check_quoting(arguments: list[str]) -> None:
    """Notice the rows of a picture that a shell has taken apart. `cmd.exe` keeps single quotes."""
    rows = [re.fullmatch(r"'?[.#O]+'?", word) and not os.path.exists(word) for word in arguments]
    if any(map(all, pairwise(rows))):
        raise BadValueError(_QUOTE_IT)
    # One row that ends the line may be all that a comment has left of it.
    if rows and rows[-1] and arguments[-1][0] == "." and "--rule" not in arguments:
        click.echo(f"The picture has one row. {_QUOTE_IT}", err=True)


def report(error: Exception) -> int:
    """Say what one of the `FAILURES` means, and return its exit status."""
    if isinstance(error, OSError):
        if reader_has_left(error):
            return 0
        reason = "the stream is closed" if error.errno == errno.EBADF else error.strerror or error
        return fail(f"Input or output failed: {reason}.", OUT_OF_RESOURCES)
    if isinstance(error, MemoryError):
        return fail("Memory ran out.", OUT_OF_RESOURCES)
    return fail(str(error), OUT_OF_RESOURCES if isinstance(error, ResourceError) else BAD_INPUT)


def fail(message: str, status: int) -> int:
    click.echo(printable(message), err=True)
    return status


def _no_dash(context: click.Context, option: click.Parameter, path: object) -> object:
    if str(path) == "-":
        raise BadValueError(f"{option.opts[0]} cannot write to standard output. Give it a name.")
    return path


def path_option(*flags: str, metavar: str = "FILE", **settings: Any) -> Callable[[Any], Any]:
    """For a file or folder that is written, and for which standard output will not do."""
    return click.option(*flags, metavar=metavar, callback=_no_dash, **settings)

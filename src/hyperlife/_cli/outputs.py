"""Where a command's cells go: a file, standard output, or a report of each generation."""

import json
import os
import sys
from contextlib import suppress
from itertools import combinations
from typing import Any

import click

from .. import _formats
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import check_writable, is_stream, unused_name
from .._base.text import digits, printable
from .._document import Document
from .._formats.printout import printout
from .._saving import DRAWING_SUFFIXES
from .._universe import Universe, inside


def is_drawing(path: str | None) -> bool:
    return path is not None and path.lower().endswith(DRAWING_SUFFIXES)


def check_distinct(paths: dict[str, str | None]) -> None:
    """Refuse options, the keys, that would write over each other."""
    given = {flag: path for flag, path in paths.items() if path and path != "-"}
    for (flag, path), (other_flag, other) in combinations(given.items(), 2):
        same = len({os.path.normcase(os.path.realpath(each)) for each in (path, other)}) == 1
        with suppress(OSError):
            same = same or (os.path.isfile(path) and os.path.samefile(path, other))
        if same:
            raise BadValueError(f"{flag} and {other_flag} name the same file.")


class CellWriter:
    """Writes cells to a file, or to standard output for `-`. It is checked before any run."""

    def __init__(self, target: str, format: str | None, universe: Universe) -> None:
        self._path = None if target == "-" else target
        self._format = _formats.output_format(self._path, format, inside(universe).document())
        if self._path is not None:
            check_writable(self._path)
        self.is_file = self._path is not None and not is_stream(self._path)

    def write(self, universe: Universe) -> None:
        document = inside(universe).document()
        if self._path is None:
            _formats.write_stream(document, sys.stdout.buffer, self._format)
            sys.stdout.buffer.flush()
        else:
            _formats.write_file(document, self._path, self._format)
        if notice := _formats.loss_notice(document, self._format):
            click.echo(notice, err=True)


def kept_beside(target: str, document: Document, error: HyperlifeError) -> HyperlifeError:
    """Save what could not go to `target` in our own format, and return the error that says so."""
    stem = os.path.splitext(target[:-3] if target.lower().endswith(".gz") else target)[0]
    try:
        with unused_name(stem, ".hyperlife") as path:
            _formats.write_file(document, path)
    except (HyperlifeError, MemoryError):
        return error
    return type(error)(f"{error} The result is kept in {printable(path)}.")


class Report:
    """Prints generations, each once, in the style `printout`, `count` or `json`."""

    def __init__(self, style: str) -> None:
        self._style = style
        self._shown: int | None = None
        self._seconds = 0.0

    def show(self, universe: Universe) -> None:
        if universe.generation != self._shown:
            print(self._text(universe), flush=True)
            self._shown, self._seconds = universe.generation, inside(universe).stepper.seconds

    def _text(self, universe: Universe) -> str:
        if self._style == "count":
            return f"Total active: {digits(universe.population)}"
        if self._style == "json":
            return json.dumps(self._figures(universe))
        document = inside(universe).document()
        if self._shown is None:
            return printout.render(document)
        seconds = inside(universe).stepper.seconds - self._seconds
        return "\n" + printout.render(document, seconds=seconds)

    def _figures(self, universe: Universe) -> dict[str, Any]:
        stepper = inside(universe).stepper
        return {
            "generation": universe.generation,
            "population": universe.population,
            "dimensions": universe.dimensions,
            "rule": str(universe.rule),
            "edges": universe.edges,
            "size": universe.size,
            "engine": stepper.running,
            "seconds": round(stepper.seconds, 6),
        }

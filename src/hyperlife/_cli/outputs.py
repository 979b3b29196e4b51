"""Where a command's cells go: a file, standard output, or a report of each generation."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import click

from .._api.universe import Universe, inside
from .._base.errors import BadValueError, HyperlifeError
from .._base.files import check_spares_inputs, check_writable, is_stream, unused_name
from .._base.text import digits, printable
from .._cells.editing import crop
from .._cells.field import on_first_axes
from .._document import Document, rule_of
from .._formats import writing
from .._formats.plain import printout
from .._rules import bare, check_rule, transition_of
from .._space import Space


class Output(NamedTuple):
    # Called with the last generation, however the run ended.
    finish: Callable[[Universe], None]
    # Called at the start and at each multiple of `every` from it, short of the last generation.
    look: Callable[[Universe], None] | None = None
    every: int | None = None
    # Files are finished first, because a stream can block.
    is_file: bool = False
    # If `finish` fails, the cells are kept beside this path.
    spare_beside: str | None = None


def slice_of(text: str | None, universe: Universe) -> "Slice | None":
    return None if text is None else Slice(text, universe.dimensions)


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

    def __init__(
        self, target: str, format: str | None, universe: Universe, part: "Slice | None"
    ) -> None:
        self._path = None if target == "-" else target
        self._part = part
        # A layer of a 4-D run can be an RLE: fixed axes are dropped until the format holds it.
        choices = part.dimension_choices if part else [universe.dimensions]
        for self._dimensions in choices:
            try:
                self._format = writing.output_format(self._path, format, self._document(universe))
                break
            except BadValueError:
                if self._dimensions == choices[-1]:
                    raise
        if self._path is not None:
            check_writable(self._path)
        self.is_file = self._path is not None and not is_stream(self._path)

    def check_spares(self, source: str, original: Document, universe: Universe) -> None:
        """Refuse to write over the rule's file, or over the source unless all of it is kept."""
        if self._path is not None and os.path.exists(self._path):
            from .._formats.rule_files import is_file_of

            if is_file_of(universe.rule, self._path):
                check_spares_inputs(self._path, [self._path])
            lost = writing.lost_in_place(original, inside(universe).document(), self._format)
            if lost := lost + ["all but the slice"] * bool(self._part):
                check_spares_inputs(self._path, [source], lost[0])

    def write(self, universe: Universe) -> None:
        document = self._document(universe)
        rule_file = None
        if self._path is None:
            writing.write_stream(document, sys.stdout.buffer, self._format)
            sys.stdout.buffer.flush()
        else:
            rule_file = writing.write_file(document, self._path, self._format)
        if notice := writing.loss_notice(document, self._format):
            click.echo(notice, err=True)
        if rule_file:
            click.echo(f"The rule is kept in {printable(os.fspath(rule_file))}.", err=True)
        if self._dimensions < universe.dimensions:
            click.echo(f"The slice is written as a {self._dimensions}-D pattern.", err=True)

    def _document(self, universe: Universe) -> Document:
        document = inside(universe).document()
        return self._part.of(document, self._dimensions) if self._part else document


def kept_beside(target: str, document: Document, error: HyperlifeError) -> HyperlifeError:
    """Save what could not go to `target` in our own format, and return the error that says so."""
    stem = os.path.splitext(target[:-3] if target.lower().endswith(".gz") else target)[0]
    try:
        with unused_name(stem, ".hyperlife") as path:
            writing.write_file(document, path)
    except (HyperlifeError, MemoryError):
        return error
    return type(error)(f"{error} The result is kept in {printable(path)}.")


class Report:
    """Prints generations, each once, in the style `printout`, `count` or `json`."""

    def __init__(self, style: str, part: "Slice | None", times: bool) -> None:
        self._part = part
        self._style = style
        self._times = times
        self._shown: int | None = None
        self._seconds = 0.0

    def show(self, universe: Universe) -> None:
        if universe.generation != self._shown:
            print(self._text(universe), flush=True)
            self._shown, self._seconds = universe.generation, inside(universe).stepper.seconds

    def _text(self, universe: Universe) -> str:
        stepper = inside(universe).stepper
        part = self._part.of(inside(universe).document()) if self._part else None
        is_first, seconds = self._shown is None, stepper.seconds - self._seconds
        if self._style == "printout":
            document = part or inside(universe).document()
            if is_first:
                return printout.render(document, seconds=seconds if self._times else None)
            return "\n" + printout.render(document, seconds=seconds)
        population = part.cells.population if part else universe.population
        if self._style == "count" and self._times:
            row = f"{digits(universe.generation):>5}  {digits(population):>9}  {seconds:8.6f}"
            return "Cycle     Active   Seconds\n" * is_first + row
        if self._style == "count":
            return f"Total active: {digits(population)}"
        import json

        figures = {
            "generation": universe.generation,
            "population": population,
            "dimensions": universe.dimensions,
            "rule": str(universe.rule),
            "edges": universe.edges,
            "size": universe.size,
            **further_facts(universe, part),
            "engine": stepper.running,
            "seconds": round(stepper.seconds, 6),
        }
        return json.dumps(figures)


def further_facts(universe: Universe, part: Document | None = None) -> dict[str, Any]:
    """What `run --json` and `info` say only where it applies. States are counted in any `part`."""
    space, transition = inside(universe).settings.space, transition_of(universe.rule)
    facts: dict[str, Any] = {}
    if space.is_twisted or (space.dimensions == 2 and not space.is_plain):
        facts["surface"] = str(space.surface).removeprefix(":")
    if transition.has_b0 and space.board is None:
        facts["background"] = universe.background
    if transition.states > 2:
        facts["states"] = (part or inside(universe).document()).cells.state_counts()
    return facts


class Slice:
    """`--slice`, for what is printed or saved. Pictures frame themselves."""

    def __init__(self, text: str, dimensions: int) -> None:
        from .._drawing.look import parse_slice

        chosen = parse_slice(text, dimensions)
        self._window = tuple(map(chosen.get, range(dimensions)))

    @property
    def dimension_choices(self) -> list[int]:
        """All the axes; then fewer, without the last ones where it fixes each to one value."""
        count = most = len(self._window)
        while count > 2 and (last := self._window[count - 1]) and last.stop == last.start + 1:
            count -= 1
        return sorted({most, min(most, max(count, 3)), count}, reverse=True)

    def of(self, document: Document, dimensions: int | None = None) -> Document:
        """The part inside it, in the same place. Fewer `dimensions` drop fixed axes."""
        cells = document.cells
        if cells.bounds is not None:
            pairs = zip(self._window, cells.bounds, strict=True)
            cells = crop(cells, tuple(chosen or used for chosen, used in pairs))
        part = replace(document, cells=cells, window=self._window)
        if dimensions is None or dimensions == cells.dimensions:
            return part
        return _flattened(part, dimensions)


def _flattened(document: Document, dimensions: int) -> Document:
    rule = bare(rule_of(document), dimensions)
    size = document.size and document.size[:dimensions]
    if size is not None and not any(size):
        size = None
    edges = document.edges if size else "infinite"
    check_rule(rule, Space(dimensions, edges or "dead", size, document.seam))
    return replace(
        document,
        cells=on_first_axes(document.cells, dimensions),
        rule=rule,
        edges=edges,
        size=size,
        window=document.window and document.window[:dimensions],
    )

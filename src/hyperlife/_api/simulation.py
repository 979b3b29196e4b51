"""Cells being stepped, and how they start. `Universe` and `Pattern.after` are its public faces.

At the start, what a caller asks for is weighed against what a source says. The caller wins.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypedDict

from .._base.arguments import Progress, generation_count, progress_function
from .._base.errors import BadValueError, MemoryLimitError, logger
from .._base.machine import Memory
from .._base.text import digits, quoted
from .._base.threads import thread_count
from .._cells import Cells
from .._cells.bitmap import Bitmap, WordCells
from .._document import Document, as_line
from .._engines.auto import Stepper
from .._engines.base import Settings
from .._formats.small import read_small
from .._rules import (
    LIFE,
    Explanation,
    Rule,
    bare,
    base_of,
    check_agreement,
    check_rule,
    in_form,
    is_linear,
    is_spatial,
    surface_of,
    transition_of,
    usual_dimensions,
)
from .._rules.names import named, split_marks
from .._space import PLAIN_SEAM, Cell, Space, Surface, dimension_count, space_size
from .arguments import in_dimensions

_PLANE = Space(2)


class Resources(TypedDict, total=False):
    """The keywords that change a run's speed, and never its result."""

    engine: str
    threads: int | None
    max_memory: int | str | None


class Options(Resources, total=False):
    """The keywords of `Universe`."""

    dimensions: int | None
    rule: Rule | str | None
    size: Sequence[int | None] | None
    edges: str | None


class Start(NamedTuple):
    cells: Cells
    rule: Rule
    space: Space
    generation: int = 0
    background: int = 0
    name: str | None = None
    comments: tuple[str, ...] = ()


class Simulation:
    """All that the rest of the package may know of a universe, past its public face."""

    def __init__(
        self,
        start: Start,
        engine: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        self.settings = Settings(start.rule, start.space, thread_count(threads), Memory(max_memory))
        self.stepper = Stepper(
            start.cells, start.generation, self.settings, engine, start.background
        )
        self.name, self.comments = start.name, start.comments

    @property
    def resources(self) -> Resources:
        settings, engine = self.settings, self.stepper.requested
        return Resources(engine=engine, threads=settings.threads, max_memory=settings.memory.given)

    def step(self, generations: int, progress: Progress | None = None) -> None:
        stepper = self.stepper
        goal = generation_count(stepper.generation + generation_count(generations))
        progress = progress_function(progress)
        while (left := goal - stepper.generation) > 0:
            try:
                stepper.advance(left)
            except (MemoryLimitError, MemoryError) as error:
                cause = error if isinstance(error, MemoryLimitError) else "Memory ran out."
                raise MemoryLimitError(
                    f"Stopped at generation {digits(stepper.generation)}. {cause}"
                ) from None
            progress(stepper.generation)

    def document(self) -> Document:
        return Document(
            self.stepper.cells(),
            rule=self.settings.rule,
            edges=self.settings.space.edges,
            size=self.settings.space.size,
            generation=self.stepper.generation,
            name=self.name,
            comments=self.comments,
            seam=self.settings.space.seam,
            background=self.stepper.background,
        )

    def explain(self, cell: Cell) -> Explanation | None:
        """What the next step does to a cell, unless there is too much around it to read."""
        from .._engines.general.around import explain

        stepper, settings = self.stepper, self.settings
        rule = transition_of(settings.rule)
        return explain(stepper.cells(), stepper.background, rule, settings.space, cell)


def plain_start(source: object, rule: Rule | str | None) -> Start | None:
    """The start of a small pattern, or its text, on the plane, found in a few microseconds."""
    small = read_small(source) if isinstance(source, str) else None
    cells, own_rule = small or (source, None)
    rule = (own_rule or "B3/S23") if rule is None else rule
    if not isinstance(cells, WordCells) or not isinstance(rule, str | Rule):
        return None
    chosen = _plane_rule_of(rule) if isinstance(rule, str) else _plane_rule(rule)
    return Start(cells, chosen, _PLANE) if chosen else None


@lru_cache(64)
def _plane_rule_of(text: str) -> Rule | None:
    return _plane_rule(Rule(text))


def _plane_rule(rule: Rule) -> Rule | None:
    """The rule, unless it asks for another space."""
    if surface_of(rule) or usual_dimensions(rule) != 2:
        return None
    check_rule(rule, _PLANE)
    return rule


def choose_start(
    document: Document,
    dimensions: int | None = None,
    rule: Rule | str | None = None,
    size: Sequence[int | None] | None = None,
    edges: str | None = None,
) -> Start:
    """Everything that cannot run together is refused here."""
    chosen = Rule((document.rule or LIFE) if rule is None else rule)
    if document.cells.dimensions > 1 and _wants_a_line(document, chosen, dimensions, size):
        document = as_line(document)
    cells = document.cells
    if document.rule_fault and (rule is None or transition_of(chosen).has_b0):
        raise BadValueError(document.rule_fault)
    if document.doubt and chosen.states >= document.doubt.states:
        raise BadValueError(document.doubt.message)
    if (
        rule is None
        and isinstance(document.rule, str)
        and max(dimensions or 0, cells.dimensions) < 3
    ):
        _check_one_meaning(document.rule)
    if chosen.states == 2 and cells.top_state > 1 and _marked_rule(document):
        cells = cells.bit_planes[0]
    surface = surface_of(chosen)
    if surface and rule is not None:
        check_agreement(chosen, surface, size, edges)
    elif document.size or not surface:
        surface = Surface(document.edges or "", document.size, document.seam)
    if dimensions is None and size is None and not surface.size and is_spatial(chosen):
        dimensions = max(3, cells.dimensions)
        if rule is None and dimensions > cells.dimensions:
            logger().warning(
                "The pattern is flat, but its rule %s is 3-D, so it runs in 3-D.", chosen
            )
    space = _choose_space(document, surface, dimensions, size, edges)
    cells = in_dimensions(cells, space.dimensions)
    check_rule(chosen := in_form(chosen, space.dimensions), space)
    if cells.top_state >= chosen.states:
        hint = " For a list of coordinates, use Pattern.from_cells." * (document.format == "array")
        if rule is None and document.rule is None:
            hint = f" No rule was named: give one with --rule, or rule= in Python.{hint}"
        raise BadValueError(
            f"A cell has state {cells.top_state}, but the rule {quoted(str(chosen))} has no states "
            f"other than {'0 and 1' if chosen.states == 2 else f'0 to {chosen.states - 1}'}.{hint}"
        )
    fills_its_board = document.format == "array" and space.size == document.extent
    if space.size is not None and not fills_its_board:
        space.check_inside(cells.bounds)
    # Under a rule with no B0, the cells that differed from a live background simply live.
    background = document.background and int(transition_of(chosen).has_b0)
    if background and space.dimensions != document.cells.dimensions:
        raise BadValueError("A pattern on a live background cannot be given more dimensions.")
    if background and space.board:
        cells, background = Bitmap.complement(cells, space.board), 0
    said = (document.generation, background, document.name, document.comments)
    return Start(cells, bare(chosen, space.dimensions), space, *said)


def without_marks(document: Document) -> Document:
    """A History or Super pattern as its live cells under its base rule, unless it has walls."""
    from .._rules.marked import WALL

    rule = _marked_rule(document)
    if rule is None or WALL in document.cells.state_counts():
        return document
    return replace(document, cells=document.cells.bit_planes[0], rule=base_of(rule))


def _wants_a_line(
    document: Document, rule: Rule, dimensions: int | None, size: Sequence[int | None] | None
) -> bool:
    if dimensions is not None or size is not None:
        return (len(space_size(size)) if dimensions is None else dimensions) == 1
    if not is_linear(rule) or surface_of(rule):
        return False
    # An RLE or a `Pattern` is flat, even with one row, so long as the rule has a meaning there.
    is_drawn = document.extent is not None and document.format not in ("rle", "built-in")
    is_one_row = is_drawn and set((document.extent or ())[1:]) == {1}
    return is_one_row or transition_of(in_form(rule, 2)).dimensions == 1


def _marked_rule(document: Document) -> Rule | None:
    """The source's own rule, if its live cells are those in the odd states."""
    with suppress(BadValueError):
        rule = Rule(document.rule or LIFE)
        if transition_of(rule).has_trails and document.cells.top_state < rule.states:
            return rule
    return None


def _check_one_meaning(text: str) -> None:
    """A flat file may come from LifeViewer, where a few of our names are other rules."""
    name, marks = split_marks(text.partition(":")[0])
    if (found := named(name)) and found.lifeviewer:
        raise BadValueError(
            f"The rule {quoted(name + marks)} is {found.lifeviewer}{marks} in LifeViewer, and "
            f"{found.text}{marks} here. Choose one with --rule, or rule= in Python."
        )


def _choose_space(
    document: Document,
    stated: Surface,
    dimensions: int | None,
    size: Sequence[int | None] | None,
    edges: str | None,
) -> Space:
    """`stated` is what the source or the rule says. Its edges are empty if it says nothing."""
    own = document.cells.dimensions
    if size is not None:
        sides = space_size(size)
        count = dimension_count(max(own, len(sides)) if dimensions is None else dimensions)
        edges = edges or (stated.edges if stated.size else "") or "dead"
        if len(sides) == count and not any(sides) and edges in ("infinite", "dead", "wrap"):
            return Space(count)
    else:
        count = max(own, len(stated.size or ())) if dimensions is None else dimensions
        in_dimensions(document.cells, count := dimension_count(count))
        edges = (
            (stated.edges or ("dead" if stated.size else "infinite")) if edges is None else edges
        )
        taken = stated.size or document.extent
        if edges != "infinite" and taken is None and (bounds := document.cells.bounds):
            taken = tuple(max(1, axis.stop) for axis in bounds)
        if edges == "infinite" or not taken:
            return Space(count, edges)
        sides = space_size(taken + (1,) * (count - len(taken)))
    seam = stated.seam if edges == stated.edges else PLAIN_SEAM
    if sides[:2] != (stated.size or ())[:2]:  # a shift belongs to its board
        seam = seam._replace(shift=PLAIN_SEAM.shift)
    return Space(count, edges, sides, seam)

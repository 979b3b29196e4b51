"""The population of a flat seed's descendants, as a closed formula in the dimension."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from .._base.arguments import Progress, generation_count, progress_function
from .._base.errors import BadValueError, MemoryLimitError
from .._base.machine import Memory
from .._base.text import digits, quoted
from .._base.threads import BackgroundWork, stop_if_cancelled
from .._cells import CellList, Cells
from .._cells.diagram import Diagram, Term, constant, evaluate, population_terms
from .._document import Document
from .._engines.base import SECONDS_A_CALL
from .._engines.symmetric import is_flat, is_separable
from .._engines.symmetric.steps import DiagramStep
from .._rules import LIFE, Rule, surface_of, transition_of
from .._space import MAX_DIMENSIONS, dimension_count, volume
from .arguments import in_dimensions
from .pattern import Pattern
from .simulation import Start, choose_start, without_marks
from .universe import Universe, document_of


@dataclass(frozen=True)
class Formula:
    """A population in d dimensions, as a sum of terms in k = d - 2."""

    generation: int
    rule: Rule
    terms: tuple[Term, ...]

    def population(self, dimensions: int) -> int:
        """The formula's value."""
        if dimension_count(dimensions) < 2:
            raise BadValueError("A formula holds in 2 or more dimensions, not in 1.")
        return evaluate(self.terms, int(dimensions) - 2)

    def latex(self) -> str:
        """The sum, for LaTeX's math mode."""
        return " ".join(spelled(self.terms, LATEX))

    def __str__(self) -> str:
        return " ".join(spelled(self.terms, TEXT))

    def _repr_latex_(self) -> str:
        return rf"${self.latex()}, \quad k = d - 2$"


@dataclass(frozen=True)
class Notation:
    binomial: str
    power: str
    shifted_power: str
    only_at: str  # 1 at that k, and otherwise 0
    times: str


TEXT = Notation("C(k,{m})", "{j}^k", "{j}^(k-{m})", "[k={m}]", " * ")
LATEX = Notation(r"\binom{{k}}{{{m}}}", "{j}^k", "{j}^{{k-{m}}}", "[k={m}]", r" \cdot ")


def spelled(terms: tuple[Term, ...], notation: Notation) -> Iterator[str]:
    """Each term, with the sign that joins it to the one before."""
    if not terms:
        yield "0"
    for index, (coefficient, m, j) in enumerate(terms):
        factors = [] if abs(coefficient) == 1 else [digits(abs(coefficient))]
        if j == 0:
            factors.append(notation.only_at.format(m=m))
        elif m:
            factors.append("k" if m == 1 else notation.binomial.format(m=m))
        if j > 1:
            factors.append((notation.shifted_power if m else notation.power).format(j=j, m=m))
        sign = "- " if coefficient < 0 else "+ " if index else ""
        yield sign + (notation.times.join(factors) or "1")


def formula(
    source: str | Pattern | ArrayLike | Universe | Document,
    generations: int = 1,
    *,
    rule: Rule | str | None = None,
    max_memory: int | str | None = None,
    progress: Progress | None = None,
) -> Formula:
    """The exact population so many generations after a flat seed, in every dimension at once.

    `source` is a `Universe`, or anything that makes one. `progress` is called about ten times a
    second with the generation reached, and may raise to stop the work.
    """
    generations = generation_count(generations)
    start = _flat_start(document_of(source), rule)
    rule = start.rule
    memory = Memory(max_memory)

    def reserve(size: int) -> None:
        stop_if_cancelled()
        memory.require(size, "The next generation")

    step = DiagramStep(rule, reserve)
    diagram = _seed(start.cells, generations, memory)
    for generation in range(start.generation, start.generation + generations):
        if not diagram.leaves.any():
            break
        diagram = _next_generation(step, diagram, generation, progress_function(progress))
    terms = population_terms(diagram, partial(memory.require, what="The formula"))
    return Formula(start.generation + generations, rule, terms)


def _next_generation(
    step: DiagramStep, diagram: Diagram, generation: int, progress: Progress
) -> Diagram:
    task = BackgroundWork(lambda: step(diagram)[0])
    try:
        while not (after := task.wait(SECONDS_A_CALL)):
            progress(generation)
    except MemoryLimitError as error:
        raise MemoryLimitError(f"Stopped at generation {digits(generation)}. {error}") from None
    finally:
        task.cancel()
    progress(generation + 1)
    return after


def _flat_start(document: Document, rule: Rule | str | None) -> Start:
    """The source, checked to be a flat seed on infinite space under a rule that has a formula."""
    document = without_marks(document) if rule is None else document
    named = Rule((document.rule or LIFE) if rule is None else rule)
    if document.size is not None or document.edges not in (None, "infinite") or surface_of(named):
        raise BadValueError(
            "A formula needs infinite space, but this pattern is on a board. "
            "Give it infinite edges."
        )
    if (bounds := document.cells.bounds) and not is_flat(bounds):
        raise BadValueError("A formula needs a flat seed, but this pattern has several layers.")
    if not is_separable(transition_of(named)):
        _refuse_rule(named)
    start = choose_start(document, MAX_DIMENSIONS, rule, None, None)  # where all counts are reached
    if start.background or not is_separable(transition_of(start.rule)):
        _refuse_rule(named)
    cells = document.cells.bit_planes[0]
    return start._replace(cells=in_dimensions(cells, max(2, cells.dimensions)))


def _refuse_rule(rule: Rule) -> NoReturn:
    transition = transition_of(rule)
    fault = "has B0" if transition.has_b0 else f"is {transition.family}"
    raise BadValueError(
        "A formula needs two-state counts of the nearest Moore or von Neumann neighbours, with no "
        f"B0. The rule {quoted(str(rule))} {fault}."
    )


def _seed(cells: Cells, generations: int, memory: Memory) -> Diagram:
    """The seed with wide gaps narrowed. No cell sees across them in time, so no count changes."""
    if not cells.population:
        return constant(np.zeros((1, 1), np.bool_))
    columns = []
    for values in cells.coordinates().T[:2]:
        used, place = np.unique(values, return_inverse=True)
        gaps = [min(gap, 2 * generations + 1) for gap in np.diff(used).tolist()]
        columns.append(np.cumsum(np.array([0, *gaps], object))[place])
    narrow = CellList.of(np.column_stack(columns))
    assert narrow.bounds is not None
    memory.require(volume(narrow.bounds), "The seed")
    return constant(narrow.window(narrow.bounds)[0])

"""Compare a program's printout, or its totals, with the truth."""

from dataclasses import dataclass, replace
from typing import Unpack

from numpy.typing import ArrayLike

from .._base.errors import BadValueError
from .._base.text import digits, generation_count
from .._formats.printout.layout import layer_name
from .._formats.printout.parser import Block, Printout
from .._pattern import Pattern
from .._space import Cell
from .._universe import Options, Universe, inside
from . import reasons
from .alignment import align
from .claims import read_claims

# Past this many more cells than are shown, finding the first missing one is not worth listing them.
_MAX_MISSING = 10**6


@dataclass(frozen=True)
class Verdict:
    """True if the printout is right. Otherwise `cycle` and, if one is to blame, `cell` are set."""

    correct: bool
    message: str
    cycle: int | None = None
    cell: tuple[int, ...] | None = None
    neighbours: int | None = None  # of `cell`, one cycle earlier
    notices: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.correct

    def __str__(self) -> str:
        return self.message


def check(
    source: Universe | str | Pattern | ArrayLike,
    printout: str,
    *,
    generations: int | None = None,
    **options: Unpack[Options],
) -> Verdict:
    """Judge the text that a program printed for `source`, with the keywords of `Universe`.

    `generations` is how many cycles the printout must reach. A universe is left as it is.
    """
    if not isinstance(printout, str):
        raise BadValueError("check() takes the printout's text. Read the file first.")
    if isinstance(source, Universe):
        memory = inside(source).settings.memory.given
        own = Options(engine=source.engine, threads=source.threads, max_memory=memory)
        start = Universe(inside(source).document(), **(own | options))
    else:
        start = Universe(source, **options)
    return judge(start, read_claims(printout, "The printout"), generations)


def judge(start: Universe, printout: Printout, generations: int | None) -> Verdict:
    last = None if generations is None else start.generation + generation_count(generations)
    best, *others = _numberings(printout, start, last)
    verdict = _compare(start, printout, best, last)
    if others and not verdict:
        verdict = _compare(start, printout, others[0], last) or verdict
        if not verdict and len(best) == 1:
            raise printout.error(
                printout.blocks[0].at, "nothing says which cycle this is. Give it with -n."
            )
    return replace(verdict, notices=reasons.notices(printout, start))


def _numberings(printout: Printout, start: Universe, last: int | None) -> list[list[int]]:
    """The true generation of each block: one list, or the likelier of two and then the other."""
    blocks, first = printout.blocks, start.generation
    if named := [block.cycle for block in blocks if block.cycle is not None]:
        # A program knows nothing of the source's own generation, and counts from 0.
        base = first if min(named) < first else 0
        cycles: list[int] = []
        for block in blocks:
            following = cycles[-1] + 1 if cycles else first
            cycles.append(following if block.cycle is None else base + block.cycle)
        return [cycles]
    if last is not None:
        begin = max(first, last + 1 - len(blocks))
        return [list(range(begin, begin + len(blocks)))]

    shown = [_population_shown(block) for block in blocks[:4]]
    true = start.copy().populations(len(shown))
    skips = sorted((0, 1), key=lambda skip: sum(map(int.__ne__, shown, true[skip:])))
    return [list(range(first + skip, first + skip + len(blocks))) for skip in skips]


def _population_shown(block: Block) -> int:
    cells = sum(row.marks.count("#") for row in block.rows())
    return cells if block.total is None else block.total


def _compare(start: Universe, printout: Printout, cycles: list[int], last: int | None) -> Verdict:
    universe = start.copy()
    shift: Cell = ()
    drawn, counted = set(), set()
    for cycle, block in sorted(zip(cycles, printout.blocks, strict=True), key=lambda p: p[0]):
        if block.layers or (block.total is None and not block.is_summary):
            earlier = _advance(start, universe, cycle)
            fault, shift = _compare_cells(universe, earlier, printout, block, shift)
            if fault is not None:
                return fault
            drawn.add(cycle)
        if block.total is not None:
            universe.step(cycle - universe.generation)
            if block.total != universe.population:
                return _wrong(cycle, reasons.wrong_total(printout, block, universe))
            counted.add(cycle)
    if last is not None and last not in drawn | counted:
        return _wrong(last, "the printout does not show it.")
    return Verdict(True, reasons.all_right(drawn, counted))


def _advance(start: Universe, universe: Universe, cycle: int) -> Pattern | None:
    """Step to a cycle, and return the cells of the one before it, if there is one."""
    if cycle == start.generation:
        return None
    behind = universe if universe.generation < cycle else start.copy()
    behind.step(cycle - 1 - behind.generation)
    earlier = behind.pattern
    universe.step(cycle - universe.generation)
    return earlier


def _compare_cells(
    universe: Universe, earlier: Pattern | None, printout: Printout, block: Block, shift: Cell
) -> tuple[Verdict | None, Cell]:
    """The fault in one cycle's layers, if any, and the shift of their frame."""
    cycle, dimensions = universe.generation, universe.dimensions
    shown = sum(row.marks.count("#") for row in block.rows())
    if universe.population - shown > _MAX_MISSING:
        problem = f"it shows {shown} live cells, but {digits(universe.population)} live."
        return _wrong(cycle, problem), shift
    fit = align(block, universe.pattern, shift)
    if not fit.wrong:
        return None, fit.shift
    axes = 2 + len(next(iter(block.layers), ()))
    if block.layers and axes != max(2, dimensions):
        problem = f"it shows {axes} dimensions, but the check ran in {dimensions}. Try -d {axes}."
        if axes < dimensions:
            example = layer_name((0,) * min(dimensions - 2, 3))
            problem += f" Or start each layer with a line like '{example}'."
        return _wrong(cycle, problem), shift

    cell, row, column = fit.first_wrong()
    if any(cell[dimensions:]):
        return _wrong(cycle, "it shows several rows, but a line has only one."), shift
    cell = cell[:dimensions]
    neighbours = None if earlier is None else reasons.neighbour_count(earlier, cell, universe)
    lines = [
        reasons.wrong_cell(cell, cell in universe.pattern),
        reasons.cause(cell, earlier, neighbours, universe),
        reasons.whereabouts(printout, block, row, column, fit.wrong),
    ]
    return _wrong(cycle, "\n".join(lines), cell, neighbours), shift


def _wrong(
    cycle: int, problem: str, cell: Cell | None = None, neighbours: int | None = None
) -> Verdict:
    return Verdict(False, f"Wrong in cycle {digits(cycle)}: {problem}", cycle, cell, neighbours)

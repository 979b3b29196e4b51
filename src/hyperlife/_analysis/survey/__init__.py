"""`survey`: its arguments and lists of rules, its batches, and the rows that it gives and saves."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, overload

from ..._api.evolve import board_space
from ..._base.arguments import Progress, progress_function, real_number, whole_number
from ..._base.errors import BadValueError, HyperlifeError, logger
from ..._base.files import AnyPath, check_writable, is_stream, path_text, unused_name
from ..._base.machine import Memory
from ..._base.signals import uninterrupted
from ..._base.text import counted, digits, printable, quoted
from ..._engines.batch.plan import WIDEST_GROUP, kernels_for, lanes_for, lanes_pay, shared_lanes
from ..._engines.batch.records import LaneForm
from ..._engines.batch.runner import Boards
from ..._formats.rule_files import find_rule
from ..._rules import Rule, surface_of, usual_dimensions
from ..._rules.names import best_known, is_rule_file
from ..._space import spell_size
from ..._text.lines import line_error
from ..._text.sheets import find_header, text_of, write_sheet
from ..census.soups import soup_sides
from ..workers import Batch, in_order, open_workers
from .trial import (
    Row,
    Thumbnail,
    Trial,
    every_number,
    numbered_rule,
    random_numbers,
    run_batch,
    soups_of,
)

_MOST_THUMBNAILS = 1024

_DEFAULT_SIDES = (128, 64, 32, 10, 6, 3)
_MOST_RULES = 10**6
_MOST_SOUPS = 10**5
_MOST_CELLS = 2**28
_MOST_GENERATIONS = 10**7


@dataclass(frozen=True, repr=False)
class Survey(Sequence[Row]):
    """A row for each rule, in the order given."""

    _trial: Trial
    _rows: list[Row] = field(default_factory=list, hash=False)
    _thumbnails: list[Thumbnail] = field(default_factory=list, compare=False)

    @property
    def soups(self) -> Boards:
        """The boards that every rule started from, for `evolve`."""
        return soups_of(self._trial).copy()

    def save(self, path: AnyPath) -> None:
        """Write the rows as `.csv`, or the final boards as a contact sheet in `.png`."""
        if _kind_of_output(path, len(self)) == "csv":
            write_sheet(path, Row._fields, ((_as_text(row.rule), *row[1:]) for row in self._rows))
            return
        if not self._rows:
            raise BadValueError("The survey has no rows, so there are no boards to draw.")
        if len(self._thumbnails) < len(self):
            raise BadValueError(f"A survey of over {_MOST_THUMBNAILS:,} rules keeps no boards.")
        from .contact_sheet import save_sheet

        rows = [row._replace(rule=with_name(row.rule)) for row in self._rows]
        save_sheet(path, self._trial, heading(self), rows, self._thumbnails)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        return self._rows[index]

    def __repr__(self) -> str:
        return f"<Survey of {heading(self)}>"


def heading(survey: Survey) -> str:
    trial = survey._trial
    rules, soups = counted(len(survey), "rule"), counted(trial.soups, "soup")
    generations = counted(trial.generations, "generation")
    return (
        f"{rules} on {soups} of {spell_size(trial.space.sides)} at {100 * trial.density:g}%, "
        f"{trial.space.edges} edges, {generations}, seed {digits(trial.seed)}"
    )


def with_name(rule: str) -> str:
    name = _names().get(rule, rule)
    return rule if name == rule else f"{rule} ({name})"


@cache
def _names() -> dict[str, str]:
    return {str(Rule(named.name)): named.name for named in best_known()}


def _kind_of_output(path: AnyPath, rules: int) -> str:
    """`csv` or `png`."""
    name = path_text(path)
    kind = name.lower().rpartition(".")[2]
    if kind not in ("csv", "png"):
        raise BadValueError(f"{printable(name)}: a survey is saved as .csv or .png.")
    if kind == "png" and rules > _MOST_THUMBNAILS:
        raise BadValueError(
            f"{rules:,} rules is past the limit of {_MOST_THUMBNAILS:,} for a contact sheet."
        )
    return kind


def _as_text(rule: str) -> str:
    """A spelling that no spreadsheet takes for a date, a number or a formula."""
    if ageing := re.fullmatch(r"([^A-Z/]*)/([^/]*)/([0-9]+[HV]?(?::.*)?)", rule):
        return "B{1}/S{0}/C{2}".format(*ageing.groups())
    return f"'{rule}" if re.fullmatch(r"(?i)[0-9][-0-9/.,e]*", rule) else rule


def survey(
    rules: Rule | str | Iterable[Rule | str] = (),
    *,
    random: int = 0,
    all: bool = False,
    dimensions: int | None = None,
    size: Sequence[int] | int | None = None,
    edges: str | None = None,
    density: float = 0.5,
    soups: int = 4,
    generations: int = 200,
    seed: int = 0,
    output: AnyPath | Sequence[AnyPath] | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Survey:
    """Run the same soups under each rule, and give a row for each.

    After `rules` come so many `random` two-state rules without B0, or `all` of those. Boards are
    tori unless `edges` says otherwise. `output` is one or more `.csv` and `.png` files. The work
    runs on `threads` here or on the Dask cluster at `scheduler`, with the same result. `progress`
    is called with the number of rows done.

    If it is interrupted, `output` and the exception's `survey` get the rows that are done. A file
    that exists is then left as it is, and the rows go beside it, as `NAME.partial.csv`.
    """
    listed = _listed(rules)
    trial = trial_of(listed, dimensions, size, edges, density, soups, generations, seed)
    entries = entries_of(trial, listed, random, all)
    outputs: Any = [] if output is None else output
    outputs = outputs if isinstance(outputs, list | tuple) else [outputs]
    return run_survey(trial, entries, outputs, threads, scheduler, progress_function(progress))


def trial_of(
    rules: Sequence[Rule],
    dimensions: int | None,
    size: Sequence[int] | int | None,
    edges: str | None,
    density: float,
    soups: int,
    generations: int,
    seed: int,
) -> Trial:
    if size is None:
        named = (surface.size for surface in map(surface_of, rules) if surface)
        size = next(([*filter(None, sides)] for sides in named if sides and all(sides)), None)
    usual = max(map(usual_dimensions, rules), default=2)
    sides = soup_sides(size, dimensions, usual, _DEFAULT_SIDES)
    soups = whole_number(soups, "The number of soups", 1, _MOST_SOUPS)
    cells = whole_number(math.prod(sides), "A soup's number of cells", 1, _MOST_CELLS)
    Memory().require((soups + 8) * cells, "The survey")
    return Trial(
        board_space(sides, "wrap" if edges is None else edges),
        edges is not None,
        soups,
        real_number(density, "A density", 0, 1),
        whole_number(seed, "A seed", least=0),
        whole_number(generations, "The number of generations", 0, _MOST_GENERATIONS),
    )


def entries_of(trial: Trial, rules: Sequence[Rule], random: int, every: bool) -> list[Rule | int]:
    """The rules, and then the numbers of those that the survey itself chooses."""
    for rule in rules:
        trial.space_under(rule)
    count = whole_number(random, "The number of random rules", 0, _MOST_RULES)
    if count and every:
        raise BadValueError("Ask for random rules or for all, not both.")
    dimensions = trial.space.dimensions
    numbers = every_number(dimensions) if every else random_numbers(count, dimensions, trial.seed)
    if not rules and not numbers:
        raise BadValueError("A survey needs rules. Name some, or ask for random ones or for all.")
    return [*rules, *numbers]


def run_survey(
    trial: Trial,
    entries: Sequence[Rule | int],
    outputs: Sequence[AnyPath],
    threads: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Survey:
    for path in outputs:
        _kind_of_output(path, len(entries))
        check_writable(path)
    found = Survey(trial)
    try:
        with closing(open_workers(threads, scheduler)) as workers:
            starts = _block_starts(trial, entries, loads_kernels=scheduler is None)
            blocks = len(starts) - 1
            each = max(1, workers.threads() // blocks) if scheduler is None else 1

            def batch_of(start: int, stop: int) -> Batch[tuple[list[Row], list[Thumbnail]]]:
                own = entries[starts[start] : starts[stop]]
                return partial(run_batch, trial, own, len(entries) <= _MOST_THUMBNAILS, each)

            for rows, thumbnails in in_order(workers, batch_of, 0, blocks, first_size=1):
                with uninterrupted():
                    found._rows.extend(rows)
                    found._thumbnails.extend(thumbnails)
                progress(len(found))
    except BaseException as error:
        error.survey = found  # type: ignore[attr-defined]
        raise
    finally:
        with uninterrupted(unless_repeated=True):
            for path in outputs if found else ():
                if len(found) < len(entries) and os.path.exists(path) and not is_stream(path):
                    _save_beside(found, path_text(path))
                else:
                    found.save(path)
    return found


def _save_beside(unfinished: Survey, path: str) -> None:
    stem, _, suffix = path.rpartition(".")
    with unused_name(f"{stem}.partial", f".{suffix}") as free:
        unfinished.save(free)
    logger().warning(
        "%s is left as it was. The unfinished survey is in %s.", printable(path), printable(free)
    )


def _block_starts(trial: Trial, entries: Sequence[Rule | int], loads_kernels: bool) -> list[int]:
    """Cut the rules into blocks that fill a group of lanes. Any other rule is a block alone.

    Kernels are loaded here, where the whole of the work is known and Ctrl-C is seen.
    """
    space, generations = trial.space, 2 * trial.generations
    last = entries[-1]  # stands for all the numbered rules, if there are any
    numbered = numbered_rule(last, space.dimensions) if isinstance(last, int) else last
    numbered_lanes = lanes_for(numbered, space)
    sharing: defaultdict[LaneForm | None, list[Rule]] = defaultdict(list)
    a_block = max(1, WIDEST_GROUP // trial.soups)
    pays: dict[LaneForm | None, bool] = {None: False}
    starts, room = [], 0
    for index, entry in enumerate(entries):
        rule = numbered if isinstance(entry, int) else entry
        lanes = numbered_lanes if rule is numbered else lanes_for(rule, space)
        sharing[lanes].append(rule)
        if lanes and lanes not in pays:
            pays[lanes] = lanes_pay(lanes, space, WIDEST_GROUP, generations, trial.generations)
        if not (room and pays[lanes]):
            starts.append(index)
            room = a_block if pays[lanes] else 1
        room -= 1
    for lanes, rules in sharing.items():
        boards = len(rules) * trial.soups
        if (
            loads_kernels
            and lanes
            and lanes_pay(lanes, space, boards, generations, trial.generations)
        ):
            kernels_for(shared_lanes(lanes, rules), space, len(rules), boards, generations)
    return [*starts, len(entries)]


def _listed(rules: Any) -> list[Rule]:
    if isinstance(rules, str | bytes | Mapping) or not isinstance(rules, Iterable):
        rules = [rules]
    return [
        find_rule(os.fspath(rule)) if isinstance(rule, str | os.PathLike) else Rule(rule)
        for rule in rules
    ]


def read_list(data: bytes, origin: str, folder: Path | None) -> list[tuple[int, Rule]]:
    """Each rule of a file with its line: one a line, or a spreadsheet's column headed `rule`.

    Rule files are also looked for in `folder`.
    """
    text = text_of(data, origin)
    if is_rule_file(text):
        raise BadValueError(f"{origin} is a rule file, not a list. Give it as a rule.")
    text = re.sub(r'(?m)^[ \t]*+"?(?:#|//[ \t]|sep=.$).*+', "", text)
    rules = []
    column = _column(text, origin)
    for line, cell in _lines(text, origin) if column is None else column:
        try:
            rules.append((line, _rule(cell, folder)))
        except HyperlifeError as error:
            hint = " A table, or a list under a title, needs the header 'rule'." * (
                column is None and not rules
            )
            raise line_error(origin, line, f"{error}{hint}") from None
    if not rules:
        raise BadValueError(f"{origin} has no rules.")
    return rules


def _rule(cell: str, folder: Path | None) -> Rule:
    # An apostrophe, or a formula of nothing but text, keeps a cell as text in a spreadsheet.
    text = re.sub(r"""^(?:="(.*)"|'(.*)'|'(.*))$""", r"\1\2\3", cell).strip()
    if re.fullmatch(r"[0-9]{1,2}/[0-9]{1,2}/(?:0[0-9]|[0-9]{4})|[0-9]{4}-[0-9-]{5}.*", text):
        raise BadValueError(
            f"{quoted(text)} looks like a rule that a spreadsheet took for a date. "
            "Write 23/3/3 as B3/S23/C3."
        )
    return find_rule(text, folder)


def _column(text: str, origin: str) -> list[tuple[int, str]] | None:
    """The cells under the header, if there is one."""
    if not (header := find_header(text, lambda row: row.columns("rule"))):
        return None
    if len(header.cells) == 1:
        lines = _lines(text, origin)
        return [(n, cell) for n, cell in lines if n > header.line and cell not in header.cells]
    at = header.columns("rule")[0]
    column = [(line, cells[at]) for line, cells in header.rows(text, origin)]
    if empty := next((line for line, cell in column if not cell), None):
        raise line_error(origin, empty, "this row has no rule.")
    return column


def _lines(text: str, origin: str) -> Iterator[tuple[int, str]]:
    """Whole lines, since many rules hold commas, less a remark after ` #`."""
    lines = [re.sub(r"(?<=\s)#(?:\s.*|[^,].*|)$", "", line[:100_000]) for line in text.split("\n")]
    lines = [line.strip(" \t;|") for line in lines]
    filled = [line for line in lines if line.strip(",")]
    # One last comma is part of a rule such as B4/S12, unless a spreadsheet gave one to every row.
    is_padded = len(filled) > 1 and all(line.endswith(",") for line in filled)
    for number, line in enumerate(lines, 1):
        cell = line.lstrip(", ")
        if is_padded and re.search(r"[^,.0-9-][1-9][0-9]+,$", cell):
            fault = f"the last comma of {quoted(cell)} would make one count of its digits"
            raise line_error(origin, number, f"{fault}. Remove it, or quote the whole rule.")
        if is_padded or cell.endswith((",,", '",')):
            cell = cell.rstrip(", ")
        if cell := re.sub(r'^"(.*)"$', lambda inner: inner[1].replace('""', '"'), cell).strip():
            yield number, cell

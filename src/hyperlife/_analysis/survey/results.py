"""A survey's rows, and the files that they are saved in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import overload

from ..._base.errors import BadValueError
from ..._base.files import AnyPath, path_text
from ..._base.text import brief, digits, printable
from ..._engines.batch.runner import Boards
from ..._rules import Rule
from ..._rules.notations.names import NAMED
from ..._space import spell_size
from .trial import Row, Thumbnail, Trial, soups_of

MOST_THUMBNAILS = 1024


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
        if kind_of_output(path, len(self)) == "csv":
            from ..._text.sheets import write_sheet

            write_sheet(path, Row._fields, ((_as_text(row.rule), *row[1:]) for row in self._rows))
            return
        if not self._rows:
            raise BadValueError("The survey has no rows, so there are no boards to draw.")
        if len(self._thumbnails) < len(self):
            raise BadValueError(f"A survey of over {MOST_THUMBNAILS:,} rules keeps no boards.")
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
    rules, soups, generations = (
        f"{brief(count)} {noun}{'s' * (count != 1)}"
        for count, noun in (
            (len(survey), "rule"),
            (trial.soups, "soup"),
            (trial.generations, "generation"),
        )
    )
    return (
        f"{rules} on {soups} of {spell_size(trial.space.sides)} at {100 * trial.density:g}%, "
        f"{trial.space.edges} edges, {generations}, seed {digits(trial.seed)}"
    )


def with_name(rule: str) -> str:
    name = _names().get(rule, rule)
    return rule if name == rule else f"{rule} ({name})"


@cache
def _names() -> dict[str, str]:
    return {str(Rule(named.name)): named.name for named in NAMED}


def kind_of_output(path: AnyPath, rules: int) -> str:
    """`csv` or `png`."""
    name = path_text(path)
    kind = name.lower().rpartition(".")[2]
    if kind not in ("csv", "png"):
        raise BadValueError(f"{printable(name)}: a survey is saved as .csv or .png.")
    if kind == "png" and rules > MOST_THUMBNAILS:
        raise BadValueError(
            f"{rules:,} rules is past the limit of {MOST_THUMBNAILS:,} for a contact sheet."
        )
    return kind


def _as_text(rule: str) -> str:
    """A spelling that no spreadsheet takes for a date, a number or a formula."""
    if ageing := re.fullmatch(r"([^A-Z/]*)/([^/]*)/([0-9]+[HV]?(?::.*)?)", rule):
        return "B{1}/S{0}/C{2}".format(*ageing.groups())
    return f"'{rule}" if re.fullmatch(r"(?i)[0-9][-0-9/.,e]*", rule) else rule

"""A file of rules: one a line, or a spreadsheet's column headed `rule`."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.text import quoted
from ..._formats.rule_files import find_rule
from ..._rules import Rule
from ..._rules.names import is_rule_file
from ..._text.lines import line_error
from ..._text.sheets import find_header, text_of


def read_list(data: bytes, origin: str, folder: Path | None) -> list[tuple[int, Rule]]:
    """Each rule with its line. Rule files are also looked for in `folder`."""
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

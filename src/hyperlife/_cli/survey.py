"""`hyperlife survey`."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import click

from .._analysis.survey import (
    Survey,
    entries_of,
    heading,
    read_list,
    run_survey,
    trial_of,
    with_name,
)
from .._analysis.survey.trial import FATES
from .._base.errors import BadValueError
from .._base.files import check_spares_inputs
from .._base.text import aligned, printable
from .._formats.rule_files import find_rule
from .._rules import Rule
from .._space import EDGES
from .._text.lines import line_error
from .source import count_option, generations_option, read_bytes, size_option, worker_options
from .stdio import ProgressBar

_MOST_SHOWN = 100  # rows, when a file gets them too


@click.command("survey")
@click.argument("rules", nargs=-1, metavar="[RULE]...")
@click.option(
    "--list",
    "lists",
    multiple=True,
    metavar="FILE",
    help="Rules, one a line or in a column headed 'rule'. - is standard input.",
)
@count_option(
    "--random", of="rules", default=0, help="Add so many random two-state rules without B0."
)
@click.option("--all", "every", is_flag=True, help="Add all of those: 131,072 in 2-D.")
@click.option("-d", "--dimensions", type=int, metavar="D", help="[default: 2, or the size's]")
@size_option("Of the board.  [default: 64x64, 32x32x32]")
@click.option("--edges", type=click.Choice(EDGES[1:], False), help="[default: wrap]")
@click.option("--density", default=0.5, show_default=True, metavar="P", help="From 0 to 1.")
@count_option("--soups", of="soups", default=4, help="For each rule.")
@generations_option(200, "Also the longest period that is found.")
@click.option(
    "--seed", default=0, show_default=True, metavar="S", help="Decides soups and random rules."
)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    metavar="FILE",
    help="The rows as .csv, or a contact sheet as .png. It can be repeated.",
)
@worker_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def survey_command(
    rules: tuple[str, ...],
    lists: tuple[str, ...],
    random: int,
    every: bool,
    outputs: tuple[str, ...],
    threads: int | None,
    scheduler: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the same soups under many rules, and say what becomes of them.

    Try: hyperlife survey Life HighLife Seeds --random 20 -o rules.png
    """
    for output in outputs:
        check_spares_inputs(output, (*lists, *rules))
    listed = [entry for path in lists for entry in _read(path)]
    given = [*map(find_rule, rules), *(rule for *_, rule in listed)]
    trial = trial_of(given, **options)
    for origin, line, rule in listed:
        try:
            trial.space_under(rule)
        except BadValueError as error:
            raise line_error(origin, line, str(error)) from None
    entries = entries_of(trial, given, random, every)

    def show(found: Survey) -> None:
        has_rows = len(found) <= _MOST_SHOWN or not outputs
        click.echo(_as_json(found, len(entries)) if as_json else _as_table(found, has_rows))

    try:
        with ProgressBar("Rule", len(entries)) as bar:
            found = run_survey(trial, entries, outputs, threads, scheduler, bar.update)
    except BaseException as error:
        if done := getattr(error, "survey", None):
            show(done)
            click.echo(f"Only {len(done):,} of {len(entries):,} rules are done.", err=True)
        raise
    show(found)


def _read(path: str) -> list[tuple[str, int, Rule]]:
    data, origin = read_bytes(path)
    folder = None if path == "-" else Path(path).parent
    return [(origin, *entry) for entry in read_list(data, origin, folder)]


def _as_json(found: Survey, asked: int) -> str:
    trial = found._trial
    figures = {
        "complete": len(found) == asked,
        "dimensions": trial.space.dimensions,
        "size": trial.space.size,
        "edges": trial.space.edges,
        "density": trial.density,
        "soups": trial.soups,
        "generations": trial.generations,
        "seed": trial.seed,
        "rules": [row._asdict() for row in found],
    }
    return json.dumps(figures)


def _as_table(found: Survey, has_rows: bool) -> str:
    """The rule comes last, because it can be of any length."""
    fates = Counter(row.fate for row in found)
    lines = [heading(found), ", ".join(f"{fate}: {fates[fate]:,}" for fate in FATES)]
    if not has_rows:
        return "\n".join(lines)
    rows = [("Fate", "Soups", "Period", "Density", "Activity", "Rule")]
    for row in found:
        soups = getattr(row, row.fate.replace(" ", "_"))
        period = f"{row.period:,}" if row.period else ""
        shares = f"{row.density:.2%}", f"{row.activity:.2%}"
        rule = printable(with_name(row.rule))
        rows.append((row.fate, f"{soups}/{found._trial.soups}", period, *shares, rule))
    return "\n".join([*lines, "", aligned(rows, "<>>>>")])

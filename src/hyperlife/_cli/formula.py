"""hyperlife formula"""

import json
from dataclasses import replace

import click

from .._api.formula import TEXT, Formula, formula, spelled
from .._base.errors import BadValueError
from .._base.text import digits
from .._formats.rule_files import find_rule
from .._space import MAX_DIMENSIONS
from .source import generations_option, read_source
from .stdio import ProgressBar


@click.command("formula")
@click.argument("source")
@generations_option(1)
@click.option(
    "-d",
    "--dimensions",
    type=click.IntRange(2, MAX_DIMENSIONS),
    metavar="D",
    help="Also give its value there.",
)
@click.option("--rule", metavar="RULE", help="Such as B36/S23.  [default: the file's, or Life]")
@click.option("--edges", type=click.Choice(["infinite"]), help="Take a pattern off its board.")
@click.option("--max-memory", metavar="500MB", help="[default: half of what is available]")
@click.option("--from", "from_format", metavar="FORMAT", help="[default: found by content]")
@click.option("--latex", is_flag=True, help="Print it for LaTeX's math mode.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def formula_command(
    source: str,
    generations: int,
    dimensions: int | None,
    rule: str | None,
    edges: str | None,
    max_memory: str | None,
    from_format: str | None,
    latex: bool,
    as_json: bool,
) -> None:
    """Give a population in every dimension, as one formula.

    SOURCE is a flat pattern. Try: hyperlife formula glider -n 6
    """
    if latex and as_json:
        raise BadValueError("Choose --latex or --json. The JSON holds the LaTeX too.")
    document = read_source(source, from_format, rule)
    if edges is not None:
        document = replace(document, edges=None, size=None)
    with ProgressBar("Generation", document.generation + generations) as bar:
        found = formula(
            document,
            generations,
            rule=rule and find_rule(rule),
            max_memory=max_memory,
            progress=bar.update,
        )
    print((_json if as_json else _latex if latex else _text)(found, dimensions))


def _text(found: Formula, dimensions: int | None) -> str:
    first, *others = spelled(found.terms, TEXT)
    lines = [
        f"Generation {digits(found.generation)} of {found.rule} in d dimensions, with k = d - 2:",
        "",
        f"population = {first}",
        *(f"           {term}" for term in others),
    ]
    notes = []
    if any(term.base and term.choose > 1 for term in found.terms):
        notes.append("C(k,m) is the binomial coefficient, which is 0 when k < m.")
    if any(not term.base for term in found.terms):
        notes.append("[k=m] is 1 when k = m, and otherwise 0.")
    if dimensions is not None:
        notes.append(f"In {dimensions} dimensions: {digits(found.population(dimensions))}")
    return "\n".join([*lines, "", *notes] if notes else lines)


def _latex(found: Formula, dimensions: int | None) -> str:
    if dimensions is None:
        return f"P(k+2) = {found.latex()}"
    value = digits(found.population(dimensions))
    return rf"P(k+2) = {found.latex()}, \quad P({dimensions}) = {value}"


def _json(found: Formula, dimensions: int | None) -> str:
    figures = {
        "generation": found.generation,
        "rule": str(found.rule),
        "text": str(found),
        "latex": found.latex(),
        "terms": [term._asdict() for term in found.terms],
    }
    if dimensions is not None:
        figures |= {"dimensions": dimensions, "population": found.population(dimensions)}
    return json.dumps(figures)

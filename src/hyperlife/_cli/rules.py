"""`hyperlife rules`: list the named rules, or say what one means."""

import json
import textwrap
from typing import Any

import click

from .._base.text import aligned, printable
from .._formats.rule_files import find_rule
from .._rules import (
    Rule,
    fewest_dimensions,
    in_form,
    is_table,
    surface_of,
    transition_of,
    usual_dimensions,
)
from .._rules.names import all_named
from .._space import Space, spell_size

_LABEL = 15
_WIDTH = 96
_ON_THE_PLANE = (
    "A flat pattern keeps its cells, and draws each next generation in the row below.",
    "In a flat pattern, each row runs on its own.",
)


@click.command("rules")
@click.argument("rule", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a rule.")
def rules_command(rule: str | None, as_json: bool) -> None:
    """List the named rules, or say what RULE means.

    RULE is any notation, a name or a rule file. Try: hyperlife rules 4/4/5/M
    """
    if as_json:
        for text in [named.name for named in all_named()] if rule is None else [rule]:
            click.echo(json.dumps(_facts(find_rule(text))))
    elif rule is None:
        rows = [(named.name, str(Rule(named.name)), named.description) for named in all_named()]
        click.echo(aligned(rows, "<<"))
    else:
        facts = _facts(find_rule(rule))
        meaning = facts.pop("meaning")
        for label, value in facts.items():
            if value is not None:
                click.echo(printable(f"{label.capitalize() + ':':{_LABEL}}{value}"))
        click.echo("\n" + "\n".join(textwrap.fill(sentence, _WIDTH) for sentence in meaning))


def _facts(rule: Rule) -> dict[str, Any]:
    flat = transition_of(rule)
    rule = in_form(rule, usual_dimensions(rule))
    transition, surface = transition_of(rule), surface_of(rule)
    names = (named.name for named in all_named() if transition_of(Rule(named.name)) == transition)
    fewest = transition.dimensions or fewest_dimensions(rule)
    dimensions = transition.dimensions or max(fewest, usual_dimensions(rule))
    shape = transition.neighbourhood
    board = surface and f"{Space(2, *surface).name}, {spell_size(surface.size or ())}"
    background = "With B0, empty space comes alive. On endless space, a pattern is then the cells "
    return {
        "rule": str(rule),
        "name": next(names, None),
        "family": transition.family.partition(" ")[2],
        "states": rule.states,
        "neighbourhood": f"{shape.shape}, range {shape.range}: "
        f"{shape.size(dimensions):,} neighbours in {dimensions}-D",
        "dimensions": transition.dimensions or ("any" if fewest == 1 else f"{fewest} or more"),
        "board": board,
        "meaning": transition.meaning()
        + [background + "that differ from this background."] * transition.has_b0
        + [_ON_THE_PLANE[is_table(rule)]] * (flat != transition),
    }

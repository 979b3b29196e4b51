"""`hyperlife identify`."""

import json
from typing import Any

import click

from ..._search.identify.identify import DEFAULT_LIMIT, Identity, identify
from ..progress import ProgressBar
from ..searching import budget_options, counted, object_table
from ..source import open_source, source_options

_FIELDS = (
    *("kind", "period", "displacement", "speed", "code", "name"),
    *("generation", "population", "objects"),
)


@click.command("identify")
@click.argument("source")
@budget_options(
    DEFAULT_LIMIT,
    "Give up after so many generations.",
    "Give up past so many cells.  [default: 100000, or 10 times the start]",
)
@source_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def command(
    source: str, limit: int, max_population: int | None, as_json: bool, **options: Any
) -> None:
    """Say what a pattern becomes.

    It is extinct, a still life, an oscillator or a spaceship, or it settles into several objects,
    or it is unresolved. SOURCE is as for `run`, or a code such as xq4_153.
    """
    universe = open_source(source, **options)
    goal = universe.generation + limit
    with ProgressBar("Generation", goal) as bar:
        found = identify(
            universe,
            limit=limit,
            max_population=max_population,
            progress=lambda generation: bar.update(min(generation, goal)),
        )
    if as_json:
        click.echo(json.dumps({name: getattr(found, name) for name in _FIELDS}))
        return
    click.echo(
        "\n".join(f"{label + ':':14}{value}" for label, value in _facts(found, goal) if value)
    )
    if sum(found.objects.values()) > 1:
        click.echo("\n" + object_table(found.objects))


def _facts(found: Identity, goal: int) -> list[tuple[str, object]]:
    if found.kind == "unresolved":
        flag = "--limit" if found.generation == goal else "--max-population"
        moment = ("Stopped at", f"generation {found.generation:,}, by {flag}")
    else:
        label = "Died at" if found.kind == "extinct" else "Settled at"
        moment = (label, f"generation {found.generation:,}")
    objects = sum(found.objects.values())
    return [
        ("Kind", found.kind + (f" into {counted(objects, 'object')}" * (found.kind == "settles"))),
        ("Name", found.name),
        ("Code", found.code),
        ("Period", found.period),
        ("Displacement", found.speed and f"({', '.join(map(str, found.displacement or ()))})"),
        ("Speed", found.speed),
        moment,
        ("Population", f"{found.population:,}"),
    ]

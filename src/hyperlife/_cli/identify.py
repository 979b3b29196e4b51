"""`hyperlife identify`, and the table of objects that `census` prints too."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

from .._analysis.identify import DEFAULT_LIMIT, Identity, Part, identify
from .._base.text import aligned, counted
from .._formats.plain.apgcode import common_name
from .._space import spell_size
from .source import count_option, open_source, source_options
from .stdio import ProgressBar

_FIELDS = (
    *("kind", "period", "displacement", "speed", "code", "name"),
    *("generation", "population", "objects"),
    *("heat", "volatility", "populations", "boxes", "growth", "emits", "leaves"),
)
_NO_RANGE = "none: it takes a still life, an oscillator or a spaceship that needs no edges"
_LONGEST_SHOWN = 200  # characters of a code
_PART_FIELDS = ("code", "name", "position", "phase", "displacement", "direction")


@click.command("identify")
@click.argument("source")
@count_option("--limit", default=DEFAULT_LIMIT, help="Give up after so many generations.")
@count_option(
    "--max-population",
    of="cells",
    help="Give up past so many cells.  [default: 10 times the start, from 1e5 to 1e10]",
)
@source_options
@click.option(
    "--parts", is_flag=True, help="List each object, with its position, phase and direction."
)
@click.option(
    "--rule-range",
    is_flag=True,
    help="Give the least and the greatest rule that the object runs in.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
def identify_command(
    source: str,
    limit: int,
    max_population: int | None,
    parts: bool,
    rule_range: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Say what a pattern becomes.

    It is extinct, a still life, an oscillator, a spaceship, a gun or a puffer, or it settles into
    several objects, or it is unresolved. SOURCE is as for `run`, or a code such as xq4_153.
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
    rules = found.rule_range if rule_range else None
    if as_json:
        facts = {name: getattr(found, name) for name in _FIELDS}
        facts["parts"] = [{name: getattr(p, name) for name in _PART_FIELDS} for p in found.parts]
        if rule_range:
            facts["rule_range"] = rules and list(map(str, rules))
        click.echo(json.dumps(facts))
        return
    lines = _facts(found, goal)
    if rule_range:
        lines.append(("Rule range", " to ".join(map(str, rules)) if rules else _NO_RANGE))
    click.echo("\n".join(f"{label + ':':14}{value}" for label, value in lines if value))
    if parts and found.parts:
        click.echo("\n" + _part_table(found.parts))
    elif sum(found.objects.values()) > 1:
        click.echo("\n" + object_table(found.objects))


def _facts(found: Identity, goal: int) -> list[tuple[str, object]]:
    if found.kind == "unresolved":
        flag = "--limit" if found.generation == goal else "--max-population"
        moment = ("Stopped at", f"generation {found.generation:,}, by {flag}")
    else:
        label = (
            "Proved at" if found.growth else "Died at" if found.kind == "extinct" else "Settled at"
        )
        moment = (label, f"generation {found.generation:,}")
    objects = sum(found.objects.values())
    return [
        ("Kind", found.kind + (f" into {counted(objects, 'object')}" * (found.kind == "settles"))),
        ("Name", found.name),
        ("Code", found.code and shown(found.code)),
        ("Period", found.period),
        ("Displacement", found.speed and _tuple(found.displacement or ())),
        ("Speed", found.speed),
        ("Emits", _listed(found.emits)),
        ("Leaves", _listed(found.leaves)),
        ("Growth", found.growth and f"{found.growth:.4g} cells a generation"),
        moment,
        ("Population", f"{found.population:,}{_extremes(found)}"),
        ("Box", found.boxes and " to ".join(dict.fromkeys(map(spell_size, found.boxes)))),
        ("Heat", found.heat and f"{found.heat:,.1f}"),
        ("Volatility", found.volatility and f"{found.volatility:.2f}"),
    ]


def _tuple(numbers: Iterable[int]) -> str:
    return f"({', '.join(map(str, numbers))})"


def _listed(objects: Mapping[str, int]) -> str:
    items = [f"{count:,} x {common_name(code) or shown(code)}" for code, count in objects.items()]
    return f"{', '.join(items)} each period" if items else ""


def _extremes(found: Identity) -> str:
    least, greatest = found.populations or (0, 0)
    return f" ({least:,} to {greatest:,})" * (least < greatest)


def _part_table(parts: Iterable[Part]) -> str:
    rows = [("Position", "Phase", "Direction", "Name", "Code")]
    rows += [
        (_tuple(p.position), str(p.phase), p.direction or "", p.name or "", shown(p.code))
        for p in parts
    ]
    return aligned(rows, "<<<<")


def object_table(objects: Mapping[str, int], samples: Mapping[str, int] | None = None) -> str:
    """The code comes last, because it can be of any length."""
    total = sum(objects.values())
    rows = [["Count", "Share", "Sample", "Name", "Code"]]
    for code, count in objects.items():
        sample = str(samples[code]) if samples else ""
        rows.append(
            [f"{count:,}", f"{count / total:.2%}", sample, common_name(code) or "", shown(code)]
        )
    if samples:
        return aligned(rows, ">>><")
    return aligned([(count, name, code) for count, _, _, name, code in rows], "><")


def shown(code: str) -> str:
    """A code, cut short if it would fill a terminal. A pipe or a file gets all of it."""
    if len(code) <= _LONGEST_SHOWN or not sys.stdout.isatty():
        return code
    return f"{code[:24]}... ({len(code):,} characters; --json has all)"

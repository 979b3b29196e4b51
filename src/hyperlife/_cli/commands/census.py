"""`hyperlife census`."""

import json
import logging
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from ... import _formats
from ..._search.census.census import Census, census
from ..._search.census.soups import DEFAULT_LIMIT
from ..._search.census.tally import EXPLODED, UNSETTLED
from ..._space import spell_size
from ..._universe import inside
from ..progress import ProgressBar
from ..searching import budget_options, count_of, counted, object_table
from ..source import size_value


@click.command("census")
@click.option(
    "--soups",
    default="10000",
    show_default=True,
    metavar="N",
    callback=count_of("soups"),
    help="Such as 20000 or 1e6.",
)
@click.option("--seed", default=0, show_default=True, metavar="S", help="Decides every soup.")
@click.option("-d", "--dimensions", type=int, metavar="D", help="[default: 2, or the size's]")
@click.option("--rule", default="B3/S23", show_default=True, metavar="RULE")
@click.option(
    "--size",
    metavar="WxH[xD...]",
    callback=size_value,
    help="Of a soup.  [default: 16x16, 8x8x8, 4x4x4x4]",
)
@click.option("--density", default=0.5, show_default=True, metavar="P", help="From 0 to 1.")
@budget_options(
    DEFAULT_LIMIT,
    "A soup is unsettled after so many generations.",
    "It has exploded past so many cells.  [default: 20000]",
)
@click.option("-o", "--output", metavar="FILE", help="Keep results in SQLite, and resume from it.")
@click.option("--threads", type=int, metavar="N", help="[default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@click.option("--sample", type=int, metavar="N", help="Only print soup N, as a pattern.")
def command(soups: int, as_json: bool, sample: int | None, **options: Any) -> None:
    """Count the objects that random soups leave.

    To run a sample again: hyperlife census --seed 1 --sample 42 | hyperlife identify -
    """
    if sample is not None:
        del options["output"]
        soup = census(0, **options).soup(sample)
        format = "rle" if soup.dimensions == 2 else "printout"
        _formats.write_stream(inside(soup).document(), sys.stdout.buffer, format)
        return
    if options["scheduler"] is not None:
        _silence_dask()
    with ProgressBar("Soup", soups) as bar:
        found = census(soups, progress=bar.update, **options)
    click.echo(_as_json(found) if as_json else _as_table(found))


def _silence_dask() -> None:
    """It logs tracebacks for what the census reports in one line."""
    with suppress(ImportError):
        import_module("distributed")
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(("distributed", "asyncio", "tornado")):
            logging.getLogger(name).disabled = True


def _as_json(found: Census) -> str:
    settings = found._settings
    figures = {
        "soups": found.soups,
        "seed": settings.seed,
        "rule": str(settings.rule),
        "dimensions": len(settings.size),
        "size": settings.size,
        "density": settings.density,
        EXPLODED: found.exploded,
        UNSETTLED: found.unsettled,
        "objects": found.objects,
        "samples": found.samples,
    }
    return json.dumps(figures)


def _as_table(found: Census) -> str:
    settings = found._settings
    objects = sum(found.objects.values())
    lines = [
        f"{counted(found.soups, 'soup')} of {spell_size(settings.size)} at "
        f"{100 * settings.density:g}% under {settings.rule}, seed {settings.seed}",
        f"{counted(objects, 'object')} of {counted(len(found.objects), 'kind')}, "
        f"{objects / max(1, found.soups):.3g} a soup",
    ]
    for kind, count, past in (
        (EXPLODED, found.exploded, f"past {counted(settings.max_population, 'cell')}"),
        (UNSETTLED, found.unsettled, f"after {counted(settings.limit, 'generation')}"),
    ):
        if count:
            lines.append(f"{counted(count, 'soup')} {kind} {past} (sample {found.samples[kind]})")
    if objects:
        lines += ["", object_table(found.objects, found.samples)]
    return "\n".join(lines)

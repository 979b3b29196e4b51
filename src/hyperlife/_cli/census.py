"""`hyperlife census`."""

import json
import re
import sys
from typing import Any

import click
from click.core import ParameterSource

from .._analysis.census import Census, census
from .._analysis.census.results import EXPLODED, UNSETTLED
from .._analysis.census.soups import DEFAULT_LIMIT, FileEntry, entries_in
from .._analysis.symmetry import NONE
from .._api.universe import Universe, inside
from .._base.arguments import whole_number
from .._base.errors import BadValueError
from .._base.text import counted, quoted
from .._formats import writing
from .._formats.rule_files import find_rule
from .._space import spell_size
from .._text import decoding
from .group import path_option
from .identify import object_table
from .source import count_option, read_bytes, size_option, worker_options
from .stdio import ProgressBar

_NUMBER = r"\s*[-+]?[0-9]{1,4000}(_[0-9]{1,9}){0,20}\s*"


@click.command("census")
@count_option("--soups", of="soups", default=10000, help="Such as 20000 or 1e6.")
@click.option(
    "--seed",
    default="0",
    show_default=True,
    metavar="S",
    callback=lambda context, option, text: int(text) if re.fullmatch(_NUMBER, text) else text,
    help="Decides every soup. Text such as k_abc gives apgsearch's.",
)
@click.option("-d", "--dimensions", type=int, metavar="D", help="[default: 2, or the size's]")
@click.option("--rule", metavar="RULE", help="[default: B3/S23, or that of the file's patterns]")
@size_option("Of a soup.  [default: 16x16, 8x8x8, 4x4x4x4]")
@click.option("--density", default=0.5, show_default=True, metavar="P", help="From 0 to 1.")
@click.option(
    "--symmetry",
    default="C1",
    metavar="NAME",
    help="Catagolue's, such as D8_1; or mirrors and swaps, such as x:even,y=z.",
)
@click.option("--from-file", metavar="FILE", help="Run these RLEs, codes or names, not soups.")
@count_option(
    "--limit", default=DEFAULT_LIMIT, help="A soup is unsettled after so many generations."
)
@count_option(
    "--max-population", of="cells", help="It has exploded past so many cells.  [default: 20000]"
)
@path_option("-o", "--output", help="Keep results in SQLite, and resume from it.")
@worker_options
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@click.option("--sample", type=int, metavar="N", help="Only print soup N, as a pattern.")
def census_command(
    soups: int, from_file: str | None, as_json: bool, sample: int | None, **options: Any
) -> None:
    """Count the objects that random soups, or a file's patterns, leave.

    To run a sample again: hyperlife census --seed 1 --sample 42 | hyperlife identify -
    """
    if options["rule"] is not None:
        options["rule"] = find_rule(options["rule"])
    patterns = None if from_file is None else _patterns_in(from_file)
    if (
        patterns
        and click.get_current_context().get_parameter_source("soups") != ParameterSource.DEFAULT
    ):
        raise BadValueError("Give --soups or --from-file, not both.")
    if sample is not None:
        soup = _sample(sample, patterns, options)
        format = "rle" if soup.dimensions == 2 else "printout"
        writing.write_stream(inside(soup).document(), sys.stdout.buffer, format)
        return
    asked, noun = (len(patterns), "pattern") if patterns else (soups, "soup")

    def show(found: Census) -> None:
        click.echo(_as_json(found, asked) if as_json else _as_table(found))

    try:
        with ProgressBar(noun.capitalize(), asked) as bar:
            found = census(patterns or soups, progress=bar.update, **options)
    except BaseException as error:
        done = getattr(error, "census", None)
        if done and done.soups and options["output"] is None:  # or else the file has them
            show(done)
            click.echo(f"Only {done.soups:,} of {counted(asked, noun)} are done.", err=True)
        raise
    show(found)


def _patterns_in(path: str) -> list[FileEntry]:
    data, origin = read_bytes(path)
    text = decoding.clean(decoding.decoded(decoding.unpacked(data, origin), origin))
    entries = list(entries_in(text, origin))
    if not entries:
        raise BadValueError(f"{origin} holds no patterns.")
    return entries


def _sample(number: int, patterns: list[FileEntry] | None, options: dict[str, Any]) -> Universe:
    options |= {"output": None, "scheduler": None}
    if patterns is None:
        return census(0, **options).soup(number)
    entry = patterns[whole_number(number, "A pattern's number", 0, len(patterns) - 1)]
    return Universe(entry, rule=options["rule"], dimensions=options["dimensions"])


def _as_json(found: Census, asked: int) -> str:
    settings = found._settings
    is_random = settings.seed is not None
    figures = {
        "soups": found.soups,
        "complete": found.soups == asked,
        "seed": settings.seed,
        "rule": str(settings.rule),
        "dimensions": len(settings.size),
        "size": settings.size if is_random else None,
        "density": settings.density if is_random else None,
        "symmetry": settings.symmetry if is_random else None,
        EXPLODED: found.exploded,
        UNSETTLED: found.unsettled,
        "objects": found.objects,
        "samples": found.samples,
        "lifespans": [{"soup": soup, "lifespan": n} for soup, n in found.lifespans.items()],
        "timed_from": found.timed_from,
    }
    return json.dumps(figures)


def _as_table(found: Census) -> str:
    settings = found._settings
    objects = sum(found.objects.values())
    noun = "pattern" if settings.seed is None else "soup"
    title = f"{counted(found.soups, noun)} under {settings.rule}"
    if settings.seed is not None:
        seed = quoted(settings.seed) if isinstance(settings.seed, str) else settings.seed
        symmetry = f", symmetry {settings.symmetry}" * (settings.symmetry != NONE)
        title = (
            f"{counted(found.soups, noun)} of {spell_size(settings.size)} at "
            f"{100 * settings.density:g}% under {settings.rule}{symmetry}, seed {seed}"
        )
    lines = [
        title,
        f"{counted(objects, 'object')} of {counted(len(found.objects), 'kind')}, "
        f"{objects / max(1, found.soups):.3g} a {noun}",
    ]
    for kind, count, past in (
        (EXPLODED, found.exploded, f"past {counted(settings.max_population, 'cell')}"),
        (UNSETTLED, found.unsettled, f"after {counted(settings.limit, 'generation')}"),
    ):
        if count:
            lines.append(f"{counted(count, noun)} {kind} {past} (sample {found.samples[kind]})")
    if objects:
        lines += ["", object_table(found.objects, found.samples)]
    if found.lifespans:
        since = f", from {noun} {found.timed_from} on" * (found.timed_from > 0)
        lines += ["", f"Lifespan  Longest-lived {noun}s{since}"]
        lines += [f"{lifespan:8,}  {soup}" for soup, lifespan in found.lifespans.items()]
    return "\n".join(lines)

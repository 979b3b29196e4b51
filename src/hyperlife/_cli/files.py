"""`hyperlife convert` and `hyperlife info`: a pattern in another format, and what it holds."""

from typing import Any

import click

from .._api.universe import inside
from .._base.files import check_spares_inputs
from .._base.text import printable
from .._formats.writing import is_drawing
from .._space import axis_name, corner, lengths
from .outputs import CellWriter, further_facts, slice_of
from .source import read_source, source_options, universe_of

_AXES_SHOWN = 8


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@source_options
@click.option("--to", "to_format", metavar="FORMAT", help="[default: found by OUT's suffix]")
@click.option("--slice", metavar="z=-2..2,w=0", help="The part to save or draw.")
def convert_command(
    source: str,
    target: str,
    to_format: str | None,
    slice: str | None,
    from_format: str | None,
    **options: Any,
) -> None:
    """Write a pattern in another format.

    IN is a file, a built-in name, a picture or - for standard input. OUT is a file, gzipped if it
    ends in .gz, or - for standard output. A format that cannot hold the cells, the rule or the
    board is refused.

    \b
    Formats: rle, cells, life105 (.lif), life106, macrocell (.mc), rle3, ndrle,
    csv, json, npy, picture, board, printout (.txt) and hyperlife, which holds
    anything. For 3-D programs: vox, vti, glb, gltf, stl, obj and ply.

    Try: hyperlife convert glider - --to rle
    """
    check_spares_inputs(target, filter(None, [options["rule"]]))
    document = read_source(source, from_format, options["rule"])
    universe = universe_of(document, source, **options)
    if to_format is None and is_drawing(target):
        from .._drawing.images import save_image
        from .._drawing.look import Look

        check_spares_inputs(target, [source])
        save_image(inside(universe).document(), target, Look(slice=slice))
    else:
        writer = CellWriter(target, to_format, universe, slice_of(slice, universe))
        writer.check_spares(source, document, universe)
        writer.write(universe)


@click.command("info")
@click.argument("source")
@source_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info_command(source: str, as_json: bool, from_format: str | None, **options: Any) -> None:
    """Show a pattern's format, rule, size, population and comments.

    Try: hyperlife info gosper-gun
    """
    document = read_source(source, from_format, options["rule"])
    universe = universe_of(document, source, **options)
    bounds = universe.pattern.bounds
    facts = {
        "format": document.format,
        "name": document.name,
        "rule": str(universe.rule),
        "dimensions": universe.dimensions,
        "edges": universe.edges,
        "board": universe.size,
        "generation": universe.generation,
        "population": universe.population,
        "size": bounds and lengths(bounds),
        "position": bounds and corner(bounds),
        **further_facts(universe),
        "comments": document.comments,
    }
    if as_json:
        import json

        click.echo(json.dumps(facts))
    else:
        click.echo("\n".join(map(_harmless, _lines(facts))))


def _lines(facts: dict[str, Any]) -> list[str]:
    shown = {key: value for key, value in facts.items() if value is not None and key != "comments"}
    for key in shown.keys() & {"board", "size"}:
        shown[key] = _cut_short([str(length or "inf") for length in shown[key]], "x")
    if "position" in shown:
        starts = [f"{axis_name(axis)}={start}" for axis, start in enumerate(shown["position"])]
        shown["position"] = _cut_short(starts, ", ")
    if "states" in shown:
        counts = (f"{count} in state {state}" for state, count in shown["states"].items())
        shown["states"] = ", ".join(counts) or "all 0"
    lines = [f"{key.capitalize()}: {value}" for key, value in shown.items()]
    if facts["comments"]:
        lines += ["Comments:", *(f"  {comment}" for comment in facts["comments"])]
    return lines


def _cut_short(items: list[str], separator: str) -> str:
    return separator.join(items if len(items) <= _AXES_SHOWN else [*items[:_AXES_SHOWN], "..."])


def _harmless(line: str) -> str:
    return printable(line.expandtabs()).rstrip()

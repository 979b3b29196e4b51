"""`hyperlife convert`: a pattern in another format."""

from typing import Any

import click

from ..._api.universe import inside
from ..._base.files import check_spares_inputs
from ..outputs import CellWriter, is_drawing, slice_of
from ..source import read_source, source_options, universe_of


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@source_options
@click.option("--to", "to_format", metavar="FORMAT", help="[default: found by OUT's suffix]")
@click.option("--slice", metavar="z=-2..2,w=0", help="The part to save or draw.")
def command(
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
        from ..._drawing.images import save_image
        from ..._drawing.look import Look

        check_spares_inputs(target, [source])
        save_image(inside(universe).document(), target, Look(slice=slice))
    else:
        writer = CellWriter(target, to_format, universe, slice_of(slice, universe))
        writer.check_spares(source, document, universe)
        writer.write(universe)

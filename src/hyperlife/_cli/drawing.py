"""The options of `run` that draw. Nothing heavy loads unless something is to be drawn."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, Protocol

import click

from .._api.universe import Universe
from .._base.errors import BadValueError
from .._base.text import whole_number
from .._drawing.look import STYLES, THEMES, Look
from .job import Output
from .outputs import is_drawing
from .source import count_value


class Recorder(Protocol):
    # `record` wants the start, each multiple of this from the start, and the last generation.
    # None means only the last.
    every: int | None

    def record(self, universe: Universe) -> None: ...

    def finish(self) -> None:
        """Write the file, with whatever has been recorded."""


class Drawing(NamedTuple):
    every: int | None
    fps: float | None
    scale: int | None
    style: str | None
    theme: str | None
    slice: str | None
    plot: str | None


_OPTIONS = (
    click.option(
        "--every",
        metavar="N",
        callback=count_value,
        help="Generations between a GIF's frames or a plot's points.  [default: 1]",
    ),
    click.option("--fps", type=float, metavar="N", help="A GIF's frames a second."),
    click.option("--scale", type=int, metavar="N", help="A picture's pixels to a cell."),
    click.option("--style", type=click.Choice(STYLES, False), help="How a picture shows cells."),
    click.option("--theme", type=click.Choice(THEMES, False), help="A picture's colours."),
    click.option("--slice", metavar="z=-2..2,w=0", help="The part to print, save or draw."),
    click.option("--plot", metavar="FILE", help="Chart the population as .png, .svg or .pdf."),
)


def drawing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to the command as one keyword argument, `drawing`."""

    @wraps(command)
    def gathered(*arguments: Any, **options: Any) -> None:
        drawing = Drawing(*map(options.pop, Drawing._fields))
        command(*arguments, drawing=drawing, **options)

    for option in reversed(_OPTIONS):
        option(gathered)
    return gathered


def drawn_outputs(
    drawing: Drawing, output: str | None, universe: Universe, generations: int
) -> list[Output]:
    """What the run must feed. All that can be refused before the run is refused here."""
    picture = output if is_drawing(output) else None
    is_gif = picture is not None and picture.lower().endswith(".gif")
    for names, is_used, needs in (
        (("scale", "style"), picture, "a picture: add -o with a .png, .svg or .gif file"),
        (("theme",), picture or drawing.plot, "a picture or a plot: add -o or --plot"),
        (("every",), is_gif or drawing.plot, "a GIF or a plot: add -o with a .gif file, or --plot"),
        (("fps",), is_gif, "a GIF: add -o with a .gif file"),
    ):
        for name in names:
            if getattr(drawing, name) is not None and not is_used:
                raise BadValueError(f"--{name} is for {needs}.")
    if picture is None and drawing.plot is None:
        return []

    from .._view.recorders import GifRecorder, PlotRecorder, StillRecorder

    look = Look(drawing.style, drawing.theme, drawing.scale, drawing.slice if picture else None)
    every = None if drawing.every is None else whole_number(drawing.every, "--every", least=1)
    found = []
    if picture and is_gif:
        found.append(_fed(GifRecorder(picture, universe, look, generations, every, drawing.fps)))
    elif picture:
        found.append(_fed(StillRecorder(picture, universe, look), spare_beside=picture))
    if drawing.plot is not None:
        found.append(_fed(PlotRecorder(drawing.plot, universe, look, generations, every)))
    return found


def _fed(recorder: Recorder, spare_beside: str | None = None) -> Output:
    def finish(universe: Universe) -> None:
        try:
            recorder.record(universe)
        finally:
            recorder.finish()

    return Output(finish, recorder.record, recorder.every, is_file=True, spare_beside=spare_beside)

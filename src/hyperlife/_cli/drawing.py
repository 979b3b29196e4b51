"""The options of `run` that draw. Nothing heavy loads unless something is to be drawn."""

from collections.abc import Callable
from typing import NamedTuple

import click

from .._api.universe import Universe, inside
from .._base.arguments import whole_number
from .._base.errors import BadValueError
from .._base.files import check_writable, replacing
from .._drawing.look import ANIMATIONS, STYLES, THEMES, Look, image_kind, parse_angle
from .._formats.writing import is_drawing
from .outputs import Output
from .source import count_option, option_group


class Drawing(NamedTuple):
    every: int | None
    fps: float | None
    scale: int | None
    style: str | None
    theme: str | None
    slice: str | None
    follow: bool
    angle: str | None
    bare: bool
    plot: str | None
    each: bool


drawing_options = option_group(
    count_option(
        "--every", help="Generations between frames, pictures, rows or points.  [default: 1]"
    ),
    click.option("--fps", type=float, metavar="N", help="An animation's frames a second."),
    click.option("--scale", type=int, metavar="N", help="A picture's pixels to a cell."),
    click.option("--style", type=click.Choice(STYLES, False), help="How a picture shows cells."),
    click.option("--theme", type=click.Choice(THEMES, False), help="A picture's colours."),
    click.option("--slice", metavar="z=-2..2,w=0", help="The part to print, save or draw."),
    click.option("--follow", is_flag=True, help="Keep a ship in the middle of the frame."),
    click.option("--angle", metavar="TURN[,UP]", help="Turn the cubes, by degrees."),
    click.option("--bare", is_flag=True, help="Draw no words and no axes."),
    click.option("--plot", metavar="FILE", help="Chart the population as .png, .svg or .pdf."),
)


def printed_every(drawing: Drawing, output: str | None) -> int | None:
    """The generations between those that `--each` prints. Beside a strip, they are the strip's."""
    if not drawing.each:
        return None
    is_strip = output is not None and is_drawing(output) and image_kind(output) not in ANIMATIONS
    return (drawing.every or 1) if is_strip else 1


def drawn_outputs(
    drawing: Drawing, output: str | None, universe: Universe, generations: int
) -> list[Output]:
    """What the run must feed. All that can be refused before the run is refused here."""
    picture = output if is_drawing(output) else None
    is_animated = picture is not None and image_kind(picture) in ANIMATIONS
    is_diagram = universe.dimensions == 1 and drawing.style != "cubes" and drawing.angle is None
    is_film = is_animated or (picture is not None and (drawing.each or is_diagram))
    film = "an animation or a strip: add -o with a .gif, .webp or .mp4 file, or --each and -o"
    for names, is_used, needs in (
        (("scale", "style", "angle", "bare"), picture, "a picture: add -o with a file like a.png"),
        (("theme",), picture or drawing.plot, "a picture or a plot: add -o or --plot"),
        (("every",), is_film or drawing.plot, f"a plot, {film}"),
        (("follow",), is_film, film),
        (("fps",), is_animated, "an animation: add -o with a .gif, .webp or .mp4 file"),
    ):
        for name in names:
            if (value := getattr(drawing, name)) is not None and value is not False and not is_used:
                raise BadValueError(f"--{name} is for {needs}.")
    if picture is None and drawing.plot is None:
        return []

    part, angle = drawing.slice if picture else None, parse_angle(drawing.angle)
    look = Look(
        drawing.style, drawing.theme, drawing.scale, part, drawing.follow, angle, drawing.bare
    )
    every = None if drawing.every is None else whole_number(drawing.every, "--every", least=1)
    found = []
    if picture and is_film:
        found.append(_film(picture, universe, look, generations, every, drawing.fps))
    elif picture:
        found.append(_still(picture, universe, look))
    if drawing.plot is not None:
        found.append(_plot(drawing.plot, universe, look, generations, every))
    return found


def _still(path: str, start: Universe, look: Look) -> Output:
    from .._drawing.film import Film
    from .._drawing.images import save_image

    def write(last: Universe) -> None:
        save_image(inside(last).document(), path, look)

    check_writable(path)
    Film(inside(start).document(), image_kind(path), look)  # refuses a bad look now
    return Output(write, is_file=True, spare_beside=path)


def _film(
    path: str, start: Universe, look: Look, generations: int, every: int | None, fps: float | None
) -> Output:
    """An animation, a strip or a space-time diagram."""
    from .._drawing.film import Film
    from .._drawing.images import check_animation, write_film

    def write() -> None:
        if film.shots:
            with replacing(path) as stream:
                write_film(film, stream, image_kind(path), fps)

    check_animation(image_kind(path), fps)
    film = Film(inside(start).document(), image_kind(path), look, generations, every)
    check_writable(path)
    return _recorded(lambda now: film.add(inside(now).document()), write, film.every)


def _plot(path: str, start: Universe, look: Look, generations: int, every: int | None) -> Output:
    from .._drawing.plot import plan_plot, save_plot

    def write() -> None:
        if points:
            save_plot(points, title, look.theme or "light", path)

    every, name = plan_plot(path, generations, every), inside(start).document().name
    title = f"{f'{name}: ' if name else ''}{start.rule} in {start.dimensions}-D"
    points: list[tuple[int, int]] = []
    return _recorded(lambda now: points.append((now.generation, now.population)), write, every)


def _recorded(record: Callable[[Universe], None], write: Callable[[], None], every: int) -> Output:
    """The file gets what has been recorded, even if the last generation cannot be."""

    def finish(last: Universe) -> None:
        try:
            record(last)
        finally:
            write()

    return Output(finish, record, every, is_file=True)

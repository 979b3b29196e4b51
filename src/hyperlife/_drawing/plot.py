"""A chart of the population, drawn by Matplotlib."""

import os
from importlib.util import find_spec

from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath, check_writable, replacing
from .._base.text import brief, digits, printable
from .colours import PALETTES, hex_colour
from .look import image_kind

_NOTES = {"png": "Software", "svg": "Creator", "pdf": "Creator"}
_MOST_POINTS = 10**6
_POINTS_UNASKED = 10_000
_POINTS_OF_A_LONG_RUN = 1024


def plan_plot(path: AnyPath, generations: int, every: int | None) -> int:
    """The generations between two points. All that can be refused before the run is refused."""
    if image_kind(path) not in _NOTES:
        raise BadValueError(f"{printable(os.fspath(path))}: a plot is a .png, .svg or .pdf file.")
    if find_spec("matplotlib") is None:
        raise HyperlifeError("A plot needs Matplotlib: install hyperlife with its [plot] extra.")
    check_writable(path)
    if every is None:
        # A power of two, because those are the jumps that HashLife makes in one go.
        long = generations > _POINTS_UNASKED
        every = 1 << (generations // _POINTS_OF_A_LONG_RUN).bit_length() if long else 1
    if generations // every > _MOST_POINTS:
        raise BadValueError(
            f"A plot of {brief(generations // every)} points is past the limit of "
            f"{_MOST_POINTS:,}. Set every higher, or leave it out."
        )
    return every


def save_plot(points: list[tuple[int, int]], title: str, theme_name: str, path: AnyPath) -> None:
    """Chart `(generation, population)` points."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    theme = PALETTES[theme_name]
    paper, ink, muted, tile, line = map(
        hex_colour, (theme.paper, theme.ink, theme.muted, theme.tile, theme.hue(0))
    )
    first, last = points[0][0], points[-1][0]
    # Floats could not tell late generations apart.
    since = first if first > 10**9 else 0
    x, x_unit = _as_floats([generation - since for generation, _ in points])
    y, y_unit = _as_floats([population for _, population in points])

    figure = Figure(figsize=(8, 4.5), dpi=150, facecolor=paper)
    figure.set_layout_engine("constrained", w_pad=0.2, h_pad=0.2)
    axes = figure.add_subplot(facecolor=paper)
    marker = "o" if len(x) <= 40 else ""
    axes.plot(x, y, color=line, marker=marker, markersize=4, clip_on=False, gid="population")
    axes.fill_between(x, y, color=line, alpha=0.1, linewidth=0)
    axes.set_title(printable(title)[:90], loc="left", color=ink, pad=16, parse_math=False)
    axes.set_xlabel(
        (f"Generations after {brief(since)}" if since else "Generation") + x_unit, color=muted
    )
    axes.set_ylabel("Population" + y_unit, color=muted)
    axes.set_ylim(0, max(*y, 1) * 1.05)
    if last > first:
        axes.set_xlim(x[0], x[-1])
    for axis, values in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        if max(values) < 10**9:
            axis.set_major_formatter("{x:,.0f}")
    axes.tick_params(colors=muted, length=0, pad=6)
    axes.grid(axis="y", color=tile)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    kind = image_kind(path)
    with replacing(path) as stream:
        figure.savefig(stream, format=kind, metadata={_NOTES[kind]: "hyperlife"})


def _as_floats(values: list[int]) -> tuple[list[float], str]:
    """The values, in a unit that keeps them within a float's range."""
    exponent = len(digits(max(values))) - 1
    if exponent < 100:
        return list(map(float, values)), ""
    return [value / 10**exponent for value in values], f" (× 10^{exponent})"

"""What a frame says in words and numbers."""

from ..._base.text import brief, digits, printable
from ..._drawing.captions import surface_in_words
from ..chart import Chart
from .messages import Header
from .workbench import Workbench


def status(bench: Workbench) -> Header:
    playback, space = bench.playback, bench.space
    universe = playback.universe
    rule = printable(str(universe.rule))
    return {
        "name": printable(playback.start.name or "")[:200],
        "about": printable(" ".join(playback.start.comments[:2]))[:200],
        "universe": ", ".join([f"{rule} in {space.dimensions}-D", *surface_in_words(space)]),
        "pattern": bench.pattern,
        "edited": bench.is_edited,
        "canUndo": bool(bench.done),
        "canRedo": bool(bench.undone),
        "generation": digits(universe.generation),
        "population": digits(universe.population),
        "dimensions": space.dimensions,
        "rule": rule,
        "edges": space.edges,
        "board": "x".join(digits(side) if side else "inf" for side in space.size or ()),
        "playing": playback.playing,
        "speed": playback.speed,
        "goal": None if playback.goal is None else brief(playback.goal),
        "chart": _drawn(playback.chart),
    }


def _drawn(chart: Chart) -> Header:
    """With each point as shares of the width and the height."""
    first, peak = chart.points[0][0], chart.peak
    span = max(1, chart.last - first)
    return {
        "points": [
            (round((at - first) / span, 4), round(count / (peak or 1), 3))
            for at, count in chart.points
        ],
        "first": brief(first),
        "last": brief(chart.last),
        "peak": brief(peak),
        "isWhole": chart.is_whole,
    }

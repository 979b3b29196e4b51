"""Life in the terminal, two cells to a character."""

import math
import os
from dataclasses import replace

import numpy as np

from .._base.text import brief, printable
from .._drawing.sampling import four_axes, home_layer, pixels_of, sample
from .._space import Box, axis_name, overlap
from .._universe import Universe, inside
from .camera import Camera
from .console import Console, write
from .notices import notices_to
from .playback import SPEEDS, Playback

# Indexed by upper half + 2 * lower half, and after those, what lies past a board's edge.
_BLOCKS = np.array(list(" ▀▄█░"))
_PANS = {
    "left": (-1, 0),
    "down": (0, 1),
    "up": (0, -1),
    "right": (1, 0),
    "h": (-1, 0),
    "j": (0, 1),
    "k": (0, -1),
    "l": (1, 0),
}
_LAYER_KEYS = {"[": (2, -1), "]": (2, 1), "{": (3, -1), "}": (3, 1)}
_PIXELS_A_PAN = 4
_CLOSEST = 2
_SECONDS_BETWEEN_RESIZES = 0.2


def watch(universe: Universe, *, speed: int | None = None, paused: bool = False) -> None:
    """Play until the user quits."""
    playback = Playback(universe)
    playback.speed = speed or playback.speed
    if not paused:
        playback.play()
    console = Console()
    shown: list[str] = []

    def show_notice(text: str) -> None:
        lines = console.size.lines
        write(f"\x1b[{lines}H\x1b[2K {printable(text)}")
        console.is_stale = True

    with console.taken(), notices_to(show_notice):
        screen = _Screen(playback, console.size)
        while True:
            size = console.size
            if console.is_stale or size != screen.size:
                shown, console.is_stale, screen.size = [], False, size
            lines = screen.lines()
            write(
                "".join(
                    f"\x1b[{number + 1}H\x1b[2K{line}"
                    for number, line in enumerate(lines)
                    if shown[number : number + 1] != [line]
                )
            )
            shown = lines
            wait = playback.seconds_to_wait()
            for key in console.keys(
                min(math.inf if wait is None else wait, _SECONDS_BETWEEN_RESIZES)
            ):
                if key in ("q", "Q", "\x1b", "\x04"):
                    return
                screen.press(key)
            if playback.seconds_to_wait() == 0:
                playback.advance()


class _Screen:
    """A status line, one layer of cells, and a line of help."""

    def __init__(self, playback: Playback, size: os.terminal_size) -> None:
        self.size = size
        self._playback = playback
        self._camera = Camera()
        self._is_following = True
        self._shows_cells = True
        extent = self._extent() or (range(1),) * playback.universe.dimensions
        self._layer = [home_layer(axis) for axis in extent]
        self._colour = "" if os.environ.get("NO_COLOR") else "\x1b[33m"
        self._fit()

    def press(self, key: str) -> None:
        playback = self._playback
        if key == " " and playback.playing:
            playback.pause()
        elif key == " ":
            playback.play()
        elif key in ("n", "\n", "\r"):
            playback.step()
        elif key == "r":
            playback.load(playback.start)
            self.press("f")
        elif key == ">":
            playback.speed = min((s for s in SPEEDS if s > playback.speed), default=playback.speed)
        elif key == "<":
            playback.speed = max((s for s in SPEEDS if s < playback.speed), default=playback.speed)
        elif key == "f":
            self._is_following = True
            self._fit()
        elif key in _PANS:
            self._is_following = False
            self._camera.pan(*(_PIXELS_A_PAN * step for step in _PANS[key]))
        elif key in ("+", "=", "-"):
            self._is_following = False
            self._camera.magnify(-1 if key == "-" else int(self._camera.level < 3))
        elif key in _LAYER_KEYS and _LAYER_KEYS[key][0] < len(self._layer):
            axis, step = _LAYER_KEYS[key]
            size = playback.universe.size
            if size is None or 0 <= self._layer[axis] + step < size[axis]:
                self._layer[axis] += step

    def lines(self) -> list[str]:
        width = self.size.columns
        rows = [f"{self._colour}{row}\x1b[0m" for row in self._rows()]
        lines = [f"\x1b[7m{self._status()[:width]:{width}}\x1b[0m", *rows]
        return [*lines, f"\x1b[2m{self._help()[:width]}\x1b[0m"][: self.size.lines]

    @property
    def _pixels(self) -> tuple[int, int]:
        return max(1, self.size.columns), 2 * max(1, self.size.lines - 2)

    def _extent(self) -> Box | None:
        universe = self._playback.universe
        return inside(universe).settings.space.board or universe.pattern.bounds

    def _fit(self) -> None:
        if extent := self._extent():
            self._camera.fit(four_axes(extent)[:2], *self._pixels, _CLOSEST)
            self._camera.level = math.floor(self._camera.level)

    def _follow(self) -> None:
        """Keep the pattern in view, until that would merge cells that can now be told apart."""
        extent = self._extent()
        if not self._is_following or extent is None:
            return
        plane, before = four_axes(extent)[:2], replace(self._camera)
        if overlap(plane, before.visible(*self._pixels)) != plane:
            self._fit()
            if self._camera.zoom and not before.zoom:
                self._camera, self._is_following = before, False

    def _rows(self) -> list[str]:
        self._follow()
        universe, camera = self._playback.universe, self._camera
        width, height = self._pixels
        x, y = camera.visible(width, height)
        flat_y = y if universe.dimensions > 1 else range(1)
        box = (x, flat_y, *(range(at, at + 1) for at in self._layer[2:]))
        live = sample(universe.pattern._cells, box[: universe.dimensions], camera.zoom)[0, 0] > 0
        self._shows_cells = bool(live.any())

        # The sample under each pixel, counted from the first that is visible.
        repeat = int(camera.scale * 2**camera.zoom)
        columns, rows = (
            (np.arange(pixels) + int(start * camera.scale) % repeat) // repeat
            for start, pixels in zip(camera.corner(width, height), (width, height), strict=True)
        )
        first_column, first_row = (pixels_of(axis, camera.zoom).start for axis in (x, y))
        if universe.dimensions == 1:
            live = np.array([[row == 0] for row in pixels_of(y, camera.zoom)]) & live
        pixels = live[np.ix_(rows, columns)]
        blocks = pixels[0::2] + 2 * pixels[1::2]
        if board := inside(universe).settings.space.board:
            board_x, board_y = (pixels_of(axis, camera.zoom) for axis in four_axes(board)[:2])
            in_x = np.array([first_column + column in board_x for column in columns.tolist()])
            in_y = np.array([first_row + row in board_y for row in rows.tolist()])
            blocks[~((in_y[0::2] | in_y[1::2])[:, None] & in_x)] = len(_BLOCKS) - 1
        return ["".join(row).rstrip() for row in _BLOCKS[blocks].tolist()]

    def _status(self) -> str:
        playback, zoom = self._playback, self._camera.zoom
        universe = playback.universe
        layer = [f"{axis_name(axis)}={brief(at)}" for axis, at in enumerate(self._layer[:6])]
        parts = (
            f"generation {brief(universe.generation)}",
            f"population {brief(universe.population)}",
            " ".join(layer[2:]),
            f"{playback.speed:,}/s" if playback.playing else "paused",
            "no cell in view" if universe.population and not self._shows_cells else "",
            f"1:{brief(2**zoom)}" if zoom else "",
            f"{universe.rule} in {universe.dimensions}-D",
            printable(playback.start.name or ""),
        )
        return " " + "   ".join(filter(None, parts))

    def _help(self) -> str:
        layers = ["[ ] z", "{ } w"][: max(0, len(self._layer) - 2)]
        keys = ["q quit", "space pause", "n step", "←↑↓→ pan", *layers]
        return " " + "  ".join([*keys, "+ - zoom", "f fit", "< > speed", "r reset"])

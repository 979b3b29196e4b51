"""Life in the terminal, which is taken over for a while and always given back."""

import math
import os
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import groupby
from types import FrameType

import numpy as np

from .._api.universe import Universe
from .._base.errors import HyperlifeError
from .._base.signals import handling, raise_stopped
from .._base.text import brief, printable
from .._document import frame_of, settings_in_words
from .._drawing.colours import has_state_colours, state_colours
from .._drawing.sampling import four_axes, home_layer, pixels_of, sample, sample_states
from .._rules.transition import Colour
from .._space import Box, axis_name
from .camera import Camera
from .playback import SPEEDS, Playback, notices_to

# Indexed by upper half + 2 * lower half, and after those, what lies past a board's edge.
_BLOCKS = np.array(list(" ▀▄█░"))
_PANS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
_LAYER_KEYS = {"[": (2, -1), "]": (2, 1), "{": (3, -1), "}": (3, 1)}
_PIXELS_A_PAN = 4
_CLOSEST = 2
_SECONDS_BETWEEN_RESIZES = 0.2
# The spare screen, with no cursor and no wrapping at the right edge.
_ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l"
_LEAVE = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_ARROWS = {"A": "k", "B": "j", "C": "l", "D": "h"}  # by the last letter of an escape


def watch(universe: Universe, *, speed: int | None = None, paused: bool = False) -> None:
    """Play until the user quits."""
    playback = Playback(universe)
    playback.speed = speed or playback.speed
    if not paused:
        playback.play()
    console = _Console()
    shown: list[str] = []

    def show_notice(text: str) -> None:
        lines = console.size.lines
        _write(f"\x1b[{lines}H\x1b[2K {printable(text)}")
        console.is_stale = True

    with console.taken(), notices_to(show_notice):
        screen = _Screen(playback, console.size)
        while True:
            size = console.size
            if console.is_stale or size != screen.size:
                shown, console.is_stale, screen.size = [], False, size
            lines = screen.lines()
            _write(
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


def _ink(colour: Colour) -> str:
    """Exactly, if the terminal says that it can, and else the nearest of its cube of 216."""
    if os.environ.get("COLORTERM") in ("truecolor", "24bit"):
        return "2;{};{};{}".format(*colour)
    red, green, blue = (max(part >= 48, (part - 35) // 40) for part in colour)
    return f"5;{16 + 36 * red + 6 * green + blue}"


class _Screen:
    """A status line, one layer of cells, and a line of help."""

    def __init__(self, playback: Playback, size: os.terminal_size) -> None:
        self.size = size
        self._playback = playback
        self._camera = Camera()
        self._is_following = True
        self._shows_cells = True
        self._layer = [home_layer(axis) for axis in frame_of(playback.present)]
        self._colour = "" if os.environ.get("NO_COLOR") else "\x1b[33m"
        rule = playback.universe.rule
        # What follows 38 or 48 in the escape for each state's colour, if states have colours.
        self._inks = list(map(_ink, state_colours(rule, 2, "dark"))) if self._colour else []
        self._inks *= has_state_colours(rule)
        self._fit()

    def press(self, key: str) -> None:
        playback = self._playback
        if key == " " and playback.playing:
            playback.pause()
        elif key == " ":
            playback.play()
        elif key in ("n", "\n", "\r"):
            playback.jump(playback.later(1))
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
            self._camera = self._camera.panned(*(_PIXELS_A_PAN * step for step in _PANS[key]))
        elif key in ("+", "=", "-"):
            self._is_following = False
            self._camera = self._camera.magnified(-1 if key == "-" else int(self._camera.level < 3))
        elif key in _LAYER_KEYS and _LAYER_KEYS[key][0] < len(self._layer):
            axis, step = _LAYER_KEYS[key]
            side = self._playback.space.sides[axis]
            if side is None or 0 <= self._layer[axis] + step < side:
                self._layer[axis] += step

    def lines(self) -> list[str]:
        width = self.size.columns
        rows = [f"{self._colour}{row}\x1b[0m" for row in self._rows()]
        lines = [f"\x1b[7m{self._status()[:width]:{width}}\x1b[0m", *rows]
        return [*lines, f"\x1b[2m{self._help()[:width]}\x1b[0m"][: self.size.lines]

    @property
    def _pixels(self) -> tuple[int, int]:
        return max(1, self.size.columns), 2 * max(1, self.size.lines - 2)

    def _plane(self) -> Box | None:
        """The x and y that are in use, if any are."""
        present = self._playback.present
        is_used = self._playback.space.board or present.cells.bounds
        return is_used and four_axes(frame_of(present))[:2]

    def _fit(self) -> None:
        if plane := self._plane():
            fitted = self._camera.fitted(plane, *self._pixels, _CLOSEST)
            self._camera = fitted._replace(level=math.floor(fitted.level))

    def _follow(self) -> None:
        """Keep the pattern in view, until that would merge cells that can now be told apart."""
        plane, before = self._plane(), self._camera
        if self._is_following and plane and not before.shows(plane, *self._pixels):
            self._fit()
            if self._camera.zoom and not before.zoom:
                self._camera, self._is_following = before, False

    def _rows(self) -> list[str]:
        self._follow()
        present, space, camera = self._playback.present, self._playback.space, self._camera
        visible = camera.visible(*self._pixels)
        box = (*visible, *(range(at, at + 1) for at in self._layer[2:]))[: space.dimensions]
        if camera.zoom or not self._inks:
            live = (sample(present.cells, box, camera.zoom)[0, 0] > 0).view(np.uint8)
        else:
            live = sample_states(present.cells, box)[0, 0]
        self._shows_cells = bool(live.any())
        live ^= present.background
        x, y = (pixels_of(axis, camera.zoom) for axis in visible)
        if space.dimensions == 1:
            live = np.array([[row == 0] for row in y]) * live
        in_x, in_y = (
            [not side or at in pixels_of(range(side), camera.zoom) for at in axis]
            for axis, side in zip((x, y), (*space.sides, space.sides[0] and 1), strict=False)
        )

        # The sample under each pixel, counted from the first that is visible.
        repeat = int(camera.scale * 2**camera.zoom)
        columns, rows = (
            (np.arange(pixels) + int(start * camera.scale) % repeat) // repeat
            for start, pixels in zip(camera.corner(*self._pixels), self._pixels, strict=True)
        )
        is_inside = np.outer(in_y, in_x)[np.ix_(rows, columns)]
        pixels = live[np.ix_(rows, columns)] * is_inside
        blocks = (pixels[0::2] > 0) + 2 * (pixels[1::2] > 0)
        blocks[~(is_inside[0::2] | is_inside[1::2])] = len(_BLOCKS) - 1
        if not self._inks:
            return ["".join(row).rstrip() for row in _BLOCKS[blocks].tolist()]
        halves = zip(blocks.tolist(), pixels[0::2].tolist(), pixels[1::2].tolist(), strict=True)
        return ["".join(self._coloured(zip(*row, strict=True))) for row in halves]

    def _coloured(self, characters: Iterable[tuple[int, int, int]]) -> Iterator[str]:
        """Runs of a block with its upper and lower state. State 0 is the terminal's own ground."""
        for (block, upper, lower), run in groupby(characters):
            ink = f"38;{self._inks[upper or lower]}" if upper or lower else "2"
            if upper and lower and upper != lower:
                block, ink = 1, f"{ink};48;{self._inks[lower]}"
            yield f"\x1b[0;{ink}m{_BLOCKS[block] * len(list(run))}"

    def _status(self) -> str:
        playback, zoom = self._playback, self._camera.zoom
        universe = playback.universe
        layer = [f"{axis_name(axis)}={brief(at)}" for axis, at in enumerate(self._layer[:6])]
        rule, *board = settings_in_words(playback.present)
        parts = (
            f"generation {brief(universe.generation)}",
            f"{'dead cells' if playback.present.background else 'population'} "
            f"{brief(universe.population)}",
            " ".join(layer[2:]),
            f"{playback.speed:,}/s" if playback.playing else "paused",
            "no cell in view" if universe.population and not self._shows_cells else "",
            f"1:{brief(2**zoom)}" if zoom else "",
            rule,
            "" if playback.space.is_plain else " ".join(board),
            printable(playback.start.name or ""),
        )
        return " " + "   ".join(filter(None, parts))

    def _help(self) -> str:
        layers = ["[ ] z", "{ } w"][: max(0, len(self._layer) - 2)]
        keys = ["q quit", "space pause", "n step", "←↑↓→ pan", *layers]
        return " " + "  ".join([*keys, "+ - zoom", "f fit", "< > speed", "r reset"])


def _write(text: str) -> None:
    """Unbuffered, because a signal's handler may write in the middle of another write."""
    data = text.encode()
    if sys.platform == "win32":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]


class _Console:
    """Reads keys, and arrows as hjkl. `is_stale` says that the screen has lost its picture."""

    def __init__(self) -> None:
        self.is_stale = True
        self._undo = ExitStack()

    @property
    def size(self) -> os.terminal_size:
        """From the terminal itself, because $COLUMNS does not follow a resize."""
        columns, lines = os.get_terminal_size(sys.stdout.fileno())
        return os.terminal_size((columns or 80, lines or 24))

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not sys.stdout.isatty():
            raise HyperlifeError("watch needs a terminal. For text, use `hyperlife run --each`.")
        with ExitStack() as stack:
            if sys.platform != "win32":
                # The pattern may have come down a pipe, which leaves the keys on the terminal.
                self._keyboard = os.open(os.ttyname(sys.stdout.fileno()), os.O_RDONLY | os.O_NOCTTY)
                stack.callback(os.close, self._keyboard)
                stack.enter_context(handling({signal.SIGQUIT: raise_stopped}))
                stack.enter_context(handling({signal.SIGTSTP: self._suspend}))
            stack.callback(self._give_back)
            self._take()
            yield

    def keys(self, seconds: float) -> list[str]:
        """The keys pressed so far, after waiting at most this long for one."""
        if sys.platform == "win32":
            return _key_events(seconds)
        from select import select

        if not select([self._keyboard], [], [], seconds)[0]:
            return []
        typed = os.read(self._keyboard, 1024).decode(errors="ignore") or "q"
        return [key if len(key) == 1 else _ARROWS.get(key[-1], "") for key in _KEY.findall(typed)]

    def _take(self) -> None:
        if sys.platform != "win32":
            import termios
            import tty

            modes = termios.tcgetattr(self._keyboard)
            self._undo.callback(termios.tcsetattr, self._keyboard, termios.TCSAFLUSH, modes)
            tty.setcbreak(self._keyboard, termios.TCSANOW)
        else:
            self._undo.enter_context(_escapes_understood())
        self._undo.callback(_write, _LEAVE)
        _write(_ENTER)
        self.is_stale = True

    def _give_back(self) -> None:
        # This fails only when the terminal has gone, with an OSError or termios's own error.
        with suppress(Exception):
            self._undo.close()

    def _suspend(self, number: int, frame: FrameType | None) -> None:
        self._give_back()
        if sys.platform != "win32":
            os.kill(os.getpid(), signal.SIGSTOP)
        self._take()


# Windows has to be asked for escape sequences, and sends keys as events.
if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _PROCESSED_OUTPUT, _VIRTUAL_TERMINAL_PROCESSING = 1, 4
    _KEY_EVENT = 1
    _ARROW_CODES = {0x25: "h", 0x26: "k", 0x27: "l", 0x28: "j"}
    _kernel = ctypes.WinDLL("kernel32")

    class _Event(ctypes.Structure):
        """An INPUT_RECORD, read as a key's. `msvcrt.getwch` cannot tell an arrow from an à."""

        _fields_ = (
            ("kind", wintypes.WORD),
            ("is_down", wintypes.BOOL),
            ("repeats", wintypes.WORD),
            ("key", wintypes.WORD),
            ("scan_code", wintypes.WORD),
            ("character", wintypes.WCHAR),
            ("modifiers", wintypes.DWORD),
        )

    @contextmanager
    def _escapes_understood() -> Iterator[None]:
        screen, mode = _handle(sys.stdout.fileno()), wintypes.DWORD()
        wanted = _PROCESSED_OUTPUT | _VIRTUAL_TERMINAL_PROCESSING
        if not (
            _kernel.GetConsoleMode(screen, ctypes.byref(mode))
            and _kernel.SetConsoleMode(screen, mode.value | wanted)
        ):
            raise HyperlifeError("watch needs a newer console, such as Windows Terminal.")
        try:
            yield
        finally:
            _kernel.SetConsoleMode(screen, mode.value)

    def _key_events(seconds: float) -> list[str]:
        """The keys pressed so far, after waiting at most this long for one."""
        events, count = (_Event * 64)(), wintypes.DWORD()
        # Standard input may be the pipe that the pattern came down.
        with open("CONIN$", "r+b", buffering=0) as console:
            keyboard = _handle(console.fileno())
            if _kernel.WaitForSingleObject(keyboard, int(1000 * seconds)) == 0:
                _kernel.ReadConsoleInputW(keyboard, events, len(events), ctypes.byref(count))
        return [
            _ARROW_CODES.get(event.key, event.character)
            for event in events[: count.value]
            if event.kind == _KEY_EVENT and event.is_down
        ]

    def _handle(descriptor: int) -> wintypes.HANDLE:
        return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))

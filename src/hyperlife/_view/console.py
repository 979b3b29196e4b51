"""The whole terminal, taken over for a while and always given back."""

import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

from .._base.errors import HyperlifeError
from .._base.signals import Stopped

# The spare screen, with no cursor and no wrapping at the right edge.
_ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l"
_LEAVE = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"
_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)
_NAMES = {"A": "up", "B": "down", "C": "right", "D": "left"}


def write(text: str) -> None:
    """Unbuffered, because a signal's handler may write in the middle of another write."""
    data = text.encode()
    if sys.platform == "win32":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]


class Console:
    """Reads keys one at a time. `is_stale` says that the screen has lost what was drawn on it."""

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
                for number, handler in ((signal.SIGQUIT, _leave), (signal.SIGTSTP, self._suspend)):
                    stack.callback(signal.signal, number, signal.signal(number, handler))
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
        return [key if len(key) == 1 else _NAMES.get(key[-1], "") for key in _KEY.findall(typed)]

    def _take(self) -> None:
        if sys.platform != "win32":
            import termios
            import tty

            modes = termios.tcgetattr(self._keyboard)
            self._undo.callback(termios.tcsetattr, self._keyboard, termios.TCSAFLUSH, modes)
            tty.setcbreak(self._keyboard, termios.TCSANOW)
        else:
            self._undo.enter_context(_escapes_understood())
        self._undo.callback(write, _LEAVE)
        write(_ENTER)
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


def _leave(number: int, frame: FrameType | None) -> None:
    raise Stopped(number)


# Windows has to be asked for escape sequences, and sends keys as events.
if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _PROCESSED_OUTPUT, _VIRTUAL_TERMINAL_PROCESSING = 1, 4
    _KEY_EVENT = 1
    _ARROWS = {0x25: "left", 0x26: "up", 0x27: "right", 0x28: "down"}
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
            _ARROWS.get(event.key, event.character)
            for event in events[: count.value]
            if event.kind == _KEY_EVENT and event.is_down
        ]

    def _handle(descriptor: int) -> wintypes.HANDLE:
        return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))

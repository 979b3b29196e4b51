"""The console on Windows, which has to be asked for escape sequences and sends keys as events."""

import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from collections.abc import Iterator
    from contextlib import contextmanager
    from ctypes import wintypes

    from .._base.errors import HyperlifeError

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
    def escapes_understood() -> Iterator[None]:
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

    def keys(seconds: float) -> list[str]:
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

"""Requests to stop. Ctrl-C, SIGTERM and SIGHUP all reach a command as `KeyboardInterrupt`."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from types import FrameType

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # Windows has the last, and no SIGHUP
STOP_SIGNALS: tuple[int, ...] = tuple(getattr(signal, n) for n in _NAMES if hasattr(signal, n))

# `timeout`, systemd and a closing terminal each send two signals for one request.
_ECHO_SECONDS = 1.0

Handler = Callable[[int, FrameType | None], object]


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def exit_status(interruption: KeyboardInterrupt) -> int:
    """As a shell reports it: 130 for Ctrl-C, 143 for SIGTERM and 129 for SIGHUP."""
    return 128 + (interruption.number if isinstance(interruption, Stopped) else signal.SIGINT)


def stop_on_signals() -> None:
    """From now on each request to stop raises `Stopped`. Only a command may decide this."""
    stop = _without_echoes(raise_stopped)
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)


@contextmanager
def uninterrupted(*, unless_repeated: bool = False) -> Iterator[None]:
    """Hold a request to stop back until a change of several parts is complete.

    Where the change may be long, `unless_repeated` lets a second request through.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handlers = {n: found for n in STOP_SIGNALS if callable(found := signal.getsignal(n))}
    held: list[int] = []

    def hold(number: int, frame: FrameType | None) -> None:
        if held and unless_repeated:
            held.clear()
            handlers[number](number, frame)
        else:
            held.append(number)

    try:
        with handling(dict.fromkeys(handlers, _without_echoes(hold))):
            yield
    finally:
        if held:
            handlers[held[0]](held[0], None)


@contextmanager
def handling(handlers: Mapping[int, Handler]) -> Iterator[None]:
    """Put handlers in place for a while. Only the main thread may give any."""
    before = {}
    try:
        for number, handler in handlers.items():
            before[number] = signal.signal(number, handler)
        yield
    finally:
        for number, was in before.items():
            signal.signal(number, was or signal.SIG_DFL)


def raise_stopped(number: int, frame: FrameType | None) -> None:
    raise Stopped(number)


def _without_echoes(handler: Handler) -> Handler:
    deaf_until = monotonic()

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal deaf_until
        if monotonic() >= deaf_until:
            deaf_until = monotonic() + _ECHO_SECONDS
            handler(number, frame)

    return handle

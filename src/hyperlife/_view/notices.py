"""The library's warnings, such as that it is compiling, shown where the user is looking."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def notices_to(show: Callable[[str], None]) -> Iterator[None]:
    """Pass this thread's warnings to `show`, and keep them off standard error."""
    thread = threading.get_ident()

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                show(record.getMessage())

    logger, handler = logging.getLogger("hyperlife"), Handler(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)

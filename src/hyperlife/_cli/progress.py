"""A progress bar on standard error, for long work on a terminal."""

import sys
from time import perf_counter
from typing import TYPE_CHECKING

from .._base.text import brief

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_SHOWING = 0.5


class ProgressBar:
    """Shows "`label` N of `total`". Short work never draws it, nor imports Rich."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._bar: Progress | None = None
        self._on_terminal = sys.stderr.isatty()
        self._hidden_at = perf_counter()

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *error: object) -> None:
        self.hide()

    def update(self, done: int) -> None:
        if self._bar is None:
            if not self._on_terminal or perf_counter() < self._hidden_at + _SECONDS_BEFORE_SHOWING:
                return
            self._bar = _new_bar()
            self._bar.add_task("", total=1)
            self._bar.start()
        self._bar.update(
            self._bar.task_ids[0],
            completed=done / max(1, self._total),
            description=f"{self._label} {brief(done)} of {brief(self._total)}",
        )

    def hide(self) -> None:
        """Clear the bar, so that something else can be printed."""
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
        self._hidden_at = perf_counter()


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)

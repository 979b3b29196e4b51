"""The `hyperlife` command."""

import gc
import os
import sys
from typing import NoReturn

from .._base.signals import exit_status, stop_on_signals
from . import stdio


def main() -> NoReturn:
    # Start-up is most of a small job. It makes many objects and no garbage, and nothing here
    # multiplies matrices, so OpenBLAS need not start its threads.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.set_int_max_str_digits(0)
    stdio.prepare()
    try:
        stop_on_signals()
        from .group import dispatch

        status = dispatch(sys.argv[1:])
    except KeyboardInterrupt as interruption:
        status = exit_status(interruption)
    try:
        sys.stdout.flush()
    except (OSError, KeyboardInterrupt):
        stdio.discard(sys.stdout)
    gc.freeze()  # spares the last collection
    sys.exit(status)

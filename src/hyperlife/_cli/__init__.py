"""The `hyperlife` command."""

import gc
import os
import sys
from typing import NoReturn

NEGATIVE_ANSWER = 1
BAD_INPUT = 2
OUT_OF_RESOURCES = 3
INTERRUPTED = 130


def main() -> NoReturn:
    # Start-up is most of a small job. It makes many objects and no garbage, and nothing here
    # multiplies matrices, so OpenBLAS need not start its threads.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.set_int_max_str_digits(0)
    try:
        from .group import dispatch

        status = dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    try:
        sys.stdout.flush()
    except OSError:
        discard_output()  # Python would try again on its way out, and complain
    gc.freeze()  # spares the last collection
    sys.exit(status)


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

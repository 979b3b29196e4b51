"""Sends every board of a batch down one path."""

from contextlib import contextmanager
from unittest.mock import patch

from hyperlife._compiler import load_kernels
from hyperlife._engines.batch import plan
from hyperlife._engines.batch.runner import KERNEL, Arrays, LaneRunner, Universes


@contextmanager
def only(runner):
    """Every board runs this way, on as many threads as are allowed."""
    forced = {
        LaneRunner: {
            "lanes_pay": lambda *_: True,
            "kernels_for": lambda lanes, *_: load_kernels(KERNEL, lanes),
            "_without_lanes": None,
        },
        Arrays: {"lanes_for": lambda *_: None, "_UNIVERSE_SECONDS": 1e9},
        Universes: {"lanes_for": lambda *_: None, "_ARRAY_CELLS": 0, "_HUGE_BOARD": 0},
    }
    with patch.multiple(plan, _WORTH_THREADS=0, **forced[runner]):
        yield

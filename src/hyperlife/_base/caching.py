"""A `cached_property` that threads cannot deadlock on.

Python 3.11's has one lock for all instances. Where a population needs bounds in one thread, and
bounds need a population in another, each then waits for ever. Later versions have no lock.
"""

import sys
from typing import TYPE_CHECKING

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:
    import functools
    from contextlib import nullcontext

    class cached_property(functools.cached_property):
        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()

"""The engines, which only advance cells, and the choice among them."""

from .base import Settings, default_threads
from .stepper import ENGINE_NAMES, Stepper

__all__ = ["ENGINE_NAMES", "Settings", "Stepper", "default_threads"]

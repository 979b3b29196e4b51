"""The engines, which only advance cells, and the choice among them."""

from .base import Settings, default_threads
from .catalogue import ENGINE_NAMES
from .stepper import Stepper

__all__ = ["ENGINE_NAMES", "Settings", "Stepper", "default_threads"]

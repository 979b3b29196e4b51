"""The engines, which only advance cells, and the choice among them."""

from .auto.stepper import Stepper
from .base import Settings
from .catalogue import ENGINE_NAMES

__all__ = ["ENGINE_NAMES", "Settings", "Stepper"]

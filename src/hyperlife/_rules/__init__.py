"""Rules: their notations and their meaning. Reading one needs no NumPy."""

from .rule import LIFE, Rule, saturation

__all__ = ["LIFE", "Rule", "saturation"]

"""Where the pickles of the first release look for `Rule`."""

from ._rules import Rule

__all__ = ["Rule"]

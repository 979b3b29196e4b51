"""Every error that a user can cause, and the logger for what is only a warning."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger


class HyperlifeError(Exception):
    """Something the caller can put right. The message is one line that names the cause."""


class BadValueError(HyperlifeError, ValueError):
    """A pattern, rule, setting or file content that cannot be used."""


class PathError(HyperlifeError):
    """A file that cannot be opened or created."""


class ResourceError(HyperlifeError):
    """Memory, disk or network gave out."""


class MemoryLimitError(ResourceError):
    """The work needs more memory than it may use."""


class KernelError(HyperlifeError):
    """No kernel can be built on this machine."""


def logger() -> "Logger":
    """Most commands log nothing, and importing `logging` would lengthen their start-up."""
    import logging

    return logging.getLogger("hyperlife")

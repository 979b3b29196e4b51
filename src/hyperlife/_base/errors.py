"""Every error that a user can cause, and the logger for what is only a warning."""

import errno
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from logging import Logger

_WINDOWS_PORT_IN_USE = 10048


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


def socket_fault(error: OSError | UnicodeError) -> str:
    """Why an address cannot be listened on or reached, to end a message."""
    if isinstance(error, UnicodeError):
        return "that is not a host name"
    if error.errno in (errno.EADDRINUSE, _WINDOWS_PORT_IN_USE):  # Windows has its own words
        return "address already in use"
    # `create_server` adds the address again, in brackets.
    return (error.strerror or str(error)).partition(" (")[0].lower().rstrip(".")


def logger() -> "Logger":
    """Most commands log nothing, and importing `logging` would lengthen their start-up."""
    import logging

    return logging.getLogger("hyperlife")

"""Every error that a user can cause."""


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

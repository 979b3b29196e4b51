"""A host and a port."""

import errno
from typing import NamedTuple

from .._base.arguments import whole_number
from .._base.errors import BadValueError, ResourceError
from .._base.text import printable


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def checked(cls, host: object, port: object, *, least_port: int) -> "Address":
        if not isinstance(host, str) or not host or not host.isprintable():
            raise BadValueError("The host must be a name or an address, such as 127.0.0.1.")
        number = whole_number(port, "The port", least_port, 65535)
        return cls(host.removeprefix("[").removesuffix("]"), number)

    def __str__(self) -> str:
        host = printable(self.host)
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"

    def failure(self, action: str, error: OSError | UnicodeError) -> ResourceError:
        """The one-line error for a failure to `action` (connect to, listen on) this address."""
        if isinstance(error, UnicodeError):
            reason = "that is not a host name"
        elif error.errno == errno.EADDRINUSE:  # which Windows words in its own way
            reason = "address already in use"
        else:  # `create_server` adds the address again, in brackets
            reason = (error.strerror or str(error)).partition(" (")[0]
        return ResourceError(f"Cannot {action} {self}: {reason.lower().rstrip('.')}.")

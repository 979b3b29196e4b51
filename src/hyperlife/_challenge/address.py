"""Hosts and ports, and listening on one."""

import errno
import ipaddress
import socket
import sys
from typing import NamedTuple

from .._base.arguments import whole_number
from .._base.errors import BadValueError, ResourceError
from .._base.text import printable

BACKLOG = 1024
_SPARE_FILES = 32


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


def origin_of(host: str) -> str:
    """What the cap for an address counts: an IPv4 address, or the /64 that one IPv6 user holds."""
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv4Address):
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def listen(address: Address) -> socket.socket:
    """One socket, so that port 0 picks one port. A name with both kinds of address gets IPv4."""
    try:
        choices = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
        family, *_, where = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
        both = address.host == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(where, family=family, backlog=BACKLOG, dualstack_ipv6=both)
    except (OSError, UnicodeError) as error:
        raise address.failure("listen on", error) from None


def make_room(clients: int) -> int:
    """Raise the limit on open files, often 1,024, and return how many clients then fit."""
    if sys.platform == "win32":
        return clients
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return clients
    # A flood is accepted a backlog at a time, some turns of the loop before it is refused.
    wanted = min(clients + 5 * BACKLOG, sys.maxsize if hard == resource.RLIM_INFINITY else hard)
    while soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
        except (OSError, ValueError):  # macOS has a ceiling below its "unlimited" hard limit
            wanted = wanted * 3 // 4
    return max(1, min(clients, soft - _SPARE_FILES))

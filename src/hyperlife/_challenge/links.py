"""The two ways in which a server reaches a player: a socket, or standard input and output."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

from .._base.threads import BackgroundWork
from .address import Address

_CHUNK = 1 << 16


class Link(Protocol):
    async def send(self, data: bytes) -> None:
        """Write at once, and wait until the system has taken all of it."""

    async def receive(self) -> bytes:
        """Some bytes, or none at the end of the stream. Cancelling this loses nothing."""


class SocketLink:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        writer.transport.set_write_buffer_limits(0)
        with suppress(OSError):  # the player may have hung up already
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def send(self, data: bytes) -> None:
        self._writer.write(data)
        await self._writer.drain()

    async def receive(self) -> bytes:
        return await self._reader.read(_CHUNK)


class StandardLink:
    """Standard input and output.

    They may be files, terminals or one shared socket, which asyncio cannot all wait on. So a
    thread makes the blocking calls in each direction.
    """

    def __init__(self) -> None:
        self._reading: asyncio.Future[bytes] | None = None
        self.peer = os.environ.get("SOCAT_PEERADDR") or "stdio"
        with suppress(OSError):
            connection = socket.socket(fileno=1)
            try:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.peer = str(Address(*connection.getpeername()[:2]))
            finally:
                connection.detach()

    async def send(self, data: bytes) -> None:
        while data:
            data = await _on_a_thread(partial(_write_output, data))

    async def receive(self) -> bytes:
        self._reading = self._reading or asyncio.ensure_future(_on_a_thread(_read_input))
        data = await asyncio.shield(self._reading)
        self._reading = None
        return data


def _write_output(data: bytes) -> bytes:
    """Write some, and return the rest."""
    return data[os.write(1, data) :]


def _read_input() -> bytes:
    try:
        return os.read(0, _CHUNK)
    except OSError:
        return b""


async def _on_a_thread(call: Callable[[], bytes]) -> bytes:
    """Unlike `asyncio.to_thread`, this lets the process end while the call is blocked."""
    loop, done = asyncio.get_running_loop(), asyncio.Event()

    def work() -> bytes:
        try:
            return call()
        finally:
            with suppress(RuntimeError):  # the game is over, and its loop closed
                loop.call_soon_threadsafe(done.set)

    background = BackgroundWork(work)
    await done.wait()
    return background.wait() or b""

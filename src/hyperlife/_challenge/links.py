"""The two ways in which a server reaches a player: a socket, or standard input and output."""

import asyncio
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Protocol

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
        self._input = _Worker()
        self._output = _Worker()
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
            data = await self._output.call(partial(_write_output, data))

    async def receive(self) -> bytes:
        self._reading = self._reading or self._input.call(_read_input)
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


class _Worker:
    """A thread that, unlike an executor's, lets the process end while a call is blocked."""

    def __init__(self) -> None:
        self._calls: SimpleQueue[tuple[Callable[[], bytes], asyncio.Future[bytes]]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def call(self, function: Callable[[], bytes]) -> asyncio.Future[bytes]:
        future = asyncio.get_running_loop().create_future()
        self._calls.put((function, future))
        return future

    def _work(self) -> None:
        while True:
            function, future = self._calls.get()
            try:
                outcome: bytes | OSError = function()
            except OSError as error:
                outcome = error
            with suppress(RuntimeError):  # the game is over, and its loop closed
                future.get_loop().call_soon_threadsafe(_settle, future, outcome)


def _settle(future: asyncio.Future[bytes], outcome: bytes | OSError) -> None:
    if future.cancelled():
        return
    if isinstance(outcome, OSError):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)

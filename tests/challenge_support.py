"""The challenge done the obvious way, sharing no code with the real player and server."""

import os
import re
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import naive
from support import COMMAND

FLAG = "flag{only_for_winners}"
PRIZE = f"\nCongratulations!You made it!Here's your prize: {FLAG}\n".encode()
HEADER = re.compile(rb"\n##### Round (\d+): (\d+) Generations #####\n")
BLINKER = b"#####\n#   #\n#***#\n#   #\n#####\n"
BLINKER_TURNED = b"#####\n# * #\n# * #\n# * #\n#####\n"
ONE_ROUND = b"\n##### Round 1: 1 Generations #####\n" + BLINKER


def text_of(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def drawn(cells, width, height):
    rows = ("".join(" *"[(x, y) in cells] for x in range(width)) for y in range(height))
    return text_of(["#" * (width + 2), *(f"#{row}#" for row in rows), "#" * (width + 2)])


def solved(board, generations, birth=(3,), survival=(2, 3), edges="dead"):
    rows = [row[1:-1] for row in board.decode().splitlines()[1:-1]]
    size = (len(rows[0]), len(rows))
    cells = {(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "*"}
    cells = naive.step(cells, birth, survival, size=size, edges=edges, generations=generations)
    return drawn(cells, *size)


class Client:
    """A player that a test moves by hand."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=20)
        self.stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stream.close()
        self.socket.close()

    def question(self):
        """The next board and its generations."""
        header = HEADER.fullmatch(self.stream.readline() + self.stream.readline())
        lines = [self.stream.readline(), self.stream.readline()]
        while lines[-1] != lines[0]:
            lines.append(self.stream.readline())
            assert lines[-1]
        return b"".join(lines), int(header[2])

    def send(self, data):
        self.socket.sendall(data)

    def rest(self):
        """All that comes until the server closes."""
        data = b""
        with suppress(ConnectionResetError):
            while chunk := self.stream.read1():
                data += chunk
        return data


class Server:
    """`hyperlife serve` in a process of its own, with a deadline that a busy machine can meet."""

    def __init__(self, *options, flag=FLAG, launcher=()):
        self.process = subprocess.Popen(
            [*launcher, *COMMAND, "serve", "--port", "0", "--timeout", "60", *map(str, options)],
            env={**os.environ, "FLAG": flag},
            stderr=subprocess.PIPE,
            text=True,
        )
        self.port = int(re.fullmatch(r"Listening on 127\.0\.0\.1:(\d+)", self.log_line())[1])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()

    def log_line(self):
        return self.process.stderr.readline().removesuffix("\n")

    def outcome(self):
        """The next game's log line, after its peer."""
        return re.fullmatch(r"127\.0\.0\.1:\d+ (.*)", self.log_line())[1]


@contextmanager
def scripted(script):
    """The port of a server that hands its one connection to `script`."""

    def host():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.settimeout(20)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            script(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        thread = threading.Thread(target=host)
        thread.start()
        yield listener.getsockname()[1]
        thread.join()


def read_exactly(connection, count):
    data = b""
    while len(data) < count and (chunk := connection.recv(count - len(data))):
        data += chunk
    return data

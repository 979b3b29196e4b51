"""The timed challenge: one player's whole process, a crowd of players, and the largest rounds."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from time import perf_counter, sleep, time

import psutil

from hyperlife import play

from .harness import HYPERLIFE, agree, beside_numpy_import, table

FLAG = "flag{benchmark}"
PRIZE = f"Congratulations!You made it!Here's your prize: {FLAG}"
CROWD = 500
# With hundreds of threads on one interpreter lock, a player can wait out its own two seconds.
PLAYERS_A_PROCESS = 20


@contextmanager
def serving(*options: str) -> Iterator[tuple[int, psutil.Process]]:
    with tempfile.NamedTemporaryFile("w") as log, open(log.name) as written:
        command = [*HYPERLIFE, "serve", "--port", "0", *options]
        server = subprocess.Popen(command, env={**os.environ, "FLAG": FLAG}, stderr=log)
        try:
            while not (line := written.readline()) and server.poll() is None:
                sleep(0.01)
            yield int(line.rpartition(":")[2]), psutil.Process(server.pid)
        finally:
            server.terminate()
            agree("The server's exit status", server.wait(), 0)


def one_player() -> None:
    with serving("--pause", "0") as (port, _):
        game, yardstick = beside_numpy_import(*HYPERLIFE, "play", "127.0.0.1", port)
    agree("play", game.stdout.strip(), PRIZE)
    table(
        "Winning 100 rounds with `--pause 0`",
        ["Whole `play` process", "`import numpy`", "Ratio", "Peak memory"],
        [
            [
                f"{game.seconds:.3f} s",
                f"{yardstick:.3f} s",
                f"{game.seconds / yardstick:.2f}×",
                f"{game.peak_megabytes:.0f} MB",
            ]
        ],
    )


def players(port: int) -> list[tuple[str, list[float]]]:
    """Each player's last message, and when it answered."""

    def player(port: int) -> tuple[str, list[float]]:
        answered: list[float] = []
        game = play("127.0.0.1", port, progress=lambda _: answered.append(time()))
        return game.message, answered

    with ThreadPoolExecutor(PLAYERS_A_PROCESS) as pool:
        return list(pool.map(player, [port] * PLAYERS_A_PROCESS))


def crowd() -> None:
    processes = CROWD // PLAYERS_A_PROCESS
    with serving() as (port, server), ProcessPoolExecutor(processes) as pool:
        started, peak = perf_counter(), 0
        games = [pool.submit(players, port) for _ in range(processes)]
        while wait(games, timeout=0.1).not_done:
            peak = max(peak, server.memory_info().rss)
        seconds, work = perf_counter() - started, sum(server.cpu_times()[:2])
    messages, times = zip(*(each for game in games for each in game.result()), strict=True)
    agree("The count of winners", messages.count(PRIZE), CROWD)
    first_finish = min(answered[-1] for answered in times)
    agree("The count of players at once", sum(t[0] < first_finish for t in times), CROWD)
    table(
        f"{CROWD} players at once, at the defaults",
        ["Winners", "All games (5 s of pauses)", "Server's processor time", "Server's peak memory"],
        [[messages.count(PRIZE), f"{seconds:.1f} s", f"{work:.1f} s", f"{peak / 1e6:.0f} MB"]],
    )


def large_round(width: int, height: int, generations: int) -> list[str]:
    options = f"--width {width} --height {height} --generations {generations}".split()
    with serving("--rounds", "1", "--seed", "1", "--pause", "0", *options) as (port, _):
        game = play("127.0.0.1", port)
    agree("play", game.message, PRIZE)
    return [f"{width}×{height}", f"{generations:,}", f"{game.seconds:.3f} s"]


def layered_game(dimensions: int) -> list[str]:
    with serving("-d", str(dimensions), "--seed", "1", "--pause", "0") as (port, _):
        game = play("127.0.0.1", port)
    agree("play", game.message, PRIZE)
    return [f"{dimensions}-D", f"{game.seconds:.3f} s"]


def run() -> None:
    one_player()
    table(
        "100 default rounds with `--pause 0`",
        ["Boards", "Server and player together"],
        map(layered_game, (2, 3, 4)),
    )
    crowd()
    table(
        "Large rounds, won inside the two seconds",
        ["Board", "Generations", "Server and player together"],
        (large_round(*size) for size in [(32, 32, 10**6), (256, 256, 10**6), (4093, 4094, 64)]),
    )

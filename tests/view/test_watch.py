"""`hyperlife watch` on a pseudo-terminal, read through a terminal emulator."""

import os
import select
import signal
import subprocess
import time

import naive
import pyte
import pytest
from support import COMMAND, assert_refused, hyperlife

termios = pytest.importorskip("termios")

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
RIGHT = "\x1b[C"
RESTORED = b"\x1b[?25h\x1b[?1049l"


class Terminal:
    def __init__(self, *arguments, piped=None):
        self.keyboard, self.device = os.openpty()
        self.modes = termios.tcgetattr(self.device)
        self.screen = pyte.Screen(100, 24)
        termios.tcsetwinsize(self.device, (24, 100))
        self.stream = pyte.ByteStream(self.screen)
        self.output = b""
        self.process = subprocess.Popen(
            [*COMMAND, "watch", *map(str, arguments)],
            stdin=self.device if piped is None else subprocess.PIPE,
            stdout=self.device,
            stderr=self.device,
        )
        if piped is not None:
            with self.process.stdin as pipe:
                pipe.write(piped.encode())

    def wait_for(self, is_done):
        deadline = time.monotonic() + 60
        while select.select([self.keyboard], [], [], 0.03)[0] or not is_done():
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            assert b"Traceback" not in self.output, self.output.decode()
            if select.select([self.keyboard], [], [], 0)[0]:
                data = os.read(self.keyboard, 65536)
                self.output += data
                self.stream.feed(data)

    def press(self, keys, status):
        os.write(self.keyboard, keys.encode())
        self.wait_for(
            lambda: status in self.screen.display[0] and "quit" in self.screen.display[-1]
        )

    def pixels(self):
        return {
            (x, 2 * row + half)
            for row, line in enumerate(self.screen.display[1:-1])
            for x, character in enumerate(line)
            for half, blocks in enumerate(("▀█", "▄█"))
            if character in blocks
        }

    def is_restored(self):
        return termios.tcgetattr(self.device) == self.modes and RESTORED in self.output[-100:]


@pytest.fixture
def watch():
    terminals = []

    def start(*arguments, **options):
        terminals.append(Terminal(*arguments, **options))
        terminals[-1].press("", "generation")
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.keyboard)
        os.close(terminal.device)


def doubled(cells, left, top):
    return {(left + 2 * x + i, top + 2 * y + j) for x, y in cells for i in (0, 1) for j in (0, 1)}


def corner(pixels):
    return min(x for x, _ in pixels), min(y for _, y in pixels)


def test_keys_step_pan_and_zoom(watch):
    terminal = watch("glider", "--paused")
    left, top = corner(terminal.pixels())
    assert terminal.pixels() == doubled(GLIDER, left, top)
    terminal.press("nnn", "generation 3 ")
    assert terminal.pixels() == doubled(naive.step(GLIDER, generations=3), left, top)
    terminal.press(RIGHT + "n", "generation 4 ")
    assert terminal.pixels() == doubled(GLIDER, left + 2 - 4, top + 2)
    terminal.press("r-", "generation 0 ")
    left, top = corner(terminal.pixels())
    assert terminal.pixels() == {(x + left, y + top) for x, y in GLIDER}


def test_keys_change_layer(watch):
    terminal = watch("glider", "-d", 4, "--paused")
    left, top = corner(terminal.pixels())
    terminal.press("nn", "generation 2 ")
    terminal.press("]]", "z=2 w=0")
    cells = naive.step({(*cell, 0, 0) for cell in GLIDER}, generations=2)
    assert (
        terminal.pixels() == doubled({c[:2] for c in cells if c[2:] == (2, 0)}, left, top) != set()
    )
    terminal.press("{", "z=2 w=-1")
    assert terminal.pixels() == doubled({c[:2] for c in cells if c[2:] == (2, -1)}, left, top)


def test_a_piped_pattern_plays_until_paused(watch):
    terminal = watch("-", piped="#N red\x1b[31m\nx = 3, y = 3\nbo$2bo$3o!")
    terminal.wait_for(lambda: int(terminal.screen.display[0].split()[1]) >= 3)
    terminal.press(" ", "paused")
    status = terminal.screen.display[0]
    time.sleep(0.3)
    terminal.press("", status)
    assert b"\x1b[31m" not in terminal.output


def test_an_empty_layer_says_so(watch):
    terminal = watch("glider", "-d", "3", "--paused")
    assert "no cell in view" not in terminal.screen.display[0]
    terminal.press("]", "no cell in view")


def test_a_board_shows_its_edge_and_follows_a_resize(watch):
    terminal = watch("glider", "--size", "10x6", "--paused")
    assert [len(line.strip("░")) for line in terminal.screen.display[1:-1] if " " in line] == [
        20
    ] * 6
    terminal.screen.resize(10, 60)
    termios.tcsetwinsize(terminal.device, (10, 60))
    terminal.wait_for(
        lambda: "quit" in terminal.screen.display[9] and terminal.screen.display[4].count("░") == 40
    )


@pytest.mark.parametrize(
    ("ending", "status"), [("q", 0), ("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)]
)
def test_the_terminal_is_restored_on_any_exit(watch, ending, status):
    terminal = watch("glider")
    assert not terminal.is_restored()
    if ending == "q":
        os.write(terminal.keyboard, b"q")
    else:
        terminal.process.send_signal(getattr(signal, ending))
    terminal.wait_for(lambda: terminal.process.poll() is not None and terminal.is_restored())
    assert terminal.process.returncode == status


def test_an_error_is_printed_on_the_restored_terminal(watch):
    terminal = watch("glider", "-d", 4, "--engine", "sparse", "--max-memory", "200kB", "--paused")
    os.write(terminal.keyboard, b">>>> ")
    terminal.wait_for(lambda: terminal.process.poll() is not None)
    terminal.wait_for(lambda: b"memory limit" in terminal.output.rpartition(RESTORED)[2])
    assert terminal.process.returncode == 3
    assert termios.tcgetattr(terminal.device) == terminal.modes


def test_the_terminal_is_lent_back_while_suspended(watch):
    terminal = watch("glider", "--paused")
    terminal.process.send_signal(signal.SIGTSTP)
    terminal.wait_for(terminal.is_restored)
    os.waitpid(terminal.process.pid, os.WUNTRACED)
    terminal.process.send_signal(signal.SIGCONT)
    terminal.wait_for(lambda: not terminal.is_restored())
    terminal.press("n", "generation 1 ")


def test_watch_needs_a_terminal():
    assert_refused(hyperlife("watch", "glider"), "needs a terminal")


def test_states_have_their_colours(watch, monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    terminal = watch("-", "--paused", piped="x = 3, y = 2, rule = WireWorld\nBAC$3C!")
    terminal.press("-", "generation 0 ")
    left, top = corner(terminal.pixels())

    def colour(x, y):
        character = terminal.screen.buffer[1 + (top + y) // 2][left + x]
        return character.bg if character.data == "▀" and (top + y) % 2 else character.fg

    tail, head, wire = "e14632", "286ef0", "e1af28"
    assert [colour(x, y) for y in (0, 1) for x in (0, 1, 2)] == [tail, head, *[wire] * 4]


def test_a_live_background_fills_a_tube_as_far_as_its_edges(watch):
    terminal = watch(
        "glider", "--rule", "B012345678/S", "--size", "infx6", "--edges", "wrap", "--paused"
    )
    glider = terminal.pixels()
    terminal.press("n", "dead cells 5")
    _, top = corner(glider)
    tube = {(x, y) for x in range(100) for y in range(top, top + 12)}
    assert terminal.pixels() == tube - glider

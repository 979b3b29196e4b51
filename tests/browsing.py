"""A real `hyperlife view`, and a real browser on its page."""

import json
import os
import signal
import subprocess
import sys
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

from hyperlife import Universe

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 90_000  # milliseconds; a first run compiles kernels
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
CELL = 28  # pixels, in the plane of a small pattern


@contextmanager
def viewer(*arguments):
    with serving(*arguments) as (_, address):
        yield address


@contextmanager
def serving(*arguments, home=None):
    """A running server, which must stop cleanly and have said nothing amiss, and its address.

    It keeps its backups in `home`, or else in a folder of its own.
    """
    command = [sys.executable, "-m", "hyperlife", "view", *map(str, arguments)]
    with (
        TemporaryDirectory() as own,
        subprocess.Popen(
            [*command, "--port", "0", "--no-browser"],
            env={**os.environ, "XDG_STATE_HOME": str(home or own)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as server,
    ):
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
            _, said = server.communicate(timeout=30)
            lines = [line for line in said.splitlines() if not line.startswith("Compiling")]
            assert lines == ["Press Ctrl-C to stop.", "Interrupted."], said


class Client:
    """Speaks to the server as the page does."""

    def __init__(self, connection):
        self.connection = connection
        self.asked = 0

    def tell(self, action, body=b"", **fields):
        self.connection.send(json.dumps({"do": action, **fields}).encode() + b"\n" + body)
        self.asked += 1

    def ask(self, action, body=b"", **fields):
        """The frame that answers, with any error and any file that came before it."""
        self.tell(action, body, **fields)
        others = {}
        while True:
            line, _, body = self.connection.recv(90).partition(b"\n")
            message = json.loads(line)
            if message["is"] != "frame":
                others[message["is"]] = message.get("text", body or message)
                others[f"{message['is']} name"] = message.get("name")
                continue
            self.connection.send(b'{"do": "painted"}')
            if (
                message["handled"] == self.asked
                and message["goal"] is None
                and not message["reversing"]
            ):
                return {**message, **others, "body": body}

    def universe(self):
        return Universe(self.ask("download", **{"as": "rle"})["file"].decode())


@contextmanager
def session(url, query="", **options):
    address = url.replace("http", "ws", 1).replace("/?", "/socket?") + query
    with connect(address, proxy=None, max_size=None, **options) as connection:
        yield Client(connection)


@contextmanager
def chromium(path):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


class Tab:
    """Does what a user does, and waits for the answer."""

    def __init__(self, browser, url, width=1280, height=800, **options):
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.page.set_default_timeout(PATIENCE)
        self.complaints = []
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.goto(url)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def enter(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.press("Enter")

    def paste(self, text):
        self.page.get_by_label("Pattern text").fill(text)
        self.click("Load")

    def choose(self, label, value):
        self.page.get_by_label(label, exact=True).select_option(value)
        self.settle()

    def jump(self, generation):
        self.enter("Go to generation", str(generation))

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def text(self, element):
        return self.page.inner_text(f"#{element}")

    def number(self, element):
        return int(self.text(element).replace(",", ""))


def pixels(tab):
    """The canvas, indexed [y, x, channel]."""
    address = tab.evaluate("document.getElementById('cells').toDataURL()")
    return np.array(Image.open(BytesIO(b64decode(address.partition(",")[2]))).convert("RGB"))


def live_pixels(tab):
    """Where the canvas has a live cell's strong colour."""
    return np.ptp(pixels(tab), axis=2) > 60


def middle(tab):
    width, height = tab.evaluate("['width', 'height'].map((side) => window.cells[side])")
    return width // 2, height // 2


def seen(tab):
    """The live cells on the canvas, counted from the one in its middle."""
    live, (x, y) = live_pixels(tab), middle(tab)
    return {
        (i, j) for i in range(-9, 10) for j in range(-9, 10) if live[y + CELL * j, x + CELL * i]
    }


def point_at(tab, x, y):
    box = tab.page.locator("#marks").bounding_box()
    tab.page.mouse.move(box["x"] + x, box["y"] + y)


def point_at_cell(tab, i, j):
    x, y = middle(tab)
    point_at(tab, x + CELL * i, y + CELL * j)


def drag(tab, start, end):
    point_at_cell(tab, *start)
    tab.page.mouse.down()
    point_at_cell(tab, *end)
    tab.page.mouse.up()
    tab.settle()


def moved(cells, right, down):
    return {(x + right, y + down) for x, y in cells}


def touch(tab, *moments):
    """Each moment is where the fingers are, in cells from the middle. Then they lift."""
    device, box = (
        tab.page.context.new_cdp_session(tab.page),
        tab.page.locator("#marks").bounding_box(),
    )
    x, y = np.add(middle(tab), (box["x"], box["y"])).tolist()
    down = 0
    for fingers in (*moments, []):
        kind = "touchStart" if len(fingers) > down else "touchMove" if fingers else "touchEnd"
        points = [
            {"x": x + CELL * i, "y": y + CELL * j, "id": n} for n, (i, j) in enumerate(fingers)
        ]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        down = len(fingers)
    tab.settle()

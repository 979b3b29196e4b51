"""A real `hyperlife view`, and a real browser on its page."""

import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 90_000  # milliseconds; a first run compiles kernels


@contextmanager
def viewer(*arguments):
    """The address of a running server, which must stop cleanly and have said nothing amiss."""
    command = [sys.executable, "-m", "hyperlife", "view", *map(str, arguments)]
    with subprocess.Popen(
        [*command, "--port", "0", "--no-browser"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
            _, said = server.communicate(timeout=30)
            lines = [line for line in said.splitlines() if not line.startswith("Compiling")]
            assert lines == ["Press Ctrl-C to stop.", "Interrupted."], said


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

    def text(self, element):
        return self.page.inner_text(f"#{element}")

    def number(self, element):
        return int(self.text(element).replace(",", ""))

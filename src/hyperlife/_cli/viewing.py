"""`hyperlife view` and `hyperlife watch`: a run in the browser, or in the terminal."""

import threading
from importlib.util import find_spec
from typing import Any

import click

from .._base.errors import HyperlifeError
from .source import open_source, source_options


@click.command("view")
@click.argument("source", default="glider")
@source_options
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 picks a free port.  [default: 8323, or a free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def view_command(source: str, port: int | None, no_browser: bool, **options: Any) -> None:
    """Show SOURCE, or a glider, in the browser."""
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise HyperlifeError(
            "view needs the web extra: pip install starlette uvicorn websockets, "
            "or install hyperlife[web]."
        )
    import webbrowser

    from .._view.web.server import serve_page

    def announce(url: str, single_use_url: str) -> None:
        click.echo(url)
        click.echo("Press Ctrl-C to stop.", err=True)
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(single_use_url,), daemon=True).start()

    serve_page(open_source(source, **options), port, announce)


@click.command("watch")
@click.argument("source")
@source_options
@click.option(
    "--speed",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Generations a second.  [default: 8, or 2 from 3-D up]",
)
@click.option("--paused", is_flag=True, help="Wait for a key before playing.")
def watch_command(source: str, speed: int | None, paused: bool, **options: Any) -> None:
    """Play SOURCE live in the terminal.

    Space pauses, n steps, the arrows pan, [ ] and { } change layer, and q quits.
    """
    from .._view.terminal import watch

    watch(open_source(source, **options), speed=speed, paused=paused)

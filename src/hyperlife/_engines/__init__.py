"""The engines by name. They only advance cells. Each has an `EngineKind` in its `__init__`."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

from .._base.errors import BadValueError
from .._base.lazy import loading
from .._base.text import quoted

if TYPE_CHECKING:  # `play` uses the bitboard below this, without NumPy
    from .._cells import Cells
    from .base import Engine, EngineKind, Settings

# A small job asks only those that need no kernel.
PLAIN = ("sparse", "general", "symmetric")
COMPILED = ("dense", "tiles", "bricks", "hashlife")
ENGINES = (*PLAIN, *COMPILED)
WIDEST = "general"  # it runs whatever no other does
ENGINE_NAMES = ("auto", *ENGINES)


@cache
def kind_of(name: str) -> "EngineKind":
    with loading():
        return cast("EngineKind", import_module(f".{name}", __package__).KIND)


def check_engine(name: str, cells: "Cells", settings: "Settings") -> None:
    if name not in ENGINE_NAMES:
        raise BadValueError(f"The engines are {', '.join(ENGINE_NAMES)}, not {quoted(str(name))}.")
    if name != "auto" and (reason := kind_of(name).refuses(cells, settings)):
        raise BadValueError(
            f"The {name} engine runs only {reason}, and this is {settings.phases[0].family} on "
            f"{settings.space.name}. Use auto."
        )


def make(name: str, cells: "Cells", settings: "Settings") -> "Engine":
    with loading():
        module = import_module(f".{name}.engine", __package__)
    return cast("Engine", getattr(module, kind_of(name).engine)(cells, settings))

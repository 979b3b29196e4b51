"""The engines by name. Each is a folder whose `__init__` is an `EngineKind`."""

from functools import cache
from importlib import import_module
from typing import cast

from .._base.clock import loading
from .._base.errors import BadValueError
from .._base.text import quoted
from .._cells import Cells
from .._rules import is_life_like, transition_of
from .base import EngineKind, Settings

ENGINES = ("sparse", "general", "dense", "tiles", "hashlife", "symmetric")
ENGINE_NAMES = ("auto", *ENGINES)


@cache
def kind_of(name: str) -> EngineKind:
    with loading():
        return cast(EngineKind, import_module(f".{name}", __package__))


def check_engine(name: str, cells: Cells, settings: Settings) -> None:
    if name not in ENGINE_NAMES:
        raise BadValueError(f"The engines are {', '.join(ENGINE_NAMES)}, not {quoted(str(name))}.")
    if name != "auto" and (reason := refusal(name, cells, settings)):
        raise BadValueError(
            f"The {name} engine runs only {reason}, and this is {settings.phases[0].family} on "
            f"{settings.space.name}. Use auto."
        )


def refusal(name: str, cells: Cells, settings: Settings) -> str | None:
    if name in ("dense", "tiles", "hashlife") and not hasattr(kind_of(name), "SAYS_ALL"):
        is_plain = settings.phases == (transition_of(settings.rule),) and settings.space.is_plain
        if not (is_plain and is_life_like(settings.phases[0])):
            return "two-state counts of all neighbours on plain surfaces"
    return kind_of(name).refuses(cells, settings)

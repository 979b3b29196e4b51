"""The engines by name. Each is a folder whose `__init__` is an `EngineKind`."""

from collections.abc import Iterable, Iterator, Set
from functools import cache
from importlib import import_module
from typing import Any, cast

from .._base.clock import loading
from .._base.errors import BadValueError
from .._base.text import quoted
from .._cells import Cells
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
    if name != "auto" and (reason := kind_of(name).refuses(cells, settings)):
        raise BadValueError(
            f"The {name} engine runs only {reason}, and this is {settings.phases[0].family} on "
            f"{settings.space.name}. Use auto."
        )


class Candidates(Set[str]):
    """Those of some engines that take the cells. Only one that is asked about is imported."""

    def __init__(self, names: set[str], cells: Cells, settings: Settings) -> None:
        self._names, self._cells, self._settings = names, cells, settings
        self._answers: dict[object, bool] = {}

    def __contains__(self, name: object) -> bool:
        if name in self._names and name not in self._answers:
            self._answers[name] = not kind_of(name).refuses(self._cells, self._settings)
        return self._answers.get(name, False)

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @classmethod
    def _from_iterable(cls, names: Iterable[Any]) -> frozenset[Any]:
        return frozenset(names)

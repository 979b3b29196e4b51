"""Conway's Game of Life in any number of dimensions."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from ._base.errors import HyperlifeError
    from ._batch.evolve import evolve
    from ._challenge.player import play
    from ._challenge.server import serve
    from ._check import check
    from ._formula import formula
    from ._pattern import Pattern
    from ._rules import Rule
    from ._search.census.census import census
    from ._search.identify.identify import identify
    from ._search.survey.survey import survey
    from ._universe import Universe, load
    from ._view.animation import animate

__all__ = [
    "HyperlifeError",
    "Pattern",
    "Rule",
    "Universe",
    "animate",
    "census",
    "check",
    "evolve",
    "formula",
    "identify",
    "load",
    "play",
    "serve",
    "survey",
]

# Names load on first use, so that a command pays only for what it runs.
_HOMES = {
    "HyperlifeError": "._base.errors",
    "Pattern": "._pattern",
    "Rule": "._rules",
    "Universe": "._universe",
    "animate": "._view.animation",
    "census": "._search.census.census",
    "check": "._check",
    "evolve": "._batch.evolve",
    "formula": "._formula",
    "identify": "._search.identify.identify",
    "load": "._universe",
    "play": "._challenge.player",
    "serve": "._challenge.server",
    "survey": "._search.survey.survey",
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hyperlife' has no attribute {name!r}")
        return getattr(_import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return list(__all__)

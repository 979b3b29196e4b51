"""Conway's Game of Life in any number of dimensions."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from ._analysis.census import census as census
    from ._analysis.identify import identify as identify
    from ._analysis.survey import survey as survey
    from ._api.evolve import evolve as evolve
    from ._api.formula import formula as formula
    from ._api.pattern import Pattern as Pattern
    from ._api.universe import Universe as Universe
    from ._api.universe import load as load
    from ._base.errors import HyperlifeError as HyperlifeError
    from ._challenge.player import play as play
    from ._challenge.server import serve as serve
    from ._rules import Rule as Rule
    from ._search.periodic import search as search
    from ._search.predecessors import predecessors as predecessors
    from ._teaching.check import check as check
    from ._view.animation import animate as animate

# Names load on first use, so that a command pays only for what it runs.
_HOMES = {
    "HyperlifeError": "._base.errors",
    "Pattern": "._api.pattern",
    "Rule": "._rules",
    "Universe": "._api.universe",
    "animate": "._view.animation",
    "census": "._analysis.census",
    "check": "._teaching.check",
    "evolve": "._api.evolve",
    "formula": "._api.formula",
    "identify": "._analysis.identify",
    "load": "._api.universe",
    "play": "._challenge.player",
    "predecessors": "._search.predecessors",
    "search": "._search.periodic",
    "serve": "._challenge.server",
    "survey": "._analysis.survey",
}

if not _TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'hyperlife' has no attribute {name!r}")
        return getattr(_import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return list(__all__)

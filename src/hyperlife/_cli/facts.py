"""What `run --json` and `info` say of a universe only where it applies."""

from typing import Any

from .._api.universe import Universe, inside
from .._document import Document
from .._rules import transition_of


def further_facts(universe: Universe, part: Document | None = None) -> dict[str, Any]:
    """The states are counted in `part`, if it is given."""
    space, transition = inside(universe).settings.space, transition_of(universe.rule)
    facts: dict[str, Any] = {}
    if space.is_twisted or (space.dimensions == 2 and not space.is_plain):
        facts["surface"] = str(space.surface).removeprefix(":")
    if transition.has_b0 and space.board is None:
        facts["background"] = universe.background
    if transition.states > 2:
        facts["states"] = (part or inside(universe).document()).cells.state_counts()
    return facts

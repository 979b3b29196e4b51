"""What a cell sees around it, and what the rule makes of that."""

from ..._api.universe import Universe, inside
from ..._base.text import brief
from ..._rules import Counts, Rule, is_life_like, transition_of
from ..._rules.transition import either
from ..._space import Cell, axis_name

_MOST_AXES_SAID = 10


def describe(universe: Universe, cell: Cell) -> dict[str, str]:
    place = [f"{axis_name(axis)}={brief(at)}" for axis, at in enumerate(cell[:_MOST_AXES_SAID])]
    card = {"place": ", ".join(place + ["…"] * (len(cell) > len(place)))}
    state = universe.pattern.state(cell) ^ universe.background
    if (told := inside(universe).explain(cell)) is None:
        count = ("Dead", "Alive", f"In state {state}")[min(state, 2)]
        return card | {"count": count, "reason": "It has too many neighbours to count here."}
    count = _opened(told.situation.replace(" with ", ", with ", 1)).replace("Live,", "Alive,")
    reason = f"{_opened(told.reason)}." if told.reason else ""
    if is_life_like(transition := transition_of(universe.rule)):
        count += f" of {brief(3**universe.dimensions - 1)}"
        reason = _reading(universe.rule, transition, state) or reason
    return card | {"count": count, "fate": _opened(told.fate), "reason": reason}


def _reading(rule: Rule, counts: Counts, state: int) -> str | None:
    """The half of a name such as B3/S23 that decides, and how to read it."""
    halves, needed = str(rule).split("/"), (counts.birth, counts.survival)[state]
    if len(halves) != 2 or not halves[state].startswith("BS"[state]) or len(needed) > 9:
        return None
    if not needed:
        return f"{halves[state]}: no cell {('is born', 'survives')[state]}."
    event = ("a cell is born", "a live cell survives")[state]
    return f"{halves[state]}: {event} with {either(map(str, sorted(needed)))}."


def _opened(words: str) -> str:
    return words[:1].upper() + words[1:]

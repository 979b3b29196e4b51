"""The rules that are known by name, from `names.txt`."""

import re
from functools import cache
from typing import NamedTuple

from ..._base.data import data_rows, data_text, loosely

_MARKED = re.compile(r"(.+?)[-_ ]?(history|super|investigator)\s*", re.IGNORECASE)


class Named(NamedTuple):
    name: str
    text: str  # a notation, or a rule file beside this module
    description: str = ""
    lifeviewer: str = ""  # the other rule that LifeViewer means by this name

    @property
    def source(self) -> str:
        return data_text(__file__, self.text) if self.text.endswith(".rule") else self.text


def named(text: str) -> Named | None:
    """The rule of this name, in any letter case and with any punctuation."""
    return None if "/" in text else _by_name().get(loosely(text))


def split_marks(text: str) -> tuple[str, str]:
    """What stands before History, Super or Investigator, and which of them, if any."""
    found = _MARKED.fullmatch(text)
    return (found[1], found[2].capitalize()) if found else (text, "")


def is_name(text: str) -> bool:
    return named(split_marks(text)[0]) is not None


def all_named() -> list[Named]:
    return [rule for name, rule in _by_name().items() if name == loosely(rule.name)]


@cache
def _by_name() -> dict[str, Named]:
    found = {}
    for names, *columns in data_rows(__file__, "names.txt"):
        first, *others = names.split(", ")
        rule = found[loosely(first)] = Named(first, *columns)
        found |= dict.fromkeys(map(loosely, others), rule._replace(lifeviewer=""))
    return found


NAMED = [rule for rule in all_named() if rule.description]

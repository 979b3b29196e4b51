"""The rules that are known by name: those of `names.txt`, and rule files."""

import re
from functools import cache
from typing import NamedTuple

from .._base.text import data_rows, data_text, loosely, nearest

MAX_FILE_BYTES = 2**24
NAME = r"\w[-\w.+' ]{0,199}"  # of a rule file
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
    return _by_name().get(loosely(text))


def split_marks(text: str) -> tuple[str, str]:
    """What stands before History, Super or Investigator, and which of them, if any."""
    found = _MARKED.fullmatch(text)
    return (found[1], found[2].capitalize()) if found else (text, "")


def is_name(text: str) -> bool:
    """Whether it is built in as a name, and not as a notation. `Rule 30` is one, unlike `W30`."""
    is_numbered = wolfram_number(text) is not None and not re.match(r"[wW][0-9]", text)
    return is_numbered or named(split_marks(text)[0]) is not None


def wolfram_number(text: str) -> int | None:
    found = re.fullmatch(r"(?:w|rule|wolfram|wolframrule)([0-9]{1,30})", loosely(text))
    return int(found[1]) if found else None


def did_you_mean(text: str) -> str:
    """A sentence with the nearest name, and a space before it; or nothing."""
    if re.fullmatch(r"[0-9]{1,3}", text) and int(text) < 256:
        return f" Did you mean W{int(text)}?"
    base, marks = split_marks(text)
    found = nearest(base, {name: rule.name for name, rule in _by_name().items()})
    return f" Did you mean {found}{marks}?" if found and not named(base) else ""


def may_name_a_file(text: str) -> bool:
    """Not so for what starts as a notation, or for one of MCell's games."""
    is_other = re.match(r"(?i)(?:g\d+|r\d+)*b[-\d]+[-\da-z]*s|bs\d|r\d+b|\d+$|MCell's ", text)
    return not is_other and re.fullmatch(NAME, text.strip()) is not None


def is_rule_file(text: str) -> bool:
    return "@RULE" in text and re.search(r"(?:^|[\r\n])\ufeff?[ \t]*@RULE\b", text) is not None


def has_table(text: str) -> bool:
    """Whether a rule file holds a rule, and not only colours or icons for one."""
    return re.search(r"(?i)[\r\n][ \t]*@(?:TABLE|TREE)\b", text) is not None


def all_named() -> list[Named]:
    return [rule for name, rule in _by_name().items() if name == loosely(rule.name)]


def best_known() -> list[Named]:
    return [rule for rule in all_named() if rule.description]


@cache
def _by_name() -> dict[str, Named]:
    found = {}
    for names, *columns in data_rows(__file__, "names.txt"):
        first, *others = names.split(", ")
        rule = found[loosely(first)] = Named(first, *columns)
        found |= dict.fromkeys(map(loosely, others), rule._replace(lifeviewer=""))
    return found

"""A rule file, cut at its `@` lines."""

import re
from typing import NamedTuple

from ..._base.errors import BadValueError
from ..transition import MAX_STATES

MAX_FILE_BYTES = 2**24
NAME = r"\w[-\w.+' ]{0,199}"


class Section(NamedTuple):
    origin: str
    number: int  # of the `@` line
    kind: str
    title: str
    lines: list[tuple[int, str]]  # numbered, with no comments and none empty

    def error(self, number: int, fault: str) -> BadValueError:
        return BadValueError(f"{self.origin}, line {max(number, 1)}: {fault}.")

    def states(self, number: int, value: str) -> int:
        if not re.fullmatch(r"[0-9]{1,3}", value) or not 2 <= int(value) <= MAX_STATES:
            raise self.error(number, f"a rule has 2 to {MAX_STATES} states")
        return int(value)


def is_rule_file(text: str) -> bool:
    return "@RULE" in text and re.search(r"(?:^|[\r\n])\ufeff?[ \t]*@RULE\b", text) is not None


def has_table(text: str) -> bool:
    """Whether a rule file holds a rule, and not only colours or icons for one."""
    return re.search(r"(?i)[\r\n][ \t]*@(?:TABLE|TREE)\b", text) is not None


def sections(text: str, origin: str, first_line: int) -> list[Section]:
    if len(text) > MAX_FILE_BYTES:
        raise BadValueError(f"{origin} is past the limit of 16 MiB for a rule file.")
    found: list[Section] = []
    for number, whole in enumerate(re.split(r"\r*\n|\r", text.replace("\ufeff", "")), first_line):
        line = whole.partition("#")[0].strip()
        if start := re.fullmatch(r"@(\w+)(.*)", line):
            found.append(Section(origin, number, start[1].upper(), start[2].strip(), []))
        elif line and found:
            found[-1].lines.append((number, line))
    return found

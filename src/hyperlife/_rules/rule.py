"""Rules: which neighbour counts give birth, and which let a cell survive."""

import re
from collections.abc import Iterable
from itertools import groupby

from .._base.errors import BadValueError
from .._base.text import digits, quoted, whole_number

MAX_COUNT = 1_000_000

_NAMED = {
    "life": "B3/S23",
    "conway": "B3/S23",
    "conwayslife": "B3/S23",
    "highlife": "B36/S23",
    "seeds": "B2/S",
    "daynight": "B3678/S34678",
    "dayandnight": "B3678/S34678",
    "lifewithoutdeath": "B3/S012345678",
    "maze": "B3/S12345",
    "morley": "B368/S245",
    "replicator": "B1357/S1357",
    "diamoeba": "B35678/S5678",
    "2x2": "B36/S125",
}
_LIST = r"[0-9,.]*"
_NOTATIONS = (
    rf"b(?P<birth>{_LIST})(?:[/_]?s(?P<survival>{_LIST})|/)?",
    rf"s(?P<survival>{_LIST})(?:[/_]?b(?P<birth>{_LIST})|/)?",
    rf"(?P<survival>{_LIST})/(?P<birth>{_LIST})",
)
_OTHER_FAMILIES = (
    (r".*:.*", "a rule with a board in its name; give the size and edges apart"),
    (r"[bs]?[0-9]*/[bs]?[0-9]*/[cg]?[0-9]+[hv]?", "a Generations rule, with more than two states"),
    (r"[bs]?[0-9]*/?[bs]?[0-9]*v", "a rule on the von Neumann neighbourhood"),
    (r"[bs]?[0-9]*/?[bs]?[0-9]*h", "a rule on a hexagonal grid"),
    (r"3d[0-9,./]*[fvceh]", "a 3-D rule on fewer than all 26 neighbours"),
    (r"[bs][0-9][-0-9aceijknqrtwyz]*(/?[bs][-0-9aceijknqrtwyz]*)?", "a non-totalistic rule"),
    (r"r[0-9]+,c[0-9]+,.*", "a Larger than Life rule"),
)


class Rule:
    """Birth and survival counts over the 3^d - 1 neighbours, such as `Rule("B3/S23")`."""

    __slots__ = ("_birth", "_survival")

    def __init__(self, text: "str | Rule" = "B3/S23") -> None:
        if not isinstance(text, str | Rule):
            raise BadValueError(f"A rule is text such as 'B3/S23', not {type(text).__name__}.")
        counts = _parse(text) if isinstance(text, str) else (text.birth, text.survival)
        self._birth: frozenset[int] = counts[0]
        self._survival: frozenset[int] = counts[1]

    @classmethod
    def from_counts(cls, birth: Iterable[int], survival: Iterable[int]) -> "Rule":
        """The rule with these neighbour counts."""
        if not (isinstance(birth, Iterable) and isinstance(survival, Iterable)):
            raise BadValueError("Birth and survival are each a list of counts, like [2, 3].")
        birth_list, survival_list = (
            "".join(f"{digits(whole_number(n, 'A neighbour count', least=0))}," for n in counts)
            for counts in (birth, survival)
        )
        return cls(f"B{birth_list}/S{survival_list}")

    @property
    def birth(self) -> frozenset[int]:
        """The neighbour counts at which a dead cell comes alive."""
        return self._birth

    @property
    def survival(self) -> frozenset[int]:
        """The neighbour counts at which a live cell stays alive."""
        return self._survival

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rule):
            return NotImplemented
        return (self.birth, self.survival) == (other.birth, other.survival)

    def __hash__(self) -> int:
        return hash((self.birth, self.survival))

    def __str__(self) -> str:
        return f"B{_spell(self.birth)}/S{_spell(self.survival)}"

    def __repr__(self) -> str:
        return f"Rule('{self}')"


def saturation(rule: Rule) -> int:
    """The block sum (neighbours plus the cell itself) from which on a cell is always dead."""
    return 1 + max([0, *rule.birth, *(count + 1 for count in rule.survival)])


def _parse(text: str) -> tuple[frozenset[int], frozenset[int]]:
    if re.search(r"[0-9]\s+[0-9]|[0-9]-[0-9]", text):
        raise BadValueError(
            f"The rule {quoted(text)} is not clear. Write a list like 4,10 and a range like 4..6."
        )
    plain = "".join(text.lower().split())
    plain = _NAMED.get(re.sub(r"[-_&']", "", plain), plain).lower()
    if golly_3d := re.fullmatch(rf"3d({_LIST})/({_LIST})", plain):
        return _listed(golly_3d[2], text), _listed(golly_3d[1], text)
    if re.fullmatch(r"[0-9]{4}", plain):  # Bays: two ranges, survival first
        return _listed(f"{plain[2]}..{plain[3]}", text), _listed(f"{plain[0]}..{plain[1]}", text)
    for notation in _NOTATIONS:
        if match := re.fullmatch(notation, plain):
            return _counts(match["birth"] or "", text), _counts(match["survival"] or "", text)
    for notation, family in _OTHER_FAMILIES:
        if re.fullmatch(notation, plain[:200]):  # longer text would make these backtrack
            raise BadValueError(f"The rule {quoted(text)} is not supported: it is {family}.")
    raise BadValueError(
        f"The rule {quoted(text)} is not supported. Give birth and survival counts, like B3/S23."
    )


def _counts(counts: str, rule: str) -> frozenset[int]:
    return frozenset(map(int, counts)) if counts.isdigit() else _listed(counts, rule)


def _listed(counts: str, rule: str) -> frozenset[int]:
    """Whole numbers and inclusive ranges, between commas."""
    spans = []
    for item in counts.removesuffix(",").split(",") if counts else ():
        match = re.fullmatch(r"([0-9]{1,100})(?:\.\.([0-9]{1,100}))?", item)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise BadValueError(
                f"The rule {quoted(rule)} holds {quoted(item)}, "
                "which is neither a count nor a rising range like 4..6."
            )
        spans.append((int(match[1]), int(match[2] or match[1])))
    found: set[int] = set()
    covered = 0
    for low, high in sorted(spans):
        if high > MAX_COUNT:
            raise BadValueError(
                f"The rule {quoted(rule)} has a count past the limit of {MAX_COUNT:,}."
            )
        found.update(range(max(low, covered), high + 1))
        covered = max(covered, high + 1)
    return frozenset(found)


def _spell(counts: frozenset[int]) -> str:
    if max(counts, default=0) <= 9:
        return "".join(map(str, sorted(counts)))
    items: list[str] = []
    for _, group in groupby(enumerate(sorted(counts)), lambda pair: pair[1] - pair[0]):
        run = [count for _, count in group]
        items.append(f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]))
    # A lone number needs its comma, or it would read as digits.
    return ",".join(items) + ("," if len(counts) == 1 else "")


LIFE = Rule()

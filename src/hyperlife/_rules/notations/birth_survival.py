"""`B3/S23` and its kin: the old order, letters, `H` and `V`, and Generations."""

import re

from ..counts import Counts
from ..neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from ..transition import Transition
from .reading import ParsedRule, checked, listed, refusal, spell_list, state_count

_PART = r"(?:[0-9,.][-0-9,.aceijkmnopqrtwyz]*+)?+"
_B, _S = rf"(?P<birth>{_PART})", rf"(?P<survival>{_PART})"
_STATES, _SHAPE = r"(?:[/_][cg]?(?P<states>[0-9]++))?", r"(?P<shape>[hv]?)"
# The commonest come first, because each is compiled only when it is tried.
_ORDERS = (
    rf"b{_B}(?:(?:[/_]?s|/){_S})?{_STATES}{_SHAPE}",
    rf"s{_S}(?:(?:[/_]?b|/){_B})?{_STATES}{_SHAPE}",
    rf"{_S}(?:/|_(?=.*[-a-z])|(?<=[a-z])_){_B}{_STATES}{_SHAPE}",
    rf"g(?P<states>[0-9]++)b{_B}s{_S}{_SHAPE}",
)
_SHAPES = {"": MOORE, "h": HEXAGONAL, "v": VON_NEUMANN}
_NEIGHBOURS_IN_3D = 26


def read(text: str) -> ParsedRule | None:
    plain = "".join(text.lower().split())
    match = next(filter(None, (re.fullmatch(order, plain) for order in _ORDERS)), None)
    if match is None:
        if re.fullmatch(r"b[0-9]*+/?s[0-9]*+l[evio]?", plain):
            raise refusal(text, "is not supported: it is on a triangular grid")
        return None
    if match["states"] and None in (match["birth"], match["survival"]):
        return None  # such as B3_23, whose last part might be either
    parts = (match["birth"] or "", match["survival"] or "")
    if dash := re.search(r"([0-9])-([0-9]+)", "/".join(parts)):
        raise refusal(
            text,
            f"is not clear: Golly reads {dash[0]} as {dash[1]}{dash[2]}, and 3-D programs as a "
            "range. Write digits like 46, a range like 4..6, or a 3-D rule like 4-6/3/2/M",
        )
    states, shape = state_count(match["states"], text), match["shape"]
    if re.search(r"[-a-z]", "".join(parts)):
        if shape == "v":
            raise refusal(text, "is not supported: letters go with eight neighbours or with six")
        transition, spelled = _lettered(parts, states, _SHAPES[shape], text)
    else:
        birth, survival = (_counts(part, text) for part in parts)
        if shape == "h" and max(birth | survival, default=0) > 6:
            raise refusal(text, "counts more than the 6 neighbours of a hexagon")
        neighbourhood = _SHAPES[shape]
        transition = Counts(
            birth=birth, survival=survival, states=states, neighbourhood=neighbourhood
        )
        _refuse_mixed_styles(parts, max(birth | survival, default=0), text)
        spelled = _spell(birth, survival)
    canonical = _joined(*spelled, states if match["states"] else None)
    return checked(ParsedRule(transition, canonical + shape.upper()), text)


def spell(rule: Transition) -> str:
    """Its text on the Moore, hexagonal or von Neumann neighbourhood. Empty if it is lopsided."""
    shape = next(letter for letter, shape in _SHAPES.items() if shape == rule.neighbourhood)
    states = rule.states if rule.states > 2 else None
    if isinstance(rule, Counts):
        return _joined(*_spell(rule.birth, rule.survival), states) + shape.upper()
    from ..lookup import Lookup, spell_classes

    if not (isinstance(rule, Lookup) and (classes := rule.classes())):
        return ""
    birth, survival = ("".join(spell_classes(each, rule.neighbourhood)) for each in classes)
    return _joined(birth, survival, states) + shape.upper()


def with_commas(text: str) -> str:
    """`B14/S13..26` as `B1,4/S13..26`. In files that we saved, digits are single counts."""
    found = re.fullmatch(r"(B?)([0-9,.]*)(/S?)([0-9,.]*)((?:/[0-9]+)?V?)", text)
    if not (found and re.search(r"[,.]", text)):
        return text
    return "".join(",".join(part) if part.isdigit() else part for part in found.groups())


def _joined(birth: str, survival: str, states: int | None) -> str:
    return f"{survival}/{birth}/{states}" if states else f"B{birth}/S{survival}"


def _counts(part: str, text: str) -> frozenset[int]:
    return frozenset(map(int, part)) if part.isdigit() else listed(part, text)


def _spell(birth: frozenset[int], survival: frozenset[int]) -> tuple[str, str]:
    """Both as digits, or both as lists."""
    separator = "," * (max(birth | survival, default=0) > 9)

    def spelled(counts: frozenset[int]) -> str:
        if max(counts, default=0) <= 9:
            return separator.join(map(str, sorted(counts)))
        # A lone number needs its comma, or it would read as digits.
        return spell_list(counts) + "," * (len(counts) == 1)

    return spelled(birth), spelled(survival)


def _refuse_mixed_styles(parts: tuple[str, str], largest: int, text: str) -> None:
    """Beside a list, bare digits may have been meant as one number too."""
    for part, other in (parts, parts[::-1]):
        is_mixed = re.fullmatch(r"[1-9][0-9]{1,5}", part) and re.search(r"[,.]", other)
        if is_mixed and (largest > 9 or int(part) <= _NEIGHBOURS_IN_3D):
            raise refusal(
                text,
                f"is not clear: beside a list, {part} may be single counts or one number. "
                f"Write '{','.join(part)}' or '{part},'",
            )


def _lettered(
    parts: tuple[str, str], states: int, shape: Neighbourhood, text: str
) -> tuple[Transition, tuple[str, str]]:
    from ..lookup import CENTRE, class_of, from_blocks, spell_classes

    birth, survival = (_classes(part, shape, text) for part in parts)
    if re.search(r"[0-9]N\s*$", text) and not re.search(r"[ACEIJKQRTWYZ]", text):
        fault = "its last N may be Hensel's letter or von Neumann's shape. Write n or V"
        raise refusal(text, f"is not clear: {fault}")
    rule = from_blocks(
        lambda at: class_of(at, shape) in (survival if at & CENTRE else birth), states, shape
    )
    return rule, ("".join(spell_classes(birth, shape)), "".join(spell_classes(survival, shape)))


def _classes(part: str, shape: Neighbourhood, text: str) -> set[str]:
    from ..lookup import letters_of

    most = shape.size(2)
    if not re.fullmatch(rf"(?:[0-{most}](?:-?[a-z]++)?+)*+", part):
        raise refusal(
            text, f"is not supported: letters, or a minus and letters, follow a digit to {most}"
        )
    given: dict[str, tuple[str, str]] = {}
    for count, minus, letters in re.findall(r"([0-8])(-?)([a-z]*)", part):
        if stray := set(letters) - set(letters_of(int(count), shape)):
            raise refusal(text, f"has {count}{min(stray)}, which is no arrangement of neighbours")
        sign, earlier = given.get(count, (minus, letters))
        if sign != minus or bool(earlier) != bool(letters):
            raise refusal(text, f"is not clear: it gives the count {count} in two different ways")
        given[count] = (minus, earlier + letters)
    return {
        count + letter
        for count, (minus, letters) in given.items()
        for letter in letters_of(int(count), shape) or [""]
        if not letters or (letter in letters) != bool(minus)
    }

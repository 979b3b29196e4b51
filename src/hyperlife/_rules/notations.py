"""The notations of rules. Each has a reader, which gives None for text that is not its own."""

import re
from base64 import b64decode, b64encode
from typing import NamedTuple

from .._base.errors import BadValueError
from .._base.text import quoted
from .._space import Surface
from .counts import MAX_COUNT, Counts, runs_of
from .names import named, split_marks, wolfram_number
from .neighbourhood import HEXAGONAL, MAX_RANGE, MOORE, VON_NEUMANN, Neighbourhood
from .transition import MAX_STATES, Transition

_PROGRAMS = ("jvn29", "nobili32", "hutton32")


class ParsedRule(NamedTuple):
    transition: Transition
    text: str  # canonical
    is_spatial: bool = False  # it asks for three dimensions, unless told otherwise
    source: str | None = None  # a rule file's text
    # What a text means in different numbers of dimensions, if it is not one transition.
    forms: tuple[Transition, ...] = ()
    surface: Surface | None = None  # the board that its suffix names


def read(text: str) -> ParsedRule | None:
    """The rule that text with no board's suffix spells. None may be the name of a rule file."""
    if re.search(r"[0-9]\s+[0-9]", text):
        raise refusal(text, "is not clear. Write a list like 4,10 and a range like 4..6")
    if found := named(text):
        source = found.source
        return read_file(source, text) if source.startswith("@") else _read_plain(source)
    plain = "".join(text.split())
    if plain.lower() in _PROGRAMS:
        raise refusal(text, "is not supported: it is a JvN rule, which is a program in Golly")
    base, kind = split_marks(plain)
    return _read_marked(text, base, kind) if kind else _read_plain(text)


def read_file(text: str, origin: str, first_line: int = 1) -> ParsedRule:
    from . import rule_file

    name, forms = rule_file.read(text, origin, first_line)
    return ParsedRule(forms[0], name, source=text, forms=forms if len(forms) > 1 else ())


def _read_plain(text: str) -> ParsedRule | None:
    readers = (_read_birth_survival, _read_3d_lua, _read_softology, _read_ranged, _read_bit_table)
    for reader in readers:
        if rule := reader(text):
            if rule.transition.states > 2 and rule.transition.has_b0:
                raise refusal(text, "is not supported: a rule with ageing states cannot have B0")
            return rule
    return None


def _read_marked(text: str, base_text: str, kind: str) -> ParsedRule | None:
    from .marked import marked

    base = _read_bit_table(base_text, is_base=True)
    base = base or _read_plain(found.text if (found := named(base_text)) else base_text)
    if base is None:
        return None
    rule = base.transition
    if rule.states > 2 or rule.has_b0 or base.text[0] not in "BM":
        raise refusal(text, f"is not supported: {kind} follows a two-state B/S or MAP rule, no B0")
    return ParsedRule(marked(rule, kind), ("Life" if base.text == "B3/S23" else base.text) + kind)


def refusal(text: str, fault: str) -> BadValueError:
    return BadValueError(f"The rule {quoted(text)} {fault}.")


def _state_count(number: str | None, text: str) -> int:
    if number and (len(number) > 3 or not 2 <= int(number) <= MAX_STATES):
        raise refusal(text, f"must have 2 to {MAX_STATES} states")
    return int(number or 2)


def _listed(counts: str, text: str, dash: str = "..", most: int = MAX_COUNT) -> frozenset[int]:
    """Whole numbers and inclusive ranges, between commas."""
    spans = []
    for item in counts.removesuffix(",").split(",") if counts else []:
        low, is_range, high = item.partition(dash)
        high = high if is_range else low
        is_numbers = item.isascii() and low.isdigit() and high.isdigit() and len(item) < 200
        if not is_numbers or (first := int(low)) > (last := int(high)):
            raise refusal(
                text,
                f"holds {quoted(item)}, which is neither a count nor a rising range like 4{dash}6",
            )
        if last > most:
            raise refusal(text, f"has a count past the limit of {most:,}")
        spans.append((first, last + 1))
    found: set[int] = set()
    covered = 0
    for start, stop in sorted(spans):  # so that overlapping ranges are not gone through again
        found.update(range(max(start, covered), stop))
        covered = max(covered, stop)
    return frozenset(found)


def spell_list(counts: frozenset[int], dash: str = "..", shortest_range: int = 2) -> str:
    return ",".join(
        f"{run[0]}{dash}{run[-1]}" if len(run) >= shortest_range else ",".join(map(str, run))
        for run in runs_of(counts)
    )


# `B3/S23` and its kin: the old order, letters, `H` and `V`, and Generations.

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
_SHAPE_LETTERS = {"": MOORE, "h": HEXAGONAL, "v": VON_NEUMANN}
_LETTER_OF = {shape: letter.upper() for letter, shape in _SHAPE_LETTERS.items()}
_NEIGHBOURS_IN_3D = 26


def _read_birth_survival(text: str) -> ParsedRule | None:
    plain = "".join(text.lower().split())
    for order in _ORDERS:
        if match := re.fullmatch(order, plain):
            break
    else:
        if re.fullmatch(r"b[0-9]*+/?s[0-9]*+l[evio]?", plain):
            raise refusal(text, "is not supported: it is on a triangular grid")
        return None
    if match["states"] and None in (match["birth"], match["survival"]):
        return None  # such as B3_23, whose last part might be either
    parts = (match["birth"] or "", match["survival"] or "")
    states, shape = _state_count(match["states"], text), _SHAPE_LETTERS[match["shape"]]
    if re.search(r"[-a-z]", "".join(parts)):
        transition = _lettered(parts, states, shape, text)
    else:
        birth, survival = (
            frozenset(map(int, part)) if part.isdigit() else _listed(part, text) for part in parts
        )
        if shape == HEXAGONAL and max(birth | survival, default=0) > 6:
            raise refusal(text, "counts more than the 6 neighbours of a hexagon")
        transition = Counts(birth=birth, survival=survival, states=states, neighbourhood=shape)
        _refuse_mixed_styles(parts, max(birth | survival, default=0), text)
    return ParsedRule(transition, spell(transition, with_states=bool(match["states"])))


def spell(rule: Transition, with_states: bool = False) -> str:
    """Its text on the Moore, hexagonal or von Neumann neighbourhood. Empty if it is lopsided."""
    shape = _LETTER_OF[rule.neighbourhood]
    if isinstance(rule, Counts):
        has_lists = max(rule.birth | rule.survival, default=0) > 9
        birth, survival = (_spell_counts(each, has_lists) for each in (rule.birth, rule.survival))
    else:
        from .lookup import Lookup

        if not (isinstance(rule, Lookup) and (letters := rule.classes())):
            return ""
        birth, survival = map("".join, letters)
    if with_states or rule.states > 2:
        return f"{survival}/{birth}/{rule.states}{shape}"
    return f"B{birth}/S{survival}{shape}"


def with_commas(text: str) -> str:
    """`B14/S13..26` as `B1,4/S13..26`. In files that we saved, digits are single counts."""
    found = re.fullmatch(r"(B?)([0-9,.]*)(/S?)([0-9,.]*)((?:/[0-9]+)?V?)", text)
    if not (found and re.search(r"[,.]", text)):
        return text
    return "".join(",".join(part) if part.isdigit() else part for part in found.groups())


def _spell_counts(counts: frozenset[int], as_list: bool) -> str:
    if max(counts, default=0) <= 9:
        return ("," if as_list else "").join(map(str, sorted(counts)))
    # A lone number needs its comma, or it would read as digits.
    return spell_list(counts) + "," * (len(counts) == 1)


def _refuse_mixed_styles(parts: tuple[str, str], largest: int, text: str) -> None:
    """Beside a list, bare digits may have been meant as one number too."""
    for part, other in (parts, parts[::-1]):
        is_mixed = ("," in other or "." in other) and re.fullmatch(r"[1-9][0-9]{1,5}", part)
        if is_mixed and (largest > 9 or int(part) <= _NEIGHBOURS_IN_3D):
            raise refusal(
                text,
                f"is not clear: beside a list, {part} may be single counts or one number. "
                f"Write '{','.join(part)}' or '{part},'",
            )


def _lettered(parts: tuple[str, str], states: int, shape: Neighbourhood, text: str) -> Transition:
    from .lookup import CENTRE, class_of, from_blocks

    if dash := re.search(r"([0-9])-([0-9]+)", "/".join(parts)):
        raise refusal(
            text,
            f"is not clear: Golly reads {dash[0]} as {dash[1]}{dash[2]}, and 3-D programs as a "
            "range. Write digits like 46, a range like 4..6, or a 3-D rule like 4-6/3/2/M",
        )
    if shape == VON_NEUMANN:
        raise refusal(text, "is not supported: letters go with eight neighbours or with six")
    birth, survival = (_classes(part, shape, text) for part in parts)
    if re.search(r"[0-9]N\s*$", text) and not re.search(r"[ACEIJKQRTWYZ]", text):
        fault = "its last N may be Hensel's letter or von Neumann's shape. Write n or V"
        raise refusal(text, f"is not clear: {fault}")
    return from_blocks(
        lambda at: class_of(at, shape) in (survival if at & CENTRE else birth), states, shape
    )


def _classes(part: str, shape: Neighbourhood, text: str) -> set[str]:
    from .lookup import letters_of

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


# The 3-D notations: Bays's `4555`, Golly's `3D4..7/5F` and Softology's `4/4/5/M`.

_SOFTOLOGY = r"([-0-9,.]*+)/([-0-9,.]*+)/([0-9]++)/(m|moore|v?n|vonneumann|neumann)"
_SPATIAL_SHAPES = {
    "": MOORE,
    "f": VON_NEUMANN,
    "e": Neighbourhood("edge"),
    "c": Neighbourhood("corner"),
    "h": Neighbourhood("hexahedral"),
}


def _read_3d_lua(text: str) -> ParsedRule | None:
    plain = "".join(text.lower().split())
    if len(plain) == 4 and plain.isascii() and plain.isdigit():  # Bays's two ranges, survival first
        plain = "3d{}..{}/{}..{}".format(*plain)
    if not (match := re.fullmatch(r"3d([0-9,.]*+)/([0-9,.]*+)([fvech]?)", plain)):
        return None
    survival, birth = _listed(match[1], text), _listed(match[2], text)
    letter = match[3].replace("v", "f")
    counts = Counts(birth=birth, survival=survival, neighbourhood=_SPATIAL_SHAPES[letter])
    if not letter:
        return ParsedRule(counts, spell(counts))
    lists = "/".join(spell_list(each, shortest_range=3) for each in (survival, birth))
    return ParsedRule(counts, f"3D{lists}{letter.upper()}", is_spatial=True)


def _read_softology(text: str) -> ParsedRule | None:
    if not (match := re.fullmatch(_SOFTOLOGY, "".join(text.lower().split()))):
        return None
    survival, birth = (_listed(match[n].replace("..", "-"), text, "-") for n in (1, 2))
    states = _state_count(match[3], text)
    shape, letter = (MOORE, "M") if match[4][0] == "m" else (VON_NEUMANN, "N")
    counts = Counts(birth=birth, survival=survival, states=states, neighbourhood=shape)
    canonical = f"{spell_list(survival, '-')}/{spell_list(birth, '-')}/{states}/{letter}"
    return ParsedRule(counts, canonical, is_spatial=True)


# Larger than Life, as Golly, Evans and Catagolue write it, and HROT.

_MOST_COUNT = 2**21
_NUMBER, _N = r"[0-9]{1,30}", r",N(?P<shape>.+)"
_START = rf"R(?P<range>{_NUMBER}),C(?P<states>{_NUMBER}),"
_SPAN = rf"{_NUMBER}\.\.{_NUMBER}"
_GOLLY = rf"{_START}M(?P<middle>[01]),S(?P<survival>{_SPAN}),B(?P<birth>{_SPAN}){_N}"
_HROT = rf"{_START}S(?P<survival>[-0-9,]*),B(?P<birth>[-0-9,]*?)(?:{_N})?"
_CATAGOLUE = r"(?:G(\d{1,3}))?R(\d{1,3})B(\d{1,9})T(\d{1,9})S(\d{1,9})T(\d{1,9})"
_RANGED_SHAPES = {
    "M": "Moore",
    "N": "von Neumann",
    "C": "circular",
    "2": "Euclidean",
    "+": "cross",
    "X": "saltire",
    "*": "star",
    "#": "hash",
    "B": "checkerboard",
    "D": "aligned checkerboard",
    "H": "hexagonal",
    "A": "asterisk",
    "3": "tripod",
    "G": "Gaussian",
}


def _read_ranged(text: str) -> ParsedRule | None:
    plain = "".join(text.upper().split())
    if evans := re.fullmatch(",".join([f"({_NUMBER})"] * 5), plain):
        plain = "R{0},C0,M1,S{3}..{4},B{1}..{2},NM".format(*evans.groups())
    if found := re.fullmatch(_CATAGOLUE, plain):
        plain = "R{1},C{0},M1,S{4}..{5},B{2}..{3},NM".format(*found.groups("0"))
    if not re.match(_START, plain):
        return None
    match = re.fullmatch(_GOLLY, plain) or re.fullmatch(_HROT, plain)
    if match is None:
        raise refusal(
            text, "is not supported. Write it like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8"
        )
    if not 1 <= (r := int(match["range"])) <= MAX_RANGE:
        raise refusal(text, f"must have a range of 1 to {MAX_RANGE}")
    states = _state_count(str(max(2, int(match["states"]))), text)
    middle, shape = match.groupdict().get("middle"), match["shape"] or "M"
    neighbourhood, own, state_weights = _ranged_neighbourhood(shape, r, states, text)
    own += middle == "1" and shape[0] != "W"
    dash = ".." if middle else "-"
    birth, survival = (_listed(match[n], text, dash, _MOST_COUNT) for n in ("birth", "survival"))
    most = (neighbourhood.extremes(2)[1] + max(own, 0)) * max((1, *state_weights))
    if max(birth | survival, default=0) > most:
        raise refusal(text, f"has a count past the {most:,} that its neighbourhood can reach")
    if middle == "1" and 0 in survival:
        raise refusal(text, "has survival on 0, but with M1 a live cell counts itself")
    # What a cell adds to its own count is known, so it comes off the counts here.
    dead, live = state_weights[:2] or (0, 1)
    counts = Counts(
        birth=frozenset(count - own * dead for count in birth),
        survival=frozenset(count - own * live for count in survival),
        states=states,
        neighbourhood=neighbourhood,
        state_weights=state_weights,
    )
    start = f"R{r},C{states if states > 2 else 0}"
    shape = shape[0] + shape[1:].lower().replace("h", "H")
    if middle:
        spans = f"S{min(survival)}..{max(survival)},B{min(birth)}..{max(birth)}"
        return ParsedRule(counts, f"{start},M{middle},{spans},N{shape}")
    lists = f"S{spell_list(survival, '-')},B{spell_list(birth, '-')}"
    return ParsedRule(counts, f"{start},{lists}{f',N{shape}' * (shape != 'M')}")


def _ranged_neighbourhood(
    shape: str, r: int, states: int, text: str
) -> tuple[Neighbourhood, int, tuple[int, ...]]:
    """The shape, the weight that it gives the centre, and any weights of the states."""
    cells = (2 * r + 1) ** 2
    if shape in _RANGED_SHAPES:
        return Neighbourhood(_RANGED_SHAPES[shape], r), (r + 1) ** 2 * (shape == "G"), ()
    if re.fullmatch(r"(?:[@W].*)?L", shape):
        raise refusal(text, "is not supported: it is on a triangular grid")
    # A last H asks only that the cells be drawn as hexagons.
    match = re.fullmatch(r"@([0-9A-F]+)H?|W([0-9A-F]+)(?:,([0-9A-F]+))?H?", shape)
    if match is None:
        raise refusal(
            text, f"has no known shape. After N comes one of {' '.join(_RANGED_SHAPES)} @ W"
        )
    if match[1]:
        if len(match[1]) != cells // 4:
            raise refusal(text, f"needs {cells // 4:,} hex digits after N@")
        weights = list(map(int, f"{int(match[1], 16):0{cells - 1}b}"))
        weights.insert(cells // 2, 0)
    else:
        if len(match[2]) not in (cells, 2 * cells):
            raise refusal(text, f"needs {cells:,} or {2 * cells:,} hex digits after NW")
        width = len(match[2]) // cells
        sign = 1 << 4 * width - 1
        raw = (int(match[2][at : at + width], 16) for at in range(0, cells * width, width))
        weights = [value if value < sign else sign - value for value in raw]
    if match[3] and len(match[3]) != states:
        raise refusal(text, f"needs one weight for each of its {states} states")
    own, weights[cells // 2] = weights[cells // 2], 0
    state_weights = tuple(int(digit, 16) for digit in match[3] or "")
    return Neighbourhood("weighted", r, tuple(weights)), own, state_weights


# Rules that spell out their table: `MAP` in base64, and Wolfram's `W30`.

_MAP_SHAPES = {86: MOORE, 22: HEXAGONAL, 6: VON_NEUMANN}


def _read_bit_table(text: str, is_base: bool = False) -> ParsedRule | None:
    plain = "".join(text.split())
    if (number := wolfram_number(plain)) is not None:
        return _wolfram(number, text)
    if plain[:3].upper() != "MAP":
        return None
    from .lookup import from_map

    for length, shape in _MAP_SHAPES.items():
        form = rf"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/([0-9]{{1,3}}))?"
        if match := re.fullmatch(form, plain[3:]):
            states, table = _state_count(match[2], text), b64decode(match[1] + "==")
            rule = from_map(table, shape, states, has_states=bool(match[2] or is_base))
            canonical = f"MAP{b64encode(table).decode()[:length]}" + f"/{states}" * bool(match[2])
            return ParsedRule(rule, canonical)
    if len(plain) > 40 or "=" in plain:
        raise refusal(text, "is not supported: after MAP come 86, 22 or 6 characters of base64")
    return None


def _wolfram(number: int, text: str) -> ParsedRule:
    """An even rule also has Golly's meaning on the plane, where it draws itself downward."""
    from .lookup import CENTRE, Elementary, from_blocks

    if number > 255:
        raise refusal(text, "is not supported: Wolfram's rules are numbered 0 to 255")
    forms: tuple[Transition, ...] = (Elementary.numbered(number),)
    if number % 2 == 0:
        forms = (from_blocks(lambda at: at & CENTRE or number >> (at >> 6) & 1), *forms)
    return ParsedRule(forms[0], f"W{number}", forms=forms)

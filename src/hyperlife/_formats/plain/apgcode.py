"""Objects' names and codes: apgcodes, and their extension beyond 2-D (see docs/objects.md).

A plane is cut into strips of five rows, joined by `z`. Each column of a strip is one digit of base
32, top cell lowest. `w`, `x` and `y0` to `yz` stand for 2, 3 and 4 to 39 empty columns. Planes are
joined by `-`, 3-D slices by `--`, and so on; an empty plane or slice is `0`. Cells with
states are several such layers, joined by `_`: one for each bit of `layer_values`.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import brief, data_rows, loosely, quoted
from ..._cells import from_listed
from ..._document import Document
from ..._rules import Rule, Transition, transition_of
from ..._space import Cell, dimension_count

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
STRIP = 5
LONGEST_GAP = 39
BLOCK_LAYING = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
GLIDER_PRODUCING = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"

_CODE = re.compile(r"x([spq])([0-9]{1,20})(?:d([0-9]{1,20}))?_([-0-9a-z_]*)")
_WITHOUT_CELLS = {
    r"yl[0-9]+(d[0-9]+)?_[0-9]+_[0-9]+_[0-9a-f]+": "a digest of a growing pattern's populations",
    r"ov_[spq][0-9]+": "Catagolue's mark for any object too large to spell",
    r"zz_[A-Z]+|PATHOLOGICAL": "Catagolue's mark for what it could not classify",
}
# These codes hold no cells. Paul Callahan's 5x5 seed and Doug Petrie's time bomb become them.
_SEEDS = {BLOCK_LAYING: "xs13_j9p4t", GLIDER_PRODUCING: "xs17_2504c8z044hzog441"}
_RULES = {"xq4d3_3443-033": "4555", "xq4d3_361-361": "5766"}


def read(text: str, rule: Rule | str | None = None) -> Document | None:
    """The pattern of an object's code or name, or None when the text is neither."""
    if code := len(text) < 60 and _codes().get(loosely(text)):
        found = read(_SEEDS.get(code, code))
        return found and replace(found, name=common_name(code), rule=_RULES.get(code))
    code = text.strip()
    match = _CODE.fullmatch(code)
    if not match:
        for form, meaning in _WITHOUT_CELLS.items():
            if re.fullmatch(form, code):
                name = common_name(code)
                advice = f"its name, {quoted(name)}" if name else "a sample soup instead"
                raise _fault(code, f"holds no cells: it is {meaning}. Give {advice}")
        return None
    letter, number, given_dimensions, body = match.groups()
    dimensions = dimension_count(int(given_dimensions or 2))
    Memory().require(len(body) * STRIP * (200 + 16 * dimensions), "Reading the code")
    cells = _with_states(body.split("_"), dimensions, code, rule)
    if letter == "s" and int(number) != len(cells):
        raise _fault(code, f"holds {brief(len(cells))} cells, not {brief(int(number))}")
    if letter != "s" and not cells:
        raise _fault(code, "holds no cells")
    rows = np.array(list(cells), np.int64).reshape(-1, dimensions)
    return Document(from_listed(rows, np.array(list(cells.values()))), name=code, format="apgcode")


def layer_values(transition: Transition) -> Sequence[int]:
    """What each state is written as. As in lifelib, an ageing one is 2 + 4 x the ages to come."""
    if transition.ages:
        return (0, 1, *range(4 * transition.states - 10, 0, -4))
    return range(transition.states)


def _with_states(
    layers: list[str], dimensions: int, code: str, rule: Rule | str | None
) -> dict[Cell, int]:
    if len(layers) == 1:
        return dict.fromkeys(_decoded(layers[0], dimensions, code), 1)
    if rule is None:
        raise _fault(code, "has states, which are numbered by its rule. Give the rule")
    rule = Rule(rule)
    states = {value: state for state, value in enumerate(layer_values(transition_of(rule)))}
    values: Counter[Cell] = Counter()
    for bit, layer in enumerate(layers):
        values.update(dict.fromkeys(_decoded(layer, dimensions, code), 1 << min(bit, 16)))
    if not states.keys() >= set(values.values()):
        raise _fault(code, f"has a state that {quoted(str(rule))} lacks")
    return {cell: states[value] for cell, value in values.items()}


def _decoded(body: str, dimensions: int, code: str) -> Iterator[Cell]:
    x = y = 0
    others = [0] * (dimensions - 2)
    for token in re.findall(r"-+|y[0-9a-z]|.", body):
        if token == "y":
            raise _fault(code, "has a 'y' with no length after it")
        if token[0] == "-":
            if len(token) > len(others):
                raise _fault(code, f"has more axes than its {dimensions}")
            others[: len(token)] = [0] * (len(token) - 1) + [others[len(token) - 1] + 1]
            x = y = 0
        elif token == "z":
            x, y = 0, y + STRIP
        elif token[0] in "wxy":
            x += {"w": 2, "x": 3}.get(token) or 4 + DIGITS.index(token[1])
        else:
            for row in range(STRIP):
                if DIGITS.index(token) >> row & 1:
                    if dimensions == 1 and y + row:
                        raise _fault(code, f"has more axes than its {dimensions}")
                    yield (x, y + row, *others)[:dimensions]
            x += 1


def _fault(code: str, fault: str) -> BadValueError:
    return BadValueError(f"The code {quoted(code)} {fault}.")


def common_name(code: str | None) -> str | None:
    return names().get(code or "")


@cache
def names() -> dict[str, str]:
    """What people call the common objects, by their codes."""
    return {row[0]: row[1] for row in data_rows(__file__, "object_names.txt")}


@cache
def _codes() -> dict[str, str]:
    return {loosely(name): code for code, name in names().items()}

"""Golly's rule files: their sections, `@TREE` and `@COLORS`."""

import re
from dataclasses import replace
from functools import cache

from ..._base.text import quoted
from ..neighbourhood import MOORE, VON_NEUMANN, Neighbourhood
from ..transition import Colour
from ..tree import Nodes, Tree
from .reading import ParsedRule
from .sections import NAME, Section, sections
from .table import read_table

TREE_ORDER = ((-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
_TREE_HEADER = ("num_states", "num_neighbors", "num_nodes")


def read(text: str, origin: str, first_line: int) -> ParsedRule:
    found = sections(text, origin, first_line)
    start = next(section for section in found if section.kind == "RULE")
    if not re.fullmatch(NAME, start.title):
        raise start.error(start.number, f"{quoted(start.title)} is not a rule's name")
    body = next((section for section in found if section.kind in ("TABLE", "TREE")), None)
    if body is None:
        raise start.error(start.number, "the rule has no @TABLE or @TREE")
    tree = read_table(body) if body.kind == "TABLE" else _read_tree(body, _shape(found))
    colours: dict[int, Colour] = {}
    for section in found:
        if section.kind == "COLORS":
            colours |= _read_colours(section, tree.states)
    tree = replace(tree, colours=colours)
    if any(y for _, y in tree.inputs):
        return ParsedRule(tree, start.title, source=text)
    on_a_line = replace(tree, neighbourhood=MOORE, inputs=tuple((x,) for x, _ in tree.inputs))
    return ParsedRule(tree, start.title, source=text, forms=(tree, on_a_line))


def _shape(found: list[Section]) -> Neighbourhood | None:
    """Golly's trees read 4 or 8 neighbours. A section of our own may say which of them count."""
    stated = next((section for section in found if section.kind == "NEIGHBOURHOOD"), None)
    if stated and stated.title not in ("hexagonal", "horizontal"):
        raise stated.error(stated.number, "the neighbourhood here is hexagonal or horizontal")
    return stated and Neighbourhood(stated.title)


def _read_tree(section: Section, shape: Neighbourhood | None) -> Tree:
    header: dict[str, int] = {}
    rows: list[list[int]] = []  # a node's level, then its entries
    for number, line in section.lines:
        if setting := re.fullmatch(rf"({'|'.join(_TREE_HEADER)}) *= *([0-9]{{1,9}})", line):
            if rows:
                raise section.error(number, f"{setting[1]} must come before the nodes")
            header[setting[1]] = int(setting[2])
            if setting[1] == "num_states":
                section.states(number, setting[2])
            elif setting[1] == "num_neighbors" and header[setting[1]] not in (4, 8):
                raise section.error(number, "num_neighbors is 4 or 8")
            continue
        if len(header) < len(_TREE_HEADER):
            raise section.error(number, f"{', '.join(_TREE_HEADER)} must come first")
        states = header["num_states"]
        if not re.fullmatch(rf"[0-9]{{1,9}}(?:\s++[0-9]{{1,9}}){{{states}}}", line):
            raise section.error(number, f"a node is its level and {states} more numbers")
        level, *entries = row = list(map(int, line.split()))
        if level == 1 and max(entries) >= states:
            raise section.error(number, f"the rule has no state {max(entries)}")
        if level != 1 and any(at >= len(rows) or rows[at][0] != level - 1 for at in entries):
            raise section.error(number, "a node's entries are earlier nodes, one level down")
        rows.append(row)
    last = section.lines[-1][0] if section.lines else section.number
    if not rows or len(rows) != header["num_nodes"] or rows[-1][0] != header["num_neighbors"] + 1:
        raise section.error(last, "the tree does not end with its root, as num_nodes says")
    shape = shape or (MOORE if header["num_neighbors"] == 8 else VON_NEUMANN)
    inputs, seen = TREE_ORDER[8 - header["num_neighbors"] :], {(0, 0), *shape.offsets(2)}
    nodes = Nodes()

    @cache
    def kept(at: int) -> int:
        level, *entries = rows[at]
        if inputs[-level] in seen:
            return nodes.add(level, entries if level == 1 else list(map(kept, entries)))
        if len(set(entries)) > 1:
            raise section.error(section.number, f"the tree reads a cell outside {shape}")
        return kept(entries[0])

    kept(len(rows) - 1)
    return Tree(
        states=header["num_states"],
        neighbourhood=shape,
        inputs=tuple(offset for offset in inputs if offset in seen),
        nodes=nodes.packed(),
    )


def _read_colours(section: Section, states: int) -> dict[int, Colour]:
    """Lines that are no colour are passed over, as Golly does: they change no cell."""
    colours: dict[int, Colour] = {}
    for _, line in section.lines:
        match = re.match(r"(?:(?:color|gradient) *= *)?((?:[0-9]{1,3}(?:[\s,]++|$))++)", line)
        numbers = [min(int(word), 255) for word in re.findall(r"\d+", match[1] if match else "")]
        if len(numbers) >= 6:
            for state in range(1, states):
                share = (state - 1) / max(1, states - 2)
                ends = zip(numbers[:3], numbers[3:6], strict=True)
                red, green, blue = (round(a + share * (b - a)) for a, b in ends)
                colours[state] = (red, green, blue)
        elif len(numbers) >= 4 and numbers[0] < states:
            colours[numbers[0]] = (numbers[1], numbers[2], numbers[3])
    return colours

"""RLE3, the format of Golly's 3D.lua: a pattern on a cubic torus."""

from typing import BinaryIO

from ..._base.text import quoted
from ..._cells import place
from ..._document import Document, rule_of, space_of
from ..._rules import transition_of
from ..._space import corner, lengths
from ..._text.lines import Source
from ..comments import encoded, remarks
from ..holding import cannot_hold
from .rle_parts import read_body, read_header, write_runs
from .rule_string import parse_rule

_SIDES = range(3, 101)
_DEFAULT_RULE = "3D5..7/6"
_SHAPES = {"Moore": "", "von Neumann": "F", "edge": "E", "corner": "C", "hexahedral": "H"}


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    header = read_header(source, marked=r"3D(?:\s+[a-z]+\s*=|$)")
    if not header.marked:
        raise source.line_error(0, "RLE3 starts with a line like '3D version=1 size=30'.")
    at, line = header.marked[0]
    words = " ".join(line.lower().split()).replace(" =", "=").replace("= ", "=").replace(", ", ",")
    fields = dict(word.partition("=")[::2] for word in words.split())
    if fields.get("version", "1") != "1":
        raise source.line_error(at, f"RLE3 version {quoted(fields['version'])} is not supported.")
    side = source.integer(fields.get("size", str(_SIDES[-1])), at, "the size")
    if side not in _SIDES:
        raise source.line_error(at, "the size of an RLE3 board must lie between 3 and 100.")
    position = [
        source.integer(word, at, "a position") for word in fields.get("pos", "0,0,0").split(",")
    ]
    if len(position) != 3:
        raise source.line_error(at, "an RLE3 position is three numbers, like pos=5,5,3.")
    rule = parse_rule(header.rule or _DEFAULT_RULE, source, header.line)
    if rule.surface.size:
        raise source.line_error(header.line, "an RLE3 rule cannot have a board after it.")
    cells = read_body(source, header, 3, rule)
    return Document(
        place(cells, tuple(position)),
        rule=rule.stated,
        edges="wrap",
        size=(side,) * 3,
        generation=source.generation(fields.get("gen", "0"), at),
        name=header.name,
        comments=tuple(header.comments),
        notices=tuple(header.notices),
        left_out=tuple(header.left_out),
    )


def check(document: Document) -> None:
    space = space_of(document)
    size = space.sides
    if space.edges != "wrap" or space.is_twisted or len(set(size)) > 1 or size[0] not in _SIDES:
        what = "any space but a cube with wrap edges, 3 to 100 cells a side"
        raise cannot_hold(what, document)
    transition = transition_of(rule_of(document))
    if transition.has_b0:
        raise cannot_hold("a rule with B0", document)
    if transition.neighbourhood.range > 1:
        raise cannot_hold(transition.family, document)


def write(document: Document, stream: BinaryIO) -> None:
    assert document.size is not None
    bounds = document.cells.bounds or (range(0),) * 3
    rule = rule_of(document)
    survival, birth = (",".join(map(str, sorted(counts))) for counts in (rule.survival, rule.birth))
    shape = _SHAPES[transition_of(rule).neighbourhood.shape]
    first = f"3D version=1 size={document.size[0]} pos={','.join(map(str, corner(bounds)))}"
    lines = [
        first + (f" gen={document.generation}" if document.generation else ""),
        *remarks(document, "#N ", "# "),
        "x={} y={} z={} rule=3D{}/{}{}".format(*lengths(bounds), survival, birth, shape),
    ]
    stream.write(encoded(lines))
    write_runs(document.cells, stream)

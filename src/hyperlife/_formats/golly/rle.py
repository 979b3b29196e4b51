"""RLE: Golly's, NDCell's for three to six dimensions, and the RLE3 of Golly's 3D.lua."""

import re
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Cells, place
from ..._document import Document, as_line, rule_of, space_of
from ..._rules import MOORE, Rule, along_rows, is_linear, source_of, transition_of, with_commas
from ..._rules.names import has_table
from ..._space import Cell, corner, lengths, opposite
from ..._text.lines import Source, numbered_lines
from ..spelling import RULE_REMARK, comment_text, encoded, remarks
from ..writing import cannot_hold, check_listable, needs_its_file
from . import Header, centre, check_for_golly, spell_rule, stored_cells
from .run_lengths import BREAKS, PREFIXES, Alphabet, parse, write_runs

_AXES = "xyzwuv"
# The parser's tags are one character long, so these stand in for the breaks that have two.
_TAGS = "$/\x01\x02\x03"
_SIZE_LINE = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)
# A forum may put words, or a [code] tag, in front.
_LATE_SIZES = r"(?<![A-Za-z])[xy] *= *[0-9]++ *, *[xy] *= *[0-9]"
_LATE_SIZE_LINE = re.compile(rf"^(?![ \t]*#)[^!\n]*?(?={_LATE_SIZES})", re.MULTILINE)
_WHOLE_BODY = re.compile(r"^[0-9bo$.A \t]*[bo$A]!", re.MULTILINE)
# A MAP rule may end in `==`, which makes no key of the letters before it.
_KEY = re.compile(r"(?<![A-Za-z])([A-Za-z]++)[ \t]*+=(?!=)")
# Keys such as `fps` are passed over, unless the value may be a rule under a misspelled key.
_IDLE_VALUE = re.compile(r"(?i)(?!.*life)(?!b[0-9])(?:[-+.#\w ]|[\[({][-+.#\w ,;]*[\])}])*")
_ONLY_STATES = re.compile(r"[AC-NP-X.]")
_RULE_FILE = re.compile(r"^[ \t]*@RULE\b", re.MULTILINE)
_HEAD = 2**16
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_STRAY = "is not part of RLE. Use 'o', 'b', '$' and counts, then '!'."

_RLE3_SIDES = range(3, 101)
_RLE3_RULE = "3D5..7/6"
_RLE3_SHAPES = {"Moore": "", "von Neumann": "F", "edge": "E", "corner": "C", "hexahedral": "H"}


class _RleHeader(Header):
    """Comments and a line of sizes, which every kind of RLE has above its runs."""

    def __init__(self, source: Source, marked: str) -> None:
        """`marked` matches the lines that the caller wants, which would otherwise be comments."""
        super().__init__(source)
        self.marked: list[tuple[int, str]] = []  # each with its index
        self.sizes: dict[int, int] = {}  # by axis
        self.rule_file: int | None = None  # where one starts, after the body
        text = source.text
        size_line = _SIZE_LINE.search(text)
        late = None if size_line else _LATE_SIZE_LINE.search(text, 0, _HEAD)
        top = size_line.start() if size_line else late.end() if late else -1
        if top >= 0 and not _WHOLE_BODY.search(text, 0, top):
            self.rule_line = text.count("\n", 0, top)
            self.body = self._read_sizes(top)
        else:
            # With no line of sizes, only a blank line tells a title from the body.
            above = re.match(r"(?:[ \t]*(?:#.*)?(?:\n|$)|(?=.*[c-nC-N])[^$\n]*\n[ \t]*\n)*+", text)
            top = self.body = above.end() if above else 0
        for index, line in numbered_lines(text[:top]):
            if re.match(marked, line, re.IGNORECASE):
                self.marked.append((index, line))
            elif stated := RULE_REMARK.fullmatch(line):
                self.rule_text = self.rule_text or stated[1]
            elif line[:3].upper() in ("#N ", "#N\t") and self.name is None:
                self.name = line[2:].strip()
            else:
                self.comments.append(comment_text(line))

    def _read_sizes(self, at: int) -> int:
        """Fill in the sizes and the rule, and return where the body starts."""
        source = self.source
        line = source.text[at : source.line_end(at)]
        if "$" in line or "!" in line:  # pasted, with its line breaks turned to spaces
            last_key = max((key.end() for key in _KEY.finditer(line.partition("!")[0])), default=0)
            last_value = re.compile(r"[ \t]*\S*").match(line, last_key)
            line = line[: last_value.end() if last_value else 0]
        fields = _fields(line)
        # XLife's `h` and `v` are a position, though `v` alone is one of NDCell's axes.
        axes = list(_AXES[:-1] if "h" in dict(fields) else _AXES)
        for key, value in fields:
            plain = value.rstrip(",; \t")
            if key == "rule":
                # A comma may end the field, or the list of a rule such as B5/S26,
                self.rule_text = value.replace(";", ",") if len(self.sizes) > 2 else plain
            elif key in axes:
                if plain:
                    size = source.integer(plain, self.rule_line, f"the size {key}")
                    self.sizes[axes.index(key)] = size
            elif "rule" in key or sorted(key) == sorted("rule") or not _IDLE_VALUE.fullmatch(plain):
                raise source.error(at, f"{quoted(key)} is not part of an RLE header.")
            else:
                self.left_out.append(f"its key {quoted(key)}")
        return at + len(line)

    def read_body(self, dimensions: int) -> Cells:
        """The cells, counted from the corner. What follows them is noted too."""
        source, text, start = self.source, self.source.text, self.body
        stop = text.find("!", start)
        if text.find("#", start, None if stop < 0 else stop) >= 0:
            text = text[:start] + _COMMENT.sub(lambda line: " " * len(line[0]), text[start:])
            stop = text.find("!", start)
            self.left_out.append("the comments among its cells")
        closed = stop >= 0
        stop = stop if closed else len(text)
        for tag, mark in zip(_TAGS[2 : dimensions - 1], BREAKS[2:], strict=False):
            text = text.replace(tag, "?").replace(mark, f"{tag} ")

        alphabet = Alphabet("b.", "oz", _TAGS[: dimensions - 1], _STRAY, "/%", prefixes=PREFIXES)
        has_capitals = self.states == 2 and text.find("O", start, stop) >= 0
        if has_capitals and not _ONLY_STATES.search(text, start, stop):  # an ordinary body
            alphabet = alphabet._replace(dead="bB", live="oO", prefixes="")
        cells, cursor = parse(Source(text, source.origin), start, stop, alphabet)

        if closed:
            rule_file = _RULE_FILE.search(source.text, stop)
            self.rule_file = rule_file.start() if rule_file else None
            after = source.text[stop + 1 : self.rule_file]
            self.comments += [comment_text(line.lstrip()) for line in _COMMENT.findall(after)]
            if _SIZE_LINE.search(after):
                self.notices.append(
                    f"{source.origin} holds more than one pattern. This is the first."
                )
                self.left_out.append("its other patterns")
            elif _COMMENT.sub("", after).strip():
                self.left_out.append("the text after its '!'")
        elif not (self.sizes or any(cursor[1:])):
            raise source.error(start, "there is no RLE here: no line 'x = ...', no '$' and no '!'.")
        elif not any(cursor):
            raise source.line_error(
                self.rule_line, "the pattern is cut off: nothing follows its header."
            )
        elif cursor[-1] + (any(cursor[:-1])) < self.sizes.get(dimensions - 1, 0):
            last = len(source.text.rstrip())
            raise source.error(last, "the pattern is cut off: it lacks its last rows and its '!'.")
        elif not source.text.rstrip(" \t").endswith("\n") and cursor[0] < self.sizes.get(0, 0):
            fault = "the last row may be cut off, or may lack only its '!'."
            raise source.error(len(source.text), f"{fault} If it is whole, add the '!'.")
        else:
            self.notices.append(f"{source.origin} has no closing '!'.")
        return cells


def _fields(line: str) -> list[tuple[str, str]]:
    """Each `key = value` of a line, with the key in lower case."""
    _, *parts = _KEY.split(line)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [(key.lower(), value.strip(" \t")) for key, value in pairs]


def read(text: str, origin: str) -> Document:
    """Golly's or NDCell's."""
    source = Source(text, origin)
    # `#R` with a pair of numbers is XLife's position, which Golly takes for a comment.
    header = _RleHeader(source, marked=r"#CXRLE|#r[ \t]+(?:[bs][0-9/]|[0-9]*/|[a-z]+$)")
    position, is_line = _read_marked(header)
    dimensions = max(2, len(position), 1 + max(header.sizes, default=0))
    # NDCell has no lists of counts, so such a file is one of ours.
    rule = with_commas(header.rule_text) if dimensions > 2 else header.rule_text
    header.set_rule(rule, header.rule_line)
    size = header.surface.size
    if size and dimensions > 2:
        fault = "a board after the rule has two dimensions, and no more."
        raise source.line_error(header.rule_line, fault)
    cells = header.read_body(dimensions)
    if header.rule_file is not None:
        _read_rule_file(header, header.rule_file)

    stated = tuple(header.sizes.get(axis, int(axis > 1)) for axis in range(dimensions))
    extent = None
    if size and not position:
        fits = all(
            0 < length <= (side or length) for length, side in zip(stated, size, strict=True)
        )
        position = opposite(centre(stated if fits else size))
    elif not any(position):
        used = [axis.stop for axis in cells.bounds] if cells.bounds else [1] * dimensions
        extent = tuple(map(max, stated, used))
    document = header.document(place(cells, position + (0,) * (dimensions - len(position))))
    document = replace(document, extent=extent, format="rle" if dimensions == 2 else "ndrle")
    document = as_line(document) if is_line else document
    if document.cells.dimensions == 1 and isinstance(header.rule, Rule):
        return replace(document, rule=_from_rows(header.rule))
    return document


def _read_marked(header: _RleHeader) -> tuple[Cell, bool]:
    """Any position, and whether it is a line. A `#r` line may supply the rule."""
    source = header.source
    position: Cell = ()
    is_line = False
    for at, line in header.marked:
        if line[1] in "rR":
            header.rule_text = header.rule_text or line[2:].strip()
            continue
        for key, value in _fields(line):
            value = value.strip(",; \t")
            if key == "gen":
                header.generation = source.generation(value, at)
            elif key == "dimensions":
                is_line = value == "1"
            elif key == "pos":
                words = re.split("[,;]", value)
                if len(words) > len(_AXES):
                    raise source.line_error(at, f"a position has at most {len(_AXES)} numbers.")
                position = tuple(source.integer(word.strip(), at, "a position") for word in words)
    return position, is_line


def _read_rule_file(header: _RleHeader, start: int) -> None:
    """A rule file after the cells is the rule, if it has the header's name."""
    source, text = header.source, header.source.text[start:]
    title = text.partition("\n")[0].partition("#")[0].split()[1:2]
    if has_table(text) and title == [header.rule_text.partition(":")[0].strip()]:
        header.is_named = False
        try:
            header.rule = Rule(text)
        except BadValueError:  # it stays text, with the line numbers that its message needs
            header.rule = "\n" * source.text.count("\n", 0, start) + text
    elif has_table(text) and not header.rule_text:
        fault = "the pattern may be under Life or under this rule. Name one in the header."
        raise source.error(start, fault)
    else:
        header.notices.append(f"{source.origin}: the rule file after the '!' is not the rule.")
        header.left_out.append("its rule file")


def check_rle(document: Document) -> None:
    document = _as_row(document)
    if document.cells.dimensions == 1:
        raise cannot_hold("1 dimension", document)
    check_for_golly(document)


def write_rle(document: Document, stream: BinaryIO) -> None:
    is_line, document = document.cells.dimensions == 1, _as_row(document)
    cells = stored_cells(document)
    check_listable(replace(document, cells=cells))
    _write(document, cells, spell_rule(document), stream, is_line)
    if needs_its_file(rule := rule_of(document)):
        stream.write(encoded(["", source_of(rule).strip("\ufeff \r\n")]))


def write_ndrle(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    if document.background:
        raise cannot_hold("a live background", document)
    # NDCell splits its header at commas, and would take B5/S4,10 for B5/S4.
    _write(document, document.cells, str(rule_of(document)).replace(",", ";"), stream)


def _write(
    document: Document, cells: Cells, rule: str, stream: BinaryIO, is_line: bool = False
) -> None:
    """Write two to six dimensions. Golly heeds `#CXRLE` only as the first line."""
    bounds = cells.bounds or (range(0),) * cells.dimensions
    position = corner(bounds)
    lines = []
    if document.size or document.generation or any(position) or is_line:
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.append(
            f"#CXRLE Pos={','.join(map(str, position))}{generation}{' Dimensions=1' * is_line}"
        )
    lines += remarks(document, "#N ", "#C ")
    fields = [f"{axis} = {size}" for axis, size in zip(_AXES, lengths(bounds), strict=False)]
    has_states = cells.top_state > 1
    # A bare pattern with states has no rule, and Life is not its default.
    lines.append(", ".join(fields + [f"rule = {rule}"] * bool(document.rule or not has_states)))
    stream.write(encoded(lines))
    write_runs(cells, stream, has_states or rule_of(document).states > 2)


def _as_row(document: Document) -> Document:
    """A line under a rule of one dimension, as one row of a plane on which Golly runs it alike."""
    if document.cells.dimensions > 1 or not is_linear(rule := rule_of(document)):
        return document
    size = document.size and (*document.size, 1)
    return replace(document, cells=place(document.cells, (0, 0)), size=size, rule=along_rows(rule))


def _from_rows(rule: Rule) -> Rule:
    """The reverse of `along_rows`. Any other rule stays as it is."""
    transition = transition_of(rule)
    if not transition.ages or transition.neighbourhood != MOORE or transition.dimensions == 1:
        return rule
    blocks = np.zeros((8, 3, 3), np.uint8)
    blocks[:, 1] = np.arange(8)[:, None] >> (2, 1, 0) & 1
    line = Rule(f"W{(transition.apply(blocks, 2).ravel() == 1) @ 2 ** np.arange(8)}")
    return line if along_rows(line) == rule else rule


def read_rle3(text: str, origin: str) -> Document:
    """A pattern on a cubic torus."""
    source = Source(text, origin)
    header = _RleHeader(source, marked=r"3D(?:\s+[a-z]+\s*=|$)")
    if not header.marked:
        raise source.line_error(0, "RLE3 starts with a line like '3D version=1 size=30'.")
    at, line = header.marked[0]
    words = " ".join(line.lower().split()).replace(" =", "=").replace("= ", "=").replace(", ", ",")
    fields = dict(word.partition("=")[::2] for word in words.split())
    if fields.get("version", "1") != "1":
        raise source.line_error(at, f"RLE3 version {quoted(fields['version'])} is not supported.")
    side = source.integer(fields.get("size", str(_RLE3_SIDES[-1])), at, "the size")
    if side not in _RLE3_SIDES:
        raise source.line_error(at, "the size of an RLE3 board must lie between 3 and 100.")
    position = [
        source.integer(word, at, "a position") for word in fields.get("pos", "0,0,0").split(",")
    ]
    if len(position) != 3:
        raise source.line_error(at, "an RLE3 position is three numbers, like pos=5,5,3.")
    header.set_rule(header.rule_text or _RLE3_RULE, header.rule_line)
    if header.surface.size:
        raise source.line_error(header.rule_line, "an RLE3 rule cannot have a board after it.")
    header.generation = source.generation(fields.get("gen", "0"), at)
    document = header.placed(place(header.read_body(3), tuple(position)))
    return replace(document, edges="wrap", size=(side,) * 3)


def check_rle3(document: Document) -> None:
    space = space_of(document)
    is_cube = len(set(space.sides)) == 1 and space.sides[0] in _RLE3_SIDES
    if space.edges != "wrap" or space.is_twisted or not is_cube:
        what = "any space but a cube with wrap edges, 3 to 100 cells a side"
        raise cannot_hold(what, document)
    transition = transition_of(rule_of(document))
    if transition.has_b0:
        raise cannot_hold("a rule with B0", document)
    if transition.neighbourhood.range > 1:
        raise cannot_hold(transition.family, document)


def write_rle3(document: Document, stream: BinaryIO) -> None:
    assert document.size is not None
    bounds = document.cells.bounds or (range(0),) * 3
    rule = rule_of(document)
    survival, birth = (",".join(map(str, sorted(counts))) for counts in (rule.survival, rule.birth))
    shape = _RLE3_SHAPES[transition_of(rule).neighbourhood.shape]
    first = f"3D version=1 size={document.size[0]} pos={','.join(map(str, corner(bounds)))}"
    lines = [
        first + (f" gen={document.generation}" if document.generation else ""),
        *remarks(document, "#N ", "# "),
        "x={} y={} z={} rule=3D{}/{}{}".format(*lengths(bounds), survival, birth, shape),
    ]
    stream.write(encoded(lines))
    write_runs(document.cells, stream)

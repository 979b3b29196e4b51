"""What the formats of Golly and its relatives share.

A rule may end in a board, whose centre is the origin. Under B0, the cells that are stored are those
that differ from Golly's own background.
"""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Bitmap, Cells, place
from ..._document import Document, rule_of, space_of
from ..._rules import (
    HEXAGONAL,
    Rule,
    bare,
    golly_spelling,
    is_table,
    surface_of,
    transition_of,
)
from ..._rules.names import is_name
from ..._space import LONGEST_GOLLY_SIDE, Cell, Size, Surface, opposite, parse_surface
from ..._text.lines import Source
from ..spelling import comment_text
from ..writing import cannot_hold


class Header:
    """What a file says besides its cells. A reader fills it in, and then asks for the document."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.name: str | None = None
        self.comments: list[str] = []
        self.generation = 0
        self.notices: list[str] = []
        self.left_out: list[str] = []
        self.rule_text, self.rule_line = "", 0  # as it is written, and where
        # What is not a rule yet stays text: the caller may replace it, or find its rule file.
        self.rule: Rule | str | None = None
        self.is_named = False  # so a rule file of that name would beat it
        self.surface = Surface()

    def set_rule(self, text: str, line: int) -> None:
        name, _, suffix = (part.strip() for part in text.partition(":"))
        try:
            self.surface = parse_surface(suffix) if suffix else Surface()
        except BadValueError as error:
            raise self.source.line_error(line, f"t{str(error)[1:]}") from None
        self.rule_text, self.rule_line = text, line
        self.rule, self.is_named = name or None, is_name(name)
        if not name:
            return
        with suppress(BadValueError):  # the name stays text, or the board as it is written
            self.rule = Rule(name)
            # Golly widens a board that is too small for the rule's range.
            whole = Rule(text)
            self.rule, self.surface = bare(whole, 3), surface_of(whole) or self.surface

    @property
    def states(self) -> int | None:
        """None until the rule is known."""
        return None if isinstance(self.rule, str) else self.rule.states if self.rule else 2

    def read_remark(self, line: str, index: int) -> None:
        """A `#` line of Life 1.05, Life 1.06 or macrocell."""
        kind, value = line[1:2].upper(), line[2:].strip()
        if line[2:3].isalpha() and not re.match(r"#R[BS][0-9/]", line, re.IGNORECASE):
            kind = ""  # a word, not a mark
        if kind == "R" or (kind == "N" and not value):
            self.set_rule(value, index)
        elif kind == "G":
            self.generation = self.source.generation(value, index)
        elif kind == "P":
            raise self.source.line_error(index, "only Life 1.05 has '#P' lines.")
        elif self.name is None and (name := re.match(r"#(?:N|D Name:)[ \t](.+)", line)):
            self.name = name[1].strip()
        else:
            self.comments.append(comment_text(line))

    def read_remarks(self, start: int) -> None:
        text = self.source.text
        index = text.count("\n", 0, start)
        while (mark := text.find("#", start)) >= 0:
            index += text.count("\n", start, mark)
            start = self.source.line_end(mark)
            self.read_remark(text[mark:start].rstrip(), index)

    def placed(self, cells: Cells) -> Document:
        """The document of cells that are in Golly's coordinates."""
        edges, size, seam = self.surface
        return Document(
            place(cells, centre(size)) if size else cells,
            rule=self.rule_text.partition(":")[0].strip() if self.is_named else self.rule,
            edges=edges if size else None,
            size=size,
            seam=seam,
            generation=self.generation,
            name=self.name,
            comments=tuple(self.comments),
            notices=tuple(self.notices),
            left_out=tuple(self.left_out),
        )

    def document(self, cells: Cells) -> Document:
        """`placed`, for cells that are stored as Golly stores them under B0."""
        document, text = self.placed(cells), quoted(self.rule_text)
        if not isinstance(self.rule, Rule) or cells.dimensions != 2:
            return document
        if document.size and (fault := _b0_fault(self.rule, self.surface)):
            error = self.source.line_error(
                self.rule_line, f"{text} is not supported: it is {fault}."
            )
            return replace(document, rule_fault=str(error))
        if not background_at(self.rule, self.generation):
            return document
        space = space_of(document)
        if space.board is None:
            return replace(document, background=1)
        space.check_inside(document.cells.bounds)
        if cells.top_state > 1:
            raise self.source.line_error(self.rule_line, f"{text} has no states but 0 and 1.")
        return replace(document, cells=Bitmap.complement(document.cells, space.board))


def after_signature(text: str, pattern: str) -> int | None:
    """Where the text after the line that names the format starts, if there is such a line."""
    found = re.search(rf"^[ \t]*{pattern}.*\n?", text, re.IGNORECASE | re.MULTILINE)
    return found.end() if found else None


def centre(size: Size | None) -> Cell:
    """Where Golly's origin lies on our board."""
    return tuple((length or 0) // 2 for length in size or (0, 0))


def check_for_golly(document: Document) -> None:
    """Refuse what Golly would not open, or would run as something else."""
    rule, space = rule_of(document), space_of(document)
    if max(length or 0 for length in space.sides) > LONGEST_GOLLY_SIDE:
        raise cannot_hold(f"a board past {LONGEST_GOLLY_SIDE:,} cells a side", document)
    spelling = golly_spelling(rule, space.surface)
    if spelling is None or (is_table(rule) and not re.fullmatch(r"[-+.\w]+", str(rule))):
        what = f"the rule {quoted(str(rule))} on {space.name}, which Golly does not run"
        raise cannot_hold(what, document)
    if space.size and (fault := _b0_fault(rule, space.surface)):
        raise cannot_hold(fault, document)


def stored_cells(document: Document) -> Cells:
    """The cells as Golly stores them, in its coordinates."""
    cells, board = document.cells, space_of(document).board
    background = background_at(rule_of(document), document.generation)
    if board and background:
        cells = Bitmap.complement(cells, board)
    elif background != document.background:
        what = f"B0 on a {'live' if document.background else 'dead'} background at this generation"
        raise cannot_hold(f"{what}, whose cells Golly would invert", document)
    return place(cells, opposite(centre(document.size)))


def spell_rule(document: Document) -> str:
    """The rule and its board. Plain ranges take the older form, which Golly 3 reads too."""
    rule, surface = rule_of(document), space_of(document).surface
    text = golly_spelling(rule, surface) or ""
    if re.match(r"B?[-0-9/S]*[omp]", text) and not is_table(rule):
        from ..._rules.lookup import spell_map

        # Golly has no hexagonal letters. They are symmetric, so either order of a MAP will do.
        base, marks = transition_of(rule).unmarked, transition_of(rule).marks
        return f"{spell_map(base.block_table, HEXAGONAL, base.states)}{marks}{surface}"
    span = r"([0-9]+)(?:-([0-9]+))?"
    ranged = re.fullmatch(rf"(R[0-9]+,C[0-9]+),S{span},B{span}(?:,N([NC]))?(:.*)?", text)
    if not ranged:
        return text
    start, s_low, s_high, b_low, b_high, shape, board = ranged.groups("")
    counts = f"S{s_low}..{s_high or s_low},B{b_low}..{b_high or b_low}"
    return f"{start},M0,{counts},N{shape or 'M'}{board}"


def background_at(rule: Rule, generation: int) -> int:
    """Golly's: always alive if a full neighbourhood survives, and else at odd generations."""
    transition = transition_of(rule)
    if not transition.has_b0 or is_table(rule) or transition.dimensions in (1, 3):
        return 0
    side = 2 * transition.neighbourhood.range + 1
    return int(transition.apply(np.ones((side, side), np.uint8), 2).item()) or generation % 2


def _b0_fault(rule: Rule, surface: Surface) -> str | None:
    transition = transition_of(rule)
    if not transition.has_b0:
        return None
    if is_table(rule):
        return "a rule table with B0, which Golly does not run"
    if surface.edges == "dead":
        # Past Golly's :P lies the background, which is at times alive.
        return "a :P board under B0, whose cells Golly would invert"
    if str(rule).startswith("R"):
        return "a ranged rule with B0 on a board, whose cells only some versions of Golly invert"
    return None

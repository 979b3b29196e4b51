"""A rule as Golly's files give it: perhaps with a board, and under B0 with inverted cells."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import quoted
from ..._cells import Bitmap, Cells, place
from ..._cells.base import words_shape
from ..._document import Document, rule_of, space_of
from ..._rules import (
    HEXAGONAL,
    MOORE,
    Rule,
    along_rows,
    bare,
    golly_spelling,
    is_table,
    surface_of,
    transition_of,
)
from ..._rules.names import is_name
from ..._space import LONGEST_GOLLY_SIDE, Box, Cell, Size, Surface, lengths, parse_surface
from ..._text.lines import Source
from ..holding import cannot_hold


class RuleString(NamedTuple):
    text: str = ""
    # What is not a rule yet stays text: the caller may replace it, or find its rule file.
    rule: Rule | str | None = None
    surface: Surface = Surface()
    is_named: bool = False  # so a rule file of that name would beat it

    @property
    def states(self) -> int | None:
        """None until the rule is known."""
        return None if isinstance(self.rule, str) else self.rule.states if self.rule else 2

    def placed(self, document: Document) -> Document:
        """The document, whose cells are in Golly's coordinates, with this rule and board."""
        edges, size, seam = self.surface
        if size:
            cells = place(document.cells, centre(size))
            document = replace(document, cells=cells, edges=edges, size=size, seam=seam)
        return replace(document, rule=self.stated)

    @property
    def stated(self) -> Rule | str | None:
        return self.text.partition(":")[0].strip() if self.is_named else self.rule

    def applied(self, document: Document, source: Source, line: int) -> Document:
        """`placed`, for cells that are stored as Golly stores them under B0."""
        document, size = self.placed(document), self.surface.size
        if not isinstance(self.rule, Rule) or document.cells.dimensions != 2:
            return document
        if size and (fault := _b0_fault(self.rule, self.surface)):
            error = source.line_error(line, f"{quoted(self.text)} is not supported: it is {fault}.")
            return replace(document, rule_fault=str(error))
        if not background_at(self.rule, document.generation):
            return document
        space = space_of(document)
        if space.board is None:
            return replace(document, background=1)
        space.check_inside(document.cells.bounds)
        if document.cells.top_state > 1:
            raise source.line_error(line, f"{quoted(self.text)} has no states but 0 and 1.")
        return replace(document, cells=_inverse(document.cells, space.board))


def parse_rule(text: str, source: Source, line: int) -> RuleString:
    name, _, suffix = (part.strip() for part in text.partition(":"))
    try:
        surface = parse_surface(suffix) if suffix else Surface()
    except BadValueError as error:
        raise source.line_error(line, f"t{str(error)[1:]}") from None
    with suppress(BadValueError):
        # Golly widens a board that is too small for the rule's range.
        rule = Rule(text if name else "B3/S23")
        surface = surface_of(rule) or surface
        return RuleString(text, bare(rule, 3) if name else None, surface, is_name(name))
    with suppress(BadValueError):
        return RuleString(text, Rule(name), surface, is_name(name))
    return RuleString(text, name, surface)


def centre(size: Size | None) -> Cell:
    """Where Golly's origin lies on our board."""
    return tuple((length or 0) // 2 for length in size or (0, 0))


def check(document: Document) -> None:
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


def stored(document: Document) -> Cells:
    """The cells as Golly stores them, in its coordinates."""
    cells, board = document.cells, space_of(document).board
    background = background_at(rule_of(document), document.generation)
    if board and background:
        cells = _inverse(cells, board)
    elif background != document.background:
        what = f"B0 on a {'live' if document.background else 'dead'} background at this generation"
        raise cannot_hold(f"{what}, whose cells Golly would invert", document)
    return place(cells, tuple(-half for half in centre(document.size)))


def spell(document: Document) -> str:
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


def from_rows(rule: Rule) -> Rule:
    """The reverse of `along_rows`. Any other rule stays as it is."""
    transition = transition_of(rule)
    if not transition.ages or transition.neighbourhood != MOORE or transition.dimensions == 1:
        return rule
    blocks = np.zeros((8, 3, 3), np.uint8)
    blocks[:, 1] = np.arange(8)[:, None] >> (2, 1, 0) & 1
    line = Rule(f"W{(transition.apply(blocks, 2).ravel() == 1) @ 2 ** np.arange(8)}")
    return line if along_rows(line) == rule else rule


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


def _inverse(cells: Cells, board: Box) -> Cells:
    shape = words_shape(lengths(board))
    Memory().require(8 * math.prod(shape), "The board")
    words = np.zeros(shape, np.uint64)
    cells.packed(board, words)
    np.invert(words, out=words)
    words[:, -1] &= np.uint64(2 ** ((len(board[0]) - 1) % 64 + 1) - 1)
    return Bitmap(words, (0, 0))

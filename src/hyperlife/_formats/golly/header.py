"""What Golly's formats share: `#` lines, and rule strings that may name a board."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from ..._base.errors import BadValueError
from ..._base.text import quoted
from ..._cells import Cells, place
from ..._document import Document
from ..._rules import LIFE, Rule
from ..._space import Cell
from ..holding import cannot_hold, check_dimensions, rule_of
from ..parsing.lines import Source, comment_text

_LONGEST_SIDE = 2_000_000_000
_SURFACES = {
    "k": "a Klein bottle",
    "c": "a cross-surface",
    "s": "a sphere",
    "t": "a shifted torus",
}


@dataclass(frozen=True)
class RuleString:
    text: str = ""
    # Another family's rule stays text. It is refused later, unless the caller gives a rule.
    rule: Rule | str | None = None
    history: bool = False
    edges: str | None = None
    size: tuple[int, ...] | None = None

    def state_fault(self, state: int) -> str:
        """Why a cell cannot have this state."""
        if self.history and state == 6:
            return "LifeHistory's state 6 blocks births, so the pattern cannot run as Life."
        if isinstance(self.rule, str):
            return (
                f"the rule {quoted(self.text)} is not supported: "
                "its cells have more than two states."
            )
        return f"a cell has state {state}, which the rule {quoted(self.text or str(LIFE))} lacks."

    def applied(self, document: Document, source: Source, line: int) -> Document:
        """The document, whose cells are in Golly's coordinates, with this rule and board."""
        inverted = isinstance(self.rule, Rule) and 0 in self.rule.birth and self.size
        if inverted and (8 in Rule(self.rule or LIFE).survival or document.generation % 2):
            raise source.line_error(
                line,
                f"the rule {quoted(self.text)} has B0, and Golly stores such cells inverted: "
                "always with S8, otherwise at odd generations. The true cells are unknown.",
            )
        cells = place(document.cells, centre(self.size)) if self.size else document.cells
        return replace(document, cells=cells, rule=self.rule, edges=self.edges, size=self.size)


class Remarks:
    """The `#` lines of Life 1.05, Life 1.06 and macrocell."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._name: str | None = None
        self._comments: list[str] = []
        self._generation = 0
        self._rule_line = 0
        self.rule = RuleString()

    @staticmethod
    def signature(source: Source, pattern: str) -> int | None:
        """Where the text after the line that names the format starts, if there is such a line."""
        found = re.search(rf"^[ \t]*{pattern}.*\n?", source.text, re.IGNORECASE | re.MULTILINE)
        return found.end() if found else None

    def add_all(self, start: int) -> None:
        text = self._source.text
        index = text.count("\n", 0, start)
        while (mark := text.find("#", start)) >= 0:
            index += text.count("\n", start, mark)
            start = self._source.line_end(mark)
            self.add(text[mark:start].rstrip(), index)

    def add(self, line: str, index: int) -> None:
        kind, value = line[1:2].upper(), line[2:].strip()
        if line[2:3].isalpha() and not re.match(r"#R[BS][0-9/]", line, re.IGNORECASE):
            kind = ""  # a word, not a mark
        if kind == "R" or (kind == "N" and not value):
            self.rule, self._rule_line = parse_rule(value, self._source, index), index
        elif kind == "G":
            self._generation = self._source.generation(value, index)
        elif kind == "P":
            raise self._source.line_error(index, "only Life 1.05 has '#P' lines.")
        elif self._name is None and (name := re.match(r"#(?:N|D Name:)[ \t](.+)", line)):
            self._name = name[1].strip()
        else:
            self._comments.append(comment_text(line))

    def document(self, cells: Cells) -> Document:
        document = Document(
            cells, generation=self._generation, name=self._name, comments=tuple(self._comments)
        )
        return self.rule.applied(document, self._source, self._rule_line)


def parse_rule(text: str, source: Source, line: int) -> RuleString:
    name, _, surface = (part.strip() for part in text.partition(":"))
    history = name.lower() == "lifehistory"
    rule: Rule | str | None = LIFE if history else name or None
    with suppress(BadValueError):
        rule = rule and Rule(rule)
    if not surface:
        return RuleString(text, rule, history)
    plain = "".join(surface.lower().split())
    board = re.fullmatch(r"([pt])([0-9]{1,30})(?:,([0-9]{1,30}))?", plain)
    if board is None:
        known = re.fullmatch(r"[kcs][-+*,0-9]+|t[,0-9]+[-+][-+,0-9]+", plain)
        kind = _SURFACES[plain[0]] if known else "neither :Pw,h nor :Tw,h"
    else:
        size = (int(board[2]), int(board[3] or board[2]))
        if not any(size):
            return RuleString(text, rule, history)
        if all(size):
            return RuleString(text, rule, history, "wrap" if board[1] == "t" else "dead", size)
        kind = f"an infinite {'tube' if board[1] == 't' else 'strip'}"
    raise source.line_error(line, f"the board of {quoted(text)} is not supported: it is {kind}.")


def centre(size: tuple[int, ...] | None) -> Cell:
    """Where Golly's origin lies on our board."""
    return tuple(length // 2 for length in size or (0, 0))


def check_settings(name: str, document: Document) -> None:
    check_dimensions(name, document, 2, 2)
    if 0 in rule_of(document).birth:
        raise cannot_hold(name, "a rule with B0, whose cells Golly would invert", document)
    if max(document.size or (0,)) > _LONGEST_SIDE:
        raise BadValueError(
            f"The {name} format cannot hold a board past {_LONGEST_SIDE:,} cells a side. "
            "Use hyperlife (suffix .hyperlife)."
        )


def spell_rule(document: Document) -> str:
    if not document.size:
        return str(rule_of(document))
    width, height = document.size
    return f"{rule_of(document)}:{'T' if document.edges == 'wrap' else 'P'}{width},{height}"

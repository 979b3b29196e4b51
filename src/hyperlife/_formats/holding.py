"""Refusals to write what a format cannot hold. Each names a format that can."""

from .._base.errors import BadValueError
from .._base.text import brief, quoted
from .._cells import MAX_LISTED
from .._document import Document
from .._rules import LIFE, Rule
from .._space import Box, spell_size, volume
from .parsing.lines import MAX_DIGITS

_OURS = "hyperlife (suffix .hyperlife)"


def rule_of(document: Document) -> Rule:
    return Rule(document.rule or LIFE)


def cannot_hold(name: str, what: str, document: Document, large: bool = False) -> BadValueError:
    """`large` says that the cells are too many, or too far out, for a format that lists them."""
    dimensions = document.cells.dimensions
    other = None
    if dimensions == 2 and 0 not in rule_of(document).birth:
        other = "macrocell" if large else "rle"
    elif 3 <= dimensions <= 6 and not document.size and not large:
        other = "ndrle"
    advice = f"{other} or {_OURS}" if other and other != name else _OURS
    return BadValueError(f"The {name} format cannot hold {what}. Use {advice}.")


def check_dimensions(name: str, document: Document, least: int, most: int) -> None:
    if not least <= (count := document.cells.dimensions) <= most:
        raise cannot_hold(name, f"{count} dimension{'s' * (count > 1)}", document)


def check_no_rule(name: str, document: Document) -> None:
    if (rule := rule_of(document)) != LIFE:
        raise cannot_hold(name, f"the rule {quoted(str(rule))}", document)


def check_no_board(name: str, document: Document) -> None:
    if document.size:
        board = f"the {spell_size(document.size)} board with {document.edges or 'dead'} edges"
        raise cannot_hold(name, board, document)


def check_listable(name: str, document: Document) -> None:
    """Refuse cells that cannot be written one by one, in decimal."""
    if (population := document.cells.population) > MAX_LISTED:
        what = f"{brief(population)} cells, past the limit of 10^8 written one by one"
        raise cannot_hold(name, what, document, large=True)
    farthest = max((max(-axis.start, axis.stop) for axis in document.cells.bounds or ()), default=0)
    if farthest >= 10 ** (MAX_DIGITS - 2):
        raise BadValueError(f"The {name} format cannot hold cells so far out. Use {_OURS}.")


def drawn_box(name: str, document: Document) -> Box:
    """The bounds, for a format that spells out dead cells too."""
    check_listable(name, document)
    box = frame_of(document)
    if volume(box) > MAX_LISTED:
        what = f"a box of {brief(volume(box))} cells, past the limit of 10^8 written one by one"
        raise cannot_hold(name, what, document)
    return box


def frame_of(document: Document) -> Box:
    """What a grid shows: the board, or else the box of the live cells."""
    if document.size:
        return tuple(map(range, document.size))
    return document.cells.bounds or (range(1),) * document.cells.dimensions


def losses(document: Document, dropped: list[str]) -> list[str]:
    """Which of these parts the document has."""
    has = {
        "rule": rule_of(document) != LIFE,
        "board": document.size,
        "position": "position" in dropped and any(axis.start for axis in frame_of(document)),
        "generation": document.generation,
    }
    return [part for part in dropped if has[part]]

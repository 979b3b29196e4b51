"""Refusals to write what a format cannot hold. Each names a format that can."""

from contextlib import suppress
from dataclasses import replace

from .._base.errors import BadValueError
from .._base.text import brief, quoted
from .._cells import MAX_LISTED, CellList, Cells, from_listed
from .._document import Document
from .._rules import LIFE, Rule, source_of, transition_of
from .._rules.rule import with_live_cells_hint
from .._space import Box, Space, lengths, spell_size, volume
from .._text.lines import MAX_DIGITS

_OURS = "hyperlife (suffix .hyperlife)"


def rule_of(document: Document) -> Rule:
    return Rule(document.rule or LIFE)


def space_of(document: Document) -> Space:
    edges = (document.edges or "dead") if document.size else "infinite"
    return Space(document.cells.dimensions, edges, document.size, document.seam)


def as_line(document: Document) -> Document:
    """The document in one dimension, if it has just one row. If not, it stays as it is."""
    cells = document.cells
    sides = (*lengths(cells.bounds or ())[1:], *(document.size or ())[1:])
    if any(side not in (1, None) for side in sides):
        return document
    line: Cells = CellList.empty(1)
    if cells.population:
        line = from_listed(cells.coordinates()[:, :1], cells.listed_states())
    size = document.size[:1] if document.size and document.size[0] else None
    return replace(
        document,
        cells=line,
        size=size,
        edges=document.edges if size else None,
        extent=document.extent and document.extent[:1],
    )


def is_table(rule: Rule) -> bool:
    return source_of(rule) != str(rule)


def needs_its_file(rule: Rule) -> bool:
    """Whether the rule's name is not enough to read it back."""
    with suppress(BadValueError):
        return is_table(rule) and Rule(str(rule)) != rule
    return True


def cannot_hold(name: str, what: str, document: Document, large: bool = False) -> BadValueError:
    """`large` says that the cells are too many, or too far out, for a format that lists them."""
    dimensions, transition = document.cells.dimensions, transition_of(rule_of(document))
    is_ranged = transition.neighbourhood.range > 1
    other = None
    # Golly has no macrocell for a range, and only some boards for a range or for B0.
    if dimensions == 2 and not transition.has_b0 and not (is_ranged and (large or document.size)):
        other = "macrocell" if large else "rle"
    elif 3 <= dimensions <= 6 and not (document.size or document.background or large):
        other = "ndrle"
    advice = f"{other} or {_OURS}" if other and other != name else _OURS
    return BadValueError(f"The {name} format cannot hold {what}. Use {advice}.")


def check_dimensions(name: str, document: Document, least: int, most: int) -> None:
    if not least <= (count := document.cells.dimensions) <= most:
        raise cannot_hold(name, f"{count} dimension{'s' * (count > 1)}", document)


def check_no_rule(name: str, document: Document) -> None:
    if (rule := rule_of(document)) != LIFE:
        refusal = cannot_hold(name, f"the rule {quoted(str(rule))}", document)
        raise with_live_cells_hint(refusal, rule)
    check_two_states(name, document)


def check_two_states(name: str, document: Document) -> None:
    if (rule := rule_of(document)).states > 2 or document.cells.top_state > 1:
        raise with_live_cells_hint(cannot_hold(name, "more than two states", document), rule)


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


def frame_of(document: Document, on_board: bool = True) -> Box:
    """What a grid shows on each axis: the window, or else the board, or else the live cells."""
    unknown = (None,) * document.cells.dimensions
    used = document.cells.bounds or (range(1),) * len(unknown)
    sides = document.size if document.size and on_board else unknown
    axes = zip(document.window or unknown, sides, used, strict=True)
    return tuple(asked or (range(side) if side else span) for asked, side, span in axes)


def losses(document: Document, dropped: list[str]) -> list[str]:
    """Which of these parts the document has."""
    has = {
        "rule": rule_of(document) != LIFE,
        "table": "table" in dropped and needs_its_file(rule_of(document)),
        "board": document.size,
        "background": document.background,
        "position": "position" in dropped and _is_moved(document),
        "generation": document.generation,
    }
    return [part for part in dropped if has[part]]


def _is_moved(document: Document) -> bool:
    """Whether a grid starts elsewhere than at 0, on an axis where nobody asked for that."""
    window = document.window or (None,) * document.cells.dimensions
    return any(
        axis.start and not asked for axis, asked in zip(frame_of(document), window, strict=True)
    )

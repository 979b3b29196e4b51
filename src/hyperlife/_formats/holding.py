"""Refusals to write what a format cannot hold. Each names a format that can."""

from contextlib import suppress

from .._base.errors import BadValueError
from .._base.text import brief, quoted
from .._cells import MAX_LISTED
from .._document import Document, frame_of, rule_of
from .._rules import LIFE, Rule, is_table, transition_of, with_live_cells_hint
from .._space import spell_size
from .._text.lines import MAX_DIGITS
from .registry import Format

_OURS = "hyperlife (suffix .hyperlife)"


def needs_its_file(rule: Rule) -> bool:
    """Whether the rule's name is not enough to read it back."""
    with suppress(BadValueError):
        return is_table(rule) and Rule(str(rule)) != rule
    return True


def cannot_hold(what: str, document: Document, large: bool = False) -> BadValueError:
    """`large` says that the cells are too many, or too far out, for a format that lists them."""
    name, dimensions = document.format, document.cells.dimensions
    transition = transition_of(rule_of(document))
    is_ranged = transition.neighbourhood.range > 1
    other = None
    # Golly has no macrocell for a range, and only some boards for a range or for B0.
    if dimensions == 2 and not transition.has_b0 and not (is_ranged and (large or document.size)):
        other = "macrocell" if large else "rle"
    elif 3 <= dimensions <= 6 and not (document.size or document.background or large):
        other = "ndrle"
    advice = f"{other} or {_OURS}" if other and other != name else _OURS
    return BadValueError(f"The {name} format cannot hold {what}. Use {advice}.")


def check_settings(document: Document, format: Format) -> None:
    """Refuse dimensions, a rule or a board that the format's row or its own `check` rules out."""
    if (count := document.cells.dimensions) not in format.dimensions:
        raise cannot_hold(f"{count} dimension{'s' * (count > 1)}", document)
    rule = rule_of(document)
    if "rule" in format.refuses and rule != LIFE:
        refusal = cannot_hold(f"the rule {quoted(str(rule))}", document)
        raise with_live_cells_hint(refusal, rule)
    if check := format.function("check"):
        check(document)
    if "board" in format.refuses and document.size:
        board = f"the {spell_size(document.size)} board with {document.edges or 'dead'} edges"
        raise cannot_hold(board, document)
    if "states" in format.refuses and (rule.states > 2 or document.cells.top_state > 1):
        raise with_live_cells_hint(cannot_hold("more than two states", document), rule)


def check_listable(document: Document) -> None:
    """Refuse cells that cannot be written one by one, in decimal."""
    if (population := document.cells.population) > MAX_LISTED:
        what = f"{brief(population)} cells, past the limit of 10^8 written one by one"
        raise cannot_hold(what, document, large=True)
    farthest = max((max(-axis.start, axis.stop) for axis in document.cells.bounds or ()), default=0)
    if farthest >= 10 ** (MAX_DIGITS - 2):
        raise BadValueError(
            f"The {document.format} format cannot hold cells so far out. Use {_OURS}."
        )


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

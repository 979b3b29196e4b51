"""The ways to read a student's text. Most texts have one; the likeliest comes first."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from ...._base.errors import BadValueError
from ...._formats.plain import board
from ...._text import decoding
from .assembly import Assembly
from .claims import Question, Reading, Style, Way
from .listed import Order
from .marks import with_words_as_marks
from .pasted import is_ours_or_pasted, read_printout
from .roles import Guess, own_part, settle
from .scanning import Item, Layers, Listed, scan
from .tables import bare_totals

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MAX_STYLES = 12

# Makes a reading that believes one guess or none. It raises if the text cannot be read that way.
Reader = Callable[[Guess | None], Reading]


def readers(text: str, question: Question) -> Iterator[tuple[Reader, list[Guess]]]:
    """Each is to be used before the next is asked for, since reading shows what is ambiguous."""
    text = _COLOUR.sub("", decoding.clean(text)).replace("…", "...").replace("−", "-")
    if board.recognises(text) and not re.search(r"(?m)^[.#]*\.[.#]*$", text):
        board.read(text, question.origin)  # for its errors
        text = "\n".join(map(_without_frame, text.split("\n")))
    text = with_words_as_marks(text)
    totals, may_be_cells = bare_totals(text, question)
    if totals:
        yield (lambda _: totals), []
        if not may_be_cells:
            return
    elif is_ours_or_pasted(text):
        yield (lambda _: read_printout(text, question.origin)), []
        return

    styles: list[frozenset[Way]] = [frozenset()]
    for ways in styles:
        style = Style(ways)
        try:
            items = own_part(scan(text, question, style), question)
        except BadValueError as error:
            yield partial(_refuse, error), []
        else:
            guesses = settle(items, question)
            for order in _orders(items):
                yield partial(_read, items, question, style, order), guesses
        others = (ways | {way} for way in Way if way in style.asked)
        styles += [other for other in others if other not in styles][: _MAX_STYLES - len(styles)]


def _read(
    items: list[Item], question: Question, style: Style, order: Order, guess: Guess | None
) -> Reading:
    believed = guess.numbers if guess else ()
    return Assembly(items, question, style, order, believed).reading.checked(question.generations)


def _refuse(error: BadValueError, guess: Guess | None) -> Reading:
    raise error


def _orders(items: list[Item]) -> list[Order]:
    """The orders of axes that read these items differently."""
    widths = chain(
        (i.listing.width for i in items if isinstance(i, Listed) and not i.listing.is_x_first),
        (i.array.ndim for i in items if isinstance(i, Layers)),
    )
    width = max(widths, default=0)
    orders: dict[tuple[int, ...], Order] = {}
    for order in Order:
        orders.setdefault(tuple(order.places(width)), order)
    return list(orders.values())


def _without_frame(line: str) -> str:
    row = re.fullmatch(r"\s*#([ *]+)#\s*", line)
    return row[1].replace(" ", ".") if row else ""

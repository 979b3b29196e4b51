"""Compare a program's printout, or its totals, with the truth."""

from typing import Unpack

from numpy.typing import ArrayLike

from ..._api.pattern import Pattern
from ..._api.universe import Options, Universe, document_of, inside
from ..._base.errors import BadValueError
from .checker import Checker, Verdict

__all__ = ["Checker", "Verdict", "check"]


def check(
    source: Universe | str | Pattern | ArrayLike,
    printout: str,
    *,
    generations: int | None = None,
    strict: bool = True,
    **options: Unpack[Options],
) -> Verdict:
    """Judge the text that a program printed for `source`, with the keywords of `Universe`.

    `generations` is how many cycles the printout must reach. Unless `strict` is false, one with a
    line that may hold data and was not read is not correct. A universe is left as it is.
    """
    if not isinstance(printout, str):
        raise BadValueError("check() takes the printout's text. Read the file first.")
    if isinstance(source, Universe):
        memory = inside(source).settings.memory.given
        options = Options(engine=source.engine, threads=source.threads, max_memory=memory) | options
        document = inside(source).document()
    else:
        document = document_of(source)
    checker = Checker(Universe(document, **options), generations, document.extent)
    return checker.verdict(checker.reading(printout, "The printout"), strict)

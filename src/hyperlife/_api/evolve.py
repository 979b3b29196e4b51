"""`evolve`, and the checks on what it is given."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arguments import generation_count, one_of, whole_number
from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import counted, quoted
from .._base.threads import thread_count
from .._engines.batch.plan import BoardGroup, each_group, plan, space_under
from .._engines.batch.runner import Boards
from .._engines.padded import FlatIndices
from .._rules import LIFE, Rule, in_form, usual_dimensions
from .._space import EDGES, Space

_CELLS_CHECKED_AT_ONCE = 2**20
_MOST_DIMENSIONS = 62  # NumPy's 64 axes, less those of boards and time


class _Unless(str):
    """A default that gives way to a rule's suffix, as the same word from a caller does not."""


_DEAD = _Unless("dead")


def evolve(
    boards: ArrayLike,
    generations: int = 1,
    *,
    rule: Rule | str | Sequence[Rule | str] | None = None,
    edges: str = _DEAD,
    dimensions: int | None = None,
    history: bool = False,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """The states of many boards, `[board, ..., y, x]`, after so many generations, as a new array.

    `rule` is one rule, or a list with one for each board; by default it is Life. `edges` is dead,
    wrap, klein, cross or sphere. With `dimensions`, a board is the last so many axes, and any
    before them count boards. With `history`, the result is `[board, time, ..., y, x]`, from
    generation 0.
    """
    given, generations = _array(boards), generation_count(generations)
    threads = thread_count(threads)
    listed, chosen = _distinct(_own_rules(boards) if rule is None else rule)
    if dimensions is None:
        dimensions = getattr(boards, "dimensions", None) or _plain_dimensions(given.shape, listed)
    leading, shape = _split(given.shape, dimensions)
    count, space = math.prod(leading), board_space(shape[::-1], edges)
    times = (generations + 1,) if history else ()
    Memory().require(math.prod((count, *times, *shape)), "The history" if history else "The result")
    rules, spaces = _placed(listed, chosen, count, space, edges is _DEAD)
    chosen = np.zeros(count, np.intp) if chosen is None else chosen
    result = np.empty((count, *times, *shape), np.uint8)
    whole = result.reshape(*leading, *times, *shape)
    if not count:
        return whole
    source = _states(given, result[:, 0] if history else result, rules, chosen)
    if history:
        result[:, 0], source = source, np.ascontiguousarray(source)
    elif not generations:
        result[...] = source

    def work(group: BoardGroup) -> None:
        runner, own = group.runner, result[group.boards]  # a copy, unless they lie together
        runner.load(source[group.boards], group.rules)
        if history:
            runner.record(own[:, 1:], group.pause)
        else:
            runner.step(generations, group.pause)
            runner.read(own)
        if not isinstance(group.boards, slice):
            result[group.boards] = own

    if generations:
        parts = plan(rules, spaces, chosen, generations, looks=generations if history else 0)
        each_group(parts, work, threads)
    return whole


def board_space(size: tuple[int, ...], edges: str) -> Space:
    return Space(len(size), one_of(edges, "A board's edges", EDGES[1:]), size)


def _array(boards: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(boards)
    except BadValueError:
        raise
    except ValueError:
        raise BadValueError("The boards differ in shape, or a board's rows in length.") from None
    if array.dtype.kind not in "biuf":
        what = f"{array.dtype} values" if array.ndim else quoted(type(boards).__name__)
        raise BadValueError(f"Boards are an array of states, [board, ..., y, x], not {what}.")
    return array


def _own_rules(boards: object) -> Rule | list[Rule]:
    """Patterns and universes bring their rules."""
    if isinstance(boards, list | tuple) and any(hasattr(board, "rule") for board in boards):
        return [getattr(board, "rule", None) or LIFE for board in boards]
    return getattr(boards, "rule", None) or LIFE


def _plain_dimensions(shape: tuple[int, ...], rules: list[Rule]) -> int:
    """All axes but the first, unless the shape may well mean something else."""
    if len(shape) <= 2 and rules and all(usual_dimensions(rule) == 1 for rule in rules):
        return 1
    if len(shape) == 1:
        raise BadValueError(
            f"Boards have the shape [board, ..., y, x], not {shape}. "
            "For one board of one dimension, give dimensions=1."
        )
    if len(shape) == 2:
        raise BadValueError(
            f"An array of shape {shape} may be one 2-D board or {shape[0]:,} boards of one "
            "dimension. Give dimensions=2 or dimensions=1."
        )
    if len(shape) > 3 and 1 in shape[1:]:
        own = shape[::-1].index(1)  # the axes after it
        remedy = f"give dimensions={own}" if own > 1 else "squeeze it out"
        raise BadValueError(
            f"In boards of shape {shape}, an axis of length 1 may be a channel or a dimension. "
            f"For a channel, {remedy}; for a dimension, "
            f"give dimensions={len(shape) - 1}."
        )
    return max(1, len(shape) - 1)


def _split(shape: tuple[int, ...], dimensions: object) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The axes that count boards, and those of a board."""
    count = whole_number(dimensions, "The number of dimensions", 1, _MOST_DIMENSIONS)
    if count > len(shape) or 0 in shape[-count:]:
        raise BadValueError(
            f"Boards of {counted(count, 'dimension')} have the shape [board, ..., y, x], "
            f"with a cell or more along each of their axes, not {shape}."
        )
    return shape[:-count], shape[-count:]


def _distinct(rule: object) -> tuple[list[Rule], FlatIndices | None]:
    """The distinct rules, and from a list, which one each board has."""
    if isinstance(rule, str | bytes | Rule | Set | Mapping) or not isinstance(rule, Iterable):
        return [Rule(rule)], None  # type: ignore[arg-type]
    numbers: dict[object, int] = {}
    rules: list[Rule] = []
    chosen = []
    for board, each in enumerate(list(rule)):  # the list keeps them alive, and so their ids apart
        key = each if isinstance(each, str) else id(each)  # a rule is slow to hash
        if key not in numbers:
            numbers[key] = len(rules)
            try:
                rules.append(Rule(each))
            except BadValueError as error:
                raise BadValueError(f"Board {board}: {error}") from None
        chosen.append(numbers[key])
    return rules, np.array(chosen, np.intp)


def _placed(
    listed: list[Rule], chosen: FlatIndices | None, count: int, space: Space, may_change_edges: bool
) -> tuple[list[Rule], list[Space]]:
    """Each rule as it is meant on these boards, and its space."""
    if chosen is not None and len(chosen) != count:
        raise BadValueError(
            f"The list of rules has length {len(chosen):,}, but the number of boards is {count:,}. "
            "Give one rule, or one for each board."
        )
    rules, spaces = [in_form(rule, space.dimensions) for rule in listed], []
    for number, rule in enumerate(rules):
        try:
            spaces.append(space_under(rule, space, may_change_edges))
        except BadValueError as error:
            if chosen is None:
                raise
            raise BadValueError(f"Board {np.argmax(chosen == number)}: {error}") from None
    return rules, spaces


def _states(given: NDArray[Any], spare: Boards, rules: list[Rule], chosen: FlatIndices) -> Boards:
    """The boards as bytes, in `spare` unless they are contiguous bytes already."""
    boards, states = given.reshape(spare.shape), [rule.states for rule in rules]
    is_plain = boards.itemsize == 1 and boards.flags.c_contiguous
    if is_plain and boards.view(np.uint8).max() < min(*states, 128):
        return boards.view(np.uint8)
    at_once = 1 + _CELLS_CHECKED_AT_ONCE // boards[0].size
    lasts = (np.array(states) - 1).astype(np.uint8).reshape(-1, *[1] * (boards.ndim - 1))
    for first in range(0, len(boards), at_once):
        own = slice(first, first + at_once)
        with np.errstate(invalid="ignore"):
            spare[own] = boards[own]
        wrong = spare[own] > lasts[chosen[own]]
        if boards.dtype.kind != "b" and boards.dtype != np.uint8:
            wrong |= spare[own] != boards[own]
        if wrong.any():
            place = first * boards[0].size + int(wrong.argmax())
            index = [*map(int, np.unravel_index(place, given.shape))]
            rule = rules[chosen[place // boards[0].size]]
            raise BadValueError(
                f"boards{index} is {given[*index]}, but the rule {quoted(str(rule))} has no states "
                f"other than {'0 and 1' if rule.states == 2 else f'0 to {rule.states - 1}'}."
            )
    return spare

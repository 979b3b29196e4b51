"""`evolve`, and the checks on what it is given."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arguments import generation_count, one_of
from .._base.errors import BadValueError
from .._base.memory import Memory
from .._base.text import quoted
from .._base.threads import thread_count
from .._engines.batch.groups import Group, each_group
from .._engines.batch.plan import plan, space_under
from .._engines.batch.runner import Boards, Numbers
from .._rules import Rule
from .._space import Space

_CELLS_CHECKED_AT_ONCE = 2**20
_MOST_THREADS = 1024


class _Unless(str):
    """A default that gives way to a rule's suffix, as the same word from a caller does not."""


_DEAD = _Unless("dead")


def evolve(
    boards: ArrayLike,
    generations: int = 1,
    *,
    rule: Rule | str | Sequence[Rule | str] = "B3/S23",
    edges: str = _DEAD,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """The states of many boards, `[board, ..., y, x]`, after so many generations.

    `rule` is one rule, or a list with one for each board. `edges` is dead, wrap, klein, cross or
    sphere. The result is a new array of the same shape.
    """
    given = _array(boards)
    generations = generation_count(generations)
    threads = thread_count(threads)
    space = board_space(given.shape[:0:-1], edges)
    Memory().require(given.size, "The result")
    rules, spaces, chosen = _rules(rule, len(given), space, edges is _DEAD)
    result = np.empty(given.shape, np.uint8)
    if not len(given):
        return result
    source = _states(given, result, rules, chosen)
    if not generations:
        result[...] = source
        return result

    def work(group: Group) -> None:
        runner, own = group.runner, source[group.boards]
        runner.load(own, group.rules)
        runner.step(generations, group.pause)
        if isinstance(group.boards, slice):
            runner.read(result[group.boards])
        else:
            runner.read(own)
            result[group.boards] = own

    each_group(plan(rules, spaces, chosen, generations), work, min(threads, _MOST_THREADS))
    return result


def board_space(size: tuple[int, ...], edges: str) -> Space:
    one_of(edges, "A board's edges", ("dead", "wrap", "klein", "cross", "sphere"))
    return Space(len(size), str(edges), size)


def _array(boards: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(boards)
    except ValueError:
        raise BadValueError("The boards differ in shape, or a board's rows in length.") from None
    if array.dtype.kind not in "biuf":
        what = f"{array.dtype} values" if array.ndim else quoted(type(boards).__name__)
        raise BadValueError(f"Boards are an array of states, [board, ..., y, x], not {what}.")
    if array.ndim < 2 or 0 in array.shape[1:]:
        raise BadValueError(
            "Boards have the shape [board, ..., y, x], with a cell or more along each axis, "
            f"not {array.shape}."
        )
    return array


def _rules(
    rule: object, count: int, space: Space, may_change_edges: bool
) -> tuple[list[Rule], list[Space], Numbers]:
    """The distinct rules, the space of each, and which one each board has."""
    if isinstance(rule, str | bytes | Set | Mapping) or not isinstance(rule, Iterable):
        one = Rule(rule)  # type: ignore[arg-type]
        return [one], [space_under(one, space, may_change_edges)], np.zeros(count, np.intp)
    listed = list(rule)
    if len(listed) != count:
        raise BadValueError(
            f"The list of rules has length {len(listed):,}, but the number of boards is {count:,}. "
            "Give one rule, or one for each board."
        )
    numbers: dict[object, int] = {}
    rules: list[Rule] = []
    spaces, chosen = [], []
    for board, each in enumerate(listed):
        key = each if isinstance(each, str) else id(each)  # a rule is slow to hash
        if key not in numbers:
            numbers[key] = len(rules)
            try:
                rules.append(Rule(each))
                spaces.append(space_under(rules[-1], space, may_change_edges))
            except BadValueError as error:
                raise BadValueError(f"Board {board}: {error}") from None
        chosen.append(numbers[key])
    return rules, spaces, np.array(chosen, np.intp)


def _states(given: NDArray[Any], spare: Boards, rules: list[Rule], chosen: Numbers) -> Boards:
    """The boards as contiguous bytes, in `spare` unless they are that already."""
    states = np.array([rule.states for rule in rules])
    is_plain = given.itemsize == 1 and given.flags.c_contiguous
    if is_plain and given.view(np.uint8).max() < min(states.min(), 128):
        return given.view(np.uint8)
    at_once = 1 + _CELLS_CHECKED_AT_ONCE // given[0].size
    for first in range(0, len(given), at_once):
        own = slice(first, first + at_once)
        with np.errstate(invalid="ignore"):
            spare[own] = given[own]
        last = (states[chosen[own]] - 1).astype(np.uint8).reshape(-1, *[1] * (given.ndim - 1))
        wrong = spare[own] > last
        if given.dtype.kind != "b" and given.dtype != np.uint8:
            wrong |= spare[own] != given[own]
        if wrong.any():
            board, *cell = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
            index, rule = [first + board, *cell], rules[chosen[first + board]]
            raise BadValueError(
                f"boards{index} is {given[*index]}, but the rule {quoted(str(rule))} has no states "
                f"other than {'0 and 1' if rule.states == 2 else f'0 to {rule.states - 1}'}."
            )
    return spare

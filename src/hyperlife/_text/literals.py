"""Lists, tuples, sets and dictionaries, as JSON, Python, NumPy, Java and C print them."""

import json
import re
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import quoted
from .._cells.base import narrowed
from . import DEAD_MARKS, LIVE_MARKS
from .lines import Source

_TOKEN = r"""(?ix)(?:
    (?P<skip>[\s,;]++|(?:\#|//).*|<[^<>]{1,99}>
      |(?:dtype|shape)[ ]*+=[ ]*+(?:\([^()]*+\)|[^\s,()]++))
    |(?:np|numpy)\.\w++\((?P<scalar>[-+]?[0-9.]++)\)
    |(?P<call>[A-Za-z_][\w.]*+(?:\((?=\s*+[\[({)<])|(?<=\w\w)[(\[](?=\w++[ ]*+=)))
    |(?P<name>[A-Za-z_]\w*+)[ ]*+=|(?P<colon>:)
    |(?P<open>[\[({])|(?P<close>[\])}])
    |(?P<gap>\.\.\.|…)
    |(?P<number>[-+]?[0-9]{1,4000}+(?:\.[0-9]*+)?(?:e[-+]?[0-9]{1,3})?)(?![\w.])
    |(?:np\.)?(?P<truth>true|false)_?\b
    |(?P<quote>["'])(?P<text>.*?)(?P=quote)
    |(?P<stray>\w++|.)
)[\s,;]*+"""
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_MARKS = {**dict.fromkeys(DEAD_MARKS + " ", 0), **dict.fromkeys(LIVE_MARKS, 1)}
_MAX_DEPTH = 64
_BYTES_A_CHARACTER = 40


class Bracketed(list[Any]):
    """A list that knows how it was opened: `[`, `(`, `{`, or a call such as `array(`."""

    def __init__(self, opener: str) -> None:
        self.opener = opener
        self.keys: list[Any] = []  # what stood before a colon or an equals sign


def grid_in(value: Any, origin: str) -> NDArray[np.uint8]:
    """The states in lists of numbers, truth values, marks or rows of marks."""
    states = states_in(_without_marks(value, origin), origin) if isinstance(value, list) else None
    if states is None or not states.size:
        raise BadValueError(f"{origin} holds no rows of cells.")
    return states


def parse(source: Source, start: int = 0) -> Any:
    """The value that the text spells. Several side by side, such as rows, make one list."""
    Memory().require(_BYTES_A_CHARACTER * len(source.text), f"Reading {source.origin}")
    try:
        return json.loads(source.text[start:])
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and re.match(r'\s*\{\s*"', error.doc):
            problem = error.msg.partition(" at")[0].lower()
            raise source.error(start + error.pos, f"this is not JSON: {problem}.") from None
    stack = [Bracketed("")]
    for token in re.compile(_TOKEN).finditer(source.text, start):
        kind = token.lastgroup
        if kind in ("open", "call"):
            stack.append(Bracketed(token[kind]))
            if len(stack) > _MAX_DEPTH:
                raise source.error(token.start(), f"the lists are over {_MAX_DEPTH} deep.")
        elif kind == "close":
            done = stack.pop()
            if _CLOSERS.get(done.opener[-1:]) != token[kind]:
                raise source.error(token.start(), f"this {token[kind]!r} closes nothing.")
            stack[-1].append(_closed(done, source, token.start()))
        elif kind == "name" and len(stack) > 1:
            stack[-1].keys.append(token["name"])
        elif kind == "colon" and stack[-1].opener == "{" and stack[-1]:
            stack[-1].keys.append(stack[-1].pop())
        elif kind != "skip":
            stack[-1].append(_value(token, source))
    if len(stack) > 1:
        raise source.error(len(source.text.rstrip()), "the list is cut off: a bracket is open.")
    if not stack[0] or not all(isinstance(item, list | dict) for item in stack[0]):
        raise BadValueError(f"{source.origin} holds no list of rows or cells.")
    values, first = stack[0], stack[0][0]
    is_one_row = isinstance(first, list) and first and not isinstance(first[0], list | dict | str)
    return values if len(values) > 1 or is_one_row else first


def _closed(items: Bracketed, source: Source, at: int) -> Any:
    """`array([...])` is its list, `set([...])` is a set, and `Cell(x=1, y=2)` is a dictionary."""
    if items.keys and len(items.keys) == len(items):
        with suppress(TypeError):
            keys = (tuple(key) if isinstance(key, list) else key for key in items.keys)
            return dict(zip(keys, items, strict=True))
    if items.keys and len(items.opener) == 1:
        raise source.error(at, "the keys in these brackets do not pair up with values.")
    inner = items[0] if len(items) == 1 and len(items.opener) > 1 else items
    if items.opener.endswith("set(") and isinstance(inner, Bracketed):
        inner.opener = "{"
    return inner


def _value(token: re.Match[str], source: Source) -> Any:
    match token.lastgroup:
        case "number" | "scalar" as kind if token[kind].count(".") < 2 and token[kind].strip("+-."):
            return int(token[kind]) if token[kind].lstrip("+-").isdigit() else float(token[kind])
        case "truth":
            return token["truth"].lower() == "true"
        case "text":
            return token["text"]
        case "gap":
            raise source.error(
                token.start(), "NumPy left cells out here. Save the array with numpy.save."
            )
    word = token[0].rstrip(",; \t\n")
    raise source.error(token.start(), f"{quoted(word)} is not part of a list of cells.")


def _without_marks(value: list[Any], origin: str, depth: int = 0) -> list[Any]:
    """Numbers for marks such as '#', and a row of them for a string of marks."""
    if depth < _MAX_DEPTH and all(isinstance(item, list) for item in value):
        return [_without_marks(item, origin, depth + 1) for item in value]
    if not all(isinstance(item, str) for item in value):
        return value
    if stray := next((mark for mark in "".join(value) if mark not in _MARKS), None):
        raise BadValueError(f"{origin}: {quoted(stray)} is not a cell. Use '#' and '.'.")
    if len({mark.upper() for mark in "".join(value) if _MARKS[mark]}) > 1:
        raise BadValueError(f"{origin} has two marks for live cells. Use '#' and '.'.")
    width = max(map(len, value))
    if width <= 1:
        return [_MARKS[mark or " "] for mark in value]
    if width * len(value) > 64 * sum(map(len, value)):
        raise BadValueError(f"{origin} has rows of different lengths.")
    return [[_MARKS[mark] for mark in row.ljust(width)] for row in value]


def whole_numbers(value: Any, origin: str) -> NDArray[Any]:
    try:
        array = np.array(value)
    except ValueError:
        raise BadValueError(f"{origin} has rows of different lengths.") from None
    if array.dtype.kind in "bi":
        return narrowed(array)
    # NumPy would round large integers that stand beside floats or negative ones.
    exact = np.array(value, object).reshape(-1)
    for index, number in enumerate(exact):
        if isinstance(number, float) and number.is_integer() and abs(number) < 2**53:
            exact[index] = int(number)
        elif not isinstance(number, int):
            shown = "a value"
            with suppress(ValueError, RecursionError):
                shown = "the text " * isinstance(number, str) + quoted(str(number))
            raise BadValueError(f"{origin}: {shown} is not a whole number.")
    return narrowed(exact.reshape(array.shape))


def states_in(value: Any, origin: str) -> NDArray[np.uint8]:
    numbers = whole_numbers(value, origin)
    if numbers.size and not 0 <= numbers.min() <= numbers.max() <= 255:
        raise BadValueError(f"{origin} holds values that are not states from 0 to 255.")
    return numbers.astype(np.uint8)

"""One module a notation. Each has `read(text)`, which gives None for text that is not its own."""

import re
from functools import cache
from importlib import import_module
from typing import Any

from .names import named, split_marks
from .reading import ParsedRule, refusal

# Tried in this order, and imported when reached.
_NOTATIONS = ("spatial", "birth_survival", "ranged", "bit_tables")
_PROGRAMS = ("jvn29", "nobili32", "hutton32")


def read(text: str) -> ParsedRule | None:
    """The rule that text with no board's suffix spells. None may be the name of a rule file."""
    if re.search(r"[0-9]\s+[0-9]", text):
        raise refusal(text, "is not clear. Write a list like 4,10 and a range like 4..6")
    if found := named(text):
        return (
            read_file(source, text) if (source := found.source)[0] == "@" else _read_plain(source)
        )
    plain = "".join(text.split())
    if plain.lower() in _PROGRAMS:
        raise refusal(text, "is not supported: it is a JvN rule, which is a program in Golly")
    base, kind = split_marks(plain)
    return _read_marked(text, base, kind) if kind else _read_plain(text)


def read_file(text: str, origin: str, first_line: int = 1) -> ParsedRule:
    from . import rule_file

    return rule_file.read(text, origin, first_line)


def _read_plain(text: str) -> ParsedRule | None:
    readings = (_notation(name).read(text) for name in _NOTATIONS)
    return next(filter(None, readings), None)


def _read_marked(text: str, base_text: str, kind: str) -> ParsedRule | None:
    from ..marked import marked

    base = _notation("bit_tables").read(base_text, is_base=True)
    base = base or _read_plain(found.text if (found := named(base_text)) else base_text)
    if base is None:
        return None
    rule = base.transition
    if rule.states > 2 or rule.has_b0 or base.text[0] not in "BM":
        raise refusal(text, f"is not supported: {kind} follows a two-state B/S or MAP rule, no B0")
    return ParsedRule(marked(rule, kind), ("Life" if base.text == "B3/S23" else base.text) + kind)


@cache
def _notation(name: str) -> Any:
    return import_module(f".{name}", __package__)

"""People's text, read with no knowledge of what it ought to say.

Here are the marks and words that stand for cells, and the vocabulary in `words.toml`.
"""

import re
from functools import cache

from .._base.text import data_text

ADVICE = "Use '#' for live cells and '.' for dead ones."
LIVE_MARKS = "#*OoXx1@█■●▓"
DEAD_MARKS = ".0-_·□○░"
LIVE_WORDS = ("true", "alive", "live", "active", "on")
DEAD_WORDS = ("false", "dead", "inactive", "off")


def state_of(value: object) -> int | None:
    """The state that one mark, word, truth value or number stands for."""
    word = str(value).removesuffix(".0")
    if word.isascii() and word.isdigit():
        return int(word) if len(word) < 4 and int(word) < 256 else None
    if word.lower() in (*LIVE_WORDS, *LIVE_MARKS):
        return 1
    return 0 if word.lower() in (*DEAD_WORDS, *DEAD_MARKS) else None


@cache
def vocabulary(section: str, kind: str) -> re.Pattern[str]:
    """What matches any word of a kind. It has no capturing group, so it fits into others."""
    either = "|".join(_sections()[section][kind])
    return re.compile(f"({either})".replace("(", "(?:"))


@cache
def _sections() -> dict[str, dict[str, list[str]]]:
    import tomllib

    return tomllib.loads(data_text(__file__, "words.toml"))

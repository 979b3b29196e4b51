"""The vocabulary in `words.toml`."""

import re
from functools import cache

from .._base.data import data_text


@cache
def vocabulary(section: str, kind: str) -> re.Pattern[str]:
    """What matches any word of a kind. It has no capturing group, so it fits into others."""
    either = "|".join(_sections()[section][kind])
    return re.compile(f"({either})".replace("(", "(?:"))


@cache
def _sections() -> dict[str, dict[str, list[str]]]:
    import tomllib

    return tomllib.loads(data_text(__file__, "words.toml"))

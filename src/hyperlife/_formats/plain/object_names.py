"""What people call the common objects: the names in `object_names.txt`, by their codes."""

from functools import cache

from ..._base.data import data_rows, loosely

BLOCK_LAYING = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"
GLIDER_PRODUCING = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"


def common_name(code: str | None) -> str | None:
    return names().get(code or "")


def code_named(name: str) -> str | None:
    """The code of this name, in any letter case and with any of `-`, `_` or a space."""
    return _codes().get(loosely(name)) if len(name) < 60 else None


@cache
def names() -> dict[str, str]:
    return {row[0]: row[1] for row in data_rows(__file__, "object_names.txt")}


@cache
def _codes() -> dict[str, str]:
    return {loosely(name): code for code, name in names().items()}

"""Tables of names, which lie as text files beside the modules that read them."""

import os

_PUNCTUATION = str.maketrans("", "", "-_&^'\u2019 \t")


def data_text(module_file: str, name: str) -> str:
    with open(os.path.join(os.path.dirname(module_file), name), encoding="utf-8") as file:
        return file.read()


def data_rows(module_file: str, name: str) -> list[list[str]]:
    """Each line's columns, which `|` separates. A line that starts with `# ` is a comment."""
    lines = data_text(module_file, name).split("\n")
    kept = (line for line in lines if line and not line.startswith("# "))
    return [[column.strip() for column in line.split("|")] for line in kept]


def loosely(name: str) -> str:
    """What is left of a name when letter case, spaces and punctuation do not count."""
    return name.strip().lower().translate(_PUNCTUATION)


def nearest(name: str, names: dict[str, str]) -> str | None:
    """What `names` holds for the key that is most like the name, `loosely`, if one is close."""
    from difflib import get_close_matches

    close = get_close_matches(loosely(name[:60]), names, n=1, cutoff=0.75)
    return names[close[0]] if close else None

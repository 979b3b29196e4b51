"""Mirek Wojtowicz's MCell, placed as Golly places it: `#KEY value` lines, with runs in `#L`."""

import re

from ..._base.text import quoted
from ..._cells import Cells, place
from ..._document import Document
from ..._space import Surface, lengths
from ..._text.lines import Source
from . import Header, centre, run_lengths
from .run_lengths import Alphabet

_ALPHABET = Alphabet(".", "", "$", "is not part of MCell's runs here.", prefixes="abcdefghij")
_FIELD = re.compile(r"^[ \t]*+#(?!L\b)([A-Z]++)[ \t]?(.*)", re.IGNORECASE | re.MULTILINE)
_RUNS = re.compile(r"^([ \t]*+#L\b)|^.+", re.IGNORECASE | re.MULTILINE)
_READ_KEYS = {"MCELL", "GAME", "RULE", "GOLLY", "BOARD", "WRAP"}
# In the other games a rule may look like one of ours, and mean something else.
_GAMES = ("life", "generations", "larger than life")
# The "Rules table" that became LifeHistory, and what the states of its longer form are there.
_HISTORY = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2"
_LONGER_HISTORY = {3: 5, 5: 3, 8: 4}


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    fields: dict[str, tuple[str, int]] = {}  # the first value of each key, and its place
    header = Header(source)
    for found in _FIELD.finditer(text):
        if found[1].upper() == "D":
            header.comments.append(found[2].rstrip())
        else:
            fields.setdefault(found[1].upper(), (found[2].strip(), found.start()))
    if "MCELL" not in fields:
        raise source.error(0, "an MCell file starts with '#MCell'.")
    if stray := re.compile(r"^[ \t]*+[^#\s]", re.MULTILINE).search(text, fields["MCELL"][1]):
        raise source.error(stray.start(), "every line of an MCell file starts with '#'.")
    if not re.search(r"(?im)^[ \t]*+#L\b", text):
        raise source.error(len(text.rstrip()), "the pattern is cut off: it has no '#L' line.")
    if "DIV" in fields:
        raise source.error(fields["DIV"][1], "MCell's diversities are not supported.")

    header.set_rule(*_rule(source, fields))
    is_longer = fields.get("RULE", ("",))[0].startswith(f"{_HISTORY},")
    cells = _cells(header, _LONGER_HISTORY if is_longer else {})
    if (size := header.surface.size) and cells.bounds:
        spare = zip(size, lengths(cells.bounds), centre(size), strict=True)
        cells = place(
            cells, tuple(((side or 0) + 1 - used) // 2 - half for side, used, half in spare)
        )
    if not text.rstrip(" \t").endswith("\n"):
        header.notices.append(f"{origin} may be cut off: its last line has no line end.")
    if header.notices or fields.keys() - _READ_KEYS:
        header.left_out.append("MCell's colours and settings")
    # Under B0 too these are the true cells, though Golly inverts them.
    return header.placed(cells)


def _rule(source: Source, fields: dict[str, tuple[str, int]]) -> tuple[str, int]:
    """The rule with its board, and the line that it is on."""
    key = min({"RULE", "GOLLY"} & set(fields), key=lambda key: fields[key][1], default="RULE")
    name, at = fields.get(key, ("", 0))
    game = fields.get("GAME", ("Life",))[0]
    if name.startswith(_HISTORY):
        name = "LifeHistory"
    elif key == "RULE" and game.lower() not in _GAMES:
        name = _as_counts(game.lower(), name) or f"MCell's {game.replace(':', ' ')}"
    line = source.text.count("\n", 0, at)
    if "BOARD" not in fields:
        return name, line
    size, size_at = fields["BOARD"]
    sides = re.fullmatch(r"([1-9][0-9]{0,9}) *x *([1-9][0-9]{0,9})", size.lower())
    if not sides:
        raise source.error(size_at, f"a board is like 60x40, not {quoted(size)}.")
    wrap, wrap_at = fields.get("WRAP", ("0", 0))
    if wrap not in ("0", "1"):
        raise source.error(wrap_at, f"'#WRAP' is 0 or 1, not {quoted(wrap)}.")
    surface = Surface("wrap" if wrap == "1" else "dead", (int(sides[1]), int(sides[2])))
    return f"{name.partition(':')[0]}{surface}", line


def _as_counts(game: str, rule: str) -> str | None:
    """The rules of two more games, where they are counts of neighbours in two states."""
    if game == "vote for life" and re.fullmatch(r"[0-9]*", rule):
        rule = ",".join(["1,1,0", *(str(int(str(total) in rule)) for total in [*range(10)] * 2)])
    elif game != "rules table":
        return None
    # The shape, whether a cell counts itself, a flag for further states, and ten fates a state.
    table = re.fullmatch(r"([12]),([01]),[01]((?:,[01]){0,20})(?:,0)*", rule)
    if not table:
        return None
    fates, most = table[3][1::2].ljust(20, "0"), 8 // int(table[1])
    birth, survival = (
        "".join(str(count) for count in range(most + 1) if fates[first + count] == "1")
        for first in (0, 10 + int(table[2]))
    )
    return f"B{birth}/S{survival}{'V' * (most == 4)}"


def _cells(header: Header, changes: dict[int, int]) -> Cells:
    """A state that the rule lacks becomes 1, as in MCell."""
    source, most = header.source, header.states
    # All but the runs turns to spaces, so that positions stay true.
    body = Source(_RUNS.sub(lambda found: " " * len(found[0]), source.text), source.origin)
    cells, _ = run_lengths.parse(body, 0, len(body.text), _ALPHABET)
    states = [changes.get(state, state) for state in range(256)]
    if most and any(states[state] >= most for state in cells.state_counts()):
        header.notices.append(f"{source.origin}: states that the rule lacks are read as state 1.")
        states = [state if state < most else 1 for state in states]
    elif not changes:
        return cells
    return run_lengths.parse(body, 0, len(body.text), _ALPHABET._replace(states=bytes(states)))[0]

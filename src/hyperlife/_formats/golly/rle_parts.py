"""The parts that every kind of RLE has: comments, a line of sizes and a body of runs."""

import re
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from ..._base.text import quoted
from ..._cells import Cells, Coordinates, States
from ..._cells.base import translated
from ..._space import corner
from ..._text.lines import Source, numbered_lines
from ..comments import RULE_REMARK, comment_text
from ..numbers import batches_with_states, joined, spelled
from . import run_lengths
from .rule_string import RuleString
from .run_lengths import LETTERS, Alphabet, StrayCharacterError

AXES = "xyzwuv"
# The parser's tags are one character long, so these stand in for the breaks that have two.
_TAGS = "$/\x01\x02\x03"
_SIZE_LINE = re.compile(r"^[ \t]*x[ \t]*=", re.IGNORECASE | re.MULTILINE)
# A forum may put words, or a [code] tag, in front.
_LATE_SIZES = r"(?<![A-Za-z])[xy] *= *[0-9]++ *, *[xy] *= *[0-9]"
_LATE_SIZE_LINE = re.compile(rf"^(?![ \t]*#)[^!\n]*?(?={_LATE_SIZES})", re.MULTILINE)
_WHOLE_BODY = re.compile(r"^[0-9bo$.A \t]*[bo$A]!", re.MULTILINE)
# A MAP rule may end in `==`, which makes no key of the letters before it.
_KEY = re.compile(r"(?<![A-Za-z])([A-Za-z]++)[ \t]*+=(?!=)")
# Keys such as `fps` are passed over, unless the value may be a rule under a misspelled key.
_EXTRA_VALUE = re.compile(r"(?i)(?!.*life)(?!b[0-9])(?:[-+.#\w ]|[\[({][-+.#\w ,;]*[\])}])*")
_ONLY_STATES = re.compile(r"[AC-NP-X.]")
_RULE_FILE = re.compile(r"^[ \t]*@RULE\b", re.MULTILINE)
_HEAD = 2**16
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)

_BREAKS = ("$", "/", "%W", "%U", "%V")
_PREFIXES = "pqrstuvwxy"
_LINE = 70


@dataclass
class RleHeader:
    """What comes before the body."""

    name: str | None = None
    comments: list[str] = field(default_factory=list)
    marked: list[tuple[int, str]] = field(default_factory=list)  # lines with settings in them
    sizes: dict[int, int] = field(default_factory=dict)  # by axis
    rule: str = ""
    line: int = 0  # of the sizes
    body: int = 0  # its position in the text
    rule_file: int | None = None  # where one starts, after the body
    notices: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def read_header(source: Source, marked: str) -> RleHeader:
    """`marked` matches the lines that the caller wants, which would otherwise be comments."""
    text, header = source.text, RleHeader()
    size_line = _SIZE_LINE.search(text)
    late = None if size_line else _LATE_SIZE_LINE.search(text, 0, _HEAD)
    top = size_line.start() if size_line else late.end() if late else -1
    if top >= 0 and not _WHOLE_BODY.search(text, 0, top):
        header.line = text.count("\n", 0, top)
        header.body = _read_sizes(source, header, top)
    else:
        # With no line of sizes, only a blank line tells a title from the body.
        above = re.match(r"(?:[ \t]*(?:#.*)?(?:\n|$)|(?=.*[c-nC-N])[^$\n]*\n[ \t]*\n)*+", text)
        top = header.body = above.end() if above else 0
    for index, line in numbered_lines(text[:top]):
        if re.match(marked, line, re.IGNORECASE):
            header.marked.append((index, line))
        elif stated := RULE_REMARK.fullmatch(line):
            header.rule = header.rule or stated[1]
        elif line[:3].upper() in ("#N ", "#N\t") and header.name is None:
            header.name = line[2:].strip()
        else:
            header.comments.append(comment_text(line))
    return header


def read_body(source: Source, header: RleHeader, dimensions: int, rule: RuleString) -> Cells:
    """The cells, counted from the corner. What follows them is added to the header."""
    text, start = source.text, header.body
    stop = text.find("!", start)
    if text.find("#", start, None if stop < 0 else stop) >= 0:
        text = text[:start] + _COMMENT.sub(lambda line: " " * len(line[0]), text[start:])
        stop = text.find("!", start)
        header.left_out.append("the comments among its cells")
    closed = stop >= 0
    stop = stop if closed else len(text)
    for tag, mark in zip(_TAGS[2 : dimensions - 1], _BREAKS[2:], strict=False):
        text = text.replace(tag, "?").replace(mark, f"{tag} ")

    breaks = _TAGS[: dimensions - 1]
    alphabet = Alphabet("b.", "oz", breaks, prefixes=_PREFIXES)
    has_capitals = rule.states == 2 and text.find("O", start, stop) >= 0
    if has_capitals and not _ONLY_STATES.search(text, start, stop):
        alphabet = Alphabet("bB", "oO", breaks)  # an ordinary body in capitals
    try:
        cells, cursor = run_lengths.parse(Source(text, source.origin), start, stop, alphabet)
    except StrayCharacterError as stray:
        raise source.error(stray.position, _stray_fault(source, stray.position)) from None

    if closed:
        rule_file = _RULE_FILE.search(source.text, stop)
        header.rule_file = rule_file.start() if rule_file else None
        after = source.text[stop + 1 : header.rule_file]
        header.comments += [comment_text(line.lstrip()) for line in _COMMENT.findall(after)]
        if _SIZE_LINE.search(after):
            header.notices.append(
                f"{source.origin} holds more than one pattern. This is the first."
            )
            header.left_out.append("its other patterns")
        elif _COMMENT.sub("", after).strip():
            header.left_out.append("the text after its '!'")
    elif not (header.sizes or any(cursor[1:])):
        raise source.error(start, "there is no RLE here: no line 'x = ...', no '$' and no '!'.")
    elif not any(cursor):
        raise source.line_error(header.line, "the pattern is cut off: nothing follows its header.")
    elif cursor[-1] + (any(cursor[:-1])) < header.sizes.get(dimensions - 1, 0):
        last = len(source.text.rstrip())
        raise source.error(last, "the pattern is cut off: it lacks its last rows and its '!'.")
    elif not source.text.rstrip(" \t").endswith("\n") and cursor[0] < header.sizes.get(0, 0):
        fault = (
            "the last row may be cut off, or may lack only its '!'. If it is whole, add the '!'."
        )
        raise source.error(len(source.text), fault)
    else:
        header.notices.append(f"{source.origin} has no closing '!'.")
    return cells


def _read_sizes(source: Source, header: RleHeader, at: int) -> int:
    """Fill in the sizes and the rule, and return where the body starts."""
    line = source.text[at : source.line_end(at)]
    if "$" in line or "!" in line:  # pasted, with its line breaks turned to spaces
        last_key = max((key.end() for key in _KEY.finditer(line.partition("!")[0])), default=0)
        last_value = re.compile(r"[ \t]*\S*").match(line, last_key)
        line = line[: last_value.end() if last_value else 0]
    _, *parts = _KEY.split(line)
    fields = [
        (key.lower(), value.strip(" \t"))
        for key, value in zip(parts[::2], parts[1::2], strict=True)
    ]
    # XLife's `h` and `v` are a position, though `v` alone is one of NDCell's axes.
    axes = list(AXES[:-1] if "h" in dict(fields) else AXES)
    for key, value in fields:
        plain = value.rstrip(",; \t")
        if key == "rule":
            # A comma may end the field, or the list of a rule such as B5/S26,
            header.rule = value.replace(";", ",") if len(header.sizes) > 2 else plain
        elif key in axes:
            if plain:
                header.sizes[axes.index(key)] = source.integer(
                    plain, header.line, f"the size {key}"
                )
        elif "rule" in key or sorted(key) == sorted("rule") or not _EXTRA_VALUE.fullmatch(plain):
            raise source.error(at, f"{quoted(key)} is not part of an RLE header.")
        else:
            header.left_out.append(f"its key {quoted(key)}")
    return at + len(line)


def _stray_fault(source: Source, position: int) -> str:
    tag = source.text[position : position + 2]
    if tag[0] == _PREFIXES[-1]:
        return f"{quoted(tag)} is past the last state, which is 'yO' or 255."
    if tag[0] in "/%":
        return f"{quoted(tag[0])} moves along an axis that the header does not give a size."
    return f"{quoted(tag[0])} is not part of RLE. Use 'o', 'b', '$' and counts, then '!'."


def write_runs(cells: Cells, stream: BinaryIO, has_states: bool = False) -> None:
    """The cells, counted from the corner of their bounds, and the closing mark."""
    tags = ["b", "o"]
    if has_states:
        tags = [".", *(prefix + letter for prefix in ("", *_PREFIXES) for letter in LETTERS)]
    to_origin = tuple(-start for start in corner(cells.bounds or ()))
    previous = np.array([[-1] + [0] * (cells.dimensions - 1)])
    for index, (batch, states) in enumerate(batches_with_states(cells)):
        rows = np.concatenate([previous, translated(batch, to_origin)])
        stream.write(b"\n" * (index > 0) + _spell(rows, states, tags))
        previous = rows[-1:]
    stream.write(b"!\n")


def _spell(rows: Coordinates, states: States, state_tags: list[str]) -> bytes:
    """The tokens that lead from the first cell, which is written already, through the others."""
    dimensions = rows.shape[1]
    steps = np.diff(rows, axis=0)
    opens = (steps[:, 0] != 1) | (steps[:, 1:] != 0).any(axis=1)
    opens[0] = True
    opens[1:] |= states[1:] != states[:-1]
    at = np.flatnonzero(opens)
    # A run's tokens: a break for each axis from the last to y, dead cells, then live ones.
    counts = np.empty((len(at), dimensions + 1), rows.dtype)
    counts[:, -1] = np.diff(at, append=len(steps))
    steps[:, 0] -= 1
    reset = np.zeros(len(at), np.bool_)
    for column, axis in enumerate(reversed(range(dimensions))):
        counts[:, column] = np.where(reset, rows[at + 1, axis], steps[at, axis])
        reset |= counts[:, column] != 0

    used = np.flatnonzero(counts)
    numbers = counts.reshape(-1)[used]
    digits = spelled(numbers)
    digits[numbers == 1] = 0
    tags = np.array([*_BREAKS[: dimensions - 1][::-1], *state_tags], "S2")
    run_tags = np.tile(tags[: dimensions + 1], (len(at), 1))
    run_tags[:, -1] = tags[dimensions - 1 :][states[at]]
    columns = [*digits.T, *run_tags.reshape(-1)[used].view(np.uint8).reshape(-1, 2).T]
    tokens = np.stack([np.zeros(len(used), np.uint8), *columns], axis=1)
    # A token starts a line when it passes a multiple of the width, so that none is split.
    widths = np.count_nonzero(columns, axis=0)
    lines = (np.cumsum(widths) - widths) // max(1, _LINE - int(widths.max()))
    tokens[1:, 0] = ord("\n") * (np.diff(lines) > 0)
    return joined(tokens)

"""The parts that every kind of RLE has: comments, a line of sizes and a body."""

import re
from dataclasses import dataclass, field

from ..._base.text import quoted
from ..._cells import Cells
from ..._text.lines import Source, numbered_lines
from ..comments import RULE_REMARK, comment_text
from . import run_lengths
from .rule_string import RuleString
from .run_writer import BREAKS, PREFIXES
from .tokens import Alphabet, StrayCharacterError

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
    for tag, mark in zip(_TAGS[2 : dimensions - 1], BREAKS[2:], strict=False):
        text = text.replace(tag, "?").replace(mark, f"{tag} ")

    breaks = _TAGS[: dimensions - 1]
    alphabet = Alphabet("b.", "oz", breaks, prefixes=PREFIXES)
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
    if tag[0] == PREFIXES[-1]:
        return f"{quoted(tag)} is past the last state, which is 'yO' or 255."
    if tag[0] in "/%":
        return f"{quoted(tag[0])} moves along an axis that the header does not give a size."
    return f"{quoted(tag[0])} is not part of RLE. Use 'o', 'b', '$' and counts, then '!'."

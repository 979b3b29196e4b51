"""RLE as Golly writes it, and as NDCell extends it to six dimensions."""

import re
from dataclasses import replace
from typing import BinaryIO

from ..._base.errors import BadValueError
from ..._cells import Cells, place
from ..._document import Document, as_line, rule_of
from ..._rules import Rule, along_rows, is_linear, source_of, with_commas
from ..._rules.names import has_table
from ..._space import Cell, corner, lengths
from ..._text.lines import Source
from ..comments import encoded, remarks
from ..holding import cannot_hold, check_listable, needs_its_file
from . import rule_string
from .rle_parts import AXES, RleHeader, read_body, read_header, write_runs


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    # `#R` with a pair of numbers is XLife's position, which Golly takes for a comment.
    header = read_header(source, marked=r"#CXRLE|#r[ \t]+(?:[bs][0-9/]|[0-9]*/|[a-z]+$)")
    position, generation, is_line = _read_marked(source, header)
    dimensions = max(2, len(position), 1 + max(header.sizes, default=0))
    # NDCell has no lists of counts, so such a file is one of ours.
    stated_rule = with_commas(header.rule) if dimensions > 2 else header.rule
    rule = rule_string.parse_rule(stated_rule, source, header.line)
    size = rule.surface.size
    if size and dimensions > 2:
        raise source.line_error(
            header.line, "a board after the rule has two dimensions, and no more."
        )
    cells = read_body(source, header, dimensions, rule)
    if header.rule_file is not None:
        if found := _rule_below(source, header.rule_file, header.rule.partition(":")[0].strip()):
            rule = rule._replace(rule=found, is_named=False)
        elif not header.rule and has_table(text[header.rule_file :]):
            fault = "the pattern may be under Life or under this rule. Name one in the header."
            raise source.error(header.rule_file, fault)
        else:
            header.notices.append(f"{origin}: the rule file after the '!' is not the rule.")
            header.left_out.append("its rule file")

    stated = tuple(header.sizes.get(axis, int(axis > 1)) for axis in range(dimensions))
    extent = None
    if size and not position:
        fits = all(
            0 < length <= (side or length) for length, side in zip(stated, size, strict=True)
        )
        position = tuple(-half for half in rule_string.centre(stated if fits else size))
    elif not any(position):
        used = [axis.stop for axis in cells.bounds] if cells.bounds else [1] * dimensions
        extent = tuple(map(max, stated, used))
    document = Document(
        place(cells, position + (0,) * (dimensions - len(position))),
        extent=extent,
        generation=generation,
        name=header.name,
        comments=tuple(header.comments),
        format="rle" if dimensions == 2 else "ndrle",
        notices=tuple(header.notices),
        left_out=tuple(header.left_out),
    )
    document = rule.applied(document, source, header.line)
    if is_line and (line := as_line(document)).cells.dimensions == 1:
        return (
            replace(line, rule=rule_string.from_rows(rule.rule))
            if isinstance(rule.rule, Rule)
            else line
        )
    return document


def check(document: Document) -> None:
    document = _as_row(document)
    if document.cells.dimensions == 1:
        raise cannot_hold("1 dimension", document)
    rule_string.check(document)


def write(document: Document, stream: BinaryIO) -> None:
    is_line, document = document.cells.dimensions == 1, _as_row(document)
    cells = rule_string.stored(document)
    check_listable(replace(document, cells=cells))
    write_extended(document, cells, rule_string.spell(document), stream, is_line)
    if needs_its_file(rule := rule_of(document)):
        stream.write(encoded(["", source_of(rule).strip("\ufeff \r\n")]))


def write_extended(
    document: Document, cells: Cells, rule: str, stream: BinaryIO, is_line: bool = False
) -> None:
    """Write two to six dimensions. Golly heeds `#CXRLE` only as the first line."""
    bounds = cells.bounds or (range(0),) * cells.dimensions
    position = corner(bounds)
    lines = []
    if document.size or document.generation or any(position) or is_line:
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.append(
            f"#CXRLE Pos={','.join(map(str, position))}{generation}{' Dimensions=1' * is_line}"
        )
    lines += remarks(document, "#N ", "#C ")
    fields = [f"{axis} = {size}" for axis, size in zip(AXES, lengths(bounds), strict=False)]
    has_states = cells.top_state > 1
    # A bare pattern with states has no rule, and Life is not its default.
    lines.append(", ".join(fields + [f"rule = {rule}"] * bool(document.rule or not has_states)))
    stream.write(encoded(lines))
    write_runs(cells, stream, has_states or rule_of(document).states > 2)


def _as_row(document: Document) -> Document:
    """A line under a rule of one dimension, as one row of a plane on which Golly runs it alike."""
    if document.cells.dimensions > 1 or not is_linear(rule := rule_of(document)):
        return document
    size = document.size and (*document.size, 1)
    return replace(document, cells=place(document.cells, (0, 0)), size=size, rule=along_rows(rule))


def _rule_below(source: Source, start: int, name: str) -> Rule | str | None:
    """The rule file from `start` on, if it has the header's name. A faulty one stays text."""
    text = source.text[start:]
    if text.partition("\n")[0].partition("#")[0].split()[1:2] != [name] or not has_table(text):
        return None
    try:
        return Rule(text)
    except BadValueError:
        return "\n" * source.text.count("\n", 0, start) + text  # for the message's line number


def _read_marked(source: Source, header: RleHeader) -> tuple[Cell, int, bool]:
    """Any position, the generation, and whether it is a line. A `#r` line may supply the rule."""
    position: Cell = ()
    generation, is_line = 0, False
    for at, line in header.marked:
        if line[1] in "rR":
            header.rule = header.rule or line[2:].strip()
            continue
        _, *fields = re.split(r"(?<![A-Za-z])([A-Za-z]+)[ \t]*=", line)
        for key, value in zip(fields[::2], fields[1::2], strict=True):
            value = value.strip(",; \t")
            if key.lower() == "gen":
                generation = source.generation(value, at)
            elif key.lower() == "dimensions":
                is_line = value == "1"
            elif key.lower() == "pos":
                words = re.split("[,;]", value)
                if len(words) > len(AXES):
                    raise source.line_error(at, f"a position has at most {len(AXES)} numbers.")
                position = tuple(source.integer(word.strip(), at, "a position") for word in words)
    return position, generation, is_line

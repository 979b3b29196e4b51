"""RLE as Golly writes it, and as NDCell extends it to six dimensions."""

import re
from typing import BinaryIO

from ..._cells import place
from ..._document import Document
from ..._space import Cell, corner, lengths
from ..holding import check_listable
from ..parsing.lines import Source, encoded, remarks
from . import header as golly
from .rle_parts import AXES, Header, read_body, read_header
from .run_writer import write_runs


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    # `#R` with a pair of numbers is XLife's position, which Golly takes for a comment.
    header = read_header(source, marked=r"#CXRLE|#r[ \t]+(?:[bs][0-9/]|[0-9]*/|[a-z]+$)")
    position, generation = _read_marked(source, header)
    rule = golly.parse_rule(header.rule, source, header.line)
    dimensions = max(2, len(position), 1 + max(header.sizes, default=0))
    if rule.size and dimensions > 2:
        raise source.line_error(header.line, "a :P or :T board has two dimensions, and no more.")
    cells, notices = read_body(source, header, dimensions, rule)

    stated = tuple(header.sizes.get(axis, int(axis > 1)) for axis in range(dimensions))
    extent = None
    if rule.size and not position:
        fits = all(0 < length <= side for length, side in zip(stated, rule.size, strict=True))
        position = tuple(-half for half in golly.centre(stated if fits else rule.size))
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
        notices=notices,
    )
    return rule.applied(document, source, header.line)


def check_settings(document: Document) -> None:
    golly.check_settings("rle", document)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable("rle", document)
    write_extended(document, stream)


def write_extended(document: Document, stream: BinaryIO) -> None:
    """Write two to six dimensions. Golly heeds `#CXRLE` only as the first line."""
    cells = document.cells
    bounds = cells.bounds or (range(0),) * cells.dimensions
    position = corner(bounds)
    if document.size:
        middle = golly.centre(document.size)
        position = tuple(start - half for start, half in zip(position, middle, strict=True))
    lines = []
    if document.size or document.generation or any(position):
        generation = f" Gen={document.generation}" if document.generation else ""
        lines.append(f"#CXRLE Pos={','.join(map(str, position))}{generation}")
    lines += remarks(document, "#N ", "#C ")
    sizes = (f"{axis} = {size}, " for axis, size in zip(AXES, lengths(bounds), strict=False))
    rule = golly.spell_rule(document)
    # NDCell splits its header at commas, and would take B5/S4,10 for B5/S4.
    lines.append(
        f"{''.join(sizes)}rule = {rule.replace(',', ';') if cells.dimensions > 2 else rule}"
    )
    stream.write(encoded(lines))
    write_runs(cells, stream)


def _read_marked(source: Source, header: Header) -> tuple[Cell, int]:
    """The position, if there is one, and the generation. A `#r` line may supply the rule."""
    position: Cell = ()
    generation = 0
    for at, line in header.marked:
        if line[1] in "rR":
            header.rule = header.rule or line[2:].strip()
            continue
        _, *fields = re.split(r"(?<![A-Za-z])([A-Za-z]+)[ \t]*=", line)
        for key, value in zip(fields[::2], fields[1::2], strict=True):
            value = value.strip(",; \t")
            if key.lower() == "gen":
                generation = source.generation(value, at)
            elif key.lower() == "pos":
                words = re.split("[,;]", value)
                if len(words) > len(AXES):
                    raise source.line_error(at, f"a position has at most {len(AXES)} numbers.")
                position = tuple(source.integer(word.strip(), at, "a position") for word in words)
    return position, generation

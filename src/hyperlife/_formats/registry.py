"""The formats, one row each. A format's module is imported when it is first needed, and has:

- `read(content, origin)`, for clean text or a binary format's bytes. `origin` starts every message.
- `write(document, stream)`, which refuses what it cannot hold before the first byte.
- `check(document)`, if it refuses more settings than its row says. This is called before a run.

In a module of several formats, a function for one of them ends in its name: `read_life106`.
"""

import os
import re
import sys
from importlib import import_module
from typing import Any, NamedTuple

from .._base.errors import BadValueError
from .._base.files import AnyPath
from .._base.text import quoted


class Format(NamedTuple):
    name: str
    home: str  # a module under this package
    suffixes: str = ""
    # Known by a regular expression for the start of some line, or of the bytes if it is binary.
    header: str = ""
    dimensions: range = range(sys.maxsize)
    refuses: str = ""  # any of rule (but for Life), states and board
    drops: str = ""  # what it leaves out, with a remark
    is_binary: bool = False
    reads: bool = True
    writes: bool = True

    def starts(self, data: bytes) -> bool:
        """Whether it is binary, and these bytes start with its header."""
        return bool(self.is_binary and self.header and re.match(self.header.encode(), data, re.S))

    def function(self, action: str) -> Any:
        """Its `read`, `write` or `check`, or None."""
        module = import_module(f"{__package__}.{self.home}")
        return getattr(module, f"{action}_{self.name}", getattr(module, action, None))


def _solid(name: str, drops: str = "position", is_binary: bool = True) -> Format:
    return Format(name, "solids", name, drops=drops, is_binary=is_binary, reads=False)


NATIVE = "hyperlife"
NATIVE_MEMBER = "hyperlife.json"  # it is a zip archive, known by the name of its first member
_GAP = r'[ ,;|\t"]'
_SIZES = rf"x *= *-?\d++{_GAP}*+y *= *(?:-?\d++(?!\.)|{_GAP}*+(?:rule|$))"
_AXES = (
    rf"(?=.*y){_GAP}*+(?:(?:x\d++|[xyzwuv]|state)(?:{_GAP}++|$)){{2,}}+$"
    r"|x(?:,state)?\n-?\d++(?:,\d++)?$|sep=.$"
)
_UNPLACED = "position generation"
_FLAT = range(2, 3)
_ALL_BUT_CELLS = "rule states board"

FORMATS = (
    Format("picture", "plain.picture", dimensions=_FLAT, refuses=_ALL_BUT_CELLS, drops=_UNPLACED),
    Format("printout", "plain.printout", header="Printout from hyperlife", drops="table"),
    # A reply in the challenge, which nobody expects to hold more.
    Format("board", "plain.board", dimensions=_FLAT, refuses="rule states"),
    Format("rle", "golly.rle", "rle", _SIZES, range(1, 3)),
    Format("cells", "plain.plaintext", "cells", "", _FLAT, refuses=_ALL_BUT_CELLS, drops=_UNPLACED),
    Format(
        "life105",
        "golly.lif",
        "lif life",
        r"# ?Life +1\.05",
        _FLAT,
        refuses="states board",
        drops="table generation",
    ),
    Format(
        "life106",
        "golly.lif",
        "",
        r"# ?Life +1\.06",
        _FLAT,
        refuses=_ALL_BUT_CELLS,
        drops="generation",
    ),
    Format("rle3", "golly.rle", "rle3", r"3D +(?:version|size) *=", range(3, 4), refuses="states"),
    Format("ndrle", "golly.rle", "ndrle", dimensions=range(3, 7), refuses="board"),
    Format("csv", "plain.csv_file", "csv tsv", _AXES, drops="rule board background generation"),
    Format("macrocell", "golly.macrocell", "mc", r"\[M[12]\]", _FLAT, drops="table"),
    Format("mcell", "golly.mcell", "mcl", r"#MCell\b", writes=False),
    Format("json", "plain.json_file", "json"),
    Format("coordinates", "plain.coordinates", writes=False),
    Format("dblife", "plain.plaintext", "", r"(?:\d*+[hjkl])*+@![ \t]*$", writes=False),
    Format(
        "npy",
        "binary.npy",
        "npy",
        r"\x93NUMPY",
        range(1, 65),
        drops=f"rule board background {_UNPLACED}",
        is_binary=True,
    ),
    Format("png", "binary.png", "png", r"\x89PNG", is_binary=True, writes=False),
    Format(NATIVE, "binary.native", NATIVE, rf"PK\x03\x04.{{26}}{NATIVE_MEMBER}", is_binary=True),
    _solid("vox"),
    _solid("vti", drops="", is_binary=False),
    _solid("glb"),
    _solid("gltf", is_binary=False),
    _solid("obj", is_binary=False),
    _solid("ply"),
    _solid("stl"),
)
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
_BY_WORD = _BY_SUFFIX | {format.name: format for format in FORMATS}


def writable_names() -> list[str]:
    return [format.name for format in FORMATS if format.writes]


def format_named(name: str, *, to_write: bool = False) -> Format:
    """The format that a user's word means: its name or its suffix, in any letter case."""
    if found := _BY_WORD.get(str(name).lower().lstrip(".")):
        return found
    names = ", ".join(writable_names() if to_write else (f.name for f in FORMATS if f.reads))
    raise BadValueError(f"{quoted(str(name))} is not a format. Choose from {names}.")


def suffix_of(path: AnyPath) -> str:
    """The suffix before any `.gz`, in lower case and with no dot."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1][1:]


def format_by_suffix(path: AnyPath) -> Format | None:
    return _BY_SUFFIX.get(suffix_of(path))

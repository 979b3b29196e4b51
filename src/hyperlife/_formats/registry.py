"""The formats, one row each. A format's module is imported when it is first needed."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Protocol, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath
from .._base.text import quoted

if TYPE_CHECKING:
    from .._document import Document


class Codec(Protocol):
    """What a format's module offers: `read` if it is read, and the others if it is written."""

    def read(self, content: Any, origin: str) -> "Document":
        """Parse clean text, or the bytes of a binary format. `origin` starts every message."""

    def check_settings(self, document: "Document") -> None:
        """Refuse dimensions, a rule or a board that the format cannot hold."""

    def write(self, document: "Document", stream: BinaryIO) -> None:
        """Write the document, or refuse it before the first byte."""


class Format(NamedTuple):
    name: str
    home: str  # a module under this package, or `module:object`
    suffixes: str = ""
    # Known by a regular expression for the start of some line, or of the bytes if it is binary.
    header: str = ""
    # What it leaves out, with a remark. `check_settings` refuses what else it cannot hold.
    drops: str = ""
    is_binary: bool = False
    reads: bool = True
    writes: bool = True

    @property
    def codec(self) -> Codec:
        module, _, member = self.home.partition(":")
        found = import_module(f"{__package__}.{module}")
        return cast(Codec, getattr(found, member) if member else found)


def _solid(name: str, home: str, drops: str = "position", is_binary: bool = True) -> Format:
    return Format(name, f"solids.{home}", name, drops=drops, is_binary=is_binary, reads=False)


NATIVE = "hyperlife"
NATIVE_MEMBER = "hyperlife.json"
_GAP = r'[ ,;|\t"]'
_SIZES = rf"x *= *-?\d++{_GAP}*+y *= *(?:-?\d++(?!\.)|{_GAP}*+(?:rule|$))"
_AXES = (
    rf"(?=.*y){_GAP}*+(?:(?:x\d++|[xyzwuv]|state)(?:{_GAP}++|$)){{2,}}+$"
    r"|x(?:,state)?\n-?\d++(?:,\d++)?$|sep=.$"
)
_UNPLACED = "position generation"

FORMATS = (
    Format("picture", "plain.picture", drops=_UNPLACED),
    Format("printout", "plain.printout", "", "Printout from hyperlife", "table"),
    Format("board", "plain.board"),  # a reply in the challenge, which nobody expects to hold more
    Format("rle", "golly.rle", "rle", _SIZES),
    Format("cells", "plain.plaintext", "cells", drops=_UNPLACED),
    Format("life105", "golly.life105", "lif life", r"# ?Life +1\.05", "table generation"),
    Format("life106", "golly.life106", "", r"# ?Life +1\.06", "generation"),
    Format("rle3", "golly.rle3", "rle3", r"3D +(?:version|size) *="),
    Format("ndrle", "golly.ndrle", "ndrle"),
    Format("csv", "plain.csv_file", "csv tsv", _AXES, "rule board background generation"),
    Format("macrocell", "golly.macrocell", "mc", r"\[M[12]\]", "table"),
    Format("mcell", "golly.mcell", "mcl", r"#MCell\b", writes=False),
    Format("json", "plain.json_file", "json"),
    Format("coordinates", "plain.coordinates", writes=False),
    Format("dblife", "golly.dblife", "", r"(?:\d*+[hjkl])*+@![ \t]*$", writes=False),
    Format(
        "npy",
        "binary.npy",
        "npy",
        r"\x93NUMPY",
        f"rule board background {_UNPLACED}",
        is_binary=True,
    ),
    Format("png", "binary.png", "png", r"\x89PNG", is_binary=True),
    Format(NATIVE, "binary.native", NATIVE, rf"PK\x03\x04.{{26}}{NATIVE_MEMBER}", is_binary=True),
    _solid("vox", "vox"),
    _solid("vti", "vti", drops="", is_binary=False),
    _solid("glb", "mesh:GLB"),
    _solid("gltf", "mesh:GLTF", is_binary=False),
    _solid("obj", "mesh:OBJ", is_binary=False),
    _solid("ply", "mesh:PLY"),
    _solid("stl", "mesh:STL"),
)
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
_BY_WORD = _BY_SUFFIX | {format.name: format for format in FORMATS}
HOLD_COMMENTS = ("rle", "cells", "life105", "rle3", "ndrle", "macrocell", "json", NATIVE)
# A file of such a name would not open in the programs that expect it.
FOREIGN_SUFFIXES = (
    *("jpg", "jpeg", "bmp", "webp", "tif", "tiff", "apng", "gif", "svg", "pdf", "mp4", "webm"),
    *("xls", "xlsx", "ods", "doc", "docx", "tsv", "html", "npz", "zip", "bz2", "xz"),
    *("fbx", "dae", "3mf", "3ds", "blend", "usd", "usdz", "x3d", "off", "vtk", "vtu", "binvox"),
    *("mov", "avi", "mkv", "avif", "eps", "pbm", "pgm", "ppm", "htm", "xml", "yaml", "yml"),
    *("h5", "hdf5", "mat", "nc", "pkl", "pickle", "pt", "parquet", "sqlite", "db", "tar", "7z"),
    *("rule", "table", "tree", "py", "ipynb"),
)


def writable_names() -> list[str]:
    """For help text. A PNG is drawn, not saved."""
    return [format.name for format in FORMATS if format.writes and format.name != "png"]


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

"""From a document to a file, a stream or a text, with what a format refuses or drops."""

import inspect
import io
import os
import warnings
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import IO, Any, BinaryIO, cast

from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error, is_stream, path_text, replacing
from .._base.text import brief, counted, either, printable, quoted
from .._cells import MAX_LISTED
from .._document import Document, frame_of, rule_of
from .._rules import LIFE, Rule, is_table, transition_of, with_live_cells_hint
from .._space import spell_size
from .._text.lines import MAX_DIGITS
from .registry import NATIVE, Format, format_by_suffix, format_named, suffix_of

# A program gets a warning for these alone, because without them the cells evolve differently.
_SETTINGS = ("rule", "board", "background")
_DRAWING_SUFFIXES = (".png", ".svg", ".pdf", ".gif", ".webp", ".mp4")
_HOLD_COMMENTS = ("rle", "cells", "life105", "rle3", "ndrle", "macrocell", "json", NATIVE)
# A file of such a name would not open in the programs that expect it.
_FOREIGN_SUFFIXES = (
    *("jpg", "jpeg", "bmp", "webp", "tif", "tiff", "apng", "gif", "svg", "pdf", "mp4", "webm"),
    *("xls", "xlsx", "ods", "doc", "docx", "tsv", "html", "npz", "zip", "bz2", "xz"),
    *("fbx", "dae", "3mf", "3ds", "blend", "usd", "usdz", "x3d", "off", "vtk", "vtu", "binvox"),
    *("mov", "avi", "mkv", "avif", "eps", "pbm", "pgm", "ppm", "htm", "xml", "yaml", "yml"),
    *("h5", "hdf5", "mat", "nc", "pkl", "pickle", "pt", "parquet", "sqlite", "db", "tar", "7z"),
    *("rule", "table", "tree", "py", "ipynb"),
)
_OURS = "hyperlife (suffix .hyperlife)"


def output_format(path: AnyPath | None, format: str | None, document: Document) -> str:
    """The name of the format to write, checked before a run to hold the document's settings."""
    if path and not format and suffix_of(path) in _FOREIGN_SUFFIXES:
        raise BadValueError(
            f"Cannot write {printable(os.fsdecode(path))}: its suffix is not one of ours. Use "
            ".txt, .rle, .csv or .hyperlife for the cells, or .png, .svg or .gif for a drawing."
        )
    by_suffix = format_by_suffix(path) if path else None
    chosen = format_named(format or (by_suffix.name if by_suffix else "printout"), to_write=True)
    if chosen.name == "png":
        raise BadValueError(
            "A PNG is a drawing, not a format to save in. "
            "Name a .png file, and no format, to draw one."
        )
    if not chosen.writes:
        raise BadValueError(
            f"The {chosen.name} format is read, but not written. Use rle, csv or hyperlife."
        )
    _check_settings(replace(document, format=chosen.name), chosen)
    return chosen.name


def loss_notice(document: Document, format: str) -> str | None:
    """A remark for the command to show, if writing drops anything."""
    if not (lost := _losses(document, format)):
        return None
    return f"The {format} format does not keep {either(f'the {part}' for part in lost)}."


def lost_in_place(original: Document, start: Document, format: str) -> list[str]:
    """What a file that was read as `original`, and opened as `start`, would lose if rewritten."""
    if not format_named(format).reads:
        return ["it"]
    held = replace(start, rule=original.rule and start.rule, size=original.size)
    lost = [*original.left_out, *(f"its {part}" for part in _losses(held, format))]
    if (original.name or original.comments) and format not in _HOLD_COMMENTS:
        lost.append("its title and comments")
    if original.cells.top_state > start.cells.top_state:
        lost.append("its states")
    with suppress(BadValueError):
        if needs_its_file(own := rule_of(original)) and own != rule_of(start):
            lost.append("its rule file")
    return lost


def write_stream(document: Document, stream: BinaryIO, format: str) -> None:
    chosen = format_named(output_format(None, format, document))
    chosen.function("write")(replace(document, format=chosen.name), stream)


def write_file(document: Document, path: AnyPath, format: str | None = None) -> AnyPath | None:
    """Replace a file whole. A name that ends in `.gz` gets gzip.

    Returns the rule file that had to be written beside it, if any.
    """
    name = output_format(path, format, document)
    with replacing(path) as stream:
        if os.fspath(path).lower().endswith(".gz"):
            import gzip

            # No name and no time, so that the same pattern gives the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                write_stream(document, cast(BinaryIO, packed), name)
        else:
            write_stream(document, stream, name)
        if "rule file" in _losses(document, name) and not is_stream(path):
            from .rule_files import keep_beside

            return keep_beside(rule_of(document), path)
    return None


def to_text(document: Document, format: str, warns: bool = True) -> str:
    """The document in a text format, for a public method to return."""
    name = output_format(None, format, document)
    if format_named(name).is_binary:
        raise BadValueError(
            f"The {name} format is not text. Save it to a path, or to a file opened with 'wb'."
        )
    text = to_bytes(document, name).decode()
    if warns:
        _warn_of_losses(document, name)
    return text


def to_bytes(document: Document, format: str) -> bytes:
    write_stream(document, stream := io.BytesIO(), format)
    return stream.getvalue()


def save(
    document: Document, target: AnyPath | IO[Any], format: str | None = None, warns: bool = True
) -> None:
    """Write or draw to a path or an open file, for a public method. An open file is left open."""
    file = cast(IO[Any], target) if hasattr(target, "write") else None
    path = path_text(cast(AnyPath, target)) if file is None else _name_of(file)
    if is_drawing(drawn := f".{format}" if format else path):
        with replacing(path) if file is None else nullcontext(file) as stream:
            _draw(document, cast(BinaryIO, stream), drawn)
        return
    name = output_format(path, format, document)
    if file is None:
        write_file(document, path, name)
    else:
        try:
            if _takes_text(file):
                file.write(to_text(document, name, warns=False))
            else:
                write_stream(document, cast(BinaryIO, file), name)
        except io.UnsupportedOperation:
            raise BadValueError("The file is not open for writing.") from None
        except OSError as error:
            raise file_error(error, "write", path or "the file") from None
    if warns:
        _warn_of_losses(document, name)


def _name_of(file: IO[Any]) -> str:
    """Empty for a file that has none, or only a descriptor's number."""
    name = getattr(file, "name", "")
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""


def is_drawing(path: str | None) -> bool:
    return path is not None and path.lower().endswith(_DRAWING_SUFFIXES)


def _draw(document: Document, stream: BinaryIO, path: str) -> None:
    from .._drawing.images import write_image
    from .._drawing.look import Look, image_kind

    try:
        stream.write(b"")
    except (TypeError, ValueError):
        raise BadValueError("A drawing needs a path, or a file that is open with 'wb'.") from None
    write_image(document, stream, image_kind(path), Look())


def _takes_text(file: IO[Any]) -> bool:
    """Asked of the file itself, since wrappers such as `tempfile`'s belong to neither class."""
    if getattr(file, "closed", False):
        raise BadValueError("The file is closed.")
    try:
        file.write(b"")
    except TypeError:
        return True
    return False


def _warn_of_losses(document: Document, format: str) -> None:
    """The warning names the first caller outside this package."""
    if any(part in _SETTINGS for part in _losses(document, format)):
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("hyperlife."):
            frame, level = frame.f_back, level + 1
        warnings.warn(str(loss_notice(document, format)), stacklevel=level)


def needs_its_file(rule: Rule) -> bool:
    """Whether the rule's name is not enough to read it back."""
    with suppress(BadValueError):
        return is_table(rule) and Rule(str(rule)) != rule
    return True


def cannot_hold(what: str, document: Document, large: bool = False) -> BadValueError:
    """`large` says that the cells are too many, or too far out, for a format that lists them."""
    name, dimensions = document.format, document.cells.dimensions
    transition = transition_of(rule_of(document))
    is_ranged = transition.neighbourhood.range > 1
    other = None
    # Golly has no macrocell for a range, and only some boards for a range or for B0.
    if dimensions == 2 and not transition.has_b0 and not (is_ranged and (large or document.size)):
        other = "macrocell" if large else "rle"
    elif 3 <= dimensions <= 6 and not (document.size or document.background or large):
        other = "ndrle"
    advice = f"{other} or {_OURS}" if other and other != name else _OURS
    return BadValueError(f"The {name} format cannot hold {what}. Use {advice}.")


def _check_settings(document: Document, format: Format) -> None:
    """Refuse dimensions, a rule or a board that the format's row or its own `check` rules out."""
    if (count := document.cells.dimensions) not in format.dimensions:
        raise cannot_hold(counted(count, "dimension"), document)
    rule = rule_of(document)
    if "rule" in format.refuses and rule != LIFE:
        refusal = cannot_hold(f"the rule {quoted(str(rule))}", document)
        raise with_live_cells_hint(refusal, rule)
    if check := format.function("check"):
        check(document)
    if "board" in format.refuses and document.size:
        board = f"the {spell_size(document.size)} board with {document.edges or 'dead'} edges"
        raise cannot_hold(board, document)
    if "states" in format.refuses and (rule.states > 2 or document.cells.top_state > 1):
        raise with_live_cells_hint(cannot_hold("more than two states", document), rule)


def check_listable(document: Document) -> None:
    """Refuse cells that cannot be written one by one, in decimal."""
    if (population := document.cells.population) > MAX_LISTED:
        what = f"{brief(population)} cells, past the limit of 10^8 written one by one"
        raise cannot_hold(what, document, large=True)
    farthest = max((max(-axis.start, axis.stop) for axis in document.cells.bounds or ()), default=0)
    if farthest >= 10 ** (MAX_DIGITS - 2):
        raise BadValueError(
            f"The {document.format} format cannot hold cells so far out. Use {_OURS}."
        )


def _losses(document: Document, format: str) -> list[str]:
    """The parts that the document has and the format drops."""
    dropped = format_named(format).drops.split()
    has = {
        "rule": rule_of(document) != LIFE,
        "table": "table" in dropped and needs_its_file(rule_of(document)),
        "board": document.size,
        "background": document.background,
        "position": "position" in dropped and _is_moved(document),
        "generation": document.generation,
    }
    return [part.replace("table", "rule file") for part in dropped if has[part]]


def _is_moved(document: Document) -> bool:
    """Whether a grid starts elsewhere than at 0, on an axis where nobody asked for that."""
    window = document.window or (None,) * document.cells.dimensions
    return any(
        axis.start and not asked for axis, asked in zip(frame_of(document), window, strict=True)
    )

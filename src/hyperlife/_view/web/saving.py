"""Downloads, and the backups that outlive the server."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

from platformdirs import user_state_path

from ..._base.errors import BadValueError, HyperlifeError
from ..._base.files import replacing
from ..._base.text import brief, printable
from ..._cells import from_states
from ..._document import Document
from ..._drawing.film import Film
from ..._drawing.images import write_film
from ..._drawing.look import STILLS, Look
from ..._formats.reading import read_file
from ..._formats.writing import output_format, to_bytes, write_file
from ..playback import PastRow
from . import UNREADABLE, Fields

DOWNLOADS = ("rle", "txt", "mc", "hyperlife", *STILLS)
_MOST_BACKUPS = 12
_MOST_CELLS_OF_A_SPARE_RLE = 20_000


def download(
    document: Document, suffix: str, look: Look, past: Sequence[PastRow]
) -> tuple[str, bytes]:
    """A file's name and content. A picture in 1-D has the rows that lead to this generation."""
    if suffix not in STILLS:
        return written(document, suffix)
    run = [*(_document_of(row, document) for row in past), document]
    film = Film(run[0], suffix, look, len(past))
    for each in run:
        film.add(each)
    write_film(film, stream := BytesIO(), suffix)
    return f"{_stem(document)}.{suffix}", stream.getvalue()


def written(document: Document, suffix: str, otherwise: str | None = None) -> tuple[str, bytes]:
    """The cells as a file. `rle` stands for whichever kind of RLE has their dimensions."""
    if suffix == "rle" and document.cells.dimensions > 2:
        suffix = "rle3" if document.size and document.cells.dimensions == 3 else "ndrle"
    name = f"{_stem(document)}.{suffix}"
    try:
        return name, to_bytes(document, output_format(name, None, document))
    except BadValueError:
        if otherwise is None:
            raise
    return written(document, otherwise)


def spare_copy(document: Document) -> tuple[str, bytes]:
    """For the page to hold, so that it can still save once the server has gone."""
    if document.cells.population <= _MOST_CELLS_OF_A_SPARE_RLE:
        return written(document, "rle", otherwise="hyperlife")
    return written(document, "hyperlife")


def _document_of(row: PastRow, present: Document) -> Document:
    cells = from_states(row.states, (row.cells.start,))
    return replace(present, cells=cells, generation=row.generation, background=row.background)


def _stem(document: Document) -> str:
    own = re.sub(r"\.(rle3?|ndrle|txt|cells|mc|lif|hyperlife|png)$", "", document.name or "")
    name = re.sub(r"[^\w+&.' -]+", "-", own[:80]).strip(" .-")
    generation = f"generation-{brief(document.generation).replace(',', '')}"
    return name if name and not document.generation else f"{name}-{generation}".lstrip("-")


class Backups:
    """A folder for each tab, with its cells as last edited and as last shown, and a label."""

    def __init__(self) -> None:
        self._home = user_state_path("hyperlife") / "pages"
        # What earlier servers left, newest first.
        self.earlier: list[Fields] = []
        for label in self._home.glob("*/label.txt"):
            with suppress(OSError):
                text = printable(label.read_text(encoding="utf-8", errors="replace"))
                time = label.stat().st_mtime
                self.earlier.append({"key": label.parent.name, "label": text, "time": time})
        self.earlier.sort(key=lambda backup: -backup["time"])
        for backup in self.earlier[_MOST_BACKUPS:]:
            shutil.rmtree(self._home / backup["key"], ignore_errors=True)
        del self.earlier[_MOST_BACKUPS:]

    def keep(self, key: str, start: Document | None, present: Document) -> None:
        """`start` may be None if it is as it was."""
        folder = self._home / key
        try:
            self._home.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise HyperlifeError(f"Cannot write in {self._home}: {error.strerror}.") from None
        if start:
            write_file(start, folder / "start.hyperlife")
        write_file(present, folder / "present.hyperlife")
        label = f"{(present.name or 'Untitled')[:60]}, generation {brief(present.generation)}"
        with replacing(folder / "label.txt") as stream:
            stream.write(label.encode(errors="replace"))

    def read(self, key: str) -> tuple[Document, Document]:
        """The start and the present of one of `earlier`."""
        if all(backup["key"] != key for backup in self.earlier):
            raise BadValueError(UNREADABLE)
        start, present = (self._home / key / f"{name}.hyperlife" for name in ("start", "present"))
        return read_file(start), read_file(present)

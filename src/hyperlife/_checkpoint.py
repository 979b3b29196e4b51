"""A file that a long run saves now and then, and resumes from."""

import hashlib
import os
from functools import cached_property
from time import monotonic

from ._base.errors import BadValueError
from ._base.files import AnyPath, check_writable, replacing
from ._base.text import printable
from ._document import Document
from ._formats import decoding, detection
from ._formats.binary import forms, native
from ._universe import Universe, inside

_FIRST_WAIT = 1.0
_LONGEST_WAIT = 30.0
_WORK_FOR_EACH_SAVE = 20  # times as long as the save took
_MAX_VALUES_LISTED = 2**22


class Checkpoint:
    """The checkpoint of the run that starts from `universe`. It is an ordinary file of ours."""

    def __init__(self, path: AnyPath, universe: Universe) -> None:
        self._path = path
        self._universe = universe
        self._start = inside(universe).document()
        self._saved_generation: int | None = None
        self._began = monotonic()
        self._due = self._began + _FIRST_WAIT

    def resume(self) -> Universe:
        """The saved universe, with the given one's options; or the given one, if none is saved."""
        check_writable(self._path)
        if not os.path.isfile(self._path) or not os.path.getsize(self._path):
            return self._universe
        origin = printable(os.fsdecode(self._path))
        data = decoding.unpacked(decoding.file_bytes(self._path, origin), origin)
        saved, start = None, None
        if detection.is_native(data):
            saved, start = native.read_checkpoint(data, origin)
        if saved is None or start is None:
            raise BadValueError(f"{origin} is not a checkpoint. Name another file, or delete it.")
        if start != self._fingerprint:
            raise BadValueError(
                f"{origin} is the checkpoint of a run with {_difference(saved, self._start)}. "
                "Name another file, or delete it."
            )
        self._saved_generation = saved.generation
        return inside(self._universe).again(saved)

    def tick(self, universe: Universe) -> None:
        """Save if it is time. Saves thin out as the run ages, and take at most 5% of it."""
        if monotonic() >= self._due:
            self.save(universe)

    def save(self, universe: Universe) -> None:
        started = monotonic()
        if universe.generation != self._saved_generation:
            with replacing(self._path) as stream:
                native.write(inside(universe).document(), stream, self._fingerprint)
            self._saved_generation = universe.generation
        now = monotonic()
        by_age = min(max(_FIRST_WAIT, (now - self._began) / 4), _LONGEST_WAIT)
        self._due = now + max(by_age, _WORK_FOR_EACH_SAVE * (now - started))

    @cached_property
    def _fingerprint(self) -> str:
        """A digest of the start. Small patterns are listed, so that their form does not matter."""
        start, cells = self._start, self._start.cells
        small = cells.population * cells.dimensions <= _MAX_VALUES_LISTED
        form, offset, arrays = forms.pack_listed(cells) if small else forms.pack(cells)
        numbers = (start.generation, *offset, *(start.size or ()))
        digest = hashlib.sha256(f"{start.rule} {start.edges} {form}".encode())
        digest.update(" ".join(map(hex, numbers)).encode())
        for name, array in sorted(arrays.items()):
            digest.update(f" {name} {array.dtype.str} {array.shape} ".encode())
            digest.update(array.ravel().data)
        return digest.hexdigest()


def _difference(saved: Document, wanted: Document) -> str:
    if saved.cells.dimensions != wanted.cells.dimensions:
        return f"{saved.cells.dimensions} dimensions, not {wanted.cells.dimensions}"
    if saved.rule != wanted.rule:
        return f"the rule {saved.rule}, not {wanted.rule}"
    if saved.edges != wanted.edges:
        return f"{saved.edges} edges, not {wanted.edges}"
    return "another board size" if saved.size != wanted.size else "another starting pattern"

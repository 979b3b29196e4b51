"""A file that a long run saves now and then, and resumes from."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from time import monotonic

from .._base.errors import BadValueError, HyperlifeError
from .._base.files import AnyPath, check_writable, is_stream, replacing
from .._base.lazy import cached_property
from .._base.text import printable
from .._document import Document, rule_of
from .._formats.binary import native
from .._formats.reading import read_file
from .._formats.registry import NATIVE, format_named
from .._rules import Rule, is_life_like, rule_from_file, source_of, transition_of
from .._space import PLAIN_SEAM
from .._text import decoding
from .universe import Universe, inside

_FIRST_WAIT = 1.0
_LONGEST_WAIT = 30.0
_WORK_FOR_EACH_SAVE = 20  # times as long as the save took
_MAX_VALUES_LISTED = 2**22


class Checkpoint:
    """The checkpoint of the run that starts from `universe`. It is an ordinary file of ours."""

    def __init__(self, path: AnyPath, universe: Universe) -> None:
        self._path = path
        self._origin = printable(os.fsdecode(path))
        self._universe = universe
        self._start = inside(universe).document()
        self._saved_generation: int | None = None
        self._stamp: tuple[int, ...] | None = None  # of the file as this run last saw it
        self._began = monotonic()
        self._due = self._began + _FIRST_WAIT

    def resume(self) -> Universe:
        """The saved universe, with the given one's options; or the given one, if none is saved."""
        check_writable(self._path)
        if (saved := self._read()) is None:
            return self._universe
        self._saved_generation = saved.generation
        return inside(self._universe).again(saved)

    def tick(self, universe: Universe) -> None:
        """Save if it is time. Saves thin out as the run ages, and take at most 5% of it."""
        if monotonic() >= self._due:
            self.save(universe)

    def save(self, universe: Universe) -> None:
        started = monotonic()
        try:
            # Locks do not reach across every network file system, so look before writing.
            if _stamp_of(self._path) != self._stamp:
                self._read()
                self._saved_generation = None
            if universe.generation != self._saved_generation:
                with replacing(self._path) as stream:
                    native.write(inside(universe).document(), stream, self._fingerprint)
                self._saved_generation, self._stamp = universe.generation, _stamp_of(self._path)
        finally:
            now = monotonic()
            by_age = min(max(_FIRST_WAIT, (now - self._began) / 4), _LONGEST_WAIT)
            self._due = now + max(by_age, _WORK_FOR_EACH_SAVE * (now - started))

    def _read(self) -> Document | None:
        """What the file holds, if anything. It is an error unless it is this run's."""
        origin, stamp, saved, start = self._origin, _stamp_of(self._path), None, None
        if stamp is not None:
            data = decoding.unpacked(decoding.file_bytes(self._path, origin), origin)
            if format_named(NATIVE).starts(data):
                saved, start = native.read_checkpoint(data, origin)
            if saved is None or start is None:
                raise BadValueError(
                    f"{origin} is not a checkpoint. Name another file, or delete it."
                )
            if start != self._fingerprint:
                raise BadValueError(
                    f"{origin} is the checkpoint of a run with {_difference(saved, self._start)}. "
                    "Name another file, or delete it."
                )
        self._stamp = stamp
        return saved

    @cached_property
    def _fingerprint(self) -> str:
        """A digest of the start. Small patterns are listed, so that their form does not matter."""
        start, cells = self._start, self._start.cells
        small = cells.population * cells.dimensions <= _MAX_VALUES_LISTED
        form, offset, arrays = native.pack_listed(cells) if small else native.pack(cells)
        numbers = (start.generation, *offset, *(length or 0 for length in start.size or ()))
        digest = hashlib.sha256(f"{_settings_of(start)} {form}".encode())
        digest.update(" ".join(map(hex, numbers)).encode())
        for name, array in sorted(arrays.items()):
            digest.update(f" {name} {array.dtype.str} {array.shape} ".encode())
            digest.update(array.ravel().data)
        return digest.hexdigest()


def saved_rule(path: AnyPath, wanted: str) -> Rule | None:
    """The rule file that a checkpoint carries, if `wanted` is its name or was its path."""
    name, _, suffix = os.path.basename(wanted).partition(":")
    with suppress(HyperlifeError):
        if _stamp_of(path) is not None:
            rule = rule_of(read_file(path, "hyperlife"))
            if str(rule) == name.removesuffix(".rule"):
                return rule_from_file(source_of(rule), name, suffix)
    return None


def _settings_of(start: Document) -> str:
    """The rule by its content, and the edges. What version 1 could hold reads as it did there."""
    transition = transition_of(rule_of(start))
    if is_life_like(transition):
        sides = str(Rule.from_counts(transition.birth, transition.survival)).split("/")
        # There, counts below ten had no commas, even beside a list.
        sides = [side if re.search("[0-9]{2}", side) else side.replace(",", "") for side in sides]
        words = ["/".join(sides), str(start.edges)]
    else:
        words = [transition.key.hex(), str(start.edges)]
    if start.seam != PLAIN_SEAM or start.background:
        words += map(hex, (start.seam.twist, *start.seam.shift, start.background))
    return " ".join(words)


def _stamp_of(path: AnyPath) -> tuple[int, ...] | None:
    """What changes when a file is written, or None where there is nothing to lose."""
    with suppress(OSError):
        if S_ISREG((found := os.stat(path)).st_mode) and found.st_size:
            return found.st_ino, found.st_size, found.st_mtime_ns
    return None


def _difference(saved: Document, wanted: Document) -> str:
    if saved.cells.dimensions != wanted.cells.dimensions:
        return f"{saved.cells.dimensions} dimensions, not {wanted.cells.dimensions}"
    if (was := rule_of(saved)) != (now := rule_of(wanted)):
        if str(was) == str(now):
            return f"another table for the rule {printable(str(now))}"
        return printable(f"the rule {was}, not {now}")
    if saved.edges != wanted.edges:
        return f"{saved.edges} edges, not {wanted.edges}"
    if saved.size != wanted.size:
        return "another board size"
    return "another twist or shift" if saved.seam != wanted.seam else "another starting pattern"


@contextmanager
def sole_writer(path: AnyPath) -> Iterator[None]:
    """Keep other runs and searches off a checkpoint, wherever there are locks.

    The lock is on a hidden file beside `path`, because each write replaces the file itself.
    The system drops it however its holder ends.
    """
    check_writable(path)
    target = Path(os.path.realpath(path))
    with ExitStack() as undo:
        with suppress(OSError):
            if not (is_stream(path) or _lock(target.with_name(f".{target.name}.lock"), undo)):
                raise BadValueError(
                    f"{printable(os.fsdecode(path))} is the checkpoint of a run that is still "
                    "going. Name another file, or wait for it to end."
                )
        yield


def _lock(path: Path, undo: ExitStack) -> bool:
    if sys.platform == "win32":
        import msvcrt

        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)
        undo.callback(os.close, descriptor)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    import fcntl

    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        undo.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            break  # a file system without locks
        if os.fstat(descriptor).st_nlink:  # else its last holder has just removed it
            break
    undo.callback(_remove, path)
    return True


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()

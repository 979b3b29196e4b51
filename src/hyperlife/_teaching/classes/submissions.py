"""The files that a class handed in, as a folder or a zip, and whose each is."""

import os
import re
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..._base.caching import cached_property
from ..._base.errors import BadValueError
from ..._base.files import file_error
from ..._base.text import printable
from ..._text import decoding
from ..._text.sheets import text_of
from .key import Student, identity

_MAX_BYTES = 32 * 2**20
_LITTER = re.compile(r"(?i)\..*|__macosx|__pycache__|thumbs\.db|desktop\.ini|readme(?:\..*)?")
_PROGRAM = re.compile(
    r"(?i)\.(?:pyc?|ipynb|java|class|jar|cc?|cpp|h|cs|rs|go|js|ts|rb|hs|jl|kt|m|r|sh|bat|exe|php)"
)
_TIME_STAMP = re.compile(r"(?<![0-9])20[0-9]{2}(?:-[01][0-9]-[0-3][0-9])(?:-[0-9]{2})*+(?![0-9])")
_SHORTEST_ID = 3  # digits; shorter numbers stand in the names of files for many reasons


class Submissions:
    """Files are known by their paths inside it, with `/` between folders."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._is_zip = path.is_file()

    def names(self) -> list[str]:
        try:
            if self._is_zip:
                found = [entry.filename for entry in self._zip.infolist() if not entry.is_dir()]
            else:
                found = list(_files_under(self.path, ""))
        except OSError as error:
            raise file_error(error, "read", self.path) from None
        except zipfile.BadZipFile:
            raise BadValueError(
                f"{printable(str(self.path))} is neither a folder nor a whole zip archive."
            ) from None
        return sorted({name for name in found if not any(map(_LITTER.fullmatch, name.split("/")))})

    def paths(self, names: Sequence[str]) -> list[Path]:
        """The files on the disk that hold these."""
        return [self.path] if self._is_zip else [self.path / name for name in names]

    def printout(self, name: str) -> str:
        origin = printable(name)
        if _PROGRAM.fullmatch(PurePosixPath(name).suffix):
            raise BadValueError(f"{origin} is a program, and none is run. Hand in what it prints.")
        try:
            if not (self._is_zip or stat.S_ISREG((self.path / name).lstat().st_mode)):
                raise BadValueError(f"{origin} is an empty folder or a link, not a plain file.")
            with self._zip.open(name) if self._is_zip else open(self.path / name, "rb") as stream:
                data = stream.read(_MAX_BYTES + 1)
        except OSError as error:
            raise file_error(error, "read", name) from None
        if len(data) > _MAX_BYTES or len(data := decoding.unpacked(data, origin)) > _MAX_BYTES:
            raise BadValueError(f"{origin} is past the limit of 32 MiB.")
        return text_of(data, origin)

    def close(self) -> None:
        if archive := vars(self).pop("_zip", None):
            archive.close()

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        with suppress(UnicodeDecodeError):  # many programs write UTF-8 names and do not say so
            return zipfile.ZipFile(self.path, metadata_encoding="utf-8")
        return zipfile.ZipFile(self.path)


def _files_under(folder: Path, prefix: str) -> Iterator[str]:
    """With the empty folders and the links, which are never followed."""
    for entry in list(os.scandir(folder)):
        inside = []
        if entry.is_dir(follow_symlinks=False) and not _LITTER.fullmatch(entry.name):
            inside = list(_files_under(folder / entry.name, f"{prefix}{entry.name}/"))
        yield from inside or [prefix + entry.name]


class Owners:
    """A path mentions a student where some of its words, in a row, spell a name, a login or an id.

    A mention inside a longer one does not count, so `ann.lee_501.txt` is not `ann`'s.
    """

    def __init__(self, students: Sequence[Student]) -> None:
        self._by_stem = {identity(student.stem): at for at, student in enumerate(students)}
        self._by_words: dict[str, set[int]] = defaultdict(set)
        for at, student in enumerate(students):
            name = _words(student.name)
            # Platforms put the family name first or last.
            spellings = [name[turn:] + name[:turn] for turn in range(len(name))]
            ids = (one for one in student.ids if not one.isdigit() or len(one) >= _SHORTEST_ID)
            for words in [*spellings, _words(student.stem), *map(_words, ids)]:
                self._by_words[_joined(words)].add(at)
        self._longest = max(map(len, self._by_words))

    def of(self, path: str) -> set[int]:
        """The student whom every mention fits, or else all who are mentioned."""
        mentions = [fit for part in path.split("/") for fit in self._mentions(part)]
        common = set.intersection(*mentions) if mentions else set()
        name = PurePosixPath(path.removesuffix(".gz")).stem
        as_handed_out = self._by_stem.get(identity(name))
        if as_handed_out is not None and (as_handed_out in common or not mentions):
            return {as_handed_out}
        return common or set().union(*mentions)

    def _mentions(self, part: str) -> Iterator[set[int]]:
        words = _words(_TIME_STAMP.sub("_", part[:1000]))
        reached = 0
        for start in range(len(words)):
            for stop in range(min(len(words), start + self._longest), max(start, reached), -1):
                if fit := self._by_words.get(_joined(words[start:stop])):
                    reached = stop
                    yield fit
                    break


def _words(text: str) -> list[str]:
    """In lower case, and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(
        r"[^\W_]+", "".join(_bare(c) for c in letters if not unicodedata.combining(c))
    )


def _bare(letter: str) -> str:
    """Unicode does not take the stroke off ł or ø as it does an accent."""
    plain = re.match(r"LATIN SMALL LETTER (?:DOTLESS )?(.)\b", unicodedata.name(letter, ""))
    return plain[1].lower() if plain else letter


def _joined(words: list[str]) -> str:
    """Two numbers stay apart: `s1_2` is not `s12`."""
    return re.sub(r"(?<![0-9]) | (?![0-9])", "", " ".join(words))

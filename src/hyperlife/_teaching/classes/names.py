"""Students' names as the names of files, and back."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|]|^[-. ]|[. ]$')
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?= *(?:\.|$))")
_MAX_BYTES = 120


def identity(name: str) -> str:
    """Two spellings of one name, as a file system that ignores case would see them."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def file_stem(name: str, taken: set[str]) -> str:
    """Safe on any system, never a path, and not one of the identities that are taken."""
    safe = "".join(c if c.isprintable() else "_" for c in name)
    safe = _UNSAFE.sub("_", safe.encode()[:_MAX_BYTES].decode(errors="ignore"))
    stem = safe = "_" + safe if _DEVICE.match(safe) else safe
    number = 1
    while identity(stem) in taken:
        number += 1
        stem = f"{safe}-{number}"
    return stem


def is_stem(stem: str) -> bool:
    return bool(stem) and not _UNSAFE.search(stem)


class Owners:
    """Finds whose a file is: by its name as it was handed out, or else by letters and digits."""

    def __init__(self, stems: Iterable[str]) -> None:
        self._exact = {identity(stem): index for index, stem in enumerate(stems)}
        self._loose: dict[str, list[int]] = defaultdict(list)
        for stem, index in self._exact.items():
            self._loose[_letters(stem)].append(index)

    def of(self, file_name: str) -> int | None:
        """The longest name that fits wins, so `ann.lee.txt` is not `ann`'s."""
        parts = file_name.split(".")
        for count in range(len(parts), 0, -1):
            stem = identity(".".join(parts[:count]))
            if stem in self._exact:
                return self._exact[stem]
            if _letters(stem) and len(alike := self._loose.get(_letters(stem), [])) == 1:
                return alike[0]
        return None


def _letters(stem: str) -> str:
    return "".join(_bare(c) for c in unicodedata.normalize("NFKD", stem) if c.isalnum())


def _bare(letter: str) -> str:
    """Unicode does not take the stroke off ł or ø as it does an accent."""
    plain = re.match(r"LATIN SMALL LETTER (?:DOTLESS )?(.)\b", unicodedata.name(letter, ""))
    return plain[1].lower() if plain else letter

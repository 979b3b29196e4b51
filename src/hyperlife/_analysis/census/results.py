"""A census's tally, and the results file: an SQLite database of the first so many soups' tally.

Batches are added in order, each in one transaction, so a killed run has lost no soup that the file
counts and counted none twice. While another program holds the file, batches wait in memory.
"""

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from time import sleep
from typing import TypeVar

from ..._base.errors import BadValueError, HyperlifeError, PathError, ResourceError, logger
from ..._base.files import AnyPath
from ..._base.text import printable, quoted
from ..._rules import with_commas
from ..symmetry import NONE

# Counted beside the objects' codes, in soups.
EXPLODED, UNSETTLED = "exploded", "unsettled"
RANKED = 5  # of the longest-lived soups

# The version covers the tables, and also how soups are sown and objects are split and coded.
# Version 1 has no symmetry and no digest, and counts no guns or puffers.
_VERSION = 2
_APPLICATION = int.from_bytes(b"hyLc")
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {_VERSION}",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE progress (soups INTEGER NOT NULL, digest TEXT NOT NULL)",
    "CREATE TABLE counts (kind TEXT PRIMARY KEY, count INTEGER NOT NULL, sample INTEGER NOT NULL)",
    "INSERT INTO progress VALUES (0, '')",
)
# These are added to a file of any version. A release without them leaves `timed` out of date.
_LIFESPAN_TABLES = (
    "CREATE TABLE IF NOT EXISTS timed (start INTEGER NOT NULL, stop INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS lifespans (soup INTEGER PRIMARY KEY, least INTEGER, most INTEGER)",
)
_KIND = re.compile(rf"(x[spq]|yl)[0-9d]+_[-0-9a-z_]+|{EXPLODED}|{UNSETTLED}")
_SECONDS_A_TRY = 0.05

Value = TypeVar("Value")


@dataclass
class Tally:
    """For soups `start` up to `stop`: each kind's count, and the first soup that had it."""

    start: int = 0
    stop: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    samples: dict[str, int] = field(default_factory=dict)
    digest: str = ""  # of all the given patterns up to `stop`
    # For each soup that may rank, best first: the least and the most that its lifespan can be.
    # Finding it exactly can cost several runs of the soup, so that waits until few are left.
    lives: dict[int, tuple[int, int]] = field(default_factory=dict, compare=False)
    long_life: int = field(default=0, compare=False)  # a later soup needs this to rank
    timed_from: int = 0  # the first soup that `lives` considers

    def add(self, kind: str, count: int, soup: int) -> None:
        self.counts[kind] += count
        self.samples[kind] = min(soup, self.samples.get(kind, soup))

    def add_life(self, soup: int, least: int, most: int) -> None:
        """Of equal lifespans, the earlier soups rank."""
        lives = self.lives | {soup: (least, most)}
        ranking = sorted(lives, key=lambda number: (-lives[number][0], number))
        if len(ranking) >= RANKED:
            last = ranking[RANKED - 1]
            self.long_life = max(self.long_life, lives[last][0] + 1)
            ranking = [n for n in ranking if (lives[n][1], -n) >= (lives[last][0], -last)]
        self.lives = {number: lives[number] for number in ranking}

    def extend(self, following: "Tally") -> None:
        assert following.start == self.stop
        self.stop, self.digest = following.stop, following.digest
        for kind, count in following.counts.items():
            self.add(kind, count, following.samples[kind])
        for soup, life in following.lives.items():
            self.add_life(soup, *life)


class _BusyError(Exception):
    """Another program holds a lock on the file."""


class Results:
    """Opens or creates the file. One from other settings is refused before anything is written.

    It reads the `total`, which the caller extends, and saves that.
    """

    def __init__(self, path: AnyPath, settings: Mapping[str, str]) -> None:
        self.name = printable(os.fspath(path))
        if os.path.exists(path) and not os.path.isfile(path):
            raise PathError(f"Cannot keep results in {self.name}: it is not a file.")
        with self._explained():
            self._database = sqlite3.connect(
                os.path.abspath(path), timeout=_SECONDS_A_TRY, isolation_level=None
            )
        self._has_warned = False
        try:
            # SQLite would take a file of one byte for an empty database.
            if os.path.getsize(path) == 1:
                raise self._foreign()
            self.version = self._patiently(partial(self._open, settings))
            self.total = self._patiently(self._read)
        except BaseException:
            self._database.close()
            raise
        self._saved_stop, self._saved_lives = self.total.stop, self.total.lives
        self.unsaved: set[str] = set()  # the kinds whose counts the caller has raised

    def save(self) -> None:
        """Unless the file is busy."""
        with suppress(_BusyError):
            self._write()

    def finish(self) -> None:
        """Wait until all is in the file."""
        self._patiently(self._write)

    def close(self) -> None:
        with suppress(HyperlifeError):
            self.save()
        self._database.close()

    def _patiently(self, work: Callable[[], Value]) -> Value:
        while True:
            with suppress(_BusyError):
                return work()
            if not self._has_warned:
                self._has_warned = True
                logger().warning("Waiting for another program to let go of %s.", self.name)
            sleep(_SECONDS_A_TRY)

    def _open(self, settings: Mapping[str, str]) -> int:
        """The file's version."""
        with self._transaction("DEFERRED") as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
                database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
            if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise self._foreign()
            version: int = database.execute("PRAGMA user_version").fetchone()[0]
            if not 1 <= version <= _VERSION:
                raise BadValueError(
                    f"{self.name} is a census of version {version}, and this hyperlife reads up to "
                    f"version {_VERSION}. Upgrade hyperlife."
                )
            kept = {"symmetry": NONE} | dict(database.execute("SELECT name, value FROM settings"))
        kept["rule"] = with_commas(kept.get("rule", ""))
        for name, value in settings.items():
            if kept.get(name) != value:
                raise BadValueError(
                    f"{self.name} is a census with other settings: its {name} is "
                    f"{quoted(str(kept.get(name)))}, not {quoted(value)}. Choose another file."
                )
        return version

    def _read(self) -> Tally:
        with self._transaction("DEFERRED") as database:
            done = database.execute("SELECT * FROM progress").fetchall()
            rows = database.execute("SELECT kind, count, sample FROM counts").fetchall()
            timed, lifespans = [], []
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'timed'").fetchone():
                timed = database.execute("SELECT start, stop FROM timed").fetchall()
                lifespans = database.execute("SELECT soup, least, most FROM lifespans").fetchall()
        numbers = [*(row[0] for row in done), *(number for row in rows for number in row[1:])]
        numbers += [number for row in (*timed, *lifespans) for number in row]
        if (
            len(done) != 1
            or not all(isinstance(number, int) and number >= 0 for number in numbers)
            or not all(_KIND.fullmatch(str(row[0])) for row in rows)
        ):
            raise self._foreign()
        tally = Tally(0, done[0][0], digest=done[0][-1] if self.version > 1 else "")
        for row in rows:
            tally.add(*row)
        tally.timed_from = next((start for start, stop in timed if stop == tally.stop), tally.stop)
        for life in lifespans if tally.timed_from < tally.stop else ():
            tally.add_life(*life)
        return tally

    def _write(self) -> None:
        total = self.total
        if (total.stop, total.lives) == (self._saved_stop, self._saved_lives):
            return
        with self._transaction("IMMEDIATE") as database:
            update = "UPDATE progress SET soups = ? WHERE soups = ?"
            if not database.execute(update, (total.stop, self._saved_stop)).rowcount:
                raise PathError(f"Another census is writing {self.name}, so this one stops.")
            if total.digest:
                database.execute("UPDATE progress SET digest = ?", (total.digest,))
            database.executemany(
                "INSERT OR REPLACE INTO counts VALUES (?, ?, ?)",
                ((kind, total.counts[kind], total.samples[kind]) for kind in sorted(self.unsaved)),
            )
            for statement in (*_LIFESPAN_TABLES, "DELETE FROM timed", "DELETE FROM lifespans"):
                database.execute(statement)
            database.execute("INSERT INTO timed VALUES (?, ?)", (total.timed_from, total.stop))
            lives = ((soup, *life) for soup, life in total.lives.items())
            database.executemany("INSERT INTO lifespans VALUES (?, ?, ?)", lives)
        self._saved_stop, self._saved_lives, self.unsaved = total.stop, total.lives, set()

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._database as database:
            database.execute(f"BEGIN {kind}")
            yield database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise _BusyError from None
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
                raise self._foreign() from None
            out_of_room = code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            kind = ResourceError if out_of_room else PathError
            raise kind(f"Cannot keep results in {self.name}: {error}.") from None

    def _foreign(self) -> BadValueError:
        return BadValueError(f"{self.name} is not a hyperlife census, or is damaged.")

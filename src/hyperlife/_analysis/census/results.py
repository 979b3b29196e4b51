"""The results file: one SQLite database that holds the census of the first so many soups.

Batches are added in order, each in one transaction, so a killed run has lost no soup that the file
counts and counted none twice. While another program holds the file, batches wait in memory.
"""

import logging
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import sleep
from typing import Any, TypeVar

from ..._base.errors import BadValueError, HyperlifeError, PathError, ResourceError
from ..._base.files import AnyPath
from ..._base.signals import uninterrupted
from ..._base.text import printable, quoted
from ..._rules import with_commas
from ..settler.tally import EXPLODED, UNSETTLED, Tally
from ..symmetry import NONE
from .soups import Soups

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


class _BusyError(Exception):
    """Another program holds a lock on the file."""


class Results:
    """Opens or creates the file. One from other settings is refused before anything is written."""

    def __init__(self, path: AnyPath, soups: Soups) -> None:
        self.name = printable(os.fspath(path))
        if os.path.exists(path) and not os.path.isfile(path):
            raise PathError(f"Cannot keep results in {self.name}: it is not a file.")
        with self._explained():
            self._database = sqlite3.connect(
                os.path.abspath(path), timeout=_SECONDS_A_TRY, isolation_level=None
            )
        self._unwritten: Tally | None = None
        self._has_warned = False
        self.version = _VERSION
        try:
            # SQLite would take a file of one byte for an empty database.
            if os.path.getsize(path) == 1:
                raise self._foreign()
            self._patiently(partial(self._open, soups))
        except BaseException:
            self.close()
            raise

    def read(self) -> Tally:
        done, rows, timed, lifespans = self._patiently(self._rows)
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

    def add(self, batch: Tally, total: Tally | None = None) -> None:
        """The `total` so far has the longest-lived soups."""
        with uninterrupted():
            self._unwritten = self._unwritten or Tally(batch.start, batch.start)
            self._unwritten.extend(batch)
            if total:
                self._unwritten.lives, self._unwritten.timed_from = total.lives, total.timed_from
        with suppress(_BusyError):
            self._write()

    def finish(self) -> None:
        """Wait until every batch is in the file."""
        self._patiently(self._write)

    def close(self) -> None:
        with suppress(_BusyError, HyperlifeError):
            self._write()
        self._database.close()

    def _patiently(self, work: Callable[[], Value]) -> Value:
        while True:
            with suppress(_BusyError):
                return work()
            if not self._has_warned:
                self._has_warned = True
                logging.getLogger("hyperlife").warning(
                    "Waiting for another program to let go of %s.", self.name
                )
            sleep(_SECONDS_A_TRY)

    def _open(self, soups: Soups) -> None:
        with self._transaction("DEFERRED") as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
                database.executemany(
                    "INSERT INTO settings VALUES (?, ?)", soups.described().items()
                )
            self._check(soups)

    def _rows(self) -> list[list[Any]]:
        with self._transaction("DEFERRED") as database:
            is_timed = database.execute(
                "SELECT 1 FROM sqlite_master WHERE name = 'timed'"
            ).fetchone()
            queries = ["* FROM progress", "kind, count, sample FROM counts"]
            queries += (
                ["start, stop FROM timed", "soup, least, most FROM lifespans"] if is_timed else []
            )
            tables = [database.execute(f"SELECT {query}").fetchall() for query in queries]
            return tables if is_timed else [*tables, [], []]

    def _write(self) -> None:
        if (batch := self._unwritten) is None:
            return
        with self._transaction("IMMEDIATE") as database:
            update = "UPDATE progress SET soups = ? WHERE soups = ?"
            if not database.execute(update, (batch.stop, batch.start)).rowcount:
                raise PathError(f"Another census is writing {self.name}, so this one stops.")
            if batch.digest:
                database.execute("UPDATE progress SET digest = ?", (batch.digest,))
            database.executemany(
                "INSERT INTO counts VALUES (?, ?, ?) "
                "ON CONFLICT (kind) DO UPDATE SET count = count + excluded.count",
                ((kind, count, batch.samples[kind]) for kind, count in batch.counts.items()),
            )
            for statement in (*_LIFESPAN_TABLES, "DELETE FROM timed", "DELETE FROM lifespans"):
                database.execute(statement)
            database.execute("INSERT INTO timed VALUES (?, ?)", (batch.timed_from, batch.stop))
            lives = ((soup, *life) for soup, life in batch.lives.items())
            database.executemany("INSERT INTO lifespans VALUES (?, ?, ?)", lives)
        self._unwritten = None

    def _check(self, soups: Soups) -> None:
        application, version = (
            self._database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version")
        )
        if application != _APPLICATION:
            raise self._foreign()
        self.version = version
        if not 1 <= version <= _VERSION:
            raise BadValueError(
                f"{self.name} is a census of version {version}, and this hyperlife reads up to "
                f"version {_VERSION}. Upgrade hyperlife."
            )
        kept = {"symmetry": NONE} | dict(self._database.execute("SELECT name, value FROM settings"))
        kept["rule"] = with_commas(kept.get("rule", ""))
        for name, value in soups.described().items():
            if kept.get(name) != value:
                raise BadValueError(
                    f"{self.name} is a census with other settings: its {name} is "
                    f"{quoted(str(kept.get(name)))}, not {quoted(value)}. Choose another file."
                )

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

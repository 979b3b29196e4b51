"""A search's standing in a file of JSON, which docs/search.md describes."""

import hashlib
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import numpy as np

from .._api.checkpoint import sole_writer
from .._base.errors import BadValueError
from .._base.files import AnyPath, file_error, replacing
from .._base.text import printable
from . import SearchPiece
from .problem import SearchProblem
from .race import METHODS, Race, Standing

_FORMAT, _VERSION = "hyperlife search", 1
_LEAST_WAIT = 2.0
_WORK_FOR_EACH_SAVE = 20  # times as long as the save took


class SearchCheckpoint:
    def __init__(self, path: AnyPath, race: Race) -> None:
        self._path, self._race = path, race
        race.keeps_answers = True
        self._origin = printable(os.fsdecode(path))
        self._heading = {"format": _FORMAT, "version": _VERSION, "goal": race.goal}
        self._heading["problem"] = _digest(race.problem, race.standing.max_population)
        self._due = monotonic() + _LEAST_WAIT

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Give the race its saved standing, if any. It is saved again however the search ends."""
        with sole_writer(self._path):
            if os.path.isfile(self._path) and os.path.getsize(self._path):
                self._race.standing = self._read()
            try:
                yield
            finally:
                self._save()

    def tick(self) -> None:
        if monotonic() >= self._due:
            self._save()

    def _save(self) -> None:
        started, standing = monotonic(), self._race.standing
        content = {
            **self._heading,
            "pieces": standing.pieces,
            "counted": standing.counted,
            "known": _packed(sorted(standing.known)),
            "given": _packed(standing.given),
            "max_population": standing.max_population,
        }
        content["checksum"] = _checksum(content)
        with replacing(self._path) as stream:
            stream.write(json.dumps(content, separators=(",", ":")).encode() + b"\n")
        self._due = monotonic() + max(_LEAST_WAIT, _WORK_FOR_EACH_SAVE * (monotonic() - started))

    def _read(self) -> Standing:
        try:
            with open(self._path, "rb") as stream:
                content = json.load(stream)
        except OSError as error:
            raise file_error(error, "read", self._path) from None
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise self._refusal("is not the checkpoint of a search")
        if content.get("version") != _VERSION:
            raise BadValueError(f"{self._origin} is from a later version of hyperlife.")
        if content.pop("checksum", None) != _checksum(content):
            raise self._refusal("is damaged")
        if content["goal"] != self._heading["goal"]:
            raise self._refusal(f"is the checkpoint of a search with the goal {content['goal']!r}")
        if content["problem"] != self._heading["problem"]:
            raise self._refusal("is the checkpoint of another search")
        pieces = content["pieces"]
        return Standing(
            {
                name: [SearchPiece(tuple(path), floor) for path, floor in pieces[name]]
                for name in METHODS
            },
            content["counted"],
            set(self._unpacked(content["known"])),
            self._unpacked(content["given"]),
            content["max_population"],
        )

    def _unpacked(self, text: str) -> list[bytes]:
        length = len(self._race.problem.answer)
        bits = np.unpackbits(np.frombuffer(b64decode(text[1:]), np.uint8))
        return [row.tobytes() for row in bits[: len(bits) - int(text[0])].reshape(-1, length)]

    def _refusal(self, fault: str) -> BadValueError:
        return BadValueError(f"{self._origin} {fault}. Name another file, or delete it.")


def _packed(answers: Iterable[bytes]) -> str:
    """A digit for how many bits fill up the last byte, and then the bytes in Base64."""
    bits = np.frombuffer(b"".join(answers), np.uint8)
    return f"{-len(bits) % 8}{b64encode(np.packbits(bits).data).decode()}"


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _digest(problem: SearchProblem, max_population: int | None) -> str:
    """Pieces name variables by number, so they mean nothing under other constraints."""
    digest = hashlib.sha256(f"{max_population}".encode())
    for part in (
        problem.answer,
        *(part for each in problem.constraints + problem.shortcuts for part in each),
    ):
        array = np.asarray(part, "<i4")
        digest.update(f"{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()

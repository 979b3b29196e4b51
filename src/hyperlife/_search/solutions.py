"""The answer to a question, which is searched for only when it is asked, and its checkpoint."""

import hashlib
import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from time import monotonic
from typing import Any, TypedDict

import numpy as np

from .._analysis.workers import check_workers, open_workers
from .._api.checkpoint import sole_writer
from .._api.pattern import Pattern
from .._base.arguments import progress_function, real_number, whole_number
from .._base.errors import BadValueError, ResourceError
from .._base.files import AnyPath, file_error, path_text, replacing
from .._base.machine import Memory
from .._base.text import printable
from .._cells import CellList, from_states
from .._document import Document
from . import SearchPiece
from .problem import SearchProblem
from .question import SearchQuestion
from .race import METHODS, SAT, Goal, Race, Standing

_SECONDS_BETWEEN_NEWS = 0.09
_EFFORT_A_GUESS = 0.25
_FORMAT, _VERSION = "hyperlife search", 1
_LEAST_WAIT = 2.0  # seconds between saves
_WORK_FOR_EACH_SAVE = 20  # times as long as the save took


class SearchOptions(TypedDict, total=False):
    """The keywords that `search` and `predecessors` share."""

    max_population: int | None
    threads: int | None
    scheduler: str | None
    progress: Callable[[float], object] | None
    time_limit: float | None
    checkpoint: AnyPath | None
    max_memory: int | str | None


class Solutions:
    """Each method, and each loop over it, is a search of its own. None and 0 are proofs."""

    def __init__(
        self,
        question: SearchQuestion,
        *,
        max_population: int | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[float], object] | None = None,
        time_limit: float | None = None,
        checkpoint: AnyPath | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        if find_spec("pysat") is None:
            raise BadValueError("Searching needs python-sat, which has no wheel for this platform.")
        check_workers(threads, scheduler)
        if max_population is not None:
            max_population = whole_number(max_population, "The greatest population", least=0)
        if time_limit is not None:
            time_limit = real_number(time_limit, "The time limit", 0, float("inf"))
        self._question, self._max_population = question, max_population
        self._workers, self._time_limit = (threads, scheduler), time_limit
        self._progress: Any = None if progress is None else progress_function(progress)
        self._memory = Memory(max_memory)
        self._checkpoint = None if checkpoint is None else path_text(checkpoint)

    def __iter__(self) -> Iterator[Pattern]:
        """Every solution once, as it is found."""
        return self._patterns("all")

    def __bool__(self) -> bool:
        """Whether there is any."""
        return self.first() is not None

    def first(self) -> Pattern | None:
        """Any solution, or None if there is none."""
        return _last(self._patterns("first"))

    def smallest(self) -> Pattern | None:
        """A solution with the fewest cells, or None if there is none."""
        return _last(self._patterns("smallest"))

    def count(self) -> int:
        """How many solutions there are, in every place, orientation and phase."""
        race = Race(self._question, "count", self._max_population, self._memory)
        for _ in self._search(race):
            pass
        return race.standing.count

    def __repr__(self) -> str:
        return f"<Solutions under {self._question.rule} in {self._question.space.name}>"

    def _document(self, pattern: Pattern | None = None) -> Document:
        """A solution, or no cells, with the rule and the board that it runs under."""
        space = self._question.space
        cells = CellList.empty(space.dimensions) if pattern is None else pattern._cells
        return Document(cells, self._question.rule, space.edges, space.size, seam=space.seam)

    def _patterns(self, goal: Goal) -> Generator[Pattern, None, None]:
        """For the smallest, these are ever smaller."""
        question = self._question
        race = Race(question, goal, self._max_population, self._memory)
        with closing(self._search(race)) as search:
            for answers in search:
                found = question.states_of(answers)
                if not question.holds(found):
                    raise RuntimeError(
                        "A pattern that was found fails when it is run. This is a bug."
                    )
                for states in found:
                    cells = from_states(np.ascontiguousarray(states.T), question.origin)
                    yield Pattern._of(cells, question.rule)

    def _search(self, race: Race) -> Generator[list[bytes], None, None]:
        """Answers as they come. It tells the caller how far it is, and keeps to its time limit."""
        started = next_news = race.started
        with closing(self._turns(race)) as turns:
            for answers in turns:
                if answers:
                    started -= monotonic()  # the time that the caller takes is not the search's
                    yield answers
                    started += monotonic()
                if race.standing.is_finished:
                    break
                if self._progress and monotonic() >= next_news:
                    self._progress(race.standing.share_searched)
                    next_news = monotonic() + _SECONDS_BETWEEN_NEWS
                if (limit := self._time_limit) is not None and monotonic() - started >= limit:
                    raise ResourceError(
                        f"The search was still open at its time limit of {limit:g} s."
                    )

    def _turns(self, race: Race) -> Generator[list[bytes], None, None]:
        """The answers that a checkpoint or a guess has, and then those of each turn."""
        with ExitStack() as undo:
            checkpoint = None
            if self._checkpoint is not None:
                checkpoint = SearchCheckpoint(self._checkpoint, race)
                undo.enter_context(checkpoint.resumed())
            standing = race.standing
            if race.goal == "first" and not standing.is_finished:
                yield from self._guess(standing)
            if standing.given:
                yield standing.given
            if standing.is_finished:
                return
            for answers in undo.enter_context(closing(race.run(open_workers(*self._workers)))):
                yield answers
                if checkpoint:
                    checkpoint.tick()

    def _guess(self, standing: Standing) -> Iterator[list[bytes]]:
        """Spend a little on each narrower question. A solution of one ends the search."""
        for question in self._question.narrower():
            race = Race(question, "first", self._max_population, self._memory)
            with closing(race.run(open_workers(1, None))) as turns:
                for answers in turns:
                    if answers:
                        standing.given, standing.pieces[SAT] = answers[:1], []
                        return
                    yield []
                    if race.effort_spent > _EFFORT_A_GUESS:
                        break


def _last(patterns: Iterator[Pattern]) -> Pattern | None:
    return [None, *patterns][-1]


class SearchCheckpoint:
    """A race's standing in a file of JSON, which docs/search.md describes."""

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

"""What the tests of searches share."""

from contextlib import contextmanager

from hyperlife._analysis import worker_process
from hyperlife._search import race
from hyperlife._search.periodic import Periodic
from hyperlife._search.predecessors import Predecessors

METHODS = ("backtracking", "sat", "both")


@contextmanager
def using(method, monkeypatch):
    """Gives the threads to ask for. Both methods take the shortest turns, on pieces of their own.

    SAT stays in this process, since starting one would take longer than these searches.
    """
    with monkeypatch.context() as patch:
        patch.setattr(worker_process, "_start", lambda: None)
        share = {"backtracking": 0, "sat": 1, "both": 0.5}[method]
        for question in (Periodic, Predecessors):
            patch.setattr(question, "share_of_sat", lambda *_, **__: share)
        if method != "both":  # a lucky guess would leave the method untested
            patch.setattr(Periodic, "narrower", lambda _: iter(()))
        else:
            patch.setattr(race, "_START_UP", dict.fromkeys(race.METHODS, 0))
            patch.setattr(race, "_FIRST_TURN", dict.fromkeys(race.METHODS, 1e-7))
        yield 2 if method == "both" else 1


def as_sets(patterns):
    return [frozenset((cell, pattern.state(cell)) for cell in pattern) for pattern in patterns]

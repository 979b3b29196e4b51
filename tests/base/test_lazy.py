"""Threads that work on different objects never wait for each other."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from hyperlife._base.lazy import cached_property


def test_two_threads_can_be_inside_one_cached_property():
    both = Barrier(2)

    class Thing:
        @cached_property
        def arrival(self):
            return both.wait(30)

    things = [Thing(), Thing()]
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda thing: thing.arrival, things))
    assert sorted(found) == [0, 1]
    assert [thing.arrival for thing in things] == found

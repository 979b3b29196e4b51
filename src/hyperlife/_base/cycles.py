"""Notices when a sequence of states comes back to an earlier one."""

from typing import Generic, TypeVar

State = TypeVar("State")


class CycleFinder(Generic[State]):
    """Brent's method: each state is compared with a landmark, which moves ever more rarely.

    A landmark is watched for `patience` times as long as the sequence had run before it. More
    patience finds a long period sooner, and less finds one sooner after a long lead-in.
    """

    def __init__(self, state: State, time: int, patience: float = 1.0) -> None:
        self.landmark = state
        self._start = self._since = self._until = time
        self._eighths = round(8 * patience)

    def see(self, state: State, time: int) -> int:
        """The time since the landmark if the state equals it, and otherwise 0."""
        if state == self.landmark:
            return time - self._since
        if time > self._until:
            self.landmark, self._since = state, time
            self._until = time + 1 + ((time - self._start) * self._eighths >> 3)
        return 0

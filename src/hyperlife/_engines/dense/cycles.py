"""Notices when a board has come back to an earlier state."""

INTERVAL = 64  # generations between looks


class CycleFinder:
    """Brent's method: each landmark is watched for twice as long as the one before."""

    def __init__(self) -> None:
        # Once it is known: a number of generations after which the board is always as it was.
        self.period = 0
        self._landmark = (b"", 0, 0)  # a state, its generation, and how long to watch for it

    def see(self, content: bytes, generation: int) -> None:
        earlier, when, patience = self._landmark
        if content == earlier:
            self.period, self._landmark = generation - when, (b"", 0, 0)
        elif generation - when > patience:
            self._landmark = (content, generation, 2 * patience + INTERVAL)

"""B0 on endless space. Engines see only the cells that differ from the background."""

from dataclasses import replace

from ..base import Settings


class Background:
    """The state of all far cells, by generation. It may change once for good, or alternate."""

    def __init__(self, settings: Settings, state: int, generation: int) -> None:
        self._start = generation
        rule, dimensions = settings.phases[0], settings.space.dimensions
        # Three generations show the whole course: the first, and the two that then take turns.
        self._states = [state]
        steps = []
        for _ in range(3):
            before = self._states[-1]
            plain = rule.inverted(before, 0, dimensions)
            assert plain is not None
            self._states.append(after := int(plain.has_b0))
            steps.append(rule.inverted(before, after, dimensions) or plain)
        first, second, third = steps
        is_steady = self._states[1] == self._states[2]
        turns = [(second,), (second,)] if is_steady else [(second, third), (third, second)]
        # A background that changes for good does so in a step with a rule of its own.
        self.has_lead_in = is_steady and state != self._states[1]
        phases = [(first,) if self.has_lead_in else turns[1], *turns]
        self._settings = [replace(settings, phases=each) for each in phases]

    def state_at(self, generation: int) -> int:
        return self._states[self._place(generation)]

    def settings_at(self, generation: int) -> Settings:
        """For an engine that starts at this generation."""
        return self._settings[self._place(generation)]

    def is_lead_in(self, generation: int) -> bool:
        return self.has_lead_in and generation == self._start

    def _place(self, generation: int) -> int:
        age = generation - self._start
        return age and 2 - age % 2

"""The messages that wait, in each group, to be shown to the agent on its next turn."""

from harness.pipeline.arrival import Arrival


class Pending:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._evicted_earlier = 0
        # Everything since the last turn. The limit is applied on reading, which keeps storing cheap.
        self.stored: list[Arrival] = []

    def latest(self) -> list[Arrival]:
        return self.stored[-self._limit :] if self._limit else []

    def clear(self) -> None:
        self._evicted_earlier = self.evicted
        self.stored = []

    @property
    def evicted(self) -> int:
        return self._evicted_earlier + max(0, len(self.stored) - self._limit)

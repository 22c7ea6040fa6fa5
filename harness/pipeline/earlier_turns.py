"""What a session still shows to the agent."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.channels.arrival import Arrival


@dataclass(slots=True)
class Entry:
    """A turn, or a line that the agent posted in the recorded chat."""

    arrival: Arrival
    history: Sequence[Arrival]
    answer: str | None
    chars: int


class EarlierTurns:
    """Entries are only ever added, so a turn can refer to a stretch of them without a copy."""

    def __init__(self, turns_kept: int | None) -> None:
        self.entries: list[Entry] = []
        self.start = 0  # entries before this one are forgotten
        self.chars = 0
        self._turns = 0
        self._turns_kept = turns_kept

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.chars += entry.chars
        self._turns += entry.arrival.kind != "agent_line"
        if self._turns_kept and self._turns > self._turns_kept:
            self._forget_oldest_turn(self._turns_kept)

    def forget(self) -> None:
        self.start, self.chars, self._turns = len(self.entries), 0, 0

    def visible_from(self, current: Arrival) -> int:
        return (self.entries[self.start].arrival if self.start < len(self.entries) else current).order

    def _forget_oldest_turn(self, turns_kept: int) -> None:
        # The agent's lines go with the turn that they follow.
        while self._turns > turns_kept or self.entries[self.start].arrival.kind == "agent_line":
            oldest = self.entries[self.start]
            self.chars -= oldest.chars
            self._turns -= oldest.arrival.kind != "agent_line"
            self.start += 1

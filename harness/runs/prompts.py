"""Rebuilding, on request, the text that a turn was given."""

from collections.abc import Iterator

from harness.errors import HarnessError
from harness.pipeline.prompt import Line
from harness.pipeline.record import OUTCOME_OF, TurnRecord
from harness.pipeline.room import venue_of
from harness.pipeline.turn import Venue
from harness.runs.result import Result


class Prompts:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._venues: dict[str, Venue] = {}

    def prompt(self, seq: int) -> str:
        turn, record = self._turn(seq), self._result.record
        *history, current = (
            Line(record.senders[at] or "", record.bodies[at] or "") for at in (*turn.history, turn.seq)
        )
        return self._venue(seq).prompt(history, current)

    def note(self, seq: int) -> str | None:
        turn = self._turn(seq)
        return self._venue(seq).note(turn.note, turn.seq) if turn.note else None

    def verbose_log(self) -> Iterator[str]:
        for turn in self._result.record.turns:
            yield f"inbound web message\nfrom: {self._venue(turn.seq).chat.id}\n{self.prompt(turn.seq)}"

    def _turn(self, seq: int) -> TurnRecord:
        result = self._result
        if turn := result.turn_at.get(result.record.merged_into.get(seq, seq)):
            return turn
        message_id, outcome = result.dataset.records[seq].id, OUTCOME_OF[result.record.reasons[seq]]
        raise HarnessError(
            f"Message {message_id} has no prompt: its outcome is '{outcome}'. explain() says why."
        )

    def _venue(self, seq: int) -> Venue:
        result, name = self._result, self._result.dataset.records[seq].chat
        if name not in self._venues:
            self._venues[name] = venue_of(
                name, result.record.chats[name], result.dataset.header, result.settings
            )
        return self._venues[name]

"""Offline rules that stand in for a model."""

from harness.errors import HarnessError
from harness.pipeline.silence import HEARTBEAT_TOKEN, SILENT_TOKEN
from harness.pipeline.turn import Turn


class BaselineResponder:
    """Always answers a ping. Otherwise `eagerness`, from 0 to 1, sets how little it takes to join in."""

    def __init__(self, eagerness: float = 0.5) -> None:
        if not 0 <= eagerness <= 1:
            raise HarnessError(f"eagerness must be between 0 and 1, not {eagerness}.")
        self.eagerness = eagerness

    @property
    def name(self) -> str:
        return f"stand-in rules (eagerness {self.eagerness:g})"

    def __call__(self, turn: Turn) -> str:
        if turn.is_heartbeat:
            return HEARTBEAT_TOKEN
        if turn.was_mentioned or not turn.is_group or ("?" in turn.body and self.eagerness > 0.5):
            return f"{turn.sender_name}, this is a stand-in answer."
        return SILENT_TOKEN

    def __repr__(self) -> str:
        return f"BaselineResponder(eagerness={self.eagerness:g})"

"""A message that got past admission, as the later stages see it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from harness.messages import Quote
from harness.pipeline.people import Person


@dataclass(slots=True)
class Arrival:
    """It carries no labels, so a responder can't come by them."""

    kind: Literal["message", "agent_line", "heartbeat"]
    seq: int
    id: str
    time: datetime | None
    chat: str
    sender: Person
    body: str
    searchable: str
    taps: tuple[str, ...]
    quote: Quote | None
    has_media: bool
    recorded_reply: str | None
    # These two are set once debouncing is done.
    order: int = 0  # its place among the arrivals
    chars: int = 0  # its length as a line of a prompt

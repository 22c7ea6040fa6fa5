"""What a responder is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from harness.messages import Activation, Group
from harness.pipeline.arrival import Arrival
from harness.pipeline.people import Directory
from harness.pipeline.prompt import Line, note_text, prompt_text
from harness.pipeline.record import ChatRecord
from harness.pipeline.transcript import Entry


@dataclass(frozen=True, slots=True)
class Answer:
    """A model's text, with the server's token counts where it gave them. Empty text is a failed answer."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cut_off: bool = False


@dataclass(frozen=True, slots=True)
class Venue:
    """What is the same for every turn in one chat."""

    chat: ChatRecord
    group: Group
    directory: Directory
    bot_name: str | None
    prompt_ends_with_sender: bool

    def prompt(self, history: Sequence[Line], current: Line) -> str:
        return prompt_text(history, current, ends_with_sender=self.prompt_ends_with_sender)

    def note(self, mode: Activation, seq: int) -> str:
        seen = (sighting for sighting in self.chat.sightings if sighting.seq <= seq)
        return note_text(mode, self.group, self.directory, seen)


class Said(NamedTuple):
    """Something earlier in the session: a message that woke the agent, or the agent's own words."""

    by_agent: bool
    sender: str
    body: str
    time: datetime | None
    history: tuple[Line, ...] = ()  # what was injected with it, where that stays visible


@dataclass(slots=True, repr=False)
class Turn:
    """What the agent would see of one message. Text is built only when it is asked for."""

    _arrival: Arrival
    _history: Sequence[Arrival]
    _venue: Venue
    _entries: Sequence[Entry]
    _visible: range
    _note: Activation | None
    activation: Activation | None
    was_mentioned: bool
    attempt: int = 1  # 2 when the gateway insists on a reply after a silence

    @property
    def message_id(self) -> str:
        return self._arrival.id

    @property
    def time(self) -> datetime | None:
        return self._arrival.time

    @property
    def session_key(self) -> str:
        return self._venue.chat.session_key

    @property
    def is_group(self) -> bool:
        return self._venue.chat.is_group

    @property
    def is_heartbeat(self) -> bool:
        return self._arrival.kind == "heartbeat"

    @property
    def bot_name(self) -> str | None:
        return self._venue.bot_name

    @property
    def sender(self) -> str:
        """The sender's label, `Name (+E164)`."""
        return self._arrival.sender.label

    @property
    def sender_name(self) -> str:
        return self._arrival.sender.name or self._arrival.sender.label

    @property
    def body(self) -> str:
        return self._arrival.body

    @property
    def history(self) -> tuple[Line, ...]:
        """The pending messages injected into this turn, each a `sender` and a `body`."""
        return _lines(self._history)

    @property
    def prompt(self) -> str:
        return self._venue.prompt(self.history, Line(self.sender, self.body))

    @property
    def note(self) -> str | None:
        """The group note, if this turn's system prompt has one."""
        return self._venue.note(self._note, self._arrival.seq) if self._note else None

    @property
    def recorded_reply(self) -> str | None:
        return self._arrival.recorded_reply

    def looking_back(self) -> Iterator[Said]:
        """What the session still shows, latest first."""
        for position in reversed(self._visible):
            entry = self._entries[position]
            arrival = entry.arrival
            if entry.answer is not None:
                yield Said(True, self.bot_name or "agent", entry.answer, arrival.time)
            if arrival.kind != "agent_line":
                yield Said(False, arrival.sender.label, arrival.body, arrival.time, _lines(entry.history))

    def text_of(self, said: Said) -> str:
        """An item of `looking_back` as the model is shown it."""
        return said.body if said.by_agent else self._venue.prompt(said.history, Line(said.sender, said.body))

    def __repr__(self) -> str:
        return f"<Turn {self.message_id} in {self.session_key}>"


Responder = Callable[[Turn], str | Answer]


def _lines(arrivals: Sequence[Arrival]) -> tuple[Line, ...]:
    return tuple([Line(arrival.sender.label, arrival.body) for arrival in arrivals])

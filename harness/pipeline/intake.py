"""The first half of the pipeline: admission, content, routing and debouncing.

None of it depends on patterns, history limits or activation, so one intake serves a whole comparison.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from harness.config import Settings
from harness.messages import Header, Message
from harness.pipeline import admission, content, routing
from harness.pipeline.arrival import Arrival
from harness.pipeline.debounce import Debouncer
from harness.pipeline.people import Directory, Person
from harness.pipeline.prompt import LINE_PUNCTUATION
from harness.pipeline.record import ChatRecord, Reason, Sighting

HEARTBEAT_BODY = "Heartbeat: if nothing needs attention, answer HEARTBEAT_OK."


@dataclass(slots=True)
class _Door:
    """What has been worked out about one chat."""

    chat: ChatRecord
    is_broadcast: bool
    seen_ids: set[str] = field(default_factory=set)
    verdicts: dict[tuple[str, str | None], tuple[Person, Reason | None]] = field(default_factory=dict)


class Intake:
    def __init__(
        self, messages: Iterable[Message], header: Header, settings: Settings, group_ids: Mapping[str, str]
    ) -> None:
        """`group_ids` gives the gateway's id for each chat that the dataset knows by another name."""
        self.header = header
        self.directory = Directory(header)
        self.chats: dict[str, ChatRecord] = {}
        self.chats_with_agent_lines: set[str] = set()
        self.admitted_on_trust: set[str] = set()
        self.reasons: list[Reason] = []
        self._settings = settings
        self._group_ids = group_ids
        self._unread_bodies = ("",) if settings.profile.reads_polls else ("", content.POLL)

        debouncer = Debouncer(settings.debounce_ms.value, settings.profile)
        admitted = self._admit(messages)
        self.arrivals = list(debouncer.join(admitted) if settings.debounce_ms.value else admitted)
        self.merged_into = debouncer.merged_into
        for seq in self.merged_into:
            self.reasons[seq] = "debounced"

        self.bodies: list[str | None] = [None] * len(self.reasons)
        self.senders: list[str | None] = [None] * len(self.reasons)
        for order, arrival in enumerate(self.arrivals):
            arrival.order = order
            self.bodies[arrival.seq] = body = arrival.body
            self.senders[arrival.seq] = label = arrival.sender.label
            arrival.chars = len(label) + len(body) + LINE_PUNCTUATION

    def _admit(self, messages: Iterable[Message]) -> Iterator[Arrival]:
        doors: dict[str, _Door] = {}
        for seq, message in enumerate(messages):
            door = doors.get(message.chat) or doors.setdefault(message.chat, self._open(message.chat))
            sender, refusal = door.verdicts.get((message.sender, message.name)) or self._meet(
                door, message, seq
            )
            body = HEARTBEAT_BODY if message.heartbeat else content.body_of(message)
            reason = self._reason_to_drop(door, message, refusal, body)
            self.reasons.append(reason or "not_mentioned")  # until a later stage finds a reason to wake
            if reason is None or (message.by_agent and reason == "own_message"):
                yield Arrival(
                    "heartbeat" if message.heartbeat else "agent_line" if message.by_agent else "message",
                    seq,
                    message.id,
                    message.time,
                    message.chat,
                    sender,
                    body,
                    content.searchable_text(message, body),
                    message.mentions,
                    message.quote,
                    message.media is not None,
                    message.reply,
                )

    def _reason_to_drop(
        self, door: _Door, message: Message, refusal: Reason | None, body: str
    ) -> Reason | None:
        if door.is_broadcast:
            return "broadcast"
        if message.heartbeat:
            if not self._settings.enabled.value:
                return "account_disabled"
            return "heartbeat_skipped" if door.chat.is_group else None
        if message.by_agent:
            self.chats_with_agent_lines.add(message.chat)
            return "own_message"
        if message.id in door.seen_ids:
            return "duplicate"
        door.seen_ids.add(message.id)
        return refusal or ("no_body" if body in self._unread_bodies else None)

    def _open(self, chat: str) -> _Door:
        self.chats[chat] = routing.route(self._settings, self.directory, self._group_ids.get(chat, chat))
        return _Door(self.chats[chat], admission.is_broadcast(chat))

    def _meet(self, door: _Door, message: Message, seq: int) -> tuple[Person, Reason | None]:
        sender = self.directory.person(message.sender, message.name)
        refusal = admission.refusal(self._settings, door.chat, sender)
        if refusal is None and sender.name and not message.by_agent:
            door.chat.sightings.append(Sighting(seq, sender.number, sender.name))
            if door.chat.is_group and admission.is_admitted_on_trust(self._settings, sender):
                self.admitted_on_trust.add(sender.name)
        door.verdicts[message.sender, message.name] = sender, refusal
        return sender, refusal

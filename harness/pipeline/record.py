"""What a replay leaves behind: plain data, from which every table, prompt and explanation is made.

A saved run is this record, so a change to these fields is a new version of that format.
"""

from dataclasses import dataclass, field
from typing import Literal, get_args

from harness.messages import Activation

Outcome = Literal["dropped", "stored", "merged", "command", "replied", "silent"]
PingRoute = Literal["tap", "pattern", "number", "quote", "command"]
_Blocked = Literal[
    "account_disabled",
    "groups_disabled",
    "sender_not_allowed",
    "group_not_allowed",
    "direct_disabled",
    "direct_not_allowed",
]
Reason = Literal[
    "broadcast",
    "own_message",
    "duplicate",
    _Blocked,
    "no_body",
    "heartbeat_skipped",
    "echo",
    "not_mentioned",
    "activation_not_owner",
    "debounced",
    "command",
    "command_not_owner",
    "activation_refused",
    "mentioned",
    "always_on",
    "direct_message",
    "heartbeat",
    "no_reply",
    "no_answer",
]

BLOCKED: tuple[Reason, ...] = get_args(_Blocked)
_REASONS: dict[Outcome, tuple[Reason, ...]] = {
    "dropped": (*BLOCKED, "broadcast", "own_message", "duplicate", "no_body", "heartbeat_skipped", "echo"),
    "stored": ("not_mentioned", "activation_not_owner"),
    "merged": ("debounced",),
    "command": ("command", "command_not_owner", "activation_refused"),
    "replied": ("mentioned", "always_on", "direct_message", "heartbeat"),
    "silent": ("no_reply", "no_answer"),
}
OUTCOMES = tuple(_REASONS)
OUTCOME_OF: dict[Reason, Outcome] = {
    reason: outcome for outcome, reasons in _REASONS.items() for reason in reasons
}


@dataclass(frozen=True, slots=True)
class Ping:
    route: PingRoute
    pattern: str | None = None


@dataclass(slots=True)
class Usage:
    """The model calls made for one message. Server counts cover what the responder sent, not the gateway."""

    model_calls: int = 0
    input_tokens: int = 0  # the server's count if it gave one, else the estimate
    output_tokens: int = 0
    estimated_input_tokens: int = 0
    estimated_cached_tokens: int = 0


@dataclass(slots=True)
class TurnRecord:
    seq: int
    order: int  # its place among the messages as handled, which debouncing can make differ from `seq`
    visible_from: int  # the `order` of the earliest line that the session still showed
    history: tuple[int, ...]
    history_tokens: int
    note: Activation | None
    output: str
    reply: str | None
    notice: bool
    leak: bool
    typing: bool
    cut_off: bool
    usage: Usage


@dataclass(slots=True)
class CommandRecord:
    name: str
    answer: str | None = None
    cleared: tuple[int, ...] = ()  # pending messages that it threw away
    usage: Usage = field(default_factory=Usage)


@dataclass(slots=True)
class SessionRecord:
    session_key: str
    agent_id: str
    session_id: str
    activation: Activation | None
    activation_is_set: bool  # by `/activation`, rather than by the config
    verbose: str | None
    thinking: str | None
    turns: int
    updated_at: int  # milliseconds since 1970


@dataclass(frozen=True, slots=True)
class Sighting:
    """The first message in which a member showed a name."""

    seq: int
    number: str | None
    name: str


@dataclass(slots=True)
class ChatRecord:
    id: str  # as the gateway knows it
    is_group: bool
    agent_id: str
    session_key: str
    sightings: list[Sighting] = field(default_factory=list)


@dataclass(slots=True)
class Record:
    """The first four lists have an item for each message. Integer keys are a message's `seq`."""

    reasons: list[Reason]
    bodies: list[str | None]
    senders: list[str | None]  # as labelled for the agent
    activations: list[Activation | None]
    chats: dict[str, ChatRecord]  # by a message's `place`
    merged_into: dict[int, int]
    pings: dict[int, Ping]
    commands: dict[int, CommandRecord] = field(default_factory=dict)
    agent_lines: dict[int, int] = field(default_factory=dict)  # the `order` of each
    turns: list[TurnRecord] = field(default_factory=list)
    sessions: list[SessionRecord] = field(default_factory=list)
    evicted: int = 0
